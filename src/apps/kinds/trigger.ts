// The record of a Trigger.
import type * as pulumi from "@pulumi/pulumi";
import { SHIPPED_RETRIES } from "../../catalog/config/tables/brokers";
import { type Data, tidy } from "../../core/data";
import { overlay } from "../../core/merge";
import { checkRequired, problem, type Problems } from "../../core/problems";
import * as is from "../../core/shapes";
import { fields, input, type Of } from "../../core/shapes";
import { hasUnknown, isUnknown } from "../../core/unknown";
import { asForbidden, FORBIDDEN } from "../../kube/errors";
import type { Pending } from "../../kube/health";
import { type AppArgs, appFields } from "../args";
import type { KnativeBroker } from "../components/broker";
import { delivery, type DeliveryArgs, keepWithoutRetries, renderDelivery, retriesIn, withRetries } from "../delivery";
import { type Destination, destination } from "../destination";
import { defineKind, type Inspected, type Inspection } from "../kind";
import { doubtful, EVENTING_FAULTS, type LiveApp, pending, type Reading } from "../readiness";
import { BROKER } from "./broker";
import { deliveryOf, ofTrigger, pendingSubscriptions, repairSubscriptions } from "./subscriptions";

/** Sends those of a Broker's events that match a filter to a subscriber. */
export interface KnativeTriggerArgs extends AppArgs {
  /** A KnativeBroker, or the name of a Broker in the Trigger's namespace. A change replaces the Trigger, once that Broker is ready. */
  readonly broker: pulumi.Input<string> | KnativeBroker;
  /**
   * The attributes that an event must have, each with exactly this value, such as `{ type: "order.created" }`.
   *
   * @default every event
   *
   * @example
   * filter: { type: "order.created" }
   */
  readonly filter?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /** Where the events go. */
  readonly subscriber: Destination;
  /** Retries and the dead-letter sink, in place of the Broker's. */
  readonly delivery?: pulumi.Input<DeliveryArgs>;
}

export const TRIGGER = defineKind({
  className: "KnativeTrigger",
  apiVersion: "eventing.knative.dev/v1",
  kind: "Trigger",
  plural: "triggers",
  shape: fields({
    ...appFields,
    broker: input(is.objectName),
    filter: is.mapOf(
      is.anyText,
      is.matching("[a-z][a-z0-9]*", "an attribute's name, of lower-case letters and digits"),
    ),
    subscriber: destination,
    delivery,
  } satisfies Of<KnativeTriggerArgs>),
  belongsTo: { arg: "broker", className: BROKER.className },
  replaceOnChange: "broker",
  readiness: {
    faults: EVENTING_FAULTS,
    whyUnobserved: missingBroker,
    beyondReady: (reading) => pendingSubscriptions(ofTrigger, reading),
  },
  render({ broker, filter, subscriber, ...settings }) {
    const typed = { broker, filter: { attributes: filter }, subscriber, delivery: renderDelivery(settings.delivery) };
    return { spec: overlay<Data>(tidy(typed), settings.spec) };
  },
  *check(settings, { spec }, { inheritedNamespace }, found) {
    yield* checkNamespace(settings.namespace, inheritedNamespace);
    if (hasUnknown(settings.spec)) return;
    yield* checkRequired("broker", spec.broker ?? spec.brokerRef, "Give a KnativeBroker, or a Broker's name.", found);
    yield* checkRequired("subscriber", spec.subscriber, "Give a KnativeService, another resource or a URL.", found);
  },
  complete: (own, { retries = SHIPPED_RETRIES }) => withRetries(own, retries),
  inspect: inspectBroker,
  repairs: (reading, preview) => repairSubscriptions(ofTrigger, reading, deliveryOf(reading, preview)),
  outputs: {},
});

async function inspectBroker(inspection: Inspection): Promise<Inspected> {
  const { client, plan, before } = inspection;
  const [{ apiVersion, metadata, spec }] = plan.objects;
  if (typeof spec.broker !== "string" || isUnknown(spec.broker)) return {};
  const ref = { apiVersion, kind: BROKER.kind, name: spec.broker, namespace: metadata.namespace };
  // Eventing's sugar controller makes the Broker of this name, where it is told to.
  const need = {
    ref,
    path: "broker",
    required: before[0]?.spec?.broker !== ref.name,
    mayAppear: ref.name === "default",
  };
  const broker =
    spec.delivery && !plan.context.retries ? await client.find<LiveApp>(ref).catch(asForbidden) : undefined;
  const context = broker && broker !== FORBIDDEN ? { retries: retriesIn(broker.spec?.delivery) } : undefined;
  return { needs: [need], ...keepWithoutRetries(inspection, context) };
}

function* checkNamespace(own: string | undefined, ofBroker: string | undefined): Problems {
  if (!own || !ofBroker || own === ofBroker || isUnknown(own + ofBroker)) return;
  const cause = `the Broker is in ${ofBroker}, and a Trigger must be in its Broker's namespace`;
  yield problem("invalid-value", {
    path: "namespace",
    cause,
    fix: "Remove it. The subscriber can be in any namespace.",
  });
}

/** A Broker's class decides which controller takes it and its Triggers, so none takes a Trigger without a Broker. */
async function missingBroker({ client, ref, live }: Reading): Promise<Pending | undefined> {
  const name = live.spec?.broker;
  if (typeof name !== "string") return undefined;
  return (await client.find({ ...ref, kind: BROKER.kind, name }, true))
    ? doubtful(`Trigger ${ref.name}`, `the controller of its Broker ${name} has not seen it`)
    : pending(`Trigger ${ref.name}`, `there is no Broker ${name} in its namespace`, true);
}
