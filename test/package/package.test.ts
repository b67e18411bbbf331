// The package as users get it: what it holds, and what compilers and Pulumi make of that.
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, it } from "vitest";
import { APP_KINDS } from "../../src/apps/kinds";
import { addPlugin, consumer, NEWEST_KUBERNETES, OLDEST_KUBERNETES, pack, TARBALL_ENTRIES } from "../sandbox/consumer";
import { run } from "../sandbox/processes";
import { CHECKOUT, type Project } from "../sandbox/project";
import { PULUMI_TOOLS } from "../sandbox/tool-list";
import { tools } from "../sandbox/tools";
import { openWorkspace, type Workspace } from "../sandbox/workspace";

let workspace: Workspace;
let tarball: string;

beforeAll(async () => {
  workspace = await openWorkspace(await tools(PULUMI_TOOLS));
  tarball = await pack(workspace);
  return workspace.stop;
});

async function typeChecks({ folder }: Project, file: string) {
  cpSync(join(CHECKOUT, "examples/production/index.ts"), join(folder, file));
  const flags =
    "--noEmit --strict --module node16 --target es2022 --lib es2023 --types node --skipLibCheck --resolveJsonModule";
  // Our source too: other languages' SDKs are inferred from it, against whatever the user has installed.
  const ours = "node_modules/knative-stack/src/index.ts";
  await run(join(folder, "node_modules/.bin/tsc"), [...flags.split(" "), file, ours], { cwd: folder });
}

it.concurrent("with the oldest @pulumi/kubernetes: type-checks, has its command and a schema", async ({ expect }) => {
  await run(join(CHECKOUT, "node_modules/.bin/publint"), ["run", tarball, "--strict"]);
  const project = await consumer(workspace, "tarball", tarball, OLDEST_KUBERNETES);

  await typeChecks(project, "check.cts");
  const versions = await run("node_modules/.bin/knative-stack", ["versions"], { cwd: project.folder });
  const schema = JSON.parse((await project.pulumi("package", "get-schema", addPlugin(project))).stdout);

  expect(versions.stdout).toContain("1.23.0");
  const { inputProperties, properties, required } = schema.resources["knative-stack:index:KnativeStack"];
  expect(Object.keys(properties)).toHaveLength(9);
  expect(properties.ingressIp).toMatchObject({ type: "string" });
  expect(required ?? []).toEqual([]);
  expect(inputProperties.skipChecks).toMatchObject({ type: "array", items: { type: "string" } });
  expect(inputProperties.version).toMatchObject({ type: "string", plain: true });
  expect(schema.types["knative-stack:index:ServingArgs"].properties).toMatchObject({
    workloads: { type: "object", additionalProperties: { $ref: "#/types/knative-stack:index:WorkloadArgs" } },
    config: {
      type: "object",
      additionalProperties: { type: "object", additionalProperties: { $ref: "pulumi.json#/Any" } },
    },
    domain: { type: "string" },
  });
  const destination = { $ref: "#/types/knative-stack:index:DestinationArgs" };
  expect(schema.resources).toMatchObject({
    "knative-stack:index:KnativeService": {
      requiredInputs: ["image"],
      inputProperties: { sink: destination },
      properties: { url: { type: "string" } },
    },
    "knative-stack:index:KnativeBroker": { properties: { url: { type: "string" } } },
    "knative-stack:index:KnativeTrigger": {
      inputProperties: { broker: { type: "string" }, subscriber: destination },
    },
  });
  expect(Object.keys(schema.resources)).toHaveLength(APP_KINDS.length + 2);
  expect(schema.resources).toMatchObject({
    "knative-stack:index:KnativeSequence": {
      inputProperties: { steps: { items: { $ref: "#/types/knative-stack:index:StepArgs" } }, reply: destination },
    },
    "knative-stack:index:KnativeSinkBinding": {
      inputProperties: { subject: { $ref: "#/types/knative-stack:index:SubjectArgs" }, sink: destination },
    },
  });
  expect(schema.types["knative-stack:index:FilterArgs"].properties.not.$ref).toMatch(/FilterArgs$/);
  expect(schema.types["knative-stack:index:DestinationArgs"].properties.ref.$ref).toMatch(/ReferenceArgs$/);
  expect(schema.types["knative-stack:index:DeliveryArgs"].properties.deadLetter).toMatchObject(destination);
  // Pulumi leaves a comment's tags out of the schema.
  expect(inputProperties.timeoutSeconds.description).toContain("Default: `600`");
  // The names that an editor completes are for TypeScript alone.
  expect(Object.keys(schema.types).filter((name) => /(Keys|Sections|Workloads)$/.test(name))).toEqual([]);
});

it.concurrent("with the newest @pulumi/kubernetes: type-checks and loads as an ES module", async ({ expect }) => {
  const project = await consumer(workspace, "newest", tarball, NEWEST_KUBERNETES, { type: "module" });

  await typeChecks(project, "check.mts");

  const script = `import { KnativeStack } from "knative-stack"; console.log(KnativeStack.name);`;
  const { stdout } = await run(process.execPath, ["--input-type=module", "-e", script], { cwd: project.folder });
  expect(stdout).toBe("KnativeStack\n");
});

it("holds what users need, and no more", async ({ expect }) => {
  const { stdout } = await run("tar", ["-tzf", tarball]);
  const files = stdout
    .trim()
    .replaceAll(/^package\//gm, "")
    .split("\n");
  const matching = (pattern: RegExp) => files.filter((file) => pattern.test(file));

  expect([...new Set(files.map((file) => file.split("/")[0]))].toSorted()).toEqual(TARBALL_ENTRIES);
  expect(matching(/^dist\/(?!.*\.(js|json|d\.ts)$)|^dist\/cli\/.*\.d\.ts$/)).toEqual([]);
  expect(matching(/^docs\/(architecture|contributing|releasing)|node_modules|\.tgz$|Pulumi\..+\.yaml$/)).toEqual([]);
  // The plugin for other languages is built again where Pulumi installs it.
  const { scripts } = JSON.parse(readFileSync(join(CHECKOUT, "package.json"), "utf8"));
  expect(matching(/^scripts\//).toSorted()).toEqual(scripts.build.match(/scripts\/\S+/g).toSorted());
});
