// The packed package, installing Knative from a program and through the plugin for other languages.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { pathOf } from "../sandbox/api";
import { addPlugin, consumer, OLDEST_KUBERNETES, pack } from "../sandbox/consumer";
import { CHECKOUT, type Project } from "../sandbox/project";
import { answerFor, answerForServing } from "../sandbox/simulated/controllers";
import { recordOf } from "../unit/events/support";
import { useSandbox } from "./support";

const sandbox = useSandbox();
let project: Project;

beforeAll(async () => {
  project = await consumer(sandbox, "oldest", await pack(sandbox), OLDEST_KUBERNETES);
  // A provider of that version creates each object by a server-side apply.
  project.env.PULUMI_K8S_UPSERT_EXISTING_OBJECTS = "true";
});

/** What a generated SDK does, in any language. */
const remote = (args, more = "", version = "1.0.0") => `
      // Node's SDK would be busy for a minute before it ends a program whose remote component has failed.
      process.prependListener("unhandledRejection", () => process.exit(1));
      const provider = new k8s.Provider("cluster", {});
      const props = { ...${args}, servingVersion: undefined };
      const stack = new pulumi.ComponentResource("knative-stack:index:KnativeStack", "knative", props, { providers: [provider], version: "${version}" }, true);
      exports.servingVersion = stack.servingVersion;
      ${more}`;

describe("with the oldest supported @pulumi/kubernetes", () => {
  it("installs from CommonJS", async () => {
    await project.stack({ serving: { enabled: false }, eventing: { enabled: false } }).up();

    expect(await project.outputs()).toMatchObject({ operatorVersion: "1.23.0" });
  });

  it("gives other languages the component through the plugin protocol", async () => {
    addPlugin(project);
    await project.destroy();
    const workloads = `{ controller: { env: [{ name: "TOKEN", value: pulumi.secret("hunter2") }] } }`;
    const serving = `{ domain: pulumi.output("apps.test"), workloads: ${workloads} }`;
    const args = `{ serving: ${serving}, eventing: { enabled: false } }`;
    await project.program(remote(args, "", "0.1.0")).up();
    expect(await project.state()).not.toContain("hunter2");
    expect(await project.outputs()).toEqual({ servingVersion: "1.23.0" });
    expect((await sandbox.api.get("ConfigMap", "knative-serving/config-domain")).data).toHaveProperty(["apps.test"]);
    // The plugin's version is in the name of its default provider, and nowhere else in the state.
    const { changes } = await project.program(remote(args)).preview();
    expect(changes.filter((change) => !/ default_\d/.test(change))).toEqual([]);
    expect(await project.program(remote(`{ serving: { namespace: "moved" } }`)).fails("preview")).toContain(
      "[installed-elsewhere]",
    );
  });

  it("tells an application in the plugin of the stack's feature flags", async () => {
    const service = `
      const pod = { template: { spec: { nodeSelector: { pool: "apps" } } } };
      const options = { providers: [provider], dependsOn: [stack], version: "1.0.0" };
      new pulumi.ComponentResource("knative-stack:index:KnativeService", "hello", { image: "app:1", spec: pod }, options, true);`;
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
      const args = { name: "${name}", image: "app:1", namespace: pulumi.secret("default") };
      new pulumi.ComponentResource("knative-stack:index:KnativeService", "hello", args, { providers: [provider], dependsOn: [stack], version: "1.0.0" }, true);`;
    await project.program(remote("{ eventing: { enabled: false } }", named("first"))).up();

    const output = await project.program(remote("{ eventing: { enabled: false } }", named("second"))).up();

    expect(output).toMatch(/hello-service-default\/second created[^]*hello-service deleted/);
  });

  it("deploys the resources of examples/yaml through the plugin, prints a refusal once, and destroys them", async () => {
    const address = () => ({ address: { url: "http://broker.test" } });
    for (const stop of [
      answerForServing(sandbox.api),
      answerFor(sandbox.api, recordOf("Broker"), address),
      answerFor(sandbox.api, recordOf("Trigger")),
    ])
      onTestFinished(stop);
    const { resources }: any = load(readFileSync(join(CHECKOUT, "examples/yaml/Pulumi.yaml"), "utf8"));
    const program = () => {
      const statements = Object.entries<any>(resources)
        .slice(1)
        .map(([name, { type, properties }]) => {
          const args = JSON.stringify(properties ?? {}).replace(/"\$\{([\w.]+)\}"/g, "$1");
          return `const ${name} = new pulumi.ComponentResource("${type}", "${name}", { ...outputs, ...${args} }, options, true);`;
        });
      const head = `const outputs = { name: undefined, namespace: undefined, ref: undefined, url: undefined };
        const options = { providers: [provider], dependsOn: [stack], version: "1.0.0" };`;
      return project.program(remote("{}", [head, ...statements, "exports.url = hello.url;"].join("\n")));
    };

    await program().up();
    expect(await project.outputs()).toMatchObject({ url: "http://hello.default.svc.cluster.local" });
    const trigger = await sandbox.api.call("GET", pathOf("Trigger", "default/orders", "eventing.knative.dev/v1"));
    expect(trigger.spec).toMatchObject({ broker: "events", subscriber: { ref: { kind: "Service", name: "hello" } } });

    resources.hello.properties.timeoutSeconds = 9999;
    const [, diagnostics] = (await program().fails("preview")).split("Diagnostics:");
    expect(diagnostics.match(/\[above-limit\]/g)).toHaveLength(1);

    await project.destroy();
    expect((await sandbox.api.names("Namespace")).join()).not.toContain("knative");
  });
});
