// The package as users get it. Installing its dependencies is the one place where a test uses the npm registry.
import { chmodSync, cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { run } from "../sandbox/processes";
import { CHECKOUT, type Project } from "../sandbox/project";
import { useSandbox } from "./support";

const sandbox = useSandbox();

const { devDependencies: pinned, peerDependencies: peers } = JSON.parse(
  readFileSync(join(CHECKOUT, "package.json"), "utf8"),
);
const OLDEST_KUBERNETES = peers["@pulumi/kubernetes"].slice(1);
const NEWEST_KUBERNETES = "4.34.2";

const npm = (cwd: string, ...args: string[]) =>
  run("npm", [...args, "--prefer-offline", "--no-audit", "--no-fund"], {
    cwd,
    env: { ...process.env, PULUMI_HOME: join(sandbox.folder, "home") },
  });

/** A project with a node_modules of its own, which hides the sandbox's links to the checkout. */
async function consumer(name: string, source: string, kubernetes: string, manifest: object = {}): Promise<Project> {
  const project = await sandbox.project(name);
  project.file("package.json", JSON.stringify({ name, private: true, ...manifest }));
  const others = [
    "@pulumi/pulumi",
    "typescript",
    ...Object.keys(pinned).filter((each) => each.startsWith("@types/")),
  ].map((each) => `${each}@${pinned[each]}`);
  await npm(project.folder, "install", source, `@pulumi/kubernetes@${kubernetes}`, ...others);
  return project;
}

async function typeChecks({ folder }: Project, file: string) {
  cpSync(join(CHECKOUT, "examples/production/index.ts"), join(folder, file));
  const flags = [
    "--noEmit",
    "--strict",
    "--module",
    "node16",
    "--target",
    "es2022",
    "--types",
    "node",
    "--skipLibCheck",
  ];
  // Our source too: other languages' SDKs are inferred from it, against whatever the user has installed.
  const ours = "node_modules/knative-stack/src/index.ts";
  await run(join(folder, "node_modules/.bin/tsc"), [...flags, "--lib", "es2023", "--resolveJsonModule", file, ours], {
    cwd: folder,
  });
}

const operatorOnly = JSON.stringify({ serving: { enabled: false }, eventing: { enabled: false } });

describe("the packed tarball, with the oldest supported @pulumi/kubernetes", () => {
  let project: Project;

  beforeAll(async () => {
    const { stdout } = await npm(
      CHECKOUT,
      "pack",
      "--ignore-scripts",
      "--silent",
      "--pack-destination",
      sandbox.folder,
    );
    const tarball = join(sandbox.folder, stdout.trim().split("\n").at(-1)!);
    await run(join(CHECKOUT, "node_modules/.bin/publint"), ["run", tarball, "--strict"]);
    project = await consumer("tarball", tarball, OLDEST_KUBERNETES);
  });

  it("type-checks, has its command, and installs from CommonJS", async () => {
    await typeChecks(project, "check.cts");
    expect((await run("node_modules/.bin/knative-stack", ["versions"], { cwd: project.folder })).stdout).toContain(
      "1.23.0",
    );

    await project.stack(JSON.parse(operatorOnly)).up();
    expect(await project.outputs()).toMatchObject({ operatorVersion: "1.23.0" });
  });

  it("gives other languages a schema, and the component through the plugin protocol", async () => {
    // The sandbox's language host cannot start plugins, so this script does what it would.
    const [bin, modules] = ["bin", "node_modules"].map((name) => join(project.folder, name));
    const plugin = join(bin, "pulumi-resource-knative-stack");
    mkdirSync(bin);
    writeFileSync(
      plugin,
      `#!/bin/sh\ncd '${modules}/knative-stack' && exec node '${modules}/@pulumi/pulumi/cmd/run-plugin' . "$@"\n`,
    );
    chmodSync(plugin, 0o755);
    project.env.PATH = bin + delimiter + project.env.PATH;

    const schema = JSON.parse((await project.pulumi("package", "get-schema", plugin)).stdout);
    const { inputProperties, properties } = schema.resources["knative-stack:index:KnativeStack"];
    expect(Object.keys(properties)).toHaveLength(9);
    expect(inputProperties.version).toMatchObject({ type: "string", plain: true });
    expect(schema.types["knative-stack:index:ServingArgs"].properties).toMatchObject({
      workloads: {},
      domain: { type: "string" },
    });

    // What a generated SDK does, in any language.
    const remote = (args) => `
      const provider = new k8s.Provider("cluster", {});
      const props = { ...${args}, servingVersion: undefined };
      const stack = new pulumi.ComponentResource("knative-stack:index:KnativeStack", "knative", props, { providers: [provider] }, true);
      exports.servingVersion = stack.servingVersion;`;
    await project.destroy();
    await project
      .program(remote(`{ serving: { domain: pulumi.output("apps.test") }, eventing: { enabled: false } }`))
      .up();
    expect(await project.outputs()).toEqual({ servingVersion: "1.23.0" });
    expect((await sandbox.api.get("ConfigMap", "knative-serving/config-domain")).data).toHaveProperty(["apps.test"]);
    expect(await project.program(remote(`{ serving: { namespace: "moved" } }`)).fails("preview")).toContain(
      "[installed-elsewhere]",
    );
  });
});

describe("an install from git, with the newest @pulumi/kubernetes", () => {
  it("builds itself, type-checks, and installs from an ES module", async () => {
    const project = await consumer("git", `git+file://${CHECKOUT}`, NEWEST_KUBERNETES, {
      type: "module",
      main: "index.js",
    });
    const program = (args) => `import { KnativeStack } from "knative-stack";
      export const version = new KnativeStack("knative", ${JSON.stringify(args)}).eventingVersion;`;
    const eventingOnly = { operator: { enabled: false }, serving: { enabled: false } };
    await typeChecks(project, "check.mts");

    await project.file("index.js", program(eventingOnly)).up();

    expect(await project.outputs()).toEqual({ version: "1.23.0" });
    expect(
      await project.file("index.js", program({ adopt: true, serving: { domain: "apps.test" } })).fails("preview"),
    ).toContain("[adopt-provider]");
  });
});
