// Turns the specs in Knative's CRDs into named definitions.
import { isDeepStrictEqual } from "node:util";
import type { FieldType } from "../../../src/core/conform";
import { mapValues } from "../../../src/core/data";
import { type Definitions, nameIn, type Type } from "./definitions";

/**
 * A CRD spells out a type at each place that uses it, and often lists only some of its fields there. These names join the places
 * again: `Delivery` has every field that any CRD lists under `delivery`. The first pattern that matches a path gives the name.
 */
const NAMES: [name: string, path: RegExp][] = [
  // Only in these places can a reference also have a `group` and an `address`.
  ["ExtendedReference", /^SubscriptionSpec\.(channel|subscriber\.ref)$|^KafkaSourceSpec\..*\.ref$/],
  ["ExtendedDestination", /^SubscriptionSpec\.subscriber$|^KafkaSourceSpec\.(sink|delivery\.deadLetterSink)$/],
  ["KafkaSourceDelivery", /^KafkaSourceSpec\.delivery$/],
  // These have the fields of a destination and of a delivery, but Eventing validates them differently.
  ["SubscriptionReply", /^SubscriptionSpec\.reply$/],
  ["BranchDelivery", /\.branches\.delivery$/],

  ["Branch", /\.branches$/],
  ["Step", /\.steps$/],
  ["Delivery", /\.delivery$/],
  ["Destination", /\.(sink|subscriber|reply|deadLetterSink|branches\.filter)$/],
  ["SecretReference", /\.secret\.ref$/],
  ["Reference", /\.(ref|brokerRef|config)$/],
  ["ChannelTemplate", /\.channelTemplate$/],
  ["CloudEventOverrides", /\.ceOverrides$/],
  ["Filter", /\.filters$/],
  ["Subject", /\.subject$/],
  ["KafkaSecret", /\.net\.(sasl|tls)\.\w+$/],
  ["RevisionTemplate", /^ServiceSpec\.template$/],
  ["TemplateMetadata", /^ServiceSpec\.template\.metadata$/],
  ["TrafficTarget", /^ServiceSpec\.traffic$/],
];

/** The places that hold one of Kubernetes' types. */
const KUBERNETES_TYPES: [name: string, path: RegExp][] = [
  ["LabelSelector", /\.(selector|namespaceSelector)$/],
  ["SecretKeySelector", /\.secretKeyRef$/],
];

const SERVING_POD = "ServiceSpec.template.spec";

/** Defines a spec, such as `TriggerSpec`, and the objects in it. Kubernetes' types must be defined already. */
export function addSpec(definitions: Definitions, specName: string, spec: FieldType): void {
  function convert(type: FieldType, path: string): Type {
    if (typeof type === "string") return type;
    if ("list" in type) return { list: convert(type.list, path) };
    if ("map" in type) return { map: convert(type.map, path) };
    if (path === SERVING_POD) return allowedByServing(definitions, type, { named: "PodSpec" });
    const ofKubernetes = nameFor(path, KUBERNETES_TYPES);
    if (ofKubernetes) return { named: ofKubernetes };

    const name = nameFor(path, NAMES) ?? nameFromPath(path);
    const fields = mapValues(type.fields, (inner, key) => convert(inner, `${path}.${key}`));
    const fromOtherPlaces = Object.entries(definitions.get(name)?.fields ?? {});
    for (const [key, other] of fromOtherPlaces) if ((fields[key] ?? "any") === "any") fields[key] = other;
    definitions.set(name, { fields });
    return { named: name };
  }
  convert(spec, specName);
}

function nameFor(path: string, names: typeof NAMES): string | undefined {
  return names.find(([, pattern]) => pattern.test(path))?.[0];
}

/** `KafkaSourceSpec.net.tls` gives `KafkaSourceNetTls`. */
function nameFromPath(path: string): string {
  return path.replace("Spec.", ".").replace(/\.(\w)/g, (_, letter: string) => letter.toUpperCase());
}

/**
 * The part of a Kubernetes type that Serving's CRD lists. A type that loses fields gets a name of its own, such as
 * `ServingContainer`. The CRD takes anything for a field behind a feature flag, and such a field gets Kubernetes' whole type.
 */
function allowedByServing(definitions: Definitions, listed: FieldType, whole: Type | undefined): Type {
  if (typeof listed === "string") return whole ?? listed;
  if ("map" in listed) return whole ?? { map: allowedByServing(definitions, listed.map, undefined) };
  if ("list" in listed) {
    const entry = typeof whole === "object" && "list" in whole ? whole.list : undefined;
    return { list: allowedByServing(definitions, listed.list, entry) };
  }
  const name = nameIn(whole);
  if (!name) throw new Error(`Kubernetes lacks Serving's object with ${Object.keys(listed.fields).join(", ")}`);
  const definition = definitions.named(name);
  const fields = mapValues(listed.fields, (inner, key) => allowedByServing(definitions, inner, definition.fields[key]));
  if (isDeepStrictEqual(fields, definition.fields)) return { named: name };
  definitions.set(`Serving${name}`, { ...definition, fields });
  return { named: `Serving${name}` };
}
