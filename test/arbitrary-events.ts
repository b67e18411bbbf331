// Seeded manifests of Eventing's kinds, of which most have a mistake, and the configs that they are judged under.
import fc from "fast-check";
import { damaged } from "./damage";

const of = fc.constantFrom;
const some = (fields, ...requiredKeys: string[]) => fc.record<any>(fields, { requiredKeys, noNullPrototype: true });
const few = (entry, minLength = 1) => fc.array(entry, { minLength, maxLength: 2 });
const words = (choices: string, minLength: number, maxLength: number, between = " ") =>
  fc.array(of(...choices.split(" ")), { minLength, maxLength }).map((parts) => parts.join(between));

const ref = { apiVersion: "serving.knative.dev/v1", kind: "Service", name: "web" };
const destination = of<object>(
  { ref },
  { ref: { ...ref, namespace: "other" } },
  { ref, uri: "/events" },
  { uri: "http://sink.shop:8080/a?b=c" },
  { uri: "https://sink", audience: "sink" },
);

const duration = fc.oneof(
  { weight: 5, arbitrary: of("PT1S", "PT0.5S", "PT2M", "P1D", "PT1H30M") },
  { weight: 1, arbitrary: words("P PT T 1 0 0.5 - S M H D W", 2, 5, "") },
);
const delivery = some({
  retry: of(0, 3),
  backoffPolicy: of("linear", "exponential"),
  backoffDelay: duration,
  deadLetterSink: destination,
  timeout: duration,
  retryAfterMax: duration,
});

const cesql = fc.oneof(
  of("total > 100", "type LIKE 'order.%' AND NOT (source IN ('a', \"b\"))", "EXISTS tenant OR LOWER(type) <> 'a'"),
  words("type 1 -2 'a' TRUE = != < + - * AND OR NOT LIKE IN EXISTS ( ) , LENGTH( data.a == '", 1, 5),
);
const attributes = of({ type: "order" }, { type: "a", source: "b" });
const { filter } = fc.letrec((tie) => ({
  filter: fc.oneof(
    { maxDepth: 2 },
    of("exact", "prefix", "suffix").chain((matcher) => some({ [matcher]: attributes }, matcher)),
    some({ cesql }, "cesql"),
    of("all", "any").chain((join) => some({ [join]: few(tie("filter")) }, join)),
    some({ not: tie("filter") }, "not"),
  ),
}));

const cronField = fc.oneof(
  { weight: 8, arbitrary: of("*", "*", "1", "*/5", "1-5", "1,2") },
  {
    weight: 1,
    arbitrary: of(..."? 0 7 13 24 32 60 5-1 */0 */90 2/3 1-5/2 MON jan-mar sat-sun L 1#2 1, 1- *-2 a".split(" ")),
  },
);
const schedule = fc.oneof(
  { weight: 6, arbitrary: fc.array(cronField, { minLength: 5, maxLength: 6 }).map((fields) => fields.join(" ")) },
  {
    weight: 1,
    arbitrary: of("@daily", "@every 5m", "@Hourly", "* * * *", "0 0 0 * * * 2030", "CRON_TZ=Asia/Tokyo 0 3 * * *"),
  },
);
const timezone = of(
  "UTC",
  "Europe/Paris",
  "Asia/Kolkata",
  "US/Pacific",
  "Etc/GMT+2",
  "EST",
  "PST",
  "utc",
  "Paris",
  "+01:00",
);

const source = { sink: destination, ceOverrides: of({ extensions: { team: "a" } }) };
const channelTemplate = of(
  { apiVersion: "messaging.knative.dev/v1", kind: "InMemoryChannel" },
  { apiVersion: "messaging.knative.dev/v1beta1", kind: "KafkaChannel", spec: { numPartitions: 3 } },
);
const selector = of(
  { matchLabels: { app: "a" } },
  { matchExpressions: [{ key: "app", operator: "In", values: ["a"] }] },
);
const container = { name: "main", image: "app:1", env: [{ name: "A", value: "b" }] };
const step = fc.tuple(destination, some({ delivery })).map((parts) => Object.assign({}, ...parts));

const SPECS = {
  Broker: some({ config: of({ apiVersion: "v1", kind: "ConfigMap", name: "own" }), delivery }),
  Trigger: some(
    {
      broker: of("events", "default"),
      filter: some({ attributes }),
      filters: few(filter),
      subscriber: destination,
      delivery,
    },
    ...["broker", "subscriber"],
  ),
  Channel: some({ channelTemplate, delivery }),
  Subscription: some(
    {
      channel: of("in", "out").map((name) => ({ apiVersion: "messaging.knative.dev/v1", kind: "Channel", name })),
      ...{ subscriber: destination, reply: destination, delivery },
    },
    ...["channel", "subscriber"],
  ),
  Sequence: some({ steps: few(step), reply: destination, channelTemplate }, "steps"),
  Parallel: some(
    {
      branches: few(some({ filter: destination, subscriber: destination, reply: destination, delivery }, "subscriber")),
      ...{ reply: destination, channelTemplate },
    },
    "branches",
  ),
  PingSource: fc
    .tuple(
      some({ ...source, schedule, timezone, contentType: of("application/json", "text/plain") }, "sink", "schedule"),
      of<object>({}, { data: '{"a":1}' }, { data: "some longer text" }, { dataBase64: "eyJhIjoxfQ==" }),
    )
    .map((parts) => Object.assign({}, ...parts)),
  ApiServerSource: some(
    {
      ...source,
      resources: few(some({ apiVersion: of("v1", "apps/v1"), kind: of("Pod"), selector }, "apiVersion", "kind")),
      ...{ mode: of("Reference", "Resource"), owner: of({ apiVersion: "apps/v1", kind: "ReplicaSet" }) },
      ...{ serviceAccountName: of("watcher"), namespaceSelector: selector, filters: few(filter) },
    },
    ...["sink", "resources", "serviceAccountName"],
  ),
  ContainerSource: some({ ...source, template: of({ spec: { containers: [container] } }) }, "sink", "template"),
  SinkBinding: some(
    {
      ...source,
      subject: fc
        .oneof(of({ name: "worker" }, { name: "worker", namespace: "shop" }), some({ selector }, "selector"))
        .map((which) => ({ apiVersion: "apps/v1", kind: "Deployment", ...which })),
    },
    ...["sink", "subject"],
  ),
  JobSink: of({
    job: { spec: { backoffLimit: 2, template: { spec: { restartPolicy: "Never", containers: [container] } } } },
  }),
};

const ODDITIES = {
  texts: [
    "2s",
    "PT0S",
    "http://sink",
    "/path",
    "http://a b",
    "http://a:b",
    "a/b/c",
    "Upper",
    "a_b",
    "a.b",
    "*",
    "[1]",
    "json",
  ],
  numbers: [100],
  fields: {
    ...{ uri: "http://other", ref, namespace: "other", group: "a.dev", CACerts: "text", format: "json", name: "other" },
    ...{
      Type: "a",
      "my-key": "a",
      cesql: "true",
      exact: { type: "a" },
      all: [],
      dataBase64: "%%",
      data: "a",
      colour: "red",
    },
    brokerRef: { apiVersion: "eventing.knative.dev/v1", kind: "Broker", name: "a", namespace: "other" },
    selector: { matchLabels: { app: "a" } },
  },
};

const ofEachKind = (arbitraryOf) =>
  fc.oneof(...Object.entries(SPECS).map(([kind, spec]) => arbitraryOf(spec).map((made) => ({ kind, ...made }))));

export const anyEventingManifest = ofEachKind((spec) => damaged(spec, ODDITIES).map((made) => ({ spec: made })));

/** A spec, and an edit of one of its fields. */
export const anyEventingEdit = ofEachKind((spec) =>
  fc.tuple(spec, spec, fc.nat()).map(([before, other, pick]: any) => {
    const fields = Object.keys({ ...before, ...other });
    const field = fields[pick % fields.length];
    return JSON.parse(JSON.stringify({ before, spec: { ...before, [field]: other[field] } }));
  }),
);

const FLAGS = [
  "delivery-timeout",
  "delivery-retryafter",
  "kreference-group",
  "new-apiserversource-filters",
  "cross-namespace-event-links",
];

export const anyEventingConfig = fc.record({
  features: some(Object.fromEntries(FLAGS.map((flag) => [flag, of("enabled", "enabled", "enabled", "disabled")]))),
  "ping-defaults": some({ "data-max-size": of("-1", "10") }),
});
