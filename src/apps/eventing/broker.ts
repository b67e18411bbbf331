// The record of a Broker.
import type * as pulumi from "@pulumi/pulumi";
import { BUILT_IN_BROKER_CLASS, defaultDeliveryIn, SHIPPED_RETRIES } from "../../catalog/config/tables/brokers";
import { FIELDS } from "../../catalog/spec-fields";
import type { StackChange } from "../../core/component";
import { at } from "../../core/data";
import { invalid, problem, type Problems } from "../../core/problems";
import * as is from "../../core/shapes";
import { fields, type Of } from "../../core/shapes";
import { nearest, pathTo, quote } from "../../core/text";
import { isUnknown, UNKNOWN } from "../../core/unknown";
import type { ClusterClient } from "../../kube/client";
import type { AppObject } from "../shared/app";
import { type AppArgs, appFields } from "../shared/args";
import { reference, type ReferenceArgs } from "../shared/destination";
import { isSet } from "../shared/field-checks";
import { readSection } from "../shared/knative-config";
import { doubtful } from "../shared/readiness";
import type { BrokerSpec } from "../shared/specs";
import {
  checkTopic,
  type KafkaBrokerArgs,
  kafkaTopic,
  renderTopicConfig,
  TOPIC_CONFIG,
  topicConfigName,
} from "./kafka-broker";
import { delivery, type DeliveryArgs, planRetries, retriesIn, withoutRetriesSaid } from "./shared/delivery";
import { EVENTING_READINESS } from "./shared/readiness";
import { addressOutput, eventingKind } from "./shared/record";
import { CLASS_ANNOTATION, ofBroker, pendingSubscriptions, subscriptionRepairs } from "./shared/subscriptions";
import { checkReference } from "./shared/validation";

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
   *
   * With a channel-based Broker, Eventing makes the Triggers' Subscriptions anew at each change, and events of that
   * moment can be lost.
   */
  readonly delivery?: pulumi.Input<DeliveryArgs>;
}

const SHIPPED_CONFIG = "config-br-default-channel";
const CLASS_KEYS = ["metadata", "annotations", CLASS_ANNOTATION];

export const BROKER = eventingKind({
  className: "KnativeBroker",
  apiVersion: "eventing.knative.dev/v1",
  kind: "Broker",
  plural: "brokers",
  shape: fields({
    ...appFields,
    brokerClass: is.text,
    config: reference,
    kafka: kafkaTopic,
    delivery,
  } satisfies Of<KnativeBrokerArgs>),
  fields: FIELDS.BrokerSpec.fields,
  configDefaults: {
    config: { apiVersion: "v1", kind: "ConfigMap", name: SHIPPED_CONFIG, namespace: "knative-eventing" },
    delivery: SHIPPED_RETRIES,
  },
  holdsEvents: true,
  immutable: [CLASS_KEYS, ["spec", "config"]].map((keys) => ({ keys, mayBeDefault })),
  readiness: {
    ...EVENTING_READINESS,
    async whyUnobserved({ ref, live }) {
      const detail = `no controller of the class ${quote(live.metadata.annotations?.[CLASS_ANNOTATION])} has seen it`;
      return doubtful(`Broker ${ref.name}`, `${detail}. Check brokerClass, and that its controller runs`);
    },
    beyondReady: (reading) => pendingSubscriptions(ofBroker, reading),
  },
  renderMore({ kafka, brokerClass = kafka && "Kafka", name }, context, origins) {
    origins.derived(pathTo("", ...CLASS_KEYS), "brokerClass");
    const config = kafka && {
      apiVersion: "v1",
      kind: "ConfigMap",
      name: topicConfigName(name ?? context.resourceName),
    };
    return {
      annotations: brokerClass === undefined ? undefined : { [CLASS_ANNOTATION]: brokerClass },
      spec: { config },
    };
  },
  validate: ({ config }: BrokerSpec, rules) => (isSet(config) ? checkReference(config, "spec.config", rules) : []),
  *check({ kafka, config }, { metadata }, context) {
    const brokerClass = metadata.annotations?.[CLASS_ANNOTATION];
    if (isSet(brokerClass)) yield* checkClass(brokerClass, context);
    if (!kafka) return;
    yield* checkTopic(kafka, context);
    if (config) yield invalid("kafka", "this makes a config, and one is given too", "Keep one of the two.");
    if (isSet(brokerClass) && !brokerClass.startsWith("Kafka"))
      yield invalid("kafka", `a Broker of the class ${brokerClass} has no topic`, "Remove brokerClass.");
  },
  companions: {
    types: [TOPIC_CONFIG],
    render: ({ kafka }, own, context) => (kafka ? [renderTopicConfig(kafka, own, context)] : []),
  },
  observe: async ({ facts }, client) => ({ seen: facts.brokerDefaults ?? (await readBrokerDefaults(client)) }),
  plan({ main: rendered, facts }, seen: string | undefined) {
    const stack = { brokerDefaults: seen ?? facts.brokerDefaults };
    const byDefault = defaultDelivery(rendered, stack);
    const { main, problems } = planRetries(rendered, facts.inheritedRetries ?? retriesIn(byDefault));
    return {
      main,
      problems,
      stack,
      passesOn: { inheritedRetries: retriesIn(main.spec.delivery ?? byDefault) },
      readRepairs: subscriptionRepairs(ofBroker, main, byDefault),
    };
  },
  addressable: true,
  moves({ annotations }) {
    const brokerClass = annotations[CLASS_ANNOTATION];
    return brokerClass ? [{ from: [["annotations", CLASS_ANNOTATION]], args: { brokerClass } }] : [];
  },
  withoutDefaults(stored, wasGiven) {
    const { [CLASS_ANNOTATION]: brokerClass, ...annotations } = stored.annotations;
    const isDefault = brokerClass === BUILT_IN_BROKER_CLASS && !wasGiven(...CLASS_KEYS);
    return withoutRetriesSaid(isDefault ? { ...stored, annotations } : stored);
  },
  outputs: addressOutput((name, namespace) => `broker-ingress.knative-eventing.svc.cluster.local/${namespace}/${name}`),
});

/** A controller for the class may be installed apart, so this only warns. */
function* checkClass(subject: string, { lacks, mayBringMore }: StackChange): Problems {
  const classes = [BUILT_IN_BROKER_CLASS, "Kafka", "KafkaNamespaced"];
  const guess = classes.includes(subject) ? undefined : nearest(subject, classes);
  const toSet = lacks && Object.hasOwn(lacks, subject) ? lacks[subject] : undefined;
  if (!guess && (!lacks || mayBringMore || (classes.includes(subject) && !toSet))) return;
  const install = toSet
    ? `Set ${toSet} of the KnativeStack to true.`
    : "Add its controller to eventing.additionalManifests.";
  const cause = `nothing that is known to be installed answers to the class ${quote(subject)}, so the Broker would never be ready`;
  const fix = `${guess ? `Did you mean "${guess}"?` : install} If you install it apart, waive this check.`;
  yield problem("broker-class", { path: pathTo("", ...CLASS_KEYS), cause, fix, subject });
}

/** Whether Eventing's defaults name this class or this config. */
function mayBeDefault(stored: unknown, { brokerDefaults = "" }: StackChange): boolean {
  const words = [BUILT_IN_BROKER_CLASS, SHIPPED_CONFIG, ...brokerDefaults.split(/[^\w.-]+/)];
  return isUnknown(brokerDefaults) || words.includes(String(at(stored, "name") ?? stored));
}

/** What Eventing gives a Broker without a `delivery`. */
function defaultDelivery({ metadata }: AppObject, { brokerDefaults = "" }: StackChange): unknown {
  if (isUnknown(brokerDefaults)) return UNKNOWN;
  return defaultDeliveryIn(brokerDefaults, String(metadata.namespace), metadata.annotations?.[CLASS_ANNOTATION]);
}

/** Empty where they may not be read, so that the shipped ones count. */
async function readBrokerDefaults(client: ClusterClient): Promise<string> {
  return (await readSection(client, "eventing", "br-defaults"))?.["default-br-config"] ?? "";
}
