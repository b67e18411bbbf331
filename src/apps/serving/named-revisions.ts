// Reads and checks the revisions that a Service refers to by name: in `traffic`, in `revisionName`, or as a canary's stable revision.
import { refOf } from "../../core/objects";
import { problem, type Problems } from "../../core/problems";
import { pathTo } from "../../core/text";
import { isUnknown } from "../../core/unknown";
import type { ClusterClient } from "../../kube/client";
import { FORBIDDEN } from "../../kube/errors";
import { nameOfTemplate } from "../pod/contents";
import { isStoredIn } from "../shared/stored";
import { stableRevision } from "./canary";
import { isHeld, trafficIn } from "./held";
import { type Revision, type Service, type ServiceOnCluster, targetsOf } from "./types";

/** A revision's name starts with the name of its Service. Serving shortens a Service's name that is longer than this. */
const LONGEST_KEPT_NAME = 57;

/** The revisions as they were read, by name. Undefined stands for a revision that does not exist. */
export type NamedRevisions = Map<string, Revision | undefined | typeof FORBIDDEN>;

/** A revision that the planned traffic has by name. */
interface NamedTarget {
  name: string;
  /** The arg that puts the revision into the traffic. */
  path: string;
  /** False for a target with neither a share nor a tag. */
  getsRequests: boolean;
}

/** With those of held traffic, whose revisions need their Secrets and their sinks just as much. */
export function namedTargetsOf(app: ServiceOnCluster): NamedTarget[] {
  const { live } = app.main;
  const planned = plannedTargetsOf(app);
  const held = live && isHeld(live) ? trafficIn(live.spec) : [];
  const further = held.flatMap(({ revisionName: name, percent }) =>
    name && percent && !planned.some((each) => each.name === name) ? { name, path: "traffic", getsRequests: true } : [],
  );
  return [...planned, ...further];
}

function plannedTargetsOf({ main: { spec, live }, settings: { canary } }: ServiceOnCluster): NamedTarget[] {
  const followsCanary = canary !== undefined && !canary.steps && spec.traffic === undefined && !isUnknown(spec);
  const stable = followsCanary && live ? stableRevision(live) : undefined;
  if (stable) return [{ name: stable, path: "canary", getsRequests: canary?.percent !== 100 }];
  return targetsOf(spec).flatMap(({ revisionName: name, percent, tag }, index) => {
    if (name === undefined || isUnknown(name)) return [];
    return { name, path: pathTo("traffic", index), getsRequests: Boolean(percent || tag) };
  });
}

/** The name that the program gives its revision, unless the running template has that name already. */
function newRevisionName({ spec, live }: Service): string | undefined {
  const name = nameOfTemplate(spec);
  return name && !isUnknown(name) && name !== nameOfTemplate(live?.spec) ? name : undefined;
}

export async function readNamedRevisions(app: ServiceOnCluster, client: ClusterClient): Promise<NamedRevisions> {
  const newName = newRevisionName(app.main);
  const inTraffic = namedTargetsOf(app).map(({ name }) => name);
  const names = new Set(newName ? [newName, ...inTraffic] : inTraffic);
  const reads = [...names].map(async (name) => {
    const revision = await client
      .find<Revision>({ ...refOf(app.main), kind: "Revision", name })
      .catch(client.unlessForbidden("whether the revisions that get traffic exist and can start"));
    return [name, revision] as const;
  });
  return new Map(await Promise.all(reads));
}

export function* checkNamedRevisions(app: ServiceOnCluster, revisions: NamedRevisions): Problems {
  yield* checkNameIsFree(app, revisions);
  yield* checkTargetsExist(app, revisions);
}

/** Serving's webhook admits the name of an older revision. The Service then fails, unless its template is that revision's. */
function* checkNameIsFree({ main: service, facts }: ServiceOnCluster, revisions: NamedRevisions): Problems {
  const name = newRevisionName(service);
  const older = name === undefined ? undefined : revisions.get(name);
  if (!older || older === FORBIDDEN) return;
  if (isStoredIn(service.spec.template?.spec, older.spec) !== false && !facts.isMasked) return;
  const cause = `the revision ${name} exists, with another spec`;
  const fix = "Use a new name. To go back to that revision, name it in traffic.";
  yield problem("revision-name", { path: "revisionName", cause, fix, subject: name });
}

function* checkTargetsExist(app: ServiceOnCluster, revisions: NamedRevisions): Problems {
  const { name: serviceName, namespace } = app.main.metadata;
  for (const { name, path } of plannedTargetsOf(app)) {
    // A revision that we may not read is taken to exist.
    if (revisions.get(name) || mayBeNextRevision(name, app.main)) continue;
    const cause = `there is no revision ${name} in ${namespace}, and this update does not make it`;
    const fix = `Use latest: true, or one of: kubectl get revisions -n ${namespace} -l serving.knative.dev/service=${serviceName}`;
    yield problem("traffic-split", { path, cause, fix, subject: name });
  }
}

/** Whether the revision that this update makes may get this name, as hello-00003 does after hello-00002. */
function mayBeNextRevision(name: string, { metadata, spec, live }: Service): boolean {
  const givenName = nameOfTemplate(spec);
  if (givenName) return givenName === name || isUnknown(givenName);

  const mayBeOfService = metadata.name.length > LONGEST_KEPT_NAME || name.replace(/-\d+$/, "") === metadata.name;
  const lastNumber = live ? numberOf(live.status?.latestCreatedRevisionName ?? "") : 0;
  // After a revision that was named by hand, Serving's count is not known, so any number may be the next.
  const mayBeNextNumber = Number.isNaN(lastNumber) ? numberOf(name) > 0 : numberOf(name) === lastNumber + 1;
  return mayBeOfService && mayBeNextNumber;
}

/** 2 for hello-00002, and NaN for a name without such a number. */
function numberOf(revisionName: string): number {
  return Number(/-(\d{5,})$/.exec(revisionName)?.[1]);
}
