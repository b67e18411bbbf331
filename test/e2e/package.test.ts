// The packed package, installing Knative from each kind of program.
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { addPlugin, consumer, NEWEST_KUBERNETES, OLDEST_KUBERNETES, pack } from "../sandbox/consumer";
import type { Project } from "../sandbox/project";
import { answerForServing } from "../sandbox/simulated/controllers";
import { useSandbox } from "./support";

const sandbox = useSandbox();
let oldest: Project;
let newest: Project;

// The two installs mostly wait for the registry and the disk, so they run side by side.
beforeAll(async () => {
  const tarball = await pack(sandbox);
  [oldest, newest] = await Promise.all([
    consumer(sandbox, "oldest", tarball, OLDEST_KUBERNETES),
    consumer(sandbox, "newest", tarball, NEWEST_KUBERNETES, { type: "module", main: "index.js" }),
  ]);
});

/** What a generated SDK does, in any language. */
const remote = (args, more = "") => `
      // Node's SDK would be busy for a minute before it ends a program whose remote component has failed.
      process.prependListener("unhandledRejection", () => process.exit(1));
      const provider = new k8s.Provider("cluster", {});
      const props = { ...${args}, servingVersion: undefined };
      const stack = new pulumi.ComponentResource("knative-stack:index:KnativeStack", "knative", props, { providers: [provider] }, true);
      exports.servingVersion = stack.servingVersion;
      ${more}`;

describe("with the oldest supported @pulumi/kubernetes", () => {
  let project: Project;

  it("installs from CommonJS", async () => {
    project = oldest;

    await project.stack({ serving: { enabled: false }, eventing: { enabled: false } }).up();

    expect(await project.outputs()).toMatchObject({ operatorVersion: "1.23.0" });
  });

  it("gives other languages the component through the plugin protocol", async () => {
    addPlugin(project);
    await project.destroy();
    const workloads = `{ controller: { env: [{ name: "TOKEN", value: pulumi.secret("hunter2") }] } }`;
    const serving = `{ domain: pulumi.output("apps.test"), workloads: ${workloads} }`;
    await project.program(remote(`{ serving: ${serving}, eventing: { enabled: false } }`)).up();
    expect(await project.state()).not.toContain("hunter2");
    expect(await project.outputs()).toEqual({ servingVersion: "1.23.0" });
    expect((await sandbox.api.get("ConfigMap", "knative-serving/config-domain")).data).toHaveProperty(["apps.test"]);
    expect(await project.program(remote(`{ serving: { namespace: "moved" } }`)).fails("preview")).toContain(
      "[installed-elsewhere]",
    );
  });

  it("tells an application in the plugin of the stack's feature flags", async () => {
    const service = `
      const pod = { template: { spec: { nodeSelector: { pool: "apps" } } } };
      const options = { providers: [provider], dependsOn: [stack] };
      new pulumi.ComponentResource("knative-stack:index:KnativeService", "hello", { image: "a", spec: pod }, options, true);`;
    const withFlag = (flag: string) =>
      project.program(
        remote(
          `{ serving: { config: { features: { "kubernetes.podspec-nodeselector": "${flag}" } } }, eventing: { enabled: false } }`,
          service,
        ),
      );

    expect(await withFlag("disabled").fails("preview")).toMatch(
      /nodeSelector: Serving accepts this only with .*\[feature-flag\]/,
    );
    expect((await withFlag("enabled").preview()).changes).toContain("create hello-service");
  });

  it("moves an application in the plugin, also one whose namespace is a secret", async () => {
    onTestFinished(answerForServing(sandbox.api));
    const named = (name: string) => `
      const args = { name: "${name}", image: "a", namespace: pulumi.secret("default") };
      new pulumi.ComponentResource("knative-stack:index:KnativeService", "hello", args, { providers: [provider], dependsOn: [stack] }, true);`;
    await project.program(remote("{ eventing: { enabled: false } }", named("first"))).up();

    const output = await project.program(remote("{ eventing: { enabled: false } }", named("second"))).up();

    expect(output).toMatch(/hello-service-default\/second created[^]*hello-service deleted/);
  });
});

describe("with the newest @pulumi/kubernetes", () => {
  it("installs from an ES module", async () => {
    const project = newest;
    const program = (args) => `import { KnativeStack } from "knative-stack";
      export const version = new KnativeStack("knative", ${JSON.stringify(args)}).eventingVersion;`;
    const eventingOnly = { operator: { enabled: false }, serving: { enabled: false } };

    await project.file("index.js", program(eventingOnly)).up();

    expect(await project.outputs()).toEqual({ version: "1.23.0" });
    expect(
      await project.file("index.js", program({ adopt: true, serving: { domain: "apps.test" } })).fails("preview"),
    ).toContain("[adopt-provider]");
  });
});
