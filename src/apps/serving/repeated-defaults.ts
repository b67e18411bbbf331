// Lets a Service whose revision is named by hand take an edit that makes no revision, such as an edit of its traffic.
//
// Say that a Service runs with `revisionName: "hello-blue"`. When it was written, Serving added defaults to its containers,
// such as the name `user-container`. Serving adds no defaults to a template whose name stays the same, and a write replaces
// the list of containers as a whole. So the next write would drop those defaults, and Serving would refuse that as a change
// of hello-blue. To prevent this, the write has the containers as they are stored, with their defaults.
import { type Data, sameData } from "../../core/data";
import { afterOurWrite, isOurField } from "../../core/managed-fields";
import { overlay } from "../../core/merge";
import { ANNOTATIONS } from "../../core/ownership";
import { noteIn, trafficIn } from "./held";
import { digestOfFields, keepsRevisionName } from "./template";
import type { LiveService, Service } from "./types";

/** The keys that the engine adds as it writes, and that a plan therefore lacks. The plan has `template`, `traffic` and `release`. */
const ADDED_BY_ENGINE = /^(pulumi\.com\/|knative-stack\/(?!(template|traffic|release)$))/;

/**
 * For an update that makes no revision. Repeating the defaults is itself an edit, and an unchanged program must have an
 * empty preview. So it begins only with an update that writes the Service anyway, and the defaults annotation then keeps it up.
 */
export function withDefaultsRepeated(service: Service): Service {
  const { metadata, spec, live } = service;
  if (!live || !keepsRevisionName(service)) return service;
  const isOursAlready = Boolean(live.metadata.annotations?.[ANNOTATIONS.owner]);
  const repeatsAlready = Boolean(live.metadata.annotations?.[ANNOTATIONS.defaults]);
  // Where the traffic or its note is someone else's, the Service does not tell what Pulumi's state has.
  const hasOthersNote = noteIn(live) && !isOurField(live.metadata, ["metadata", "annotations", ANNOTATIONS.traffic]);
  const mayDifferFromState = service.ignoreChanges || hasOthersNote;
  const changesTraffic = !sameData(trafficIn(spec), trafficIn(live.spec));
  const isWrittenAnyway = !isOursAlready || mayDifferFromState || changesTraffic || changesMetadata(service, live);
  if (!repeatsAlready && !isWrittenAnyway) return service;

  const { containers, initContainers } = live.spec?.template?.spec ?? {};
  const storedContainers = { template: { spec: { containers, ...(initContainers && { initContainers }) } } };
  const annotations = { ...metadata.annotations, [ANNOTATIONS.defaults]: digestOfFields(spec.template) };
  return { ...service, metadata: { ...metadata, annotations }, spec: overlay(spec, storedContainers) };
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
