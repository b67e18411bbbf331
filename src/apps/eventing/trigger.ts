// The record of a Trigger.
import type * as pulumi from "@pulumi/pulumi";
import { z } from "zod";
import { type Retries, SHIPPED_RETRIES } from "../../catalog/config/tables/brokers";
import { FIELDS } from "../../catalog/spec-fields";
import { jsonObject, knownEntries } from "../../core/data";
import type { Dependency } from "../../core/owned-objects";
import { invalid, type Problems } from "../../core/problems";
import * as is from "../../core/shapes";
import { fields, input, type Of } from "../../core/shapes";
import { pathTo } from "../../core/text";
import { isUnknown } from "../../core/unknown";
import { ClusterClient } from "../../kube/client";
import type { Pending } from "../../kube/health";
import type { KnativeBroker } from "../components/broker";
import type { AppObject } from "../shared/app";
import { type AppArgs, appFields } from "../shared/args";
import { destination, type Destination } from "../shared/destination";
import { ignored, isSet } from "../shared/field-checks";
import type { AppOnCluster } from "../shared/kind";
import type { KnativeConfig } from "../shared/knative-config";
import { doubtful, EVENTING_FAULTS, pending, type ReadinessPoll } from "../shared/readiness";
import type { TriggerSpec } from "../shared/specs";
import { BROKER } from "./broker";
import { type FilterArgs, filters } from "./shared/args";
import { delivery, type DeliveryArgs, planRetries, readRetries, withoutRetriesSaid } from "./shared/delivery";
import { checkAttributes } from "./shared/filters";
import { checkOwnerNamespace } from "./shared/owner";
import { eventingKind, SUBSCRIBER_REQUIRED } from "./shared/record";
import { ofTrigger, pendingSubscriptions, subscriptionRepairs } from "./shared/subscriptions";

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
  observe: observeBroker,
  plan({ main: rendered, facts }, ofBrokerByName) {
    const planned = planRetries(rendered, ofBrokerByName ?? facts.inheritedRetries ?? SHIPPED_RETRIES);
    return { ...planned, readRepairs: subscriptionRepairs(ofTrigger, planned.main) };
  },
  withoutDefaults: ({ labels: { "eventing.knative.dev/broker": broker, ...labels }, ...stored }) =>
    withoutRetriesSaid({ ...stored, labels }),
  outputs: {},
});

async function observeBroker(
  app: AppOnCluster<unknown>,
  client: ClusterClient,
): Promise<{ seen?: Retries; dependencies?: Dependency[] }> {
  const { apiVersion, metadata, spec, live } = app.main;
  if (typeof spec.broker !== "string" || isUnknown(spec.broker)) return {};
  const ref = { apiVersion, kind: BROKER.kind, name: spec.broker, namespace: metadata.namespace };
  // Eventing's sugar controller makes the Broker of this name, where it is told to.
  const dependency = {
    ref,
    path: "broker",
    required: live?.spec?.broker !== ref.name,
    mayAppear: ref.name === "default",
  };
  return { seen: await readRetries(app, client, ref), dependencies: [dependency] };
}

const [DEPENDENCY, INJECTION] = ["knative.dev/dependency", "eventing.knative.dev/injection"];

function* validateTrigger(
  { broker, brokerRef, filter, filters: conditions }: TriggerSpec,
  rules: KnativeConfig,
  { metadata }: AppObject,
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
