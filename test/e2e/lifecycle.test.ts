import { describe, expect, it } from "vitest";
import type { Project } from "../sandbox/project";
import { inventory, kubectl, knativePods, resourceUids, useSandbox } from "./support";

const sandbox = useSandbox({ checkpoints: true });

/** Set it to 10 to hunt for a rare wedge. */
const ROUNDS = Number(process.env.KNATIVE_STACK_ROUNDS ?? 2);

let pristine: string[];
const leftovers = async () => (await inventory(sandbox)).filter((line) => !pristine.includes(line));

describe("the repository's own project", () => {
  let project: Project;

  it("previews every child, and writes nothing", async () => {
    project = await sandbox.project("root", (blank) => blank.asRootProject());
    const { json } = await project.preview();
    pristine = await inventory(sandbox);

    const urns = JSON.parse(json).steps.map(({ urn }) => urn.replace(/^urn:pulumi:root::knative-stack::/, ""));
    expect(urns.filter((urn) => urn.startsWith("knative-stack:index:KnativeStack"))).toHaveLength(44);
    expect(pristine.join()).not.toContain("knative");
  });

  it("installs the Operator, Serving with Kourier and Eventing, with no config", async () => {
    await project.up();

    expect(await project.outputs()).toEqual({
      operatorVersion: "1.23.0",
      servingVersion: "1.23.0",
      eventingVersion: "1.23.0",
      operatorNamespace: "knative-operator",
      servingNamespace: "knative-serving",
      eventingNamespace: "knative-eventing",
      ingressClass: "kourier.ingress.networking.knative.dev",
      ingressIp: "127.0.0.80",
    });
    const deployments = await sandbox.api.list("Deployment");
    expect(deployments.filter(({ spec, status }) => (status.readyReplicas ?? 0) < spec.replicas)).toEqual([]);
    const names = deployments.map(({ metadata }) => metadata.name);
    expect(names).toEqual(expect.arrayContaining(["activator", "3scale-kourier-gateway", "eventing-controller"]));
    expect(names.join()).not.toContain("istio");
  });

  it("creates nothing that existed, as a provider from 4.29 on demands", async () => {
    const objects = JSON.parse(await project.state()).deployment.resources.filter(({ type }) =>
      /^kubernetes:.*(?<!Patch)$/.test(type),
    );

    // The answer to a create names every manager of the object. Had it existed, another would be older than ours.
    const managers = ({ outputs }) => (outputs.metadata.managedFields ?? []).map(({ manager }) => manager);
    const preceded = objects.filter((object) => managers(object).includes("manifestival"));
    expect(objects).toHaveLength(40);
    expect(
      objects.filter((object) => !managers(object).some((name) => name.startsWith("pulumi-"))).map(({ urn }) => urn),
    ).toEqual([]);
    expect(preceded.map(({ urn }) => urn)).toEqual([]);
  });

  it("then has an empty preview, and an empty refresh", async () => {
    expect((await project.preview()).changes).toEqual([]);
    await project.pulumi("refresh", "--yes", "--skip-preview", "--expect-no-changes");
    expect((await project.preview()).changes).toEqual([]);
  });

  it("changes config in place, from stack config, and keeps a secret value secret", async () => {
    const [pods, uids] = [await knativePods(sandbox), await resourceUids(sandbox)];
    await project.pulumi("config", "set", "--path", "serving.config.autoscaler.max-scale", "20");
    await project.pulumi(
      "config",
      "set",
      "--secret",
      "--path",
      "eventing.config.tracing.zipkin-endpoint",
      "http://hunter2@zipkin",
    );
    await project.pulumi("config", "set", "--path", "eventing.sources.kafka", "false");

    const output = await project.up();

    expect(output).toMatch(/~ 2 updated/);
    expect((await sandbox.api.get("ConfigMap", "knative-serving/config-autoscaler")).data["max-scale"]).toBe("20");
    expect((await sandbox.api.get("ConfigMap", "knative-eventing/config-tracing")).data["zipkin-endpoint"]).toBe(
      "http://hunter2@zipkin",
    );
    expect(output + (await project.state())).not.toContain("hunter2");
    const { metadata } = await sandbox.api.get("KnativeEventing", "knative-eventing/knative-eventing");
    expect(metadata.annotations["knative-stack/secret"]).toContain('"spec.config"');
    expect([await knativePods(sandbox), await resourceUids(sandbox)]).toEqual([pods, uids]);
  });

  it("leaves nothing but Knative's own CRDs on destroy", async () => {
    await project.destroy();

    expect(await leftovers()).toEqual([]);
    expect(sandbox.operator.crashes).toEqual([]);
  });

  it.each(Array.from({ length: ROUNDS - 1 }, (_, index) => index + 2))(
    "installs and removes again with the Operator in another namespace: round %i",
    async () => {
      await project.pulumi("config", "set", "--path", "operator.namespace", "platform");
      await project.up();

      const crd = await sandbox.api.get("CustomResourceDefinition", "knativeservings.operator.knative.dev");
      const subjects = (await sandbox.api.list("ClusterRoleBinding")).flatMap(({ subjects = [] }) => subjects);
      expect(crd.spec.conversion.webhook.clientConfig.service.namespace).toBe("platform");
      expect(subjects.filter(({ namespace }) => namespace === "knative-operator")).toEqual([]);
      expect(await sandbox.api.names("Namespace")).not.toContain("knative-operator");

      await project.destroy();
      expect(await leftovers()).toEqual([]);
    },
  );
});

describe("the Operator and the components in separate stacks", () => {
  let operator: Project, components: Project;

  it("refuses the components while there is no Operator", async () => {
    components = await sandbox.project("components");
    const output = await components.stack({ operator: { enabled: false } }).upFails();

    expect(output).toContain("operator.enabled: this needs the Knative Operator, which is not on the cluster");
  });

  it("installs the Operator alone, in default, from a release newer than the catalog", async () => {
    operator = await sandbox.project("operator");
    const off = { enabled: false };
    operator.stack({ operator: { namespace: "default", version: "1.24" }, serving: off, eventing: off });
    expect(await operator.fails("preview")).toContain("Knative 1.24 needs Kubernetes 1.35");
    operator.env.KNATIVE_STACK_SKIP_CHECKS = "kubernetes-version";
    const output = await operator.up();

    expect(output).toContain("[beyond-catalog]");
    expect(await operator.outputs()).toEqual({ operatorVersion: "1.24.0", operatorNamespace: "default" });
    expect(await sandbox.api.names("Deployment")).toEqual(["knative-operator", "operator-webhook"]);
  });

  it("uses someone else's Operator: no version, no roles, and a warning for an unknown name", async () => {
    const serving = { workloads: { "openshift-only": { replicas: 2 } } };
    const output = await components.stack({ operator: { enabled: false }, serving, eventing: { enabled: false } }).up();

    expect(output).toMatch(/warning: serving.workloads.openshift-only: .*\[unknown-workload\]/);
    expect((await sandbox.api.get("KnativeServing", "knative-serving/knative-serving")).spec.version).toBeUndefined();
    expect((await components.outputs()).servingVersion).toBe("1.23.0");
    expect(await components.state()).not.toContain("ClusterRole");
  });

  it("waits on the minor where the catalog lacks the Operator", async () => {
    const args = {
      operator: { namespace: "default", version: "1.24" },
      serving: { enabled: false },
      eventing: { version: "1.22" },
    };
    await operator.stack(args).up();

    const spec = await kubectl(sandbox, "get", "knativeeventing", "-A", "-o", "jsonpath={.items[0].spec.version}");
    expect(spec).toBe("1.22");
    expect((await operator.outputs()).eventingVersion).toBe("1.22.2");
  });
});
