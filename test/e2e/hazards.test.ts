import { beforeAll, describe, expect, it } from "vitest";
import { pathOf } from "../sandbox/api";
import { type Project, UP } from "../sandbox/project";
import { knativePods, kubectl, namespace, resourceUids, useSandbox } from "./support";

const sandbox = useSandbox();
let project: Project;

const BASE = { version: "1.22", operator: { version: "1.23.0" } };
const edit = (part, settings) => ({ ...BASE, [part]: { ...BASE[part], ...settings } });

beforeAll(async () => {
  project = await sandbox.project("hazards");
});

describe("on a cluster without Knative", () => {
  it("reports all that is in the way in one error, and writes nothing", async () => {
    const { api } = sandbox;
    await api.apply(namespace("knative-serving"));
    await api.apply(namespace("by-hand"));
    await api.apply({
      apiVersion: "rbac.authorization.k8s.io/v1",
      kind: "ClusterRole",
      metadata: { name: "knative-serving-admin" },
    });
    const labels = { "app.kubernetes.io/name": "knative-eventing" };
    const template = { metadata: { labels }, spec: { containers: [{ name: "c", image: "c" }] } };
    const spec = { replicas: 0, selector: { matchLabels: labels }, template };
    await api.apply({
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata: { name: "eventing-controller", namespace: "by-hand", labels },
      spec,
    });

    const output = await project
      .stack({ serving: { ingress: "istio", tls: { external: { issuer: "acme" } } } })
      .upFails();

    const ids = [...output.matchAll(/\[([a-z-]+)\]$/gm)].map((match) => match[1]);
    expect(ids).toEqual([
      "installed-without-operator",
      "namespace-exists",
      "ghost-role",
      "prerequisite",
      "prerequisite",
      "prerequisite",
    ]);
    expect(output).toContain("Run: kubectl delete clusterrole knative-serving-admin");
    expect(output).not.toMatch(/^\s+at /m);
    expect(await api.names("Namespace")).not.toContain("knative-operator");
    await api.delete("ClusterRole", "knative-serving-admin");
    await kubectl(sandbox, "delete", "namespace", "knative-serving", "by-hand");
  });

  it("writes nothing when the release does not match its checksum", async () => {
    const output = await project
      .program(`new KnativeStack("knative", { operator: { release: { sha256: "0".repeat(64) } } });`)
      .upFails();

    expect(output).toMatch(/error: operator.release.sha256: .* has the checksum/);
    expect(output).not.toMatch(/^\s+at /m);
    expect((await sandbox.api.names("Namespace")).join()).not.toContain("knative");
  });

  it("refuses two components that both see the cluster empty", async () => {
    const output = await project.program(`new KnativeStack("a"); new KnativeStack("b");`).fails("preview");

    expect(output).toContain("[duplicate-stack]");
  });
});

describe("on a live install", () => {
  let uids: string[], pods: object;

  beforeAll(async () => {
    await project.stack(edit("eventing", { sources: { gitlab: true } })).up();
    Object.assign(BASE, edit("eventing", { sources: { gitlab: true } }));
    [uids, pods] = [await resourceUids(sandbox), await knativePods(sandbox)];
    const metadata = { name: "shop", namespace: "default" };
    await sandbox.api.apply({ apiVersion: "serving.knative.dev/v1", kind: "Service", metadata });
    await sandbox.api.apply({ apiVersion: "eventing.knative.dev/v1", kind: "Broker", metadata });
    const spec = {
      projectUrl: "https://example.test/p",
      eventTypes: ["push_events"],
      accessToken: {},
      secretToken: {},
      sink: { uri: "http://shop" },
    };
    await sandbox.api.apply({ apiVersion: "sources.knative.dev/v1alpha1", kind: "GitLabSource", metadata, spec });
  });

  const unharmed = async () => expect([await resourceUids(sandbox), await knativePods(sandbox)]).toEqual([uids, pods]);

  it.each([
    [
      "turning off the Operator",
      () => edit("operator", { enabled: false }),
      /operator.enabled: this deletes the Operator's CRDs.*\[operator-removal\]/,
    ],
    [
      "turning off createNamespace",
      () => edit("serving", { createNamespace: false }),
      /deletes the namespace knative-serving.*\[namespace-removal\]/,
    ],
    [
      "moving a custom resource",
      () => edit("serving", { namespace: "other" }),
      /serving.namespace: KnativeServing knative-serving\/knative-serving exists/,
    ],
    [
      "renaming a custom resource",
      () => edit("eventing", { name: "other" }),
      /eventing.name: KnativeEventing .*\[installed-elsewhere\]/,
    ],
    [
      "moving the Operator",
      () => edit("operator", { namespace: "other" }),
      /an Operator already runs in knative-operator/,
    ],
    [
      "disabling components that are in use",
      () => ({ ...BASE, serving: { enabled: false }, eventing: { enabled: false } }),
      /Serving is still needed by Service default\/shop[^]*Eventing is still needed by Broker default\/shop and GitLabSource default\/shop/,
    ],
    [
      "turning off a source that is in use",
      () => edit("eventing", { sources: {} }),
      /the gitlab source is still needed by GitLabSource default\/shop/,
    ],
    [
      "a newer default version",
      () => ({ eventing: BASE["eventing"] }),
      /Set version to "1.22" to stay, or "1.23" to upgrade/,
    ],
  ])("refuses %s", async (_, args, message) => {
    expect(await project.stack(args()).upFails()).toMatch(message);
    await unharmed();
  });

  it("refuses a second stack, and lets it adopt nothing of this stack's under another name", async () => {
    const other = await sandbox.project("other");
    expect(await other.stack(BASE).upFails()).toMatch(
      /made by urn:pulumi:hazards::hazards::knative-stack:index:KnativeStack::knative/,
    );

    const output = await project
      .program(`new KnativeStack("renamed", ${JSON.stringify({ ...BASE, adopt: true })});`)
      .upFails();
    expect(output).toContain('aliases: ["urn:pulumi:hazards::hazards::knative-stack:index:KnativeStack::knative"]');
    await unharmed();
  });

  it("deletes nothing when an arg never resolves", async () => {
    const output = await project
      .program(`new KnativeStack("knative", { ...${JSON.stringify(BASE)}, replicas: new Promise(() => {}) });`)
      .upFails();

    expect(output).toMatch(/promises? (was|were) still active/);
    expect(output).not.toContain("deleting");
    await unharmed();
  });

  it("does not wait under --target, nor write the steps of an upgrade that it skips", async () => {
    const app = `new k8s.core.v1.ConfigMap("app", {});`;
    await project.stack({ ...BASE, version: "1.20" }, "{}", app).pulumi(...UP, "--target", "**::app");

    await unharmed();
  });

  it("follows an alias, of its own and then of a new parent's, with nothing replaced", async () => {
    const args = JSON.stringify(BASE);
    const parent = (name, opts) =>
      `const parent = new pulumi.ComponentResource("my:index:Platform", "${name}", {}, ${opts});`;
    const moved = `{ parent, aliases: [{ name: "knative", parent: pulumi.rootStackResource }] }`;
    const first = await project.program(`${parent("a", "{}")} new KnativeStack("a-knative", ${args}, ${moved});`).up();
    const second = await project
      .program(`${parent("b", `{ aliases: [{ name: "a" }] }`)} new KnativeStack("b-knative", ${args}, { parent });`)
      .up();

    expect(first + second).not.toMatch(
      /KnativeStack\$?.* (deleted|replaced)|kubernetes:(?!core\/v1:ConfigMap app).* (created|deleted|replaced)/,
    );
    await unharmed();
    await project
      .stack(
        BASE,
        `{ retainOnDelete: true, aliases: ["urn:pulumi:hazards::hazards::my:index:Platform$knative-stack:index:KnativeStack::b-knative"] }`,
      )
      .up();
  });

  it("lets go of the Operator and a namespace the way that the refusal prints", async () => {
    await project.stack({ ...edit("operator", { enabled: false }), serving: { createNamespace: false } }).up();

    expect(await project.state()).not.toContain("knative-operator-deployment");
    expect(await sandbox.api.names("Deployment", "knative-operator")).toHaveLength(2);
    await unharmed();
  });

  it("refuses a CRD that stores v1alpha1, a second custom resource, and one that is being deleted", async () => {
    const { api } = sandbox;
    const path = pathOf("CustomResourceDefinition", "knativeservings.operator.knative.dev");
    const crd = await api.call("GET", path);
    crd.spec.versions.push({ ...crd.spec.versions[0], name: "v1alpha1", served: false, storage: false });
    await api.call("PUT", path, crd);
    await api.call(
      "PATCH",
      `${path}/status`,
      { status: { storedVersions: ["v1alpha1", "v1beta1"] } },
      "application/merge-patch+json",
    );
    await kubectl(sandbox, "scale", "deployment", "-n", "knative-operator", "knative-operator", "--replicas=0");
    await kubectl(sandbox, "wait", "pod", "-n", "knative-operator", "-l", "name=knative-operator", "--for=delete");
    await api.apply({
      apiVersion: "operator.knative.dev/v1beta1",
      kind: "KnativeServing",
      metadata: { name: "second", namespace: "default" },
    });
    await api.delete("KnativeEventing", "knative-eventing/knative-eventing");

    const output = await project.stack(BASE).upFails();

    expect(output).toMatch(/KnativeServing default\/second exists.*\n\s+Delete the one that is not in use/);
    expect(output).toMatch(
      /KnativeEventing knative-eventing\/knative-eventing is being deleted, and is held by: the finalizer .*\[terminating\]/,
    );
    expect(output).toContain("[stored-version]");
    expect(await resourceUids(sandbox)).toEqual(expect.arrayContaining(uids));
  });
});
