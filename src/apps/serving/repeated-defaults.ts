// Lets a Service whose revision is named by hand take an edit that makes no revision, such as an edit of its traffic.
//
// Say that a Service runs with `revisionName: "hello-blue"`. When it was written, Serving added defaults to its containers,
// such as the name `user-container`. Serving adds no defaults to a template whose name stays the same, and a write replaces
// the list of containers as a whole. So the next write would drop those defaults, and Serving would refuse that as a change
// of hello-blue. To prevent this, the write has the containers as they are stored, with their defaults.
import { type Data, sameData } from "../../core/data";
import { afterOurWrite } from "../../core/managed-fields";
import { overlay } from "../../core/merge";
import { ANNOTATIONS } from "../../core/ownership";
import type { ServiceSpec, TrafficTarget } from "../shared/specs";
import { digestOfFields, keepsRevisionName } from "./template";
import { type LiveService, type Service, targetsOf } from "./types";

/** The keys that the engine adds as it writes, and that a plan therefore lacks. The template annotation is in the plan. */
const ADDED_BY_ENGINE = /^(pulumi\.com\/|knative-stack\/(?!template$))/;

/**
 * For an update that makes no revision. Repeating the defaults is itself an edit, and an unchanged program must have an
 * empty preview. So it begins only with an update that writes the Service anyway, and the defaults annotation then keeps it up.
 */
export function withDefaultsRepeated(service: Service): Service {
  const { metadata, spec, live } = service;
  if (!live || !keepsRevisionName(service)) return service;
  const isOursAlready = Boolean(live.metadata.annotations?.[ANNOTATIONS.owner]);
  const repeatsAlready = Boolean(live.metadata.annotations?.[ANNOTATIONS.defaults]);
  const isWrittenAnyway = !isOursAlready || changesTraffic(spec, live) || changesMetadata(service, live);
  if (!repeatsAlready && !isWrittenAnyway) return service;

  const { containers, initContainers } = live.spec?.template?.spec ?? {};
  const storedContainers = { template: { spec: { containers, ...(initContainers && { initContainers }) } } };
  const annotations = { ...metadata.annotations, [ANNOTATIONS.defaults]: digestOfFields(spec.template) };
  return { ...service, metadata: { ...metadata, annotations }, spec: overlay(spec, storedContainers) };
}

function changesTraffic(planned: ServiceSpec, live: LiveService): boolean {
  return !sameData(comparableTraffic(planned), comparableTraffic(live.spec));
}

/** The traffic in a form that Serving's defaults do not alter. An absent list is stored as 100 percent to "latest". */
function comparableTraffic(spec: ServiceSpec | undefined): unknown[] {
  const given = targetsOf(spec);
  const targets: TrafficTarget[] = given.length > 0 ? given : [{ percent: 100 }];
  return targets.map(({ revisionName, percent, tag }) => [revisionName || "", percent || 0, tag || ""]);
}

function changesMetadata({ metadata }: Service, live: LiveService): boolean {
  return (["labels", "annotations"] as const).some((field) => {
    const afterWrite = afterOurWrite(live, ["metadata", field], metadata[field]);
    return !sameData(withoutEngineKeys(afterWrite), withoutEngineKeys(live.metadata[field]));
  });
}

function withoutEngineKeys(map: Data = {}): Data {
  return Object.fromEntries(Object.entries(map).filter(([key]) => !ADDED_BY_ENGINE.test(key)));
}
