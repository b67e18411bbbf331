// The objects that a Service's revisions need in order to start a pod, such as the Secret of a variable.
// We check these ourselves, as Serving goes on calling a revision Ready after such an object is gone.
import { isSameObject, type ObjectRef, refOf } from "../../core/objects";
import type { Dependency } from "../../core/owned-objects";
import { keysOf } from "../../core/shapes";
import { isUnknown } from "../../core/unknown";
import { FORBIDDEN } from "../../kube/errors";
import { objectsUsedBy } from "../pod/used-objects";
import type { Pod } from "../shared/specs";
import { type NamedRevisions, namedTargetsOf } from "./named-revisions";
import type { Service, ServiceOnCluster } from "./types";

/** The fields of a pod that name a cluster-scoped object, and the kind of that object. */
const CLASS_FIELDS = {
  priorityClassName: { apiVersion: "scheduling.k8s.io/v1", kind: "PriorityClass" },
  runtimeClassName: { apiVersion: "node.k8s.io/v1", kind: "RuntimeClass" },
};

export function dependenciesOfRevisions(app: ServiceOnCluster, revisions: NamedRevisions): Dependency[] {
  return [...dependenciesOfTemplate(app.main), ...dependenciesOfNamedTargets(app, revisions)];
}

function dependenciesOfTemplate({ metadata: { namespace }, spec, live }: Service): Dependency[] {
  const neededSoFar = objectsNeededBy(live?.spec?.template?.spec, namespace);
  return objectsNeededBy(spec.template?.spec, namespace).map((ref) => ({
    ref,
    path: "spec.template",
    user: "its newest revision",
    // A new revision that lacks an object fails its readiness wait. A revision that has started before stays Ready, so
    // an object that the running template needs too has to be checked here.
    required: isNeededForAdmission(ref) || neededSoFar.some((each) => isSameObject(each, ref)),
    admitsPod: isNeededForAdmission(ref),
    ifAbsent: "No new pod can start without it. Make it, correct its name, or stop using it.",
  }));
}

/** What the existing revisions need that the traffic has by name, such as the stable revision of a canary. */
function dependenciesOfNamedTargets(app: ServiceOnCluster, revisions: NamedRevisions): Dependency[] {
  const service = refOf(app.main);
  const ifAbsent =
    "No pod of that revision can start without it. Make it again under that name, or deploy what the revision ran as a new one.";
  return namedTargetsOf(app).flatMap(({ name, path, getsRequests }): Dependency[] => {
    const revision = revisions.get(name);
    if (!revision || revision === FORBIDDEN || !getsRequests) return [];
    const user = `the revision ${name}`;
    const refs = objectsNeededBy(revision.spec, service.namespace);
    const ofPod = refs.map((ref) => ({ ref, path, user, required: true, ifAbsent }));

    // A revision is deleted with the Service that made it. After a rename, that is the Service with the old name.
    const madeBy = revision.metadata.labels?.["serving.knative.dev/service"];
    if (!madeBy || madeBy === service.name) return ofPod;
    return [...ofPod, { ref: { ...service, name: madeBy }, path, user, required: false }];
  });
}

/** The objects without which the pod cannot start, each listed once. An object whose name is not known yet is left out. */
function objectsNeededBy(pod: Pod | undefined, namespace: string | undefined): ObjectRef[] {
  const inNamespace = objectsUsedBy(pod)
    .filter(({ optional }) => !optional)
    .map(({ kind, name }) => ({ apiVersion: "v1", kind, name, namespace }));
  const classes = keysOf(CLASS_FIELDS).map((field) => ({ ...CLASS_FIELDS[field], name: pod?.[field] ?? "" }));
  const refs = [...inNamespace, ...classes].filter(({ name }) => name && !isUnknown(name));
  return refs.filter((ref, index) => refs.findIndex((other) => isSameObject(other, ref)) === index);
}

/**
 * Whether Kubernetes refuses even to create a pod while this object is absent. The ServiceAccount `default` does not
 * count, as Kubernetes gives it to every namespace.
 */
function isNeededForAdmission({ kind, name }: ObjectRef): boolean {
  if (kind === "ServiceAccount") return name !== "default";
  return Object.values(CLASS_FIELDS).some((type) => type.kind === kind);
}
