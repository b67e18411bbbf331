// Stands in for the controller of eventing-kafka-broker 1.23, and for the Kafka cluster behind it, which has one node.
// It has the real controller's faults, and no data plane: a test reads the Consumers to see what a dispatcher would do.
import { isDeepStrictEqual } from "node:util";
import { type Api, idOf, pathOf } from "../api";
import { until } from "../processes";

const INTERNAL = "internal.kafka.eventing.knative.dev/v1alpha1";

/** The kinds whose CRDs come with the controller. */
const OWN_KINDS = {
  KafkaSink: "eventing.knative.dev/v1alpha1",
  KafkaSource: "sources.knative.dev/v1beta1",
  KafkaChannel: "messaging.knative.dev/v1beta1",
  ConsumerGroup: INTERNAL,
  Consumer: INTERNAL,
};
const KINDS = { ...OWN_KINDS, Broker: "eventing.knative.dev/v1", Trigger: "eventing.knative.dev/v1", ConfigMap: "v1" };

const SERVERS = "bootstrap.servers";
const LOGIN = "auth.secret.ref.name";
const TOPIC = "default.topic";
const EXTERNAL_TOPIC = "kafka.eventing.knative.dev/external.topic";
const FINALIZER = "kafka.stand-in.test";

/** How the controller compares: whatever `wanted` lacks, even the end of a list, matches anything. */
function isDerivative(wanted: any, actual: any): boolean {
  if (wanted === undefined || wanted === null || wanted === "") return true;
  if (typeof wanted !== "object") return wanted === actual;
  return Object.entries(wanted).every(([key, inner]) => isDerivative(inner, actual?.[key]));
}

/** Eventing's webhook turns an absent time into a null, which the CRDs refuse. */
function condition(type: string, fault?: string) {
  return { type, status: fault ? "False" : "True", reason: fault, lastTransitionTime: "2026-01-01T00:00:00Z" };
}

const isKafkaBroker = (broker: any) => broker?.metadata.annotations?.["eventing.knative.dev/broker.class"] === "Kafka";
const ownerReferenceTo = ({ apiVersion, kind, metadata: { name, uid } }: any) => ({
  apiVersion,
  kind,
  name,
  uid,
  controller: true,
});

export class KafkaStandIn {
  readonly topics = new Map<string, { partitions: number; records: string[] }>();
  /** By the uid of a ConsumerGroup, how many records of its first topic it has read or skipped. */
  private readonly offsets = new Map<string, number>();
  private readonly objects = new Map<string, any>();
  private stops: (() => void)[] = [];
  private isDue = false;
  private passes: Promise<unknown> = Promise.resolve();

  constructor(private readonly api: Api) {}

  async start() {
    await Promise.all(Object.entries(OWN_KINDS).map(([kind, apiVersion]) => this.addCrd(kind, apiVersion)));
    // With this, Eventing's own controller makes a Channel's KafkaChannel, and enters the Subscriptions there.
    await this.api.apply({
      apiVersion: "rbac.authorization.k8s.io/v1",
      kind: "ClusterRole",
      metadata: { name: "kafka-stand-in", labels: { "duck.knative.dev/channelable": "true" } },
      rules: [{ apiGroups: ["messaging.knative.dev"], resources: ["kafkachannels"], verbs: ["*"] }],
    });
    this.stops = Object.entries(KINDS).map(([kind, apiVersion]) =>
      this.api.watchPath(pathOf(kind, "", apiVersion), (event, object) => {
        if (event === "DELETED") this.objects.delete(`${kind} ${idOf(object)}`);
        else this.objects.set(`${kind} ${idOf(object)}`, object);
        this.schedulePass();
      }),
    );
  }

  async stop() {
    for (const stop of this.stops) stop();
    this.objects.clear();
    await this.passes;
  }

  /** The ConsumerGroup that an object owns, or for a Subscription is named after, and that group's Consumer. */
  async consumerOf({ metadata: { uid, namespace } }: any) {
    const list = async (kind: string) => (await this.api.call("GET", pathOf(kind, `${namespace}/`, INTERNAL))).items;
    const group = (await list("ConsumerGroup")).find(({ spec }) => spec.selector.uid === uid);
    const consumer = (await list("Consumer")).find(({ metadata }) => metadata.labels.uid === uid);
    const backlog = this.topics.get(consumer.spec.topics[0])?.records.slice(this.offsets.get(group.metadata.uid));
    return { group, spec: consumer.spec, backlog };
  }

  private async addCrd(kind: string, apiVersion: string) {
    const [group, name] = apiVersion.split("/");
    const plural = `${kind.toLowerCase()}s`;
    const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
    const versions = [{ name, served: true, storage: true, schema, subresources: { status: {} } }];
    await this.api.apply({
      apiVersion: "apiextensions.k8s.io/v1",
      kind: "CustomResourceDefinition",
      metadata: {
        name: `${plural}.${group}`,
        labels: { "messaging.knative.dev/subscribable": String(kind === "KafkaChannel") },
      },
      spec: { group, scope: "Namespaced", names: { kind, plural }, versions },
    });
    await until(`the kind ${kind}`, () => this.api.call("GET", pathOf(kind, "", apiVersion)));
  }

  /** One pass at a time looks at every object. A write that loses to another is made again in the pass that follows the other. */
  private schedulePass() {
    if (this.isDue) return;
    this.isDue = true;
    this.passes = this.passes.then(async () => {
      this.isDue = false;
      for (const object of [...this.objects.values()]) {
        await this.reconcile(structuredClone(object)).catch((error) => {
          if (!/: (403|409) /.test(String(error))) console.error(`Kafka's stand-in: ${error}`);
        });
      }
    });
  }

  private async reconcile(object: any) {
    if (isKafkaBroker(object) && object.kind === "Broker") return this.reconcileBroker(object);
    if (object.kind === "KafkaSink") return this.reconcileSink(object);
    if (object.metadata.deletionTimestamp) return;
    if (object.kind === "Trigger") return this.reconcileTrigger(object);
    if (object.kind === "KafkaSource") return this.reconcileSource(object);
    if (object.kind === "KafkaChannel") return this.reconcileChannel(object);
    if (object.kind === "ConsumerGroup") return this.reconcileGroup(object);
    if (object.kind === "Consumer") return this.report(object);
  }

  private async reconcileBroker(broker: any) {
    const { uid, namespace, name, annotations, deletionTimestamp } = broker.metadata;
    const noted = broker.status?.annotations ?? {};
    const config = this.find("ConfigMap", namespace, broker.spec.config.name)?.data ?? noted;
    const secret = config[LOGIN] && (await this.api.get("Secret", `${namespace}/${config[LOGIN]}`));
    if (deletionTimestamp) {
      if (!annotations[EXTERNAL_TOPIC]) {
        // The real controller fails with "no topic annotated on broker", for ever.
        if (!noted[TOPIC]) return;
        this.topics.delete(noted[TOPIC]);
      }
      // A Secret that the Broker had earlier keeps its finalizer.
      if (secret) await this.setFinalizer(secret, `kafka.eventing/${uid}`, false);
      return this.setFinalizer(broker, FINALIZER, false);
    }
    if (!broker.metadata.finalizers?.includes(FINALIZER)) return this.setFinalizer(broker, FINALIZER, true);
    if (secret) await this.setFinalizer(secret, `kafka.eventing/${uid}`, true);

    const topic = annotations[EXTERNAL_TOPIC] ?? noted[TOPIC] ?? `knative-broker-${namespace}-${name}`;
    const size = [config["default.topic.partitions"], config["default.topic.replication.factor"]].map(Number);
    const fault = this.ensureTopic(topic, ...(annotations[EXTERNAL_TOPIC] ? [] : size));
    await this.reportTopic(broker, fault, { ...noted, ...config, ...(!fault && { [TOPIC]: topic }) });
  }

  private async reconcileSink(sink: any) {
    const { topic, numPartitions, replicationFactor } = sink.spec;
    const { deletionTimestamp, finalizers } = sink.metadata;
    if (!deletionTimestamp && finalizers?.includes(FINALIZER))
      return this.reportTopic(sink, this.ensureTopic(topic, numPartitions, replicationFactor));
    // It does not ask who made the topic, or who else uses it.
    if (finalizers?.includes(FINALIZER) && numPartitions && replicationFactor) this.topics.delete(topic);
    return this.setFinalizer(sink, FINALIZER, !deletionTimestamp);
  }

  /** Gives the reason why there is no such topic. A topic that exists is taken as it is. */
  private ensureTopic(name: string, partitions?: number, copies?: number): string | undefined {
    if (this.topics.has(name)) return undefined;
    if (!partitions || !copies) return "Topic is not present or invalid";
    if (copies > 1) return `Failed to create topic: ${name}`;
    this.topics.set(name, { partitions, records: [] });
  }

  private async reconcileTrigger(trigger: any) {
    const { uid, namespace, name } = trigger.metadata;
    const broker = this.find("Broker", namespace, trigger.spec.broker);
    if (!isKafkaBroker(broker) || !broker.status?.address) return;
    const { filter, filters, subscriber, delivery = broker.spec.delivery } = trigger.spec;
    const { [TOPIC]: topic, [SERVERS]: servers, [LOGIN]: login } = broker.status.annotations;
    const groupId = `knative-trigger-${namespace}-${name}`;
    const auth = login && { NetSpec: null, SecretSpec: { ref: { name: login, namespace } } };
    const spec = { topics: [topic], filters: { filter, filters }, subscriber, delivery, auth };
    await this.report(trigger, await this.ensureGroup(trigger, groupId, uid, servers, spec), {
      annotations: { "group.id": groupId },
    });
  }

  private async reconcileSource(source: any) {
    const { uid } = source.metadata;
    const { topics, sink: subscriber, ceOverrides, net, bootstrapServers } = source.spec;
    // Any `delivery` replaces the whole of this one.
    const { delivery = { retry: 10, backoffPolicy: "exponential", backoffDelay: "PT0.3S", timeout: "PT600S" } } =
      source.spec;
    const spec = { topics, subscriber, ceOverrides, delivery, auth: { NetSpec: { sasl: {}, tls: {}, ...net } } };
    await this.report(source, await this.ensureGroup(source, uid, uid, bootstrapServers.join(), spec));
  }

  private async reconcileChannel(channel: any) {
    const { namespace, name } = channel.metadata;
    const topic = `knative-messaging-kafka.${namespace}.${name}`;
    this.ensureTopic(topic, 1, 1);
    const subscribers: object[] = [];
    for (const { uid, generation, subscriberUri, delivery } of channel.spec?.subscribers ?? []) {
      const spec = {
        topics: [topic],
        subscriber: { uri: subscriberUri },
        delivery: { ...channel.spec.delivery, ...delivery },
      };
      const fault = await this.ensureGroup(channel, uid, uid, "kafka.test:9092", spec);
      subscribers.push({ uid, observedGeneration: generation, ready: fault ? "False" : "True" });
    }
    await this.report(channel, undefined, { subscribers, address: { url: `http://${name}.${namespace}.kafka.test` } });
  }

  /** Gives the reason why the group is not ready. */
  private async ensureGroup(owner: any, name: string, uid: string, servers: string, settings: any) {
    const delivery = { ...settings.delivery, ordering: "ordered", initialOffset: "latest" };
    const template = { spec: { ...settings, delivery, configs: { Configs: { [SERVERS]: servers } } } };
    const group = await this.ensure("ConsumerGroup", owner, { name }, { selector: { uid }, template });
    return group?.status?.observedGeneration ? undefined : "ConsumerGroupNotReady";
  }

  private async reconcileGroup(group: any) {
    const { metadata, spec } = group;
    // A new group starts at the end of the topic.
    const end = this.topics.get(spec.template.spec.topics[0])?.records.length ?? 0;
    if (!this.offsets.has(metadata.uid)) this.offsets.set(metadata.uid, end);
    await this.ensure("Consumer", group, { name: `${metadata.name}-0`, labels: spec.selector }, spec.template.spec);
    await this.report(group);
  }

  /** Makes an object, or writes its whole spec anew. It does not if the two specs differ only by what `spec` lacks. */
  private async ensure(kind: string, owner: any, names: { name: string; labels?: object }, spec: object) {
    const { namespace } = owner.metadata;
    const live = this.find(kind, namespace, names.name);
    if (live) return isDerivative(spec, live.spec) ? live : this.put({ ...live, spec });
    const metadata = { ...names, namespace, ownerReferences: [ownerReferenceTo(owner)] };
    return this.api.call("POST", pathOf(kind, `${namespace}/`, INTERNAL), {
      apiVersion: INTERNAL,
      kind,
      metadata,
      spec,
    });
  }

  private reportTopic(object: any, fault: string | undefined, annotations?: object) {
    const address = fault ? object.status?.address : { url: `http://kafka.test/${idOf(object)}` };
    const conditions = ["Ready", "TopicReady"].map((type) => condition(type, fault));
    return this.report(object, fault, { annotations, address, conditions });
  }

  private async report(object: any, fault?: string, more: object = {}) {
    const wanted = { observedGeneration: object.metadata.generation, conditions: [condition("Ready", fault)], ...more };
    const status = JSON.parse(JSON.stringify(wanted));
    if (!isDeepStrictEqual(status, object.status)) await this.put({ ...object, status }, "/status");
  }

  private async setFinalizer(object: any, finalizer: string, isWanted: boolean) {
    const { finalizers: all = [] } = object.metadata;
    if (all.includes(finalizer) === isWanted) return;
    const finalizers = isWanted ? [...all, finalizer] : all.filter((each) => each !== finalizer);
    await this.put({ ...object, metadata: { ...object.metadata, finalizers } });
  }

  private find(kind: string, namespace: string, name: string) {
    return this.objects.get(`${kind} ${namespace}/${name}`);
  }

  /** By an update, as the real controller writes, so that it owns the fields that it changes. */
  private put(object: any, subresource = "") {
    const path = pathOf(object.kind, idOf(object), object.apiVersion) + subresource;
    return this.api.call("PUT", `${path}?fieldManager=kafka-controller`, object);
  }
}
