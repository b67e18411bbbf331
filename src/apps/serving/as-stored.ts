// Spells a Service as the one that runs is spelt, wherever both mean the same. Any other spelling would make a new revision.
import { at, type Data, entriesOf, sameData } from "../../core/data";
import { afterOurWrite } from "../../core/managed-fields";
import { overlay } from "../../core/merge";
import type { Labels } from "../../core/objects";
import { ANNOTATIONS } from "../../core/ownership";
import { isUnknown } from "../../core/unknown";
import type { AppObject } from "../shared/app";
import type { LiveApp } from "../shared/readiness";
import type { Container, Pod } from "../shared/specs";
import type { ServiceSettings } from "./args";
import { AUTOSCALING, KPA } from "./scale";
import { keepsName, outlineOf } from "./template";
import { OF_REVISION, OF_SERVICE, spellingsOf } from "./validation/annotations";

export function asStored(own: AppObject, settings: ServiceSettings): AppObject {
  const { live } = own;
  if (!live || isUnknown(own.spec.template)) return own;
  const { metadata, spec: pod } = (own.spec.template ?? {}) as { metadata?: { annotations?: Labels }; spec?: Pod };
  const stored = (live.spec?.template ?? {}) as { metadata?: { annotations?: Labels }; spec?: Pod };
  const annotations = metadata?.annotations && respelt(metadata.annotations, stored.metadata?.annotations, settings);
  const template = {
    ...(metadata && { metadata: { ...metadata, ...(annotations && { annotations }) } }),
    spec: pod && reordered(pod, stored.spec, settings),
  };
  const ofService = own.metadata.annotations && respelt(own.metadata.annotations, live.metadata.annotations, settings);
  return { ...own, metadata: { ...own.metadata, annotations: ofService }, spec: { ...own.spec, template } };
}

/** Only what the typed args have made is respelt. The user's own annotations are written as they are. */
function respelt(planned: Labels, stored: Labels = {}, settings: ServiceSettings): Labels {
  const raw = JSON.stringify([settings.annotations, settings.podAnnotations, settings.spec]);
  const entries = Object.entries(planned).flatMap(([key, text]) => {
    const kind = OF_REVISION[key] ?? OF_SERVICE[key];
    if (!kind || raw.includes(`"${key}"`)) return [[key, text]];
    if (key === CLASS && text === KPA && stored[CLASS] === undefined && stored[METRIC] === planned[METRIC]) return [];
    const spelling = spellingsOf(key).find((each) => stored[each] !== undefined && !raw.includes(`"${each}"`));
    if (!spelling) return [[key, text]];
    const valueOf = (each: unknown): unknown => kind.read(String(each), { key, minor: Infinity });
    return [[spelling, valueOf(stored[spelling]) === valueOf(text) ? stored[spelling] : text]];
  });
  return Object.fromEntries(entries);
}

const [CLASS, METRIC] = [`${AUTOSCALING}/class`, `${AUTOSCALING}/metric`];

/** `mounts` and `sidecars` are maps, and so have no order of their own. */
function reordered(pod: Pod, stored: Pod = {}, settings: ServiceSettings): Pod {
  if (settings.spec) return pod;
  const inOrder = <Entry extends object>(
    list: Entry[] | undefined,
    like: Entry[] = [],
    key: keyof Entry,
  ): Entry[] | undefined => {
    const rank = (entry: Entry): number => like.findIndex((each) => each[key] === entry[key]) + 1 || Infinity;
    return list?.toSorted((a, b) => (rank(a) === rank(b) ? 0 : rank(a) - rank(b)));
  };
  const withMounts = (list: Container[] | undefined, like: Container[] = []): Container[] | undefined =>
    list?.map((each, index) =>
      each.volumeMounts
        ? { ...each, volumeMounts: inOrder(each.volumeMounts, like[index]?.volumeMounts, "mountPath") }
        : each,
    );
  const [own = {}, ...sidecars] = pod.containers ?? [];
  const containers = [own, ...(inOrder(sidecars, stored.containers, "name") ?? [])];
  return overlay(pod, {
    containers: withMounts(containers, stored.containers),
    ...(pod.initContainers && { initContainers: withMounts(pod.initContainers, stored.initContainers) }),
    ...(pod.volumes && { volumes: inOrder(pod.volumes, stored.volumes, "name") }),
  });
}

/**
 * For an update that makes no revision.
 * Serving adds no defaults under an unchanged name, and would then miss them in the containers, which are written whole. So
 * from the first edit that keeps the name, such as one of traffic, they are repeated. Doing so sooner would be an edit itself.
 */
export function withDefaultsRepeated(own: AppObject): AppObject {
  const { live } = own;
  if (!live || !keepsName(own)) return own;
  const { [ANNOTATIONS.owner]: owner, [ANNOTATIONS.defaults]: stamp } = live.metadata.annotations ?? {};
  if (owner && !stamp && !changesRest(own, live)) return own;
  const { containers, initContainers } = at(live.spec, "template", "spec") as Data;
  const spec = overlay(own.spec, { template: { spec: { containers, ...(initContainers ? { initContainers } : {}) } } });
  const annotations = { ...own.metadata.annotations, [ANNOTATIONS.defaults]: outlineOf(own.spec.template) };
  return { ...own, metadata: { ...own.metadata, annotations }, spec };
}

function changesRest({ spec, metadata }: AppObject, live: LiveApp): boolean {
  const shares = (traffic: unknown): unknown =>
    (entriesOf(traffic).length > 0 ? entriesOf(traffic) : [{ percent: 100 }]).map(({ revisionName, percent, tag }) =>
      [revisionName, percent, tag].map((part) => part || ""),
    );
  const after = (field: "labels" | "annotations"): Data => {
    const entries = Object.entries(afterOurWrite(live, ["metadata", field], metadata[field]));
    return Object.fromEntries(entries.filter(([key]) => !STEERING.test(key)));
  };
  const before = (field: "labels" | "annotations"): Data =>
    Object.fromEntries(Object.entries(live.metadata[field] ?? {}).filter(([key]) => !STEERING.test(key)));
  return (
    !sameData(shares(spec.traffic), shares(live.spec?.traffic)) ||
    (["labels", "annotations"] as const).some((field) => !sameData(after(field), before(field)))
  );
}

/** The engine adds these when it writes. */
const STEERING = /^(pulumi\.com\/|knative-stack\/(?!template$))/;
