// The objects that a Service's revisions need in order to start a pod, such as the Secret of a variable.
import { isSameObject, refOf } from "../../core/objects";
import type { Dependency } from "../../core/owned-objects";
import { FORBIDDEN } from "../../kube/errors";
import { dependenciesOfPod, isNeededForAdmission } from "../pod/dependencies";
import { type NamedRevisions, namedTargetsOf } from "./named-revisions";
import type { Service, ServiceOnCluster } from "./types";

export function dependenciesOfRevisions(app: ServiceOnCluster, revisions: NamedRevisions): Dependency[] {
  return [...dependenciesOfTemplate(app.main), ...dependenciesOfNamedTargets(app, revisions)];
}

function dependenciesOfTemplate({ metadata: { namespace }, spec, live }: Service): Dependency[] {
  const where = { path: "spec.template", user: "its newest revision" };
  const usedSoFar = dependenciesOfPod(live?.spec?.template?.spec, namespace, where);
  return dependenciesOfPod(spec.template?.spec, namespace, where).map((dependency) => {
    const admitsPod = isNeededForAdmission(dependency);
    // A new revision that lacks an object fails its readiness wait. A revision that has started before stays Ready, so
    // an object that the running template needs too has to be checked here.
    const isUsedSoFar = usedSoFar.some(({ ref }) => isSameObject(ref, dependency.ref));
    return { ...dependency, required: admitsPod || (dependency.required && isUsedSoFar), admitsPod };
  });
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
    const ofPod = dependenciesOfPod(revision.spec, service.namespace, { path, user, ifAbsent });

    // A revision is deleted with the Service that made it. After a rename, that is the Service with the old name.
    const madeBy = revision.metadata.labels?.["serving.knative.dev/service"];
    if (!madeBy || madeBy === service.name) return ofPod;
    return [...ofPod, { ref: { ...service, name: madeBy }, path, user, required: false }];
  });
}
