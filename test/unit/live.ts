// Live clusters, as the pure decisions see them.
import { PLAIN_PROVIDER } from "../../src/core/ownership";
import { workloadsOf } from "../../src/stack/model/target";
import { partOf, plan } from "../../src/stack/plan";
import { ownedObjectsOf } from "../../src/stack/plan/live/owned-objects";
import { preflight } from "../../src/stack/plan/live/preflight";
import { pinned } from "./support";

export const URN = "urn:pulumi:prod::infra::knative-stack:index:KnativeStack::knative";

export const WE = { urn: URN, aliases: [], provider: PLAIN_PROVIDER };

const API_VERSIONS = {
  Deployment: "apps/v1",
  ClusterRole: "rbac.authorization.k8s.io/v1",
  CustomResourceDefinition: "apiextensions.k8s.io/v1",
  PriorityClass: "scheduling.k8s.io/v1",
  KnativeServing: "operator.knative.dev/v1beta1",
  KnativeEventing: "operator.knative.dev/v1beta1",
};

export const object = (kind, name, more = {}): any => ({
  apiVersion: API_VERSIONS[kind] ?? "v1",
  kind,
  name,
  labels: {},
  annotations: { "knative-stack/owner": URN },
  terminating: false,
  ...more,
});

/** What a healthy install of these args looks like. */
export function installed(args, part: "serving" | "eventing" = "serving") {
  const planned = partOf(plan(pinned(args)), part);
  const { name, namespace, spec } = planned;
  const kind = part === "serving" ? "KnativeServing" : "KnativeEventing";
  const status = { version: spec.version, observed: true, ready: true, manifests: [] };
  const live = object(kind, name, { part, namespace, uid: "uid", generation: 1, spec, ...status });
  const workloads: any[] = workloadsOf(planned).map((workload) => ({
    kind: workload.kind,
    name: workload.kind === "Job" ? `${workload.name.replace(/-$/, "")}-${part}-${spec.version}` : workload.name,
    generateName: workload.name.endsWith("-") ? workload.name : undefined,
    done: true,
    progress: "",
  }));
  return { live, workloads };
}

export const EMPTY: any = {
  kubernetesVersion: "v1.34.1-eks-1",
  apiGroups: [],
  operators: [],
  resources: [],
  workloads: { serving: [], eventing: [] },
  unmanaged: [],
  namespaces: [],
  operatorObjects: [],
  roles: [],
  alphaCrds: [],
  needed: [],
  dependents: [],
  issuers: [],
};

/** A cluster with the Operator and Serving of these args. `annotations` says whose they are. */
export function cluster(args, annotations: object = { "knative-stack/owner": URN }) {
  const { live, workloads } = installed(args);
  const version = plan(pinned(args)).operator?.version;
  const operator = object("Deployment", "knative-operator", {
    namespace: "knative-operator",
    version,
    image: "gcr.io/operator",
    annotations,
  });
  return {
    ...EMPTY,
    apiGroups: ["operator.knative.dev"],
    operators: [operator],
    operatorObjects: [operator],
    resources: [{ ...live, annotations }],
    workloads: { serving: workloads, eventing: [] },
    namespaces: ["knative-operator", "knative-serving"].map((name) => object("Namespace", name, { annotations })),
  };
}

/** What the engine's guards are given for a stack of these args on this cluster. */
export function owner(planned, facts, who = {}): any {
  const found = preflight(planned, facts, { ...WE, ...who });
  const manifests = facts.operatorObjects.map(({ apiVersion, kind, name, namespace }) => ({
    apiVersion,
    kind,
    metadata: { name, namespace },
  }));
  return {
    ...found,
    type: { runs: "Knative" },
    waivers: planned.waivers,
    ownedObjects: ownedObjectsOf(found, manifests),
  };
}
