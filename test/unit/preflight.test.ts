import { expect, it } from "vitest";
import { judge } from "../../src/core/judge";
import { PLAIN_PROVIDER } from "../../src/core/ownership";
import { UNKNOWN } from "../../src/core/unknown";
import { guardOwnedObjects } from "../../src/engine/guards/before-writes";
import { plan } from "../../src/stack/plan";
import { preflight } from "../../src/stack/plan/live/preflight";
import { owner, cluster, EMPTY, installed, object, URN, WE } from "./live";
import { lines } from "./support";

const V = { version: "1.23" };
const ADOPT = { ...V, adopt: true };
const PRIORITY = { ...V, scheduling: { priorityClassName: "high" } };
const OLD = URN.replace(/knative$/, "old");
const ours = cluster(V);
const theirs = (args = V) => cluster(args, {});
const retained = cluster(V, { "knative-stack/owner": URN, "knative-stack/retained": "true" });
const shop = { dependents: [{ part: "serving", kind: "Service", namespace: "shop", name: "cart" }] };
const withLive = (facts, change) => ({ ...facts, resources: [{ ...facts.resources[0], ...change }] });

const CLIENT_SIDE = { provider: { ...PLAIN_PROVIDER, serverSideApply: false } };
const EVENTING = { ...V, serving: { enabled: false }, eventing: {} };
const withKafka = (objects) => ({
  ...EMPTY,
  resources: [installed({ eventing: { sources: { kafka: true } } }, "eventing").live],
  dependents: objects.map((each) => ({ part: "eventing", namespace: "shop", ...each })),
});

const readFile = () => ({
  text: "{ apiVersion: v1, kind: Service, metadata: { name: a, labels: { app.kubernetes.io/version: 1.23.0 } } }",
});

function decide(args, facts, who = {}) {
  const found = owner(plan(args, { readFile }), facts, who);
  return lines([...judge(guardOwnedObjects(found), found.plan), ...found.problems]);
}

// prettier-ignore
it.each<[string, object, object, (string | RegExp)[], object?]>([
  ["a first install", {}, EMPTY, []],
  ["no change", V, ours, []],
  ["an upgrade over three minors", V, cluster({ version: "1.20" }), []],
  ["a first install that stopped after the CRDs", {}, { ...EMPTY, operatorObjects: [object("CustomResourceDefinition", "a")] }, []],
  ["a rename", V, cluster(V, { "knative-stack/owner": OLD }), [`aliases: ["${OLD}"]`]],
  ["a rename with its alias", V, cluster(V, { "knative-stack/owner": OLD }), [], { aliases: [OLD] }],
  ["components beside a sibling's Operator", { ...V, operator: { enabled: false } }, { ...ours, operators: cluster(V, { "knative-stack/owner": OLD }).operators, operatorObjects: [] }, []],
  ["another tool's install", V, theirs(), ["operator: Deployment knative-operator/knative-operator exists already", "serving: KnativeServing", "[namespace-exists]", "[namespace-exists]"]],
  ["turning off the Operator", { ...V, operator: { enabled: false } }, ours, ["[operator-removal]"]],
  ["turning off a retained Operator", { ...V, operator: { enabled: false } }, retained, []],
  ["turning off everything", { operator: { enabled: false }, serving: { enabled: false } }, ours, []],
  ["turning off everything under another stack's Serving", { operator: { enabled: false }, serving: { enabled: false } }, withLive(ours, { annotations: {} }), ["[operator-removal]"]],
  ["turning off the Operator's createNamespace", { ...V, operator: { createNamespace: false } }, ours, ["[namespace-removal]"]],
  ["disabling Serving in use", { ...V, serving: { enabled: false } }, { ...ours, ...shop }, ["Serving is still needed by Service shop/cart"]],
  ["not managing another tool's Serving in use", { ...V, serving: { enabled: false } }, { ...withLive(ours, { annotations: {} }), ...shop }, []],
  ["a namespace that is being deleted", {}, { ...EMPTY, namespaces: [object("Namespace", "knative-serving", { terminating: true })] }, ["[terminating]"]],
  ["a namespace that nobody creates", { serving: { createNamespace: false } }, EMPTY, ["this needs the namespace knative-serving"]],
  ["default, which is never created", { serving: { namespace: "default" } }, { ...EMPTY, namespaces: [object("Namespace", "default", { annotations: {} })] }, []],
  ["old Kubernetes", {}, { ...EMPTY, kubernetesVersion: "v1.32.9-gke.1" }, [/needs Kubernetes 1.34.*or use version "1.20"/]],
  ["old Kubernetes for the Operator alone", { version: "1.20", operator: { version: "1.23" } }, { ...EMPTY, kubernetesVersion: "v1.33.0" }, ["[kubernetes-version]"]],
  ["old Kubernetes, waived", { skipChecks: ["kubernetes-version"] }, { ...EMPTY, kubernetesVersion: "v1.30.0" }, []],
  ["no Gateway API", { serving: { ingress: "gateway-api" } }, EMPTY, ["this needs Gateway API"]],
  ["no Contour", { serving: { ingress: "contour" } }, EMPTY, ["this needs Contour"]],
  ["Istio's namespace not known yet", { serving: { ingress: "istio", istio: { namespace: UNKNOWN } } }, { ...EMPTY, apiGroups: ["networking.istio.io", "security.istio.io"] }, []],
  ["Eventing's TLS without cert-manager", { eventing: { config: { features: { "transport-encryption": "Strict" } } } }, EMPTY, ["this needs cert-manager"]],
  ["a Secret for TLS without cert-manager", { serving: { tls: { external: { secret: "a" } } } }, EMPTY, []],
  ["a role left whole by an uninstall", {}, { ...EMPTY, roles: [object("ClusterRole", "knative-serving-admin", { annotations: {} })] }, ["[ghost-role]"]],
  ["a default Operator that moved", { serving: { version: "1.22" } }, cluster({ version: "1.22" }), ['Set operator.version to "1.22" to stay']],
  ["an upgrade too far for one Operator", V, cluster({ version: "1.16" }), [/1\. version: "1.19" 2\. version: "1.22" 3\. version: "1.23"$/]],
  ["an upgrade in steps with a file for one version", { ...V, serving: { additionalManifests: ["a.yaml"] } }, cluster({ version: "1.21" }), ["would refuse it at the step to 1.22.1"]],
  ["an upgrade of one minor with such a file", { ...V, serving: { additionalManifests: ["a.yaml"] } }, cluster({ version: "1.22" }), []],
  ["a rollback of one minor", { version: "1.22" }, ours, [/^warning .*\[rollback-leftovers\]/]],
  ["a mirror while the Jobs exist, without server-side apply", { ...V, registry: { mirror: "m.test" } }, ours, [/^error .*\[client-side-apply\]/], CLIENT_SIDE],
  ["a priority class without server-side apply", PRIORITY, { ...ours, needed: [object("PriorityClass", "high")] }, [/^error .*\[client-side-apply\]/], CLIENT_SIDE],
  ["a priority class that is absent", PRIORITY, EMPTY, ["scheduling.priorityClassName: this needs the PriorityClass high, which is not on the cluster"]],
  ["a priority class that exists", PRIORITY, { ...EMPTY, needed: [object("PriorityClass", "high")] }, []],
  ["an adoption", ADOPT, theirs(), []],
  ["an adoption with a strict provider", ADOPT, theirs(), ["Set upsertExistingObjects"], { provider: { ...PLAIN_PROVIDER, upserts: false } }],
  ["an adoption of another version", ADOPT, theirs({ version: "1.22" }), ['Set operator.version to "1.22.3"', 'Set serving.version to "1.22.1"']],
  ["an adoption of an implied Istio", ADOPT, withLive(theirs(), { spec: {} }), ['Set serving.ingress to "istio"', /^warning .*ingress-class/]],
  ["an adoption of zero values", ADOPT, withLive(theirs(), { spec: { ...ours.resources[0].spec, "controller-custom-certs": { name: "", type: "" } } }), []],
  ["an adoption that drops a credential", ADOPT, theirs({ ...V, serving: { workloads: { webhook: { env: [{ name: "KEY", value: "s3cret" }] } } } } as any), [/envVars.KEY.value: \(hidden\) -> \(unset\)/]],
  ["an adoption that drops a pull Secret", ADOPT, { ...theirs({ ...V, registry: { pullSecrets: ["a"] } } as any), workloads: EMPTY.workloads }, ["spec.registry.imagePullSecrets.a: "]],
  ["an adoption that drops a signed URL", ADOPT, theirs({ ...V, serving: { additionalManifests: ["https://a:b@c.test/d?e"] } } as any), ['spec.additionalManifests["https://c.test/d"]: (hidden) -> (unset)']],
  ["1.24 on Kubernetes 1.34", { version: "1.24" }, EMPTY, [/1.24 needs Kubernetes 1.35.*or use version "1.23"/]],
  ["a later minor on it", { version: "1.26" }, EMPTY, ["[kubernetes-version]"]],
  ["a waived default version that is too far", { skipChecks: ["implicit-upgrade:version"] }, cluster({ version: "1.16" }), ["[upgrade-path]"]],
  ["a waived Operator elsewhere that is another tool's", { ...V, serving: { enabled: false }, operator: { namespace: "b" }, skipChecks: ["installed-elsewhere"] }, theirs(), ["[already-installed]"]],
  ["RabbitMQ's source without its CRDs", { eventing: { sources: { rabbitmq: true } } }, EMPTY, ["no API group rabbitmq.com"]],
  ["GitHub's source while Serving goes", { ...V, serving: { enabled: false }, eventing: { sources: { github: true } } }, ours, ["eventing.sources.github: this needs Serving"]],
  ["GitLab's source beside another tool's Serving", { ...V, serving: { enabled: false }, eventing: { sources: { gitlab: true } } }, withLive(ours, { annotations: {} }), []],
  ["turning off Kafka under its objects", EVENTING, withKafka([{ kind: "Broker", name: "a", brokerClass: "Kafka" }, { kind: "Trigger", name: "b", broker: "a" }, { kind: "KafkaSink", name: "c" }, { kind: "KafkaChannel", name: "d" }]), ["needed by Broker shop/a, Trigger shop/b, KafkaSink shop/c and KafkaChannel shop/d"]],
  ["turning off Kafka under other objects", EVENTING, withKafka([{ kind: "Broker", name: "a", brokerClass: "MTChannelBasedBroker" }, { kind: "Trigger", name: "b", broker: "a" }]), []],
  ["client-side apply", V, ours, [/^warning .*\[client-side-apply\]/], CLIENT_SIDE],
  ["client-side apply in an upgrade with steps", V, cluster({ version: "1.21" }), [/^error .*\[client-side-apply\]/], CLIENT_SIDE],
  ["a namespace that something holds", {}, { ...EMPTY, namespaces: [object("Namespace", "knative-serving", { terminating: true, heldBy: ["the finalizer a"] })] }, ["is held by: the finalizer a"]],
  ["a deletion with no Operator to finish it", V, { ...withLive(ours, { terminating: true }), operators: [] }, ["kubectl patch knativeserving -n knative-serving knative-serving"]],
  ["adopt left on", ADOPT, ours, [/^warning adopt: there is nothing to adopt/]],
])("decides %s", (_, args, facts, expected, who) => {
  expect(decide(args, facts, who)).toEqual(expected.map((part) => (typeof part === "string" ? expect.stringContaining(part) : expect.stringMatching(part))));
});

const MIRROR = { ...V, registry: { mirror: "m.test" } };
const JOBS = ["storage-version-migration-serving-serving-1.23.0", "cleanup-serving-serving-1.23.0"];

// prettier-ignore
it.each([
  ["a mirror while the Jobs exist", MIRROR, ours, JOBS],
  ["a mirror that an interrupted update wrote", MIRROR, withLive(cluster(MIRROR), { message: 'Job.batch "a" is invalid' }), JOBS],
  ["a mirror once the Jobs are gone", MIRROR, { ...ours, workloads: EMPTY.workloads }, []],
  ["a mirror together with an upgrade", MIRROR, cluster({ version: "1.22" }), []],
  ["a mirror not known yet", { ...V, registry: { mirror: UNKNOWN } }, ours, []],
  ["another workload's image", { ...V, serving: { workloads: { controller: { image: "a" } } } }, ours, []],
])("finds the Jobs that are in the way of %s", (_, args, facts, names) => {
  const { problems, schedules } = preflight(plan(args), facts, WE);

  expect([problems, schedules[0].jobsInTheWay.map(({ job }) => job.name)]).toEqual([[], names]);
});
