// The record of a Trigger.
import type * as pulumi from "@pulumi/pulumi";
import { z } from "zod";
import { SHIPPED_RETRIES } from "../../catalog/config/tables/brokers";
import { FIELDS } from "../../catalog/spec-fields";
import { jsonObject, knownEntries } from "../../core/data";
import type { Dependency } from "../../core/owned-objects";
import { invalid, type Problems } from "../../core/problems";
import * as is from "../../core/shapes";
import { fields, input, type Of } from "../../core/shapes";
import { pathTo } from "../../core/text";
import { isUnknown } from "../../core/unknown";
import type { ClusterClient } from "../../kube/client";
import type { Pending } from "../../kube/health";
import type { KnativeBroker } from "../components/broker";
import type { AppObject, RetrySettings } from "../shared/app";
import { type AppArgs, appFields } from "../shared/args";
import { destination, type Destination } from "../shared/destination";
import { ignored, isSet, neverReady } from "../shared/field-checks";
import type { AppOnCluster } from "../shared/kind";
import type { KnativeConfig } from "../shared/knative-config";
import { doubtful, pending, type ReadinessPoll } from "../shared/readiness";
import type { TriggerSpec } from "../shared/specs";
import { BROKER } from "./broker";
import { TRIGGER_CONSUMERS } from "./kafka-consumers";
import { inspectKafkaSubscriber } from "./kafka-subscribers";
import { type FilterArgs, filters } from "./shared/args";
import { TRIGGER_SUBSCRIPTION } from "./shared/channel-based";
import {
  delivery,
  deliveryAfterWrite,
  type DeliveryArgs,
  planRetries,
  readInheritedRetries,
  withExplicitRetry,
} from "./shared/delivery";
import { checkAttributes } from "./shared/filters";
import { checkOwnerNamespace } from "./shared/owner";
import { EVENTING_FAULTS } from "./shared/readiness";
import { eventingKind, SUBSCRIBER_REQUIRED } from "./shared/record";
import { planFilterEdit } from "./trigger-filter";

/** Takes the events of a Broker that match a filter, and sends them to a subscriber. */
export interface KnativeTriggerArgs extends AppArgs {
  /**
   * The Broker to take events from: a KnativeBroker, or the name of a Broker in the Trigger's namespace. The Trigger
   * uses a KnativeBroker's namespace and provider. A change deletes the Trigger and makes it anew, once the new Broker
   * is ready. A temporary Trigger takes the old Broker's events until the end of the update.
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
   * filters: [{ prefix: { type: "order." } }, { cesql: "source LIKE '/shops/%'" }]
   */
  readonly filters?: pulumi.Input<pulumi.Input<FilterArgs>[]>;
  /**
   * Where the events go: a component such as a KnativeService, a URL, or `{ ref, uri }`. It has no effect on the
   * Trigger's namespace or provider.
   */
  readonly subscriber: Destination;
  /** The retries and the dead-letter sink of this Trigger. Default: the Broker's `delivery`. */
  readonly delivery?: pulumi.Input<DeliveryArgs>;
}

const attributeValue = is.scalarText(
  z.string({ error: "text. For one of several values, use filters: [{ any: [{ exact: … }, { exact: … }] }]" }),
);

const shape = fields({
  ...appFields,
  broker: input(is.objectName),
  filter: is.mapOf(attributeValue),
  filters,
  subscriber: destination,
  delivery,
} satisfies Of<KnativeTriggerArgs>);

type Settings = z.output<typeof shape>;

/** Eventing adds this label to every Trigger. */
const BROKER_LABEL = "eventing.knative.dev/broker";
const DEPENDENCY_ANNOTATION = "knative.dev/dependency";
const ORDER_ANNOTATION = "kafka.eventing.knative.dev/delivery.order";
const INJECTION_ANNOTATION = "eventing.knative.dev/injection";

export const TRIGGER = eventingKind<Settings, object, TriggerSpec, RetrySettings>({
  className: "KnativeTrigger",
  apiVersion: "eventing.knative.dev/v1",
  kind: "Trigger",
  plural: "triggers",
  shape,
  belongsTo: { arg: "broker", className: BROKER.className },
  fields: FIELDS.TriggerSpec.fields,
  places: { filter: ["filter", "attributes"] },
  required: SUBSCRIBER_REQUIRED,
  validate: (spec, config, trigger) => [...validateSpec(spec, config), ...validateAnnotations(trigger)],
  check: ({ namespace }, _, { inheritedNamespace }) =>
    checkOwnerNamespace(namespace, inheritedNamespace, "Broker", "Trigger"),
  inspect: inspectKafkaSubscriber,
  observe: observeBroker,
  plan(app, retriesOnCluster) {
    const { main, problems } = planRetries(
      app.main,
      retriesOnCluster ?? app.facts.inheritedRetries ?? SHIPPED_RETRIES,
      app.facts,
    );
    const expectedSpec = { ...main.spec, delivery: deliveryAfterWrite(main) };
    return { main, problems, expectedSpec, transition: planFilterEdit(main) };
  },
  derived: [TRIGGER_SUBSCRIPTION, TRIGGER_CONSUMERS],
  replaceOnChange: "broker",
  subscribesTo: ({ broker }) =>
    broker ? { apiVersion: BROKER.apiVersion, kind: BROKER.kind, name: broker } : undefined,
  hasTemporaries: true,
  readiness: { faults: EVENTING_FAULTS, whyUnobserved: missingBroker },
  outputs: {},
  defaults: { filter: {} },
  withoutDefaults(stored) {
    const { [BROKER_LABEL]: brokerName, ...labels } = stored.labels;
    return withExplicitRetry({ ...stored, labels });
  },
});

function* validateSpec(spec: TriggerSpec, config: KnativeConfig): Problems {
  const { broker, brokerRef, filter } = spec;
  if (!broker && !brokerRef)
    yield invalid("spec.broker", "this is required", "Give a KnativeBroker, or a Broker's name.");
  if (isSet(broker) && isSet(brokerRef))
    yield invalid("spec.brokerRef", "this and broker exclude each other", "Keep one.");
  const flag = "cross-namespace-event-links";
  if (isSet(brokerRef?.namespace) && !config.mayBe(flag, "enabled"))
    yield config.needsFlag("spec.brokerRef.namespace", flag);
  yield* checkAttributes(filter?.attributes, "spec.filter.attributes");
  if (isSet(spec.filters) && knownEntries(filter?.attributes).length > 0) {
    const cause = "beside filters, Eventing takes no notice of this";
    yield ignored("spec.filter.attributes", cause, "Make it an entry of filters, as { exact: … }.");
  }
}

function* validateAnnotations({ metadata, spec: { broker } }: AppObject<TriggerSpec>): Problems {
  const { [DEPENDENCY_ANNOTATION]: dependency, [INJECTION_ANNOTATION]: injection } = metadata.annotations ?? {};
  if (dependency !== undefined && !isUnknown(dependency)) {
    const { apiVersion, kind, name, namespace } = jsonObject(dependency);
    const isElsewhere = namespace && isSet(metadata.namespace) && namespace !== metadata.namespace;
    if (!apiVersion || !kind || !name || isElsewhere) {
      const path = pathTo("metadata.annotations", DEPENDENCY_ANNOTATION);
      const fix = "Give JSON with the object's apiVersion, kind and name.";
      yield invalid(path, "this names no object in the Trigger's namespace", fix);
    }
  }
  const order = metadata.annotations?.[ORDER_ANNOTATION];
  if (order !== undefined && !isUnknown(order) && !/^(un)?ordered$/i.test(order))
    yield neverReady(
      pathTo("metadata.annotations", ORDER_ANNOTATION),
      "Kafka's controller makes no Trigger ready that has this value",
      'Use "ordered" or "unordered".',
    );
  if (injection === undefined || isUnknown(injection) || isUnknown(broker)) return;
  if (!["enabled", "disabled"].includes(injection) || broker !== "default") {
    const cause = 'Eventing takes only "enabled" or "disabled" here, and only where the Broker is called "default"';
    yield invalid(pathTo("metadata.annotations", INJECTION_ANNOTATION), cause, "Remove it.");
  }
}

/** `spec.broker` is a name and no reference, so the pipeline does not find the Broker among the dependencies by itself. */
async function observeBroker(
  app: AppOnCluster<Settings, TriggerSpec>,
  client: ClusterClient,
): Promise<{ seen?: RetrySettings; dependencies?: Dependency[] }> {
  const { apiVersion, metadata, spec, live } = app.main;
  if (spec.broker === undefined || isUnknown(spec.broker)) return {};
  const ref = { apiVersion, kind: BROKER.kind, name: spec.broker, namespace: metadata.namespace };
  const dependency = {
    ref,
    path: "broker",
    required: live?.spec?.broker !== ref.name,
    // Eventing's sugar controller can be set up to make a Broker of this name.
    mayAppear: ref.name === "default",
  };
  return { seen: await readInheritedRetries(app, client, ref), dependencies: [dependency] };
}

/** The class of a Trigger's Broker decides which controller takes the Trigger. So where the Broker is missing, no controller does. */
async function missingBroker({ client, ref, live }: ReadinessPoll<TriggerSpec>): Promise<Pending | undefined> {
  const name = live.spec?.broker;
  if (name === undefined) return undefined;
  const broker = await client.find({ ...ref, kind: BROKER.kind, name }, true);
  return broker
    ? doubtful(`Trigger ${ref.name}`, `the controller of its Broker ${name} has not seen it`)
    : pending(`Trigger ${ref.name}`, `there is no Broker ${name} in its namespace`, true);
}
