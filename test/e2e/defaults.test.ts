// What an install must not leak or leave broken, with no option asked for. Each test edits the one install.
import { beforeAll, expect, it } from "vitest";
import type { Project } from "../sandbox/project";
import { followKubectl, minimalCrd, namespace, useSandbox } from "./support";

const sandbox = useSandbox({ independent: true });
let project: Project;

const RANGES = ["203.0.113.0/24", "198.51.100.0/24"];
const balancers: any[] = [];

const program = (serving = {}, more = "") =>
  project.program(`
    const serving = {
      kourier: { loadBalancerSourceRanges: ${JSON.stringify(RANGES)} },
      additionalManifests: ["secret.yaml"],
      namespaceAnnotations: { token: pulumi.secret("hunter4") },
      serviceAccounts: { controller: { annotations: { role: "admin" } } },
      ...${JSON.stringify(serving)},
    };
    const registry = { dockerConfigJson: '{"auths":{}}' };
    const stack = new KnativeStack("knative", { serving, registry, eventing: { enabled: false }, timeoutSeconds: 60 });
    ${more}`);

beforeAll(async () => {
  project = await sandbox.project("defaults");
  project.file(
    "secret.yaml",
    "{ apiVersion: v1, kind: Secret, metadata: { name: extra }, stringData: { key: hunter3 } }",
  );
  const stop = sandbox.api.watch(
    "Service",
    (_, service) => service.metadata.name === "kourier" && balancers.push(service),
  );
  await program().up().finally(stop);
});

it("has no version of Kourier's load balancer without its source ranges", () => {
  const rangesOf = ({ metadata, spec }) =>
    spec.loadBalancerSourceRanges ??
    metadata.annotations?.["service.beta.kubernetes.io/load-balancer-source-ranges"]?.split(",");

  expect(balancers.length).toBeGreaterThan(1);
  expect(balancers.map(rangesOf)).toEqual(balancers.map(() => RANGES));
});

it("carries a manifest's Secret to the Operator in no ConfigMap", async () => {
  expect(atob((await sandbox.api.get("Secret", "knative-serving/extra")).data.key)).toBe("hunter3");
  expect(JSON.stringify(await sandbox.api.list("ConfigMap"))).not.toContain("hunter3");
});

it("keeps a secret annotation of a namespace out of the state, although the Operator copies it", async () => {
  await project.pulumi("refresh", "--yes", "--skip-preview");

  const { annotations } = (await sandbox.api.get("Namespace", "knative-serving")).metadata;
  expect(annotations["kubectl.kubernetes.io/last-applied-configuration"]).toContain("hunter4");
  expect((await project.state()).includes("hunter4")).toBe(false);
});

it("refuses a certificate that nothing makes, and takes one that the program puts into Serving's namespace", async () => {
  const tls = { external: { secret: "wildcard" } };
  const secret = `new k8s.core.v1.Secret("wildcard", { metadata: { name: "wildcard", namespace: stack.servingNamespace } });`;

  expect(await program({ tls }).fails("preview")).toMatch(
    /serving.tls.external.secret: every route needs Secret knative-serving\/wildcard, .*\[prerequisite\]/,
  );
  await program({ tls }, secret).pulumi("up", "--yes");
  expect(await program({ tls }).fails("preview")).toMatch(/which this update deletes. \[in-use\]/);
});

it("misses a Secret of its own that was deleted by hand", async () => {
  await sandbox.api.delete("Secret", "knative-serving/knative-stack-registry");

  const output = await program()
    .upFails()
    .finally(() => project.up("--refresh"));

  expect(output).toMatch(/Secret knative-serving\/knative-stack-registry is in the stack's state.*\[missing\]/);
});

it("takes a ServiceAccount's annotation away before its pods restart", async () => {
  const old = await sandbox.api.names("Pod", "knative-serving");
  const accountsAtStart: Promise<any>[] = [];
  const stop = sandbox.api.watch("Pod", (type, { metadata, spec }) => {
    if (type === "ADDED" && spec.serviceAccountName === "controller" && !old.includes(metadata.name))
      accountsAtStart.push(sandbox.api.get("ServiceAccount", "knative-serving/controller"));
  });

  await program({ serviceAccounts: {} }).up().finally(stop);

  const roles = (await Promise.all(accountsAtStart)).map(({ metadata }) => metadata.annotations?.role);
  expect(new Set(roles)).toEqual(new Set([undefined]));
});

it("refuses another ingress while a Service has the present one's address", async () => {
  const { api } = sandbox;
  await api.apply(minimalCrd("projectcontour.io", "TLSCertificateDelegation", "tlscertificatedelegations", ["v1"]));
  await api.apply(namespace("contour-external"));
  await api.apply({
    apiVersion: "serving.knative.dev/v1",
    kind: "Service",
    metadata: { name: "shop", namespace: "default" },
  });

  const output = await program({ ingress: "contour", kourier: {} }).fails("preview");

  expect(output).toMatch(
    /serving.ingress: the routes leave the address .*\[address-change\]\s+1\. Run the new ingress beside/,
  );
});

it("refuses to install on someone else's Operator where an empty role would make that hang", async () => {
  const other = await sandbox.project("eventing");
  await sandbox.api.apply({
    apiVersion: "rbac.authorization.k8s.io/v1",
    kind: "ClusterRole",
    metadata: { name: "addressable-resolver" },
  });
  other.stack({ operator: { enabled: false }, serving: { enabled: false } });

  const output = await other.fails("preview");
  await followKubectl(sandbox, output);

  expect(output).toMatch(/ClusterRoles addressable-resolver, .*\[ghost-role\]/);
  expect((await other.preview()).changes).toContain("create knative-eventing");
});
