// Which of users' objects each controller serves. The kinds are those of the CRDs that the Operator bundles for it.
import type { Part } from "../../catalog/types";
import type { Dependent } from "./facts";

/** By API group. The sources are controllers within Eventing, so its kinds include theirs. */
export const SERVED_KINDS: Record<Part, Record<string, RegExp>> = {
  serving: { "serving.knative.dev": /^(Service|Route|Configuration|DomainMapping)$/ },
  eventing: {
    "eventing.knative.dev": /^(Broker|Trigger|KafkaSink|EventTransform|EventPolicy|RequestReply)$/,
    "messaging.knative.dev": /(Subscription|Channel)$/,
    "sources.knative.dev": /./,
    "bindings.knative.dev": /./,
    "flows.knative.dev": /./,
    "sinks.knative.dev": /./,
  },
};

const SOURCE_KINDS: Record<string, string[]> = {
  ceph: ["CephSource"],
  github: ["GitHubSource", "GitHubBinding"],
  gitlab: ["GitLabSource", "GitLabBinding"],
  kafka: ["KafkaSource", "KafkaSink", "KafkaChannel"],
  rabbitmq: ["RabbitmqSource"],
  redis: ["RedisStreamSource"],
};

const SOURCE_BROKER_CLASSES: Record<string, string[]> = { kafka: ["Kafka", "KafkaNamespaced"] };

export function servedBySource(source: string, objects: Dependent[]): Dependent[] {
  const brokers = objects.filter(({ brokerClass = "" }) => SOURCE_BROKER_CLASSES[source]?.includes(brokerClass));
  const isTheirTrigger = ({ broker, namespace }: Dependent): boolean =>
    brokers.some((each) => each.name === broker && each.namespace === namespace);
  return objects.filter(
    (object) => SOURCE_KINDS[source]?.includes(object.kind) || brokers.includes(object) || isTheirTrigger(object),
  );
}
