// The record of a Trigger.
import type * as pulumi from "@pulumi/pulumi";
import { z } from "zod";
import { SHIPPED_RETRIES } from "../../catalog/config/tables/brokers";
import { FIELDS } from "../../catalog/spec-fields";
import { jsonObject, knownEntries } from "../../core/data";
import { invalid, type Problems } from "../../core/problems";
import * as is from "../../core/shapes";
import { fields, input, type Of } from "../../core/shapes";
import { pathTo } from "../../core/text";
import { isUnknown } from "../../core/unknown";
import type { Pending } from "../../kube/health";
import { type AppArgs, appFields } from "../shared/args";
import type { KnativeBroker } from "../components/broker";
import {
  delivery,
  type DeliveryArgs,
  keepWithoutRetries,
  readRetries,
  withoutRetriesSaid,
  withRetries,
} from "./shared/delivery";
import { type Destination, destination } from "../shared/destination";
import { type FilterArgs, filters } from "./shared/args";
import { checkAttributes } from "./shared/filters";
import { checkOwnerNamespace } from "./shared/owner";
import { eventingKind, SUBSCRIBER_REQUIRED } from "./shared/record";
import { deliveryOf, ofTrigger, pendingSubscriptions, repairSubscriptions } from "./shared/subscriptions";
import { ignored, isSet } from "../shared/field-checks";
import type { Inspected, Inspection, PlannedObject } from "../shared/kind";
import { doubtful, EVENTING_FAULTS, pending, type ReadinessPoll } from "../shared/readiness";
import type { KnativeConfig } from "../shared/knative-config";
import type { TriggerSpec } from "../shared/specs";
import { BROKER } from "./broker";

/** Takes the events of a Broker that match a filter, and sends them to a subscriber. */
export interface KnativeTriggerArgs extends AppArgs {
  /**
   * The Broker to take events from: a KnativeBroker, or the name of a Broker in the Trigger's namespace. The Trigger
   * uses a KnativeBroker's namespace and provider. A change deletes the Trigger and makes it anew, once the new Broker
   * is ready.
   */
  readonly broker: pulumi.Input<string> | KnativeBroker;
  /**
   * The attributes that an event must have, each with exactly this value. With neither this nor `filters`, every event
   * matches.
   *
   * @example
   * filter: { type: "order.created" }
   */
  readonly filter?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /**
   * Conditions that an event must all meet, for more than an exact match. Eventing ignores `filter` beside them.
   *
   * @example
   * filters: [{ prefix: { type: "order." } }, { cesql: "total > 100" }]
   */
  readonly filters?: pulumi.Input<pulumi.Input<FilterArgs>[]>;
  /**
   * Where the events go: a component such as a KnativeService, a URL, or `{ ref, uri }`. It has no effect on the
   * Trigger's namespace or provider.
   */
  readonly subscriber: Destination;
  /**
   * The retries and the dead-letter sink of this Trigger. Default: the Broker's `delivery`.
   *
   * With a channel-based Broker, Eventing makes the Trigger's Subscription anew at each change, and events of that
   * moment can be lost.
   */
  readonly delivery?: pulumi.Input<DeliveryArgs>;
}

export const TRIGGER = eventingKind({
  className: "KnativeTrigger",
  apiVersion: "eventing.knative.dev/v1",
  kind: "Trigger",
  plural: "triggers",
  shape: fields({
    ...appFields,
    broker: input(is.objectName),
    filter: is.mapOf(
      is.scalarText(
        z.string({ error: "text. For one of several values, use filters: [{ any: [{ exact: … }, { exact: … }] }]" }),
      ),
    ),
    filters,
    subscriber: destination,
    delivery,
  } satisfies Of<KnativeTriggerArgs>),
  belongsTo: { arg: "broker", className: BROKER.className },
  fields: FIELDS.TriggerSpec.fields,
  places: { filter: ["filter", "attributes"] },
  required: SUBSCRIBER_REQUIRED,
  defaults: { filter: {} },
  replaceOnChange: "broker",
  readiness: {
    faults: EVENTING_FAULTS,
    whyUnobserved: missingBroker,
    beyondReady: (reading) => pendingSubscriptions(ofTrigger, reading),
  },
  validate: validateTrigger,
  check: ({ namespace }, _, { inheritedNamespace }) =>
    checkOwnerNamespace(namespace, inheritedNamespace, "Broker", "Trigger"),
  complete: (own, { retries = SHIPPED_RETRIES, live }) => withRetries(own, retries, live),
  withoutDefaults: ({ labels: { "eventing.knative.dev/broker": broker, ...labels }, ...stored }) =>
    withoutRetriesSaid({ ...stored, labels }),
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
  const dependency = {
    ref,
    path: "broker",
    required: before[0]?.spec?.broker !== ref.name,
    mayAppear: ref.name === "default",
  };
  const context = spec.delivery && !plan.context.retries ? await readRetries(client, ref) : undefined;
  return { dependencies: [dependency], ...keepWithoutRetries(inspection, context) };
}

const [DEPENDENCY, INJECTION] = ["knative.dev/dependency", "eventing.knative.dev/injection"];

function* validateTrigger(
  { broker, brokerRef, filter, filters: conditions }: TriggerSpec,
  rules: KnativeConfig,
  { metadata }: PlannedObject,
): Problems {
  if (!broker && !brokerRef)
    yield invalid("spec.broker", "this is required", "Give a KnativeBroker, or a Broker's name.");
  if (isSet(broker) && isSet(brokerRef))
    yield invalid("spec.brokerRef", "this and broker exclude each other", "Keep one.");
  const flag = "cross-namespace-event-links";
  if (isSet(brokerRef?.namespace) && !rules.mayBe(flag, "enabled"))
    yield rules.needsFlag("spec.brokerRef.namespace", flag);
  yield* checkAttributes(filter?.attributes, "spec.filter.attributes");
  if (isSet(conditions) && knownEntries(filter?.attributes).length > 0)
    yield ignored(
      "spec.filter.attributes",
      "beside filters, Eventing takes no notice of this",
      "Make it an entry of filters, as { exact: … }.",
    );

  const { [DEPENDENCY]: dependency, [INJECTION]: injection } = metadata.annotations ?? {};
  const pathOf = (key: string): string => pathTo("metadata.annotations", key);
  if (dependency !== undefined && !isUnknown(dependency)) {
    const { apiVersion, kind, name, namespace } = jsonObject(dependency);
    if (!apiVersion || !kind || !name || (namespace && isSet(metadata.namespace) && namespace !== metadata.namespace))
      yield invalid(
        pathOf(DEPENDENCY),
        "this names no object in the Trigger's namespace",
        "Give JSON with its apiVersion, kind and name.",
      );
  }
  if (
    injection !== undefined &&
    !isUnknown(injection + broker) &&
    (!/^(en|dis)abled$/.test(injection) || broker !== "default")
  )
    yield invalid(
      pathOf(INJECTION),
      'Eventing takes only "enabled" or "disabled" here, and only with the Broker default',
      "Remove it.",
    );
}

/** A Broker's class decides which controller takes it and its Triggers, so none takes a Trigger without a Broker. */
async function missingBroker({ client, ref, live }: ReadinessPoll): Promise<Pending | undefined> {
  const name = live.spec?.broker;
  if (typeof name !== "string") return undefined;
  return (await client.find({ ...ref, kind: BROKER.kind, name }, true))
    ? doubtful(`Trigger ${ref.name}`, `the controller of its Broker ${name} has not seen it`)
    : pending(`Trigger ${ref.name}`, `there is no Broker ${name} in its namespace`, true);
}
