// The record of a Broker.
import type * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { BUILT_IN_BROKER_CLASS, defaultDeliveryIn, SHIPPED_RETRIES } from "../../catalog/config/tables/brokers";
import { FIELDS } from "../../catalog/spec-fields";
import type { StackChange } from "../../core/component";
import { isData } from "../../core/data";
import { hasOwner } from "../../core/managed-fields";
import { invalid, problem, type Problems } from "../../core/problems";
import * as is from "../../core/shapes";
import { fields, type Of } from "../../core/shapes";
import { nearest, pathTo, quote } from "../../core/text";
import { isUnknown, type Unknown, UNKNOWN } from "../../core/unknown";
import type { ClusterClient } from "../../kube/client";
import type { Pending } from "../../kube/health";
import type { AppFacts, AppObject } from "../shared/app";
import { type AppArgs, appFields } from "../shared/args";
import { hasMoreThan } from "../shared/derived";
import { reference, type ReferenceArgs } from "../shared/destination";
import { isSet } from "../shared/field-checks";
import type { AppOnCluster, KindPlan } from "../shared/kind";
import { readSection } from "../shared/knative-config";
import { doubtful, type ReadinessPoll } from "../shared/readiness";
import type { BrokerSpec, Delivery } from "../shared/specs";
import {
  checkTopic,
  type KafkaBrokerArgs,
  kafkaTopic,
  renderTopicConfig,
  TOPIC_CONFIG,
  topicConfigName,
} from "./kafka-broker";
import { EXTERNAL_TOPIC, inspectKafkaBroker, unreadConfig, withoutTopic } from "./kafka-broker-lifecycle";
import { BROKER_CONSUMERS } from "./kafka-consumers";
import { BROKER_CHANNEL, BROKER_SUBSCRIPTIONS, CLASS_ANNOTATION } from "./shared/channel-based";
import {
  delivery,
  deliveryAfterWrite,
  type DeliveryArgs,
  planRetries,
  retriesIn,
  withExplicitRetry,
} from "./shared/delivery";
import { checkTopicName } from "./shared/kafka";
import { EVENTING_READINESS } from "./shared/readiness";
import { addressOutput, type AddressOutputs, eventingKind } from "./shared/record";
import { checkReference } from "../shared/destination-checks";

/**
 * An address that takes CloudEvents and hands them to its Triggers. It needs no args. Eventing's default Broker keeps
 * events in memory and loses them in a restart, so use Kafka in production.
 */
export interface KnativeBrokerArgs extends AppArgs {
  /**
   * The Broker's implementation, such as `MTChannelBasedBroker` or `Kafka`. A change is refused once the Broker has
   * been ready. Default: `"Kafka"` where `kafka` is set, and otherwise Eventing's default class.
   */
  readonly brokerClass?: pulumi.Input<string>;
  /**
   * The ConfigMap that the class reads this Broker's settings from, as a resource or a reference. A change is refused
   * once the Broker has been ready. Default: Eventing's default for the class.
   */
  readonly config?: pulumi.Input<ReferenceArgs> | pulumi.CustomResource;
  /**
   * Keeps the events in a Kafka topic with these settings. The ConfigMap for `config` is then made for you. The stack
   * must install `eventing.kafka.broker`.
   *
   * @example
   * kafka: { partitions: 20, replicationFactor: 3 }
   */
  readonly kafka?: KafkaBrokerArgs;
  /**
   * The retries and the dead-letter sink of each Trigger that has no `delivery` of its own. Default: Eventing's
   * defaults for Brokers.
   */
  readonly delivery?: pulumi.Input<DeliveryArgs>;
}

const shape = fields({
  ...appFields,
  brokerClass: is.text,
  config: reference,
  kafka: kafkaTopic,
  delivery,
} satisfies Of<KnativeBrokerArgs>);

type Settings = z.output<typeof shape>;

/** The text of `default-br-config` in Eventing's ConfigMap `config-br-defaults`. It is empty for the shipped defaults. */
type BrokerDefaults = string;

/** The `config` that a Broker gets from the shipped defaults. */
const SHIPPED_CONFIG = {
  apiVersion: "v1",
  kind: "ConfigMap",
  name: "config-br-default-channel",
  namespace: "knative-eventing",
};

const CLASS_KEYS = ["metadata", "annotations", CLASS_ANNOTATION];
const CLASS_PATH = pathTo("", ...CLASS_KEYS);
const KNOWN_CLASSES = [BUILT_IN_BROKER_CLASS, "Kafka", "KafkaNamespaced"];

export const BROKER = eventingKind<Settings, AddressOutputs, BrokerSpec, BrokerDefaults>({
  className: "KnativeBroker",
  apiVersion: "eventing.knative.dev/v1",
  kind: "Broker",
  plural: "brokers",
  shape,
  fields: FIELDS.BrokerSpec.fields,
  renderMore({ kafka, brokerClass = kafka && "Kafka", name }, facts, origins) {
    origins.derived(CLASS_PATH, "brokerClass");
    const config = kafka && { apiVersion: "v1", kind: "ConfigMap", name: topicConfigName(name ?? facts.resourceName) };
    const annotations = brokerClass === undefined ? undefined : { [CLASS_ANNOTATION]: brokerClass };
    return { annotations, spec: { config } };
  },
  validate: (spec, config) => (isSet(spec.config) ? checkReference(spec.config, "spec.config", config) : []),
  check: checkBroker,
  companions: {
    types: [TOPIC_CONFIG],
    render: ({ kafka }, broker, facts) => (kafka ? [renderTopicConfig(kafka, broker, facts)] : []),
  },
  observe: async ({ facts }, client) => ({ seen: facts.brokerDefaults ?? (await readBrokerDefaults(client)) }),
  inspect: inspectKafkaBroker,
  plan: planBroker,
  immutable: [
    { keys: CLASS_KEYS, mayBeDefault },
    { keys: ["spec", "config"], mayBeDefault },
  ],
  holdsEvents: true,
  derived: [BROKER_CHANNEL, BROKER_SUBSCRIPTIONS, BROKER_CONSUMERS],
  annotationsAfterFailure: withoutTopic,
  readiness: { ...EVENTING_READINESS, whyUnobserved: missingController, beyondReady: unreadConfig },
  addressable: true,
  outputs: addressOutput((name, namespace) => `broker-ingress.knative-eventing.svc.cluster.local/${namespace}/${name}`),
  moves({ annotations }) {
    const brokerClass = annotations[CLASS_ANNOTATION];
    return brokerClass ? [{ from: [["annotations", CLASS_ANNOTATION]], args: { brokerClass } }] : [];
  },
  configDefaults: { config: SHIPPED_CONFIG, delivery: SHIPPED_RETRIES },
  withoutDefaults(stored, wasGiven) {
    const { [CLASS_ANNOTATION]: brokerClass, ...annotations } = stored.annotations;
    const hasDefaultClass = brokerClass === BUILT_IN_BROKER_CLASS && !wasGiven(...CLASS_KEYS);
    return withExplicitRetry(hasDefaultClass ? { ...stored, annotations } : stored);
  },
});

function* checkBroker({ kafka, config }: Settings, broker: AppObject<BrokerSpec>, facts: AppFacts): Problems {
  const brokerClass = broker.metadata.annotations?.[CLASS_ANNOTATION];
  if (isSet(brokerClass)) yield* checkClass(brokerClass, facts);
  yield* checkTopicName(broker.metadata.annotations?.[EXTERNAL_TOPIC], pathTo("metadata.annotations", EXTERNAL_TOPIC));
  if (!kafka) return;
  yield* checkTopic(kafka, facts);
  if (config)
    yield invalid("kafka", "this makes the Broker's ConfigMap, and config names another", "Keep one of the two.");
  if (isSet(brokerClass) && !brokerClass.startsWith("Kafka"))
    yield invalid("kafka", `a Broker of the class ${brokerClass} has no topic`, "Remove brokerClass.");
}

/** Finds a misspelt class, or a class that the KnativeStack does not install. It only warns, as others may install a controller. */
function* checkClass(brokerClass: string, { lacks, mayBringMore }: StackChange): Problems {
  const isKnownClass = KNOWN_CLASSES.includes(brokerClass);
  const guess = isKnownClass ? undefined : nearest(brokerClass, KNOWN_CLASSES);
  const argThatInstalls = lacks && Object.hasOwn(lacks, brokerClass) ? lacks[brokerClass] : undefined;
  const mayBeInstalled = !lacks || mayBringMore || (isKnownClass && !argThatInstalls);
  if (!guess && mayBeInstalled) return;

  const howToInstall = argThatInstalls
    ? `Set ${argThatInstalls} of the KnativeStack to true.`
    : "Add its controller to eventing.additionalManifests.";
  const cause = `no controller for the class ${quote(brokerClass)} is known to be installed, and without one the Broker is never ready`;
  const fix = `${guess ? `Did you mean "${guess}"?` : howToInstall} If you install the controller in another way, waive this check.`;
  yield problem("broker-class", { path: CLASS_PATH, cause, fix, subject: brokerClass });
}

/** Where the ConfigMap is absent or may not be read, the shipped defaults count. */
async function readBrokerDefaults(client: ClusterClient): Promise<BrokerDefaults> {
  return (await readSection(client, "eventing", "br-defaults"))?.["default-br-config"] ?? "";
}

function planBroker(app: AppOnCluster<Settings, BrokerSpec>, seen: BrokerDefaults | undefined): KindPlan<BrokerSpec> {
  const brokerDefaults = seen ?? app.facts.brokerDefaults;
  const defaultDelivery = defaultDeliveryOf(app.main, brokerDefaults);
  const { main, problems } = planRetries(app.main, app.facts.inheritedRetries ?? retriesIn(defaultDelivery), app.facts);
  const stored = main.live?.spec?.delivery;
  const leavesDefault =
    main.live &&
    main.spec.delivery &&
    !hasOwner(main.live.metadata, ["spec", "delivery"]) &&
    hasMoreThan(stored, main.spec.delivery);
  return {
    main,
    problems,
    factsFromCluster: { brokerDefaults },
    passesOn: { inheritedRetries: retriesIn(main.spec.delivery ?? defaultDelivery) },
    expectedSpec: {
      ...main.spec,
      delivery: leavesDefault ? main.spec.delivery : deliveryAfterWrite(main, defaultDelivery),
    },
    // No field manager owns the default that the webhook filled in, so its backoff would stay beside the program's `retry`.
    // A step writes the default as it is, and so lets the final write remove it.
    transition: leavesDefault ? { steps: [{ fields: { delivery: stored } }] } : undefined,
  };
}

/** What Eventing would give this Broker if it had no `delivery`. */
function defaultDeliveryOf({ metadata }: AppObject<BrokerSpec>, defaults: BrokerDefaults = ""): Delivery | Unknown {
  if (isUnknown(defaults)) return UNKNOWN;
  return defaultDeliveryIn(defaults, String(metadata.namespace), metadata.annotations?.[CLASS_ANNOTATION]);
}

/** `stored` is a class, or a reference to a ConfigMap. It may be a default if its name is shipped, or is anywhere in the defaults. */
function mayBeDefault(stored: unknown, { brokerDefaults = "" }: StackChange): boolean {
  const name = isData(stored) ? stored.name : stored;
  const defaultNames = [BUILT_IN_BROKER_CLASS, SHIPPED_CONFIG.name, ...brokerDefaults.split(/[^\w.-]+/)];
  return isUnknown(brokerDefaults) || defaultNames.includes(String(name ?? stored));
}

async function missingController({ ref, live }: ReadinessPoll<BrokerSpec>): Promise<Pending> {
  const detail = `no controller of the class ${quote(live.metadata.annotations?.[CLASS_ANNOTATION])} has seen it`;
  return doubtful(`Broker ${ref.name}`, `${detail}. Check brokerClass, and that its controller runs`);
}
