// The package as users get it: what it holds, and what compilers and Pulumi make of that.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, it } from "vitest";
import { APP_KINDS } from "../../src/apps/kinds";
import { addPlugin, consumer, NEWEST_KUBERNETES, OLDEST_KUBERNETES, pack } from "../sandbox/consumer";
import { run } from "../sandbox/processes";
import { CHECKOUT, type Project } from "../sandbox/project";
import { PULUMI_TOOLS } from "../sandbox/tool-list";
import { tools } from "../sandbox/tools";
import { openWorkspace, type Workspace } from "../sandbox/workspace";

let workspace: Workspace;

beforeAll(async () => {
  workspace = await openWorkspace(await tools(PULUMI_TOOLS));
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

it.concurrent(
  "as a tarball, with the oldest @pulumi/kubernetes: type-checks, has its command and a schema",
  async ({ expect }) => {
    const tarball = await pack(workspace);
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
  },
);

it.concurrent("from git, with the newest @pulumi/kubernetes: builds itself and type-checks", async ({ expect }) => {
  const project = await consumer(workspace, "git", `git+file://${CHECKOUT}`, NEWEST_KUBERNETES, { type: "module" });

  await typeChecks(project, "check.mts");

  const script = `import { KnativeStack } from "knative-stack"; console.log(KnativeStack.name);`;
  const { stdout } = await run(process.execPath, ["--input-type=module", "-e", script], { cwd: project.folder });
  expect(stdout).toBe("KnativeStack\n");
});
