// From the objects of the input to the applications among them, as plain data without what a cluster has added.
import type { Kind, StoredApp } from "../../../apps/shared/kind";
import { APP_KINDS } from "../../../apps/kinds";
import { resourceKind } from "../../../apps/resource";
import { SERVICE } from "../../../apps/serving";
import { SINK_BINDING } from "../../../apps/eventing/sink-binding";
import { withoutBinding } from "../../../apps/pod/binding";
import { at, type Data, entriesOf, groupsOf, isData, jsonObject, pick, sameData } from "../../../core/data";
import { type Field, valueAt } from "../../../core/fields";
import { groupOf, LAST_APPLIED, type ObjectRef } from "../../../core/objects";
import { listed } from "../../../core/text";
import { isMapping, Numeral } from "../../../core/yaml";
import { isApplication } from "../../../apps/shared/listing";
import type { Found } from "../found";
import { inspect, noteStrays, type Objects, refuseRepeat } from "../install";
import { fromCloudRun } from "./cloud-run";
import { currentVersion, inVersion } from "./versions";

export interface App extends StoredApp {
  found: Found;
  /** The record of its kind. For a kind without a class, it is the record of a KnativeResource. */
  kind: Kind;
}

/** What Knative's webhooks write on every object. */
const ADDED = /\.knative\.dev\/(creator|lastModifier)$|^messaging\.knative\.dev\/subscribable$/;

/** Under these keys YAML's numbers and booleans were meant as text. */
const TEXT_KEYS =
  /^(annotations|labels|matchLabels|nodeSelector|attributes|extensions|exact|prefix|suffix|args|command|values?|data|image|name|topics?|tag|consumerGroup|sizeLimit|requests|limits)$/;

export function takeApps(objects: Objects, notes: string[]): App[] {
  const all = objects.takeEach(({ data }) => isApplication(data));
  const isOwned = (found: Found): boolean => entriesOf(found.get("metadata", "ownerReferences")).length > 0;
  const owned = groupsOf(all.filter(isOwned), ({ data }) => data.kind).map(
    (each) => `${each.length} of the kind ${String(each[0].data.kind)}`,
  );
  if (owned.length > 0) notes.push(`Objects that another one owns are left to it: ${listed(owned)}.`);
  const hasBinding = all.some(({ data }) => data.kind === SINK_BINDING.kind);
  const apps = all.filter((found) => !isOwned(found)).map((found) => readApp(found, hasBinding, notes));
  return groupsOf(apps, (app) => keyOf({ ...app.kind, ...pick(app, ["name", "namespace"]) })).map((copies) => {
    const content = (app: App): unknown => pick(app, ["labels", "annotations", "spec"]);
    refuseRepeat(
      copies
        .filter((each, index) => index === 0 || !sameData(content(each), content(copies[0])))
        .map(({ found }) => found),
    );
    return copies[0];
  });
}

/** A key that is the same however an object is named. A manifest without a namespace usually goes into `default`. */
export function keyOf(ref: ObjectRef): string {
  return [groupOf(ref), ref.kind, ref.namespace ?? "default", ref.name].join(" ");
}

function readApp(found: Found, hasBinding: boolean, notes: string[]): App {
  for (const field of ["metadata", "spec"]) {
    if (!isMapping(found.get(field) ?? {})) found.refuse(field, "the value has the wrong type", "Use an object.");
    inspect(found, found.get(field), field, notes, true);
  }
  noteStrays(found, notes);
  const name =
    found.text("metadata", "name") || found.refuse("metadata.name", "this is required", "Give the object a name.");
  const kind = kindOf(found);
  const annotations = Object.entries(found.metadata("annotations")).filter(([key]) => !ADDED.test(key));
  const spec = plain(found.get("spec") ?? {}) as Data;
  const isBound = hasBinding && found.get("metadata", "uid") !== undefined && spec.template !== undefined;
  const stored = {
    name,
    namespace: found.text("metadata", "namespace") || undefined,
    labels: found.metadata("labels"),
    annotations: Object.fromEntries(annotations),
    spec: isBound ? { ...spec, template: withoutBinding(spec.template) } : spec,
  };
  const current = inVersion(kind.apiVersion, stored, found, notes);
  const own = kind === (SERVICE as unknown) ? fromCloudRun(current, found, notes) : current;
  return { ...withoutFilledIn(kind, own, found), found, kind };
}

function kindOf(found: Found): Kind {
  const kind = String(found.data.kind);
  const apiVersion = currentVersion({ apiVersion: String(found.data.apiVersion), kind });
  const typed = APP_KINDS.find((each) => each.kind === kind && groupOf(each) === groupOf({ apiVersion }));
  return typed ?? resourceKind({ apiVersion, kind }, APP_KINDS);
}

/** Removes the defaults, except where someone gave a value for which a cluster may have another default. */
function withoutFilledIn(kind: Kind, stored: StoredApp, found: Found): StoredApp {
  const cleaned = structuredClone(kind.withoutDefaults?.(stored, (...keys) => wasGiven(found, keys)) ?? stored);
  for (const field of kind.configurableFields ?? []) {
    const value = valueAt(stored, field);
    const parent = valueAt(cleaned, field.slice(0, -1));
    if (value !== undefined && value !== "" && isData(parent) && wasGiven(found, field))
      parent[String(field.at(-1))] ??= value;
  }
  return cleaned;
}

/** Whether someone may have written a field. It is false only where the object shows that a webhook filled the field in. */
function wasGiven(found: Found, field: Field): boolean {
  const lastApplied = jsonObject(found.text("metadata", "annotations", LAST_APPLIED) ?? "");
  if (valueAt(lastApplied, field) !== undefined) return true;
  const managers = entriesOf(found.get("metadata", "managedFields"));
  // A Service's containers are owned as a whole, so `managedFields` says nothing of a field in them.
  const isInList = field.some((step) => typeof step === "number");
  if (managers.length > 0 && !isInList)
    return managers.some(({ fieldsV1 }) => at(fieldsV1, ...field.map((key) => `f:${key}`)) !== undefined);
  // Only `managedFields` shows that a file is as a cluster had it. Any other file may have been edited since.
  return (found.written && managers.length === 0) || lastApplied.spec === undefined;
}

/** In YAML a key with nothing after it is null, which Kubernetes takes as absent. */
function plain(value: unknown, isText = false): unknown {
  if (Array.isArray(value)) return value.filter((entry) => entry !== null).map((entry) => plain(entry, isText));
  if (!isMapping(value)) return isText ? String(value) : value instanceof Numeral ? value.value : value;
  const entries = Object.entries(value).filter(([, inner]) => inner !== null);
  // A map of texts has no further objects in it. A value that has some is another field of the same name.
  const isMapOfTexts = isText && entries.every(([, inner]) => !isMapping(inner) && !Array.isArray(inner));
  return Object.fromEntries(entries.map(([key, inner]) => [key, plain(inner, isMapOfTexts || TEXT_KEYS.test(key))]));
}
