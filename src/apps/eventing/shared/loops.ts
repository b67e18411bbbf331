// The flows that feed themselves, as far as one object shows that. Nothing ends such a loop: a channel counts no hops, and a
// Broker removes its own count before it sends an event to a subscriber.
import { at, type Data, isData } from "../../../core/data";
import { under } from "../../../core/judge";
import { groupOf, type ObjectRef } from "../../../core/objects";
import { problem, type Problems } from "../../../core/problems";
import { hasUnknown } from "../../../core/unknown";
import { leadsTo } from "../../shared/addresses";
import type { AppObject } from "../../shared/app";
import { objectsIn } from "./objects-in";

/** By kind, the start of the address that Eventing gives an object, without the cluster's domain. */
const ADDRESSES: Record<string, (name: string, namespace: string) => string[]> = {
  Broker: (name, namespace) =>
    ["broker-ingress", "kafka-broker-ingress"].map((host) => `${host}.knative-eventing/${namespace}/${name}`),
  Sequence: (name, namespace) => [`${name}-kn-sequence-0-kn-channel.${namespace}`],
  Parallel: (name, namespace) => [`${name}-kn-parallel-kn-channel.${namespace}`],
  Channel: (name, namespace) => [`${name}-kn-channel.${namespace}`],
};

/** What a destination gets, by its path. The first pattern that matches counts. */
const RETURNS: [path: RegExp, what: string][] = [
  [/\.deadLetterSink$/, "an event that fails"],
  [/\.reply$/, "each answer"],
  [/^spec\.sink$/, "each event that it sends"],
  [/^spec\.(subscriber|steps\[\d+\]|branches\[\d+\]\.(subscriber|filter))$/, "each event"],
];

export function* checkLoops(main: AppObject): Problems {
  const origin = originOf(main);
  if (!origin || hasUnknown(origin)) return;
  // Eventing marks a dead letter with attributes such as `knativeerrorcode`, by which a filter can leave it out.
  const tellsDeadLetters = JSON.stringify(main.spec.filters ?? "").includes("knativeerror");
  for (const [destination, path, parent] of objectsIn(main.spec, "spec")) {
    const [, what] = RETURNS.find(([pattern]) => pattern.test(path)) ?? [];
    if (!what || !leadsBack(destination, origin, String(main.metadata.namespace))) continue;
    if (tellsDeadLetters && path.endsWith(".deadLetterSink")) continue;
    const found = problem("event-loop", {
      path,
      cause: `this is the ${origin.kind} that the events come from, so ${what} comes back, and may do so without end`,
      fix: `Send to another destination.${main.kind === "Trigger" ? " A subscriber's answer goes to the Broker by itself." : ""}`,
    });
    // An earlier step, or the filter of a branch, may end the loop by giving no answer.
    const comesAfterAnswer = /steps\[[1-9]\d*\]$/.test(path) || (/\]\.subscriber$/.test(path) && "filter" in parent);
    yield* under("may-work", what !== "each event" || comesAfterAnswer, [found]);
  }
}

/** Where the events come from that the object sends on. For a SinkBinding, that is its subject. */
export function originOf({ apiVersion, kind, metadata: { name, namespace }, spec }: AppObject): ObjectRef | undefined {
  const source = kind === "Trigger" && spec.broker ? { apiVersion, kind: "Broker", name: spec.broker } : undefined;
  const named = source ?? spec.brokerRef ?? spec.channel ?? spec.subject;
  if (isData(named)) return { namespace, ...named } as ObjectRef;
  return kind in ADDRESSES ? { apiVersion, kind, name, namespace } : undefined;
}

/** A Channel and the channel behind it have one name and one address. */
export function familyOf(kind: unknown): string {
  return String(kind).replace(/^(InMemory|Kafka)Channel$/, "Channel");
}

function leadsBack({ ref, uri }: Data, origin: ObjectRef, ownNamespace: string): boolean {
  if (hasUnknown(ref ?? uri) || typeof origin.kind !== "string") return false;
  if (!ref) {
    const addresses = ADDRESSES[familyOf(origin.kind)]?.(origin.name, String(origin.namespace)) ?? [];
    return addresses.some((address) => leadsTo(String(uri), `http://${address}`, ownNamespace));
  }
  const kinds = [at(ref, "kind"), origin.kind];
  return (
    (kinds[0] === kinds[1] || (kinds.includes("Channel") && familyOf(kinds[0]) === familyOf(kinds[1]))) &&
    groupOf({ apiVersion: String(at(ref, "apiVersion")) }) === groupOf({ apiVersion: String(origin.apiVersion) }) &&
    at(ref, "name") === origin.name &&
    (at(ref, "namespace") || ownNamespace) === origin.namespace
  );
}
