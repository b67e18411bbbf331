// What the revisions that get a Service's traffic need in order to start. Serving calls one Ready even when that is gone.
import type { Dependency } from "../../core/owned-objects";
import { at, type Data, entriesOf } from "../../core/data";
import { isSameObject, type ObjectRef, refOf } from "../../core/objects";
import { ANNOTATIONS } from "../../core/ownership";
import { type Problem, problem } from "../../core/problems";
import { pathTo } from "../../core/text";
import { isUnknown } from "../../core/unknown";
import { FORBIDDEN } from "../../kube/errors";
import type { Inspected, Inspection, PlannedObject } from "../shared/kind";
import { nameOfTemplate } from "../pod/contents";
import type { LiveApp } from "../shared/readiness";
import { isStoredIn } from "../shared/stored";
import type { ServiceSettings } from "./args";
import { stableRevision } from "./canary";
import type { TrafficTarget } from "../shared/specs";

/** Serving shortens a longer name of a Service in the names of its revisions. */
const LONGEST_KEPT_NAME = 57;

type Input = Pick<ObjectRef, "kind" | "name"> & { optional: boolean };

/** The objects that a pod takes its env, its files and its identity from. */
export function inputsOf(pod: unknown): Input[] {
  const containers = ["containers", "initContainers"].flatMap((list) => entriesOf(at(pod, list)));
  const sources = [
    ...containers.flatMap(({ env, envFrom }) => [
      ...entriesOf(env).map(({ valueFrom }) => valueFrom),
      ...entriesOf(envFrom),
    ]),
    ...entriesOf(at(pod, "volumes")).flatMap((volume) => [volume, ...entriesOf(at(volume, "projected", "sources"))]),
  ];
  const named = (kind: string, fields: string[]): Data[] =>
    sources
      .flatMap((source) => entriesOf(fields.map((field) => at(source, field))))
      .map(({ name, secretName, claimName, optional }) => ({
        kind,
        name: name ?? secretName ?? claimName,
        optional: optional === true,
      }));
  return [
    ...named("ConfigMap", ["configMapKeyRef", "configMapRef", "configMap"]),
    ...named("Secret", ["secretKeyRef", "secretRef", "secret"]),
    ...named("PersistentVolumeClaim", ["persistentVolumeClaim"]),
    { kind: "ServiceAccount", name: at(pod, "serviceAccountName"), optional: false },
  ].filter((each): each is Input => typeof each.name === "string");
}

/** The fields of a pod that name an object of the whole cluster. */
const CLASSES = {
  priorityClassName: { apiVersion: "scheduling.k8s.io/v1", kind: "PriorityClass" },
  runtimeClassName: { apiVersion: "node.k8s.io/v1", kind: "RuntimeClass" },
};

function neededBy(pod: unknown, namespace: string | undefined): ObjectRef[] {
  const inputs = inputsOf(pod).filter(({ optional }) => !optional);
  const refs = [
    ...inputs.map(({ kind, name }) => ({ apiVersion: "v1", kind, name, namespace })),
    ...Object.entries(CLASSES).map(([field, type]) => ({ ...type, name: String(at(pod, field) ?? "") })),
  ].filter(({ name }) => name && !isUnknown(name));
  return refs.filter((ref, index) => refs.findIndex((other) => isSameObject(other, ref)) === index);
}

/** Whether Kubernetes refuses a pod that names this object while it is absent. Every namespace gets the account `default`. */
function admitsPod({ kind, name }: ObjectRef): boolean {
  return kind === "ServiceAccount" ? name !== "default" : Object.values(CLASSES).some((type) => type.kind === kind);
}

/** Where the traffic follows from `canary`, the share that the revision from before the canary keeps. */
function stableShare({ canary }: ServiceSettings): number {
  if (!canary) return 0;
  return typeof canary.percent === "number" ? 100 - canary.percent : 100;
}

export async function inspectRevisions({
  client,
  plan,
  before: [live],
}: Inspection): Promise<Required<Pick<Inspected, "dependencies" | "problems">>> {
  const [own] = plan.objects;
  const service = refOf(own);
  // A new revision shows by itself that it cannot start. One that has started before does not.
  const running = neededBy(at(live?.spec, "template", "spec"), service.namespace);
  const dependencies: Dependency[] = neededBy(at(own.spec, "template", "spec"), service.namespace).map((ref) => ({
    ...{ ref, path: "spec.template", user: "its newest revision" },
    required: admitsPod(ref) || running.some((each) => isSameObject(each, ref)),
    admitsPod: admitsPod(ref),
    ifAbsent: "No new pod can start without it. Make it, correct its name, or stop using it.",
  }));
  const find = (name: string): Promise<LiveApp | undefined | typeof FORBIDDEN> =>
    client
      .find<LiveApp>({ ...service, kind: "Revision", name })
      .catch(client.unlessForbidden("whether the revisions that get traffic exist and can start"));
  const problems = await checkNameIsFree(own, live, find);
  const stable = live && own.metadata.annotations?.[ANNOTATIONS.template] && stableRevision(live);
  const targets = stable
    ? [{ revisionName: stable, percent: stableShare(plan.settings) }]
    : entriesOf(own.spec.traffic);
  for (const [index, { revisionName: name, percent, tag }] of (targets as TrafficTarget[]).entries()) {
    if (typeof name !== "string" || isUnknown(name)) continue;
    const path = stable ? "canary" : pathTo("traffic", index);
    const revision = await find(name);
    if (!revision && !mayBeNext(name, own.spec, service.name, live)) {
      const cause = `there is no revision ${name} in ${service.namespace}, and this update does not make it`;
      const fix = `Use latest: true, or one of: kubectl get revisions -n ${service.namespace} -l serving.knative.dev/service=${service.name}`;
      problems.push(problem("traffic-split", { path, cause, fix, subject: name }));
    }
    if (!revision || revision === FORBIDDEN || !(percent || tag)) continue;
    const user = `the revision ${name}`;
    const ifAbsent =
      "No pod of that revision can start without it. Make it again under that name, or deploy what the revision ran as a new one.";
    dependencies.push(
      ...neededBy(revision.spec, service.namespace).map((ref) => ({ ref, path, user, required: true, ifAbsent })),
    );
    // A revision goes with the Service that made it, which after a rename is the old one.
    const maker = revision.metadata.labels?.["serving.knative.dev/service"];
    if (maker && maker !== service.name)
      dependencies.push({ ref: { ...service, name: maker }, path, user, required: false });
  }
  return { dependencies, problems };
}

/** Serving admits the name of an older revision, and then fails unless the template is that revision's. */
async function checkNameIsFree(
  { spec }: PlannedObject,
  live: LiveApp | undefined,
  find: (name: string) => Promise<LiveApp | undefined | typeof FORBIDDEN>,
): Promise<Problem[]> {
  const name = nameOfTemplate(spec);
  const older = name && !isUnknown(name) && name !== nameOfTemplate(live?.spec) ? await find(name) : undefined;
  if (!older || older === FORBIDDEN || isStoredIn(at(spec, "template", "spec"), older.spec) !== false) return [];
  const [cause, fix] = [
    `the revision ${name} exists, with another spec`,
    "Use a new name. To go back to that revision, name it in traffic.",
  ];
  return [problem("revision-name", { path: "revisionName", cause, fix, subject: name })];
}

/** Whether Serving may give this name to the revision that the update makes. */
function mayBeNext(name: string, spec: Data, service: string, live: LiveApp | undefined): boolean {
  const given = nameOfTemplate(spec);
  if (given) return given === name || isUnknown(given);
  const numberOf = (revision: string): number => Number(/-(\d{5,})$/.exec(revision)?.[1]);
  // After a revision that was named by hand, Serving's count is not known.
  const last = live ? numberOf(live.status?.latestCreatedRevisionName ?? "") : 0;
  const hasItsName = service.length > LONGEST_KEPT_NAME || name.replace(/-\d+$/, "") === service;
  return hasItsName && (Number.isNaN(last) ? numberOf(name) > 0 : numberOf(name) === last + 1);
}
