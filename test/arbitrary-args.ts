// Valid args of many shapes, for property tests.
import fc from "fast-check";

const some = (fields) => fc.record(fields, { requiredKeys: [], noNullPrototype: true });
const of = fc.constantFrom;
const word = fc.stringMatching(/^x[a-z]{1,6}$/);
const labels = fc.dictionary(word, word, { maxKeys: 2, noNullPrototype: true });
const text = fc.string({ unit: "grapheme", maxLength: 12 });

const scheduling = {
  nodeSelector: labels,
  tolerations: fc.array(some({ key: word, operator: of("Exists"), tolerationSeconds: fc.nat(60) }), { maxLength: 2 }),
  affinity: of({
    nodeAffinity: {
      preferredDuringSchedulingIgnoredDuringExecution: [
        { weight: 1, preference: { matchFields: [{ key: "a", operator: "Exists" }] } },
      ],
    },
  }),
  topologySpreadConstraints: of([{ maxSkew: 1, topologyKey: "zone", whenUnsatisfiable: "DoNotSchedule" }]),
};

const workload = some({
  ...scheduling,
  replicas: fc.integer({ min: 1, max: 5 }),
  labels,
  annotations: fc.dictionary(word, text, { maxKeys: 2, noNullPrototype: true }),
  hostNetwork: fc.boolean(),
  image: of("example.test/image:1"),
  resources: some({
    requests: some({ cpu: of("10m", 0.05), memory: of("20Mi") }),
    limits: some({ cpu: of(2, "1500m"), memory: of("2Gi") }),
  }),
  env: fc.array(
    fc.oneof(
      fc.record({ name: word, value: text }),
      fc.record({ name: word, valueFrom: of({ secretKeyRef: { name: "s", key: "k" } }) }),
    ),
    { maxLength: 2 },
  ),
  livenessProbe: fc.record({ periodSeconds: fc.integer({ min: 1, max: 30 }) }),
});

const component = (name, section, service, budget) => ({
  namespace: of(`knative-${section}`, `our-${section}`),
  namespaceLabels: labels,
  replicas: fc.integer({ min: 1, max: 4 }),
  workloads: some({ [name]: workload }),
  services: some({ [service]: some({ labels, selector: labels }) }),
  disruptionBudgets: some({ [budget]: of({ minAvailable: "50%" }, { maxUnavailable: 1 }) }),
  config: some({
    logging: fc.dictionary(
      word.map((key) => `loglevel.${key}`),
      of("debug", "WARN"),
      { maxKeys: 2, noNullPrototype: true },
    ),
    "leader-election": fc.dictionary(
      word.map((key) => `map-lease-prefix.${key}`),
      fc.oneof(text, fc.nat(), fc.boolean(), fc.array(word)),
      { maxKeys: 3, noNullPrototype: true },
    ),
  }),
  additionalManifests: of([], ["https://example.test/${VERSION}/extra.yaml"]),
});

const tls = some({
  external: of(
    { issuer: "acme", redirectHttp: true, wildcardNamespaceSelector: {} },
    { secret: "wildcard", redirectHttp: true },
  ),
  clusterLocal: of({}, { issuer: "ca" }),
});
const ingress = fc.oneof(
  some({ kourier: of({ serviceType: "NodePort", httpNodePort: 31080 }, { loadBalancerIp: "127.0.0.9" }), tls }),
  fc.record({
    ingress: of("istio"),
    istio: some({ namespace: word, externalGateway: some({ selector: labels, service: word }) }),
    tls,
  }),
  fc.record({ ingress: of("contour"), tls }),
  of({ ingress: "external", ingressClass: "ours" }),
);

export const anyArgs = fc
  .tuple(
    some({
      version: of("1.20", "1.21", "1.22", "1.23"),
      replicas: fc.integer({ min: 1, max: 3 }),
      scheduling: some(scheduling),
      registry: some({ mirror: of("registry.test/knative"), pullSecrets: fc.array(word, { maxLength: 2 }) }),
      eventing: some({
        ...component("eventing-webhook", "eventing", "broker-ingress", "eventing-webhook"),
        sources: some({ kafka: fc.boolean(), gitlab: fc.boolean() }),
        defaultBrokerClass: word,
      }),
    }),
    some({
      ...component("activator", "serving", "controller", "activator-pdb"),
      domain: of("apps.example.com"),
      registryCa: of({ configMap: "ca" }, { secret: "ca" }),
    }),
    ingress,
  )
  .map(([args, serving, network]): any => ({
    ...args,
    // Kafka works in the default namespace alone.
    ...(args.eventing?.sources?.kafka && { eventing: { ...args.eventing, namespace: undefined } }),
    operator: { version: "1.23.0" },
    serving: { ...serving, ...(network as object) },
  }));

/** The path of every value in some args. */
const places = (value, path: string[] = []): string[][] =>
  typeof value === "object" && value !== null
    ? Object.entries(value).flatMap(([key, inner]) => [[...path, key], ...places(inner, [...path, key])])
    : [];

/** A copy of the args with another value in one place, which `pick` chooses. */
export function replaced(args, pick: number, value) {
  const copy = structuredClone(args);
  const path = places(copy)[pick % places(copy).length];
  path.slice(0, -1).reduce((object, key) => object[key], copy)[path.at(-1)!] = value;
  return { copy, path: path.join(".") };
}
