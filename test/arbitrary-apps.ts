// Seeded args of the applications, right and wrong.
import fc from "fast-check";

const of = fc.constantFrom;
const some = (fields, requiredKeys: string[] = []) => fc.record<any>(fields, { requiredKeys, noNullPrototype: true });

const common = {
  name: of("web", "1st", "Not Valid"),
  namespace: of("shop", "other", "Not Valid"),
  labels: of({ team: "a" }, { "networking.knative.dev/visibility": "x" }, { "a b": 1 }),
  annotations: of({ a: "b" }, { "eventing.knative.dev/broker.class": "Kafka" }),
  readyTimeoutSeconds: of(30, 0),
  skipChecks: of(["reserved"], ["reservd"]),
};

const env = fc.array(
  of<object>(
    { name: "A", value: "1" },
    { name: "B", value: "" },
    { name: "A", valueFrom: { fieldRef: {} } },
    { name: "PORT" },
  ),
  { maxLength: 3 },
);
const rawContainer = some({
  name: of("proxy"),
  image: of("proxy:1"),
  env,
  ports: of([{ name: "h2c" }], [{ containerPort: 8012 }], []),
  args: of(["a"], []),
  resources: of({ limits: { cpu: "2" } }),
  volumeMounts: of([
    { name: "v", mountPath: "/a" },
    { name: "v", mountPath: "/b" },
  ]),
});
const rawPod = some({ containers: fc.array(rawContainer, { maxLength: 3 }), nodeSelector: of({ pool: "a" }, null) });

export const anyService = some(
  {
    ...common,
    image: of("app:1", "app:2", "two words"),
    port: of(3000, 8012, "http"),
    env,
    resources: of(
      { requests: { cpu: "0.5", memory: "1024Mi" } },
      { requests: { cpu: 2 }, limits: { cpu: "1000m", ram: "1GB" } },
    ),
    serviceAccountName: of("app"),
    scale: some({ min: of(0, 5), max: of(0, 2), target: of(0.5, 0) }),
    containerConcurrency: of(0, 10),
    timeoutSeconds: of(30),
    visibility: of("external", "cluster-local", "private"),
    domains: of(["a.example.com"], ["a.example.com", "b.example.com", "a.example.com"], ["*.example.com"]),
    claimDomains: fc.boolean(),
    traffic: fc.array(
      some({ latest: fc.boolean(), revision: of("app-00001"), percent: of(0, 50, 100), tag: of("a") }),
      { maxLength: 2 },
    ),
    spec: some({
      template: some({ spec: rawPod, metadata: of({ annotations: { "autoscaling.knative.dev/min-scale": "9" } }) }),
    }),
  },
  ["image"],
);

const ref = { apiVersion: "v1", kind: "Service", name: "sink" };
const destination = of<unknown>(
  "http://sink",
  "sink",
  { ref },
  { ref, uri: "/a" },
  { ref, uri: "http://a" },
  { ref: { name: "a" } },
  {},
  1,
);
const delivery = some({
  retry: of(3, -1),
  backoffPolicy: of("linear", "slow"),
  backoffDelay: of("PT1S", "1s"),
  deadLetter: destination,
});

export const anyBroker = some(
  {
    ...common,
    brokerClass: of("Kafka"),
    delivery,
    spec: of({ config: { name: "a" } }, { delivery: { timeout: "PT5S" } }),
  },
  ["name"],
);

export const anyTrigger = some(
  {
    ...common,
    broker: of("events", "Not Valid"),
    filter: of({ type: "order" }, { Type: 1 }),
    subscriber: destination,
    delivery,
    spec: of({ brokerRef: { name: "a" } }, { subscriber: { uri: "/raw" } }, { filters: [{ prefix: { type: "a" } }] }),
  },
  ["name"],
);
