// Tells the traffic that a person has set from the traffic that we wrote.
//
// Every write notes its traffic in an annotation. Say that the note is `[{"percent":100}]`, which is all to "latest", and
// that someone then sends all requests to hello-00001. `spec.traffic` now differs from the note, so the traffic is held.
// `managedFields` cannot tell this, as each update moves kubectl's fields to our own field manager.
//
// A tag that a person has only added moves no request. It holds nothing, and each of our writes keeps it.
import { entriesOf, jsonObject, sameData, tidy } from "../../core/data";
import { isOurField, isOursAlone } from "../../core/managed-fields";
import { ANNOTATIONS } from "../../core/ownership";
import { hasUnknown, isUnknown, UNKNOWN } from "../../core/unknown";
import type { ServiceSpec, TrafficTarget } from "../shared/specs";
import { type LiveService, type Service, targetsOf } from "./types";

/** A target without Serving's defaults. With no `revisionName` it is "latest". It is stored on clusters, in the note. */
export interface Target {
  revisionName?: string;
  percent: number;
  tag?: string;
}

/** What Serving makes of a Service without `spec.traffic`. */
export const ALL_TO_LATEST: Target[] = [{ percent: 100 }];

/** Where a spec sends the requests. */
export function trafficIn(spec: ServiceSpec | undefined): Target[] {
  const targets = targetsOf(spec).map(({ revisionName, percent, tag }) =>
    tidy({ revisionName: revisionName || undefined, percent: (percent || 0) as number, tag: tag || undefined }),
  );
  return targets.length > 0 ? targets : ALL_TO_LATEST;
}

/** The targets as `spec.traffic` has them. */
export function asSpecTraffic(targets: Target[]): TrafficTarget[] {
  return targets.map((target) => ({ latestRevision: !target.revisionName, ...target }));
}

/** The annotation's value. An empty list stands for a write without `spec.traffic`. */
export function noteOf(targets: Target[]): string {
  return hasUnknown(targets) ? UNKNOWN : JSON.stringify(targets);
}

/**
 * Starts the note of the write that begins a release, as in `before the release: [{"revisionName":"hello-00001","percent":100}]`.
 * The release's patches then move the traffic and leave that note alone, so that the note stays as Pulumi's state has it. They note
 * their own traffic in the annotation `release-traffic`, which counts for as long as the note starts with these words.
 */
export const BEFORE_RELEASE = "before the release: ";

/** Undefined without a note: on a Service that is still to be adopted, or that an earlier version of this package wrote. */
export function noteIn(service: Pick<LiveService | Service, "metadata">): Target[] | undefined {
  const { annotations = {} } = service.metadata;
  const before = noteBeforeRelease(service);
  if (!before) return targetsIn(annotations[ANNOTATIONS.traffic]);
  const { release, traffic } = jsonObject(annotations[ANNOTATIONS.releaseTraffic] ?? "");
  return (release === annotations[ANNOTATIONS.release] && targetsIn(JSON.stringify(traffic))) || before;
}

/** The traffic with which the last release began. Undefined once an update has written the traffic since. */
export function noteBeforeRelease({ metadata }: Pick<LiveService | Service, "metadata">): Target[] | undefined {
  const note = metadata.annotations?.[ANNOTATIONS.traffic];
  return note?.startsWith(BEFORE_RELEASE) ? targetsIn(note.slice(BEFORE_RELEASE.length)) : undefined;
}

function targetsIn(json: string | undefined): Target[] | undefined {
  const { list } = jsonObject(`{"list":${json}}`);
  return Array.isArray(list) ? (entriesOf(list) as unknown[] as Target[]) : undefined;
}

/** The traffic of our last write. Undefined where there is no note, and someone has replaced a canary's traffic. */
export function lastWritten(live: LiveService): Target[] | undefined {
  const noted = noteIn(live);
  if (noted) return noted.length > 0 ? noted : ALL_TO_LATEST;
  if (isOurField(live.metadata, ["spec", "traffic"])) return trafficIn(live.spec);
  return live.metadata.annotations?.[ANNOTATIONS.template] === undefined ? ALL_TO_LATEST : undefined;
}

/** Whether someone has changed the traffic since our last write, by more than a new tag. */
export function isHeld(live: LiveService): boolean {
  const written = lastWritten(live);
  return !written || !fulfils(trafficIn(live.spec), written);
}

/** Whether `actual` has the revisions, the shares and the tags of `wanted`, in any order. It may have further tags. */
export function fulfils(actual: Target[], wanted: Target[]): boolean {
  const isListed = ({ revisionName, tag }: Target): boolean =>
    actual.some((each) => each.revisionName === revisionName && (!tag || each.tag === tag));
  return sameData(sharesOf(actual), sharesOf(wanted)) && wanted.every(isListed);
}

export function isSameTraffic(a: Target[], b: Target[]): boolean {
  return fulfils(a, b) && fulfils(b, a);
}

/** The percent by the revision's name, which is empty for "latest". */
function sharesOf(targets: Target[]): Record<string, number> {
  const shares: Record<string, number> = {};
  for (const { revisionName = "", percent } of targets) {
    if (percent) shares[revisionName] = (shares[revisionName] ?? 0) + percent;
  }
  return shares;
}

/** The percent that the newest revision gets, as "latest" or under its name. */
export function shareOf(targets: Target[], newest: string | undefined): number {
  const shares = sharesOf(targets);
  return (shares[""] ?? 0) + ((newest && shares[newest]) || 0);
}

/** Such as `90% hello-00001, 10% latest`. */
export function describeTraffic(targets: Target[]): string {
  return Object.entries(sharesOf(targets))
    .map(([revision, percent]) => `${percent}% ${revision || "latest"}`)
    .join(", ");
}

/** The tags that a person has added and that `planned` lacks, each as a target without a share. */
export function addedTags(live: LiveService | undefined, planned: Target[] = []): Target[] {
  if (!live) return [];
  const ours = [...(lastWritten(live) ?? []), ...planned].map(({ tag }) => tag);
  return trafficIn(live.spec).flatMap((each) => (each.tag && !ours.includes(each.tag) ? { ...each, percent: 0 } : []));
}

/** For a write that sets the traffic: notes that traffic, and keeps the tags that a person has added. */
export function withTrafficNoted(service: Service): Service {
  const { metadata, spec, live } = service;
  const noting = (note: string, traffic?: TrafficTarget[]): Service => ({
    ...service,
    metadata: { ...metadata, annotations: { ...metadata.annotations, [ANNOTATIONS.traffic]: note } },
    spec: traffic ? { ...spec, traffic } : spec,
    ignoreChanges: undefined,
  });
  if (isUnknown(spec) || hasUnknown(spec.traffic)) return noting(UNKNOWN);

  const own = withoutKeptTags(service);
  const planned = trafficIn({ traffic: own });
  const tags = addedTags(live, planned);
  // To leave `spec.traffic` out removes it only if our field manager alone owns it. After `kn`, `resume` or a release, another does.
  const outlastsOmission =
    live && !isOursAlone(live.metadata, ["spec", "traffic"]) && !sameData(trafficIn(live.spec), ALL_TO_LATEST);
  if (own.length === 0 && tags.length === 0 && !outlastsOmission) return noting(noteOf([]));
  return noting(noteOf(planned), [...(own.length > 0 ? own : asSpecTraffic(planned)), ...asSpecTraffic(tags)]);
}

/**
 * For a write that leaves the traffic of `live` alone, and keeps `noted` as what the program asks for. Given
 * `ignoreChanges`, the provider sends what it finds on the cluster, and not what the state has.
 */
export function withTrafficLeft(service: Service, live: LiveService, noted?: Target[]): Service {
  const { metadata, spec } = service;
  const note = noteOf(noted ?? noteIn(live) ?? []);
  return {
    ...service,
    metadata: { ...metadata, annotations: { ...metadata.annotations, [ANNOTATIONS.traffic]: note } },
    spec: isUnknown(spec) ? spec : { ...spec, traffic: asSpecTraffic(trafficIn(live.spec)) },
    ignoreChanges: ["spec.traffic"],
  };
}

/** The Service's targets, without those that an earlier call of `withTrafficNoted` has added. */
function withoutKeptTags(service: Service): TrafficTarget[] {
  const noted = noteIn(service);
  const kept = noted ? addedTags(service.live, noted).map(({ tag }) => tag) : [];
  return targetsOf(service.spec).filter(({ tag, percent }) => percent || !kept.includes(tag));
}
