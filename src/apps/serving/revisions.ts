// What the revisions that get a Service's traffic need in order to start. Serving calls one Ready even when that is gone.
import { at, type Data, entriesOf } from "../../core/data";
import { isSameObject, type ObjectRef, refOf } from "../../core/objects";
import type { Dependency } from "../../core/owned-objects";
import { poll } from "../../core/poll";
import { problem, type Problems } from "../../core/problems";
import { pathTo } from "../../core/text";
import { isUnknown } from "../../core/unknown";
import { ClusterClient } from "../../kube/client";
import { FORBIDDEN } from "../../kube/errors";
import type { KubeObject } from "../../kube/types";
import { nameOfTemplate } from "../pod/contents";
import type { AppObject } from "../shared/app";
import type { AppOnCluster, RevisionReader } from "../shared/kind";
import type { LiveApp } from "../shared/readiness";
import { isStoredIn } from "../shared/stored";
import type { ServiceSettings } from "./args";
import { stableRevision } from "./canary";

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

/** The revisions that a Service names, as they were read. Undefined stands for one that does not exist. */
export type Revisions = Map<string, LiveApp | undefined | typeof FORBIDDEN>;

type ServiceOnCluster = AppOnCluster<ServiceSettings>;

/** A revision that exists already and is to get traffic, with the arg that says so. */
interface NamedTarget {
  name: string;
  path: string;
  /** False for a target with neither a share nor a tag. */
  getsRequests: boolean;
}

function namedTargetsOf({ main: { spec, live }, settings }: ServiceOnCluster): NamedTarget[] {
  const followsCanary = settings.canary !== undefined && spec.traffic === undefined && !isUnknown(spec);
  const stable = followsCanary && live ? stableRevision(live) : undefined;
  if (stable) return [{ name: stable, path: "canary", getsRequests: stableShare(settings) > 0 }];
  return entriesOf(spec.traffic).flatMap(({ revisionName: name, percent, tag }, index) =>
    typeof name !== "string" || isUnknown(name)
      ? []
      : { name, path: pathTo("traffic", index), getsRequests: Boolean(percent || tag) },
  );
}

/** The name that the template gives its revision, where that is not the name of the revision that runs. */
function newRevisionName({ spec, live }: AppObject): string | undefined {
  const name = nameOfTemplate(spec);
  return name && !isUnknown(name) && name !== nameOfTemplate(live?.spec) ? name : undefined;
}

export async function readRevisions(app: ServiceOnCluster, client: ClusterClient): Promise<Revisions> {
  const names = new Set([newRevisionName(app.main) ?? [], namedTargetsOf(app).map(({ name }) => name)].flat());
  const reads = [...names].map(async (name) => {
    const revision = await client
      .find<LiveApp>({ ...refOf(app.main), kind: "Revision", name })
      .catch(client.unlessForbidden("whether the revisions that get traffic exist and can start"));
    return [name, revision] as const;
  });
  return new Map(await Promise.all(reads));
}

export function dependenciesOfRevisions(app: ServiceOnCluster, revisions: Revisions): Dependency[] {
  const service = refOf(app.main);
  const running = neededBy(at(app.main.live?.spec, "template", "spec"), service.namespace);
  const ofNewest = neededBy(at(app.main.spec, "template", "spec"), service.namespace).map((ref) => ({
    ref,
    path: "spec.template",
    user: "its newest revision",
    // A new revision shows by itself that it cannot start. A revision that has started before does not.
    required: admitsPod(ref) || running.some((each) => isSameObject(each, ref)),
    admitsPod: admitsPod(ref),
    ifAbsent: "No new pod can start without it. Make it, correct its name, or stop using it.",
  }));
  const ofOlder = namedTargetsOf(app).flatMap(({ name, path, getsRequests }): Dependency[] => {
    const revision = revisions.get(name);
    if (!revision || revision === FORBIDDEN || !getsRequests) return [];
    const user = `the revision ${name}`;
    const ifAbsent =
      "No pod of that revision can start without it. Make it again under that name, or deploy what the revision ran as a new one.";
    const inputs = neededBy(revision.spec, service.namespace).map((ref) => ({
      ref,
      path,
      user,
      required: true,
      ifAbsent,
    }));
    // A revision is deleted with the Service that made it, which after a rename is the old Service.
    const maker = revision.metadata.labels?.["serving.knative.dev/service"];
    return maker && maker !== service.name
      ? [...inputs, { ref: { ...service, name: maker }, path, user, required: false }]
      : inputs;
  });
  return [...ofNewest, ...ofOlder];
}

export function* checkRevisions(app: ServiceOnCluster, revisions: Revisions): Problems {
  const { metadata, spec, live } = app.main;
  // Serving admits the name of an older revision, and then fails unless the template is that revision's.
  const newName = newRevisionName(app.main);
  const older = newName === undefined ? undefined : revisions.get(newName);
  if (older && older !== FORBIDDEN && isStoredIn(at(spec, "template", "spec"), older.spec) === false) {
    const cause = `the revision ${newName} exists, with another spec`;
    const fix = "Use a new name. To go back to that revision, name it in traffic.";
    yield problem("revision-name", { path: "revisionName", cause, fix, subject: newName });
  }
  for (const { name, path } of namedTargetsOf(app)) {
    if (revisions.get(name) || mayBeNext(name, spec, metadata.name, live)) continue;
    const cause = `there is no revision ${name} in ${metadata.namespace}, and this update does not make it`;
    const fix = `Use latest: true, or one of: kubectl get revisions -n ${metadata.namespace} -l serving.knative.dev/service=${metadata.name}`;
    yield problem("traffic-split", { path, cause, fix, subject: name });
  }
}

/** The revision that Serving has made of the Service's present template. It waits until Serving has made one. */
export async function readNewestRevision(
  client: ClusterClient,
  service: ObjectRef,
  timeoutMs: number,
): ReturnType<RevisionReader> {
  const unchecked = "which revision uses the files and secrets, so these stay for as long as their Service";
  const read = async (): Promise<KubeObject | undefined | typeof FORBIDDEN> => {
    const { metadata, status } = (await client.find<LiveApp>(service)) ?? {};
    const name = status?.latestCreatedRevisionName;
    // The Service has seen a write before its Configuration has, and until then names the revision before.
    const isBehind = status?.conditions?.some(
      ({ type, reason }) => type === "ConfigurationsReady" && reason === "OutOfDate",
    );
    if (!name || isBehind || status.observedGeneration !== metadata?.generation) return undefined;
    return client.find({ ...service, kind: "Revision", name }, true).catch(client.unlessForbidden(unchecked));
  };
  const found = await poll(read, { until: (each) => each !== undefined, timeoutMs });
  if (!found || found === FORBIDDEN) return undefined;
  return { apiVersion: service.apiVersion, kind: "Revision", name: found.metadata.name, uid: found.metadata.uid };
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
