// Edits of applications on Kafka. Eventing is real, and Kafka's controller is a stand-in that has the real one's faults.
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { pathOf } from "../../sandbox/api";
import { skipAfterFailure } from "../../sandbox/in-order";
import { until } from "../../sandbox/processes";
import { KafkaStandIn } from "../../sandbox/real/kafka";
import { apps, sandbox } from "./knative";

let kafka: KafkaStandIn;
beforeAll(() => (kafka = new KafkaStandIn(sandbox.api)).start());
afterAll(() => kafka.stop());

const SHARED = `const bootstrapServers = ["kafka.test:9092"], size = { partitions: 2, replicationFactor: 1 };`;

describe("a flow on Kafka", () => {
  skipAfterFailure();
  let on: Awaited<ReturnType<typeof apps>>;
  const consumerOf = async (kind: string, name: string) => kafka.consumerOf(await on.get(kind, name));

  /** Each part is a piece of the program. A test changes some for good, or gives `write` others for once. */
  const parts = {
    login: `new k8s.core.v1.Secret("login", { metadata: here, stringData: { password: "one" } }).metadata.name`,
    fixedLogin: `new k8s.core.v1.Secret("fixed", { metadata: { ...here, name: "fixed" }, stringData: { password: "one" } }).metadata.name`,
    deadLetter: `deadLetter: "http://lost.test"`,
    byType: `new KnativeTrigger("by-type", { broker, subscriber: "http://a.test", filter: { type: "a", source: "b" } });`,
    some: `new KnativeTrigger("some", { broker, subscriber: "http://b.test", filters: [{ prefix: { type: "a" } }] });`,
    subscription: `new KnativeSubscription("all", { channel, subscriber: "http://c.test", delivery: { retry: 2, ...deadLetter } });`,
    source: `topics: ["audit", "more"], ceOverrides: { extensions: { team: "a" } }, delivery: { ...deadLetter }`,
    sink: `new KnativeKafkaSink("first", { ...here, bootstrapServers, topic: "audit", ...size });`,
    more: "",
  };
  const write = (once: Partial<typeof parts> = {}) => {
    const { login, fixedLogin, deadLetter, byType, some, subscription, source, sink, more } = { ...parts, ...once };
    return on.write(`${SHARED}
      const deadLetter = { ${deadLetter} }, topic = (authSecret) => ({ bootstrapServers, ...size, authSecret });
      const broker = new KnativeBroker("events", { ...here, kafka: topic(${login}), delivery: { retry: 3, ...deadLetter } });
      const other = new KnativeBroker("other", { ...here, kafka: topic(${fixedLogin}) });
      const channelTemplate = { apiVersion: "messaging.knative.dev/v1beta1", kind: "KafkaChannel" };
      const channel = new KnativeChannel("orders", { ...here, channelTemplate });
      new KnativeTrigger("plain", { broker, subscriber: "http://plain.test", filter: { type: "${deadLetter ? "x" : "y"}" } });
      new KnativeKafkaSource("reader", { ...here, bootstrapServers, sink: "http://d.test", ${source} });
      ${byType} ${some} ${subscription} ${sink} ${more}`);
  };

  beforeAll(async () => void (on = await apps("kafka")));

  it("keeps a KafkaSource's retries beside a dead-letter sink, and tells that a topic may exist", async () => {
    const output = await write().up();

    const { spec } = await consumerOf("KafkaSource", "reader");
    expect(spec.delivery).toMatchObject({ retry: 10, backoffPolicy: "exponential", backoffDelay: "PT0.3S" });
    expect(spec.delivery.deadLetterSink).toEqual({ uri: "http://lost.test" });
    expect(output).toContain("If this KafkaSink's topic exists already, it keeps its partitions");
    expect(output).not.toMatch(/warning: .*\]$/m);
  });

  it("has a controller that overlooks a removal by itself", async () => {
    const path = pathOf("Trigger", "kafka/some", "eventing.knative.dev/v1");
    await sandbox.api.call("PATCH", path, { spec: { filters: null } }, "application/merge-patch+json");
    await until("the controller", async () => (await on.get("Trigger", "some")).status.observedGeneration === 2);

    expect((await consumerOf("Trigger", "some")).spec.filters.filters).toHaveLength(1);
  });

  it("removes a filter, a filter's key, dead-letter sinks and a source's last topic, and keeps the backlog", async () => {
    kafka.topics.get("knative-broker-kafka-events")!.records.push("waiting");
    parts.deadLetter = "";
    parts.byType = parts.byType.replace(`, source: "b"`, "");
    parts.some = `new KnativeTrigger("some", { broker, subscriber: "http://b.test" });`;
    parts.source = `topics: ["audit"], delivery: { retry: 10, backoffPolicy: "exponential", backoffDelay: "PT0.3S" }`;

    await write().up();

    const all = [
      ["Trigger", "by-type"],
      ["Trigger", "some"],
      ["Trigger", "plain"],
      ["Subscription", "all"],
      ["KafkaSource", "reader"],
    ];
    const consumers = await Promise.all(all.map(([kind, name]) => consumerOf(kind, name)));
    const [byType, some, plain, , reader] = consumers;
    expect(byType.spec.filters).toEqual({ filter: { attributes: { type: "a" } } });
    expect(some.spec.filters.filters).toBeUndefined();
    // A step on the way to this filter has had `filters`.
    expect(plain.spec.filters).toEqual({ filter: { attributes: { type: "y" } } });
    expect([reader.spec.topics, reader.spec.ceOverrides]).toEqual([["audit"], undefined]);
    expect(consumers.map(({ spec }) => [spec.delivery.retry, spec.delivery.deadLetterSink])).toEqual(
      [3, 3, 3, 2, 10].map((retry) => [retry, undefined]),
    );
    for (const { group, spec } of consumers) {
      expect(spec).toEqual(group.spec.template.spec);
      expect(spec.configs.Configs["bootstrap.servers"]).toBe("kafka.test:9092");
    }
    expect(byType.backlog).toEqual(["waiting"]);
  });

  it("refuses another name or Broker for a Trigger, and another name for a Subscription", async () => {
    const output = await write({
      byType: parts.byType.replace("{ broker,", `{ broker, name: "typed",`),
      some: parts.some.replace("{ broker,", "{ broker: other,"),
      subscription: parts.subscription.replace("{ channel,", `{ channel, name: "every",`),
    }).fails("preview");

    expect(output).toMatch(
      /name: another name deletes Trigger kafka\/by-type with its consumer group.*\[unsafe-move\]/,
    );
    expect(output).toMatch(/broker: another broker replaces Trigger kafka\/some .*\[unsafe-move\]/);
    expect(output).toMatch(/name: another name deletes Subscription kafka\/all .*\[unsafe-move\]/);
  });

  it("refuses a resource that is renamed with no alias, and the removal of the sink that owns a topic in use", async () => {
    const spec = { bootstrapServers: ["kafka.test:9093"], topics: ["audit"], sink: { uri: "http://f.test" } };
    const metadata = { name: "theirs", namespace: "kafka-2" };
    await sandbox.api.apply({ apiVersion: "sources.knative.dev/v1beta1", kind: "KafkaSource", metadata, spec });

    const output = await write({
      byType: parts.byType.replace(`"by-type"`, `"typed"`),
      subscription: parts.subscription.replace(`"all"`, `"every"`),
      sink: `new KnativeKafkaSink("second", { ...here, bootstrapServers, topic: "audit", ...size, partitions: 8 });`,
      more: `new KnativeTrigger("json", { broker, subscriber: "http://e.test", delivery: { format: "json" } });`,
    }).fails("preview");

    expect(output).toMatch(
      /the same update deletes Trigger kafka\/by-type .*\[unsafe-move\]\n.*name: "by-type" .*aliases/,
    );
    expect(output).toMatch(/the same update deletes Subscription kafka\/all .*\[unsafe-move\]/);
    for (const path of ["topic", "topics"])
      expect(output).toContain(
        `${path}: this update deletes KafkaSink kafka/first, and that sink deletes this topic with all its records. [in-use]`,
      );
    expect(output).toContain("KafkaSource kafka-2/theirs needs KafkaSink kafka/first, which this update deletes");
    expect(output).toMatch(/warning: partitions: KafkaSink kafka\/first has this topic too/);
    expect(output).toMatch(/warning: delivery.format: Kafka's dispatcher sends every event in the binary format/);
  });

  it("refuses to replace the Secret of a login, auto-named or not, and changes it in place", async () => {
    parts.login = parts.login.replace("one", "two");
    parts.fixedLogin = parts.fixedLogin.replace("one", "two");

    const output = await write().fails("preview");
    expect(output).toMatch(/deletes or replaces Secret kafka\/login-\w{8}, and would hang.*\[held-secret\]/);
    expect(output).toMatch(/deletes or replaces Secret kafka\/fixed, and would hang.*\[held-secret\]/);

    await on.project.pulumi(...output.match(/(?<=run: pulumi ).*/)![0].split(" "));
    await on.project.up();
    expect((await sandbox.api.list("Secret", "kafka")).map(({ data }) => atob(data.password))).toEqual(["two", "two"]);
  });

  it("loses the backlog and the topic where the refusals are waived, and tells how to release a former Secret", async () => {
    kafka.topics.get("audit")!.records.push("kept so far");
    const output = await write({
      byType: parts.byType.replace("{ broker,", `{ broker, name: "typed", skipChecks: ["unsafe-move:by-type"],`),
      sink: "",
      source: `${parts.source}, skipChecks: ["in-use:first"]`,
      fixedLogin: `(${parts.fixedLogin}, new k8s.core.v1.Secret("next", { metadata: here }).metadata.name)`,
    }).up();

    expect((await consumerOf("Trigger", "typed")).backlog).toEqual([]);
    expect(kafka.topics.has("audit")).toBe(false);
    expect((await on.get("Broker", "other")).status.annotations["auth.secret.ref.name"]).toMatch(/^next-/);
    expect((await sandbox.api.get("Secret", "kafka/fixed")).metadata.finalizers).toHaveLength(1);
    const [, patch] = /kubectl patch secret fixed -n kafka --type=merge -p '(.*)'/.exec(output)!;
    await sandbox.api.patch("Secret", "kafka/fixed", JSON.parse(patch));
    await on.project.destroy();
    expect(await sandbox.api.names("Secret", "kafka")).toEqual([]);
  });
});

it("corrects a Broker and a sink whose topics cannot be made, and destroys a Broker that has no topic", async (test) => {
  const on = await apps("kafka-copies", test);
  // The sink fails first, so the Brokers' waits end in an update that has failed already.
  const write = (replicationFactor: number, readyTimeoutSeconds: number, hopeless = "") =>
    on.write(`${SHARED}
      const args = { ...here, readyTimeoutSeconds: ${readyTimeoutSeconds} }, topic = { bootstrapServers, ...size, replicationFactor: ${replicationFactor} };
      new KnativeBroker("events", { ...args, kafka: topic });
      new KnativeKafkaSink("copies", { ...args, ...topic, topic: "copies", readyTimeoutSeconds: ${readyTimeoutSeconds - 2} });
      ${hopeless}`);

  const hopeless = `new KnativeBroker("hopeless", { ...args, kafka: topic });`;
  expect(await write(3, 5, hopeless).upFails()).toContain("Failed to create topic");
  // The second failure leaves the patch that ended the first one's step in the state.
  await write(3, 5, hopeless).upFails();
  await write(1, 60).up();

  expect([...kafka.topics.keys()].filter((name) => name.includes("copies")).sort()).toEqual([
    "copies",
    "knative-broker-kafka-copies-events",
  ]);
  const [events, ...others] = await on.list("Broker");
  expect([events.metadata.name, others]).toEqual(["events", []]);
  expect(Object.keys(events.metadata.annotations).filter((key) => /external|step/.test(key))).toEqual([]);
  expect(await write(2, 60).fails("preview")).toMatch(/the topic exists, .*\[immutable-field\]/);
});
