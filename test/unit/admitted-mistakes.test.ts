// The mistakes that Knative's webhooks admit, each beside the nearest program that is right.
import { describe, expect, it } from "vitest";
import { Circles } from "../../src/apps/eventing/shared/circles";
import { APP_KINDS } from "../../src/apps/kinds";
import { resourceKind } from "../../src/apps/resource";
import { judge } from "../../src/core/judge";
import { FIELD_MANAGER } from "../../src/core/ownership";
import { UNKNOWN } from "../../src/core/unknown";
import { app } from "./events/support";
import { planApp } from "./pipeline";
import { service, withPod } from "./service/support";

const found = (plan) => judge(plan.problems, plan).map(({ level, id, path }) => `${level} ${id} ${path}`);
const long = (length: number) => "a".repeat(length);

const PUBLIC = { domain: { "example.com": "" } };
const network = (keys: object) => ({ ...PUBLIC, network: keys });
const FLAT = network({ "domain-template": "{{.Name}}-{{.Namespace}}.{{.Domain}}" });
const BY_TEAM = network({ "domain-template": '{{.Name}}.{{index .Labels "team"}}.{{.Domain}}' });
const TLS = network({ "external-domain-tls": "Enabled" });
const skipping = (list: string) => ({ deployment: { "registries-skipping-tag-resolving": list } });
const tagged = (tag: string) => ({ traffic: [{ latest: true, percent: 100, tag }] });
const late = { readinessProbe: { path: "/", initialDelaySeconds: 1200, periodSeconds: 10 } };
const otherPort = { port: 8080, livenessProbe: { path: "/", port: 8081 } };
const PROBING = { features: { "multi-container-probing": "enabled" } };
const shop = { domains: ["shop.example.org"], redirectHttp: true };
const certificates = { "shop.example.org": "tls" };
const cloudRun = (name: string, value: string) => ({ annotations: { [`run.googleapis.com/${name}`]: value } });
const withHeader = (probe: string, name: string) => ({ [probe]: { httpGet: { httpHeaders: [{ name, value: "1" }] } } });
const POD_INFO = "features.knative.dev/queueproxy-podinfo";
const MIN_SCALE = "autoscaling.knative.dev/min-scale";

describe.each([
  ["a stack", (config) => ({ parts: { serving: { config } } })],
  ["the cluster", (config) => ({ config })],
])("a Service under the config of %s", (_, given) => {
  // prettier-ignore
  it.each<[object, object, string?]>([
    [{ image: "localhost:5000/shop:1" }, {}, "warning unresolvable-image image"],
    [{ sidecars: { proxy: { image: "127.0.0.1:5000/proxy" } } }, {}, "warning unresolvable-image sidecars.proxy.image"],
    [{ image: "localhost:5000/shop:1" }, skipping("localhost"), "warning unresolvable-image image"],
    [{ image: "localhost:5000/shop:1" }, skipping("ko.local,localhost:5000")],
    [{ image: `localhost:5000/shop@sha256:${long(64)}` }, {}],
    [{ image: "registry.localhost:5000/shop:1" }, {}, "warning unresolvable-image image"],
    [{ image: "team/shop:dev", imagePullPolicy: "Never" }, {}, "warning unresolvable-image image"],
    [{ image: "shop:dev", imagePullPolicy: "Never" }, skipping("index.docker.io")],
    [{ image: "example.com/shop:dev", imagePullPolicy: "Never" }, {}],
    [{ image: "kind.local/shop:1" }, {}],
    [{ image: "kind.local/shop:1" }, skipping("registry.internal"), "warning unresolvable-image image"],
    [{ image: "example.com/Shop:1" }, {}, "error invalid-value image"],

    [late, {}, "warning slow-start readinessProbe"],
    [{ ...late, progressDeadlineSeconds: 1500 }, {}, "warning slow-start readinessProbe"],
    [{ ...late, progressDeadlineSeconds: 1500, readyTimeoutSeconds: 1500 }, {}],
    [{ ...late, readyTimeoutSeconds: 1500 }, { deployment: { "progress-deadline": "30m" } }],
    [{ ...late, progressDeadlineSeconds: UNKNOWN }, {}],
    [{ startupProbe: { path: "/", failureThreshold: 90, periodSeconds: 10 } }, {}, "warning slow-start startupProbe"],
    [{ startupProbe: { path: "/", failureThreshold: 60, periodSeconds: 10 } }, {}],
    [{ readinessProbe: { path: "/", failureThreshold: 90, periodSeconds: 10 } }, {}],
    [otherPort, {}, "warning ignored-setting livenessProbe.port"],
    [otherPort, PROBING],
    [{ ...otherPort, port: 8081 }, {}],

    [{ scale: { min: 0 } }, { autoscaler: { "enable-scale-to-zero": "false" } }, "warning ignored-setting scale.min"],
    [{ scale: { min: 0 } }, {}],
    [{ scale: { min: 5 } }, { autoscaler: { "max-scale": "3" } }, "warning ignored-setting scale.min"],
    [{ scale: { min: 5, max: 5 } }, { autoscaler: { "max-scale": "3" } }],
    [{ podAnnotations: { [POD_INFO]: "enabled" } }, {}, `warning ignored-setting podAnnotations["${POD_INFO}"]`],
    [{ podAnnotations: { [POD_INFO]: "enabled" } }, { features: { "queueproxy.mount-podinfo": "allowed" } }],

    [{ namespace: long(58) }, FLAT, "error derived-name name"],
    [{ namespace: long(57) }, FLAT],
    [{ namespace: long(58), visibility: "cluster-local" }, FLAT],
    [{ namespace: long(63) }, PUBLIC],
    [{ namespace: long(55), ...tagged("new") }, FLAT, "error derived-name traffic[0].tag"],
    [{ ...tagged(long(58)), visibility: "cluster-local" }, {}, "error derived-name traffic[0].tag"],
    [tagged(long(57)), {}],
    [{ canary: { percent: 10, tag: long(58) } }, {}, "error derived-name canary.tag"],
    [{}, BY_TEAM, "error derived-name name"],
    [{ labels: { team: "a" } }, BY_TEAM],
    [{}, { ...TLS, domain: { [`${long(58)}.com`]: "" } }, "error derived-name name"],
    [{}, { ...TLS, domain: { [`${long(57)}.com`]: "" } }],
    [{ domains: [`${long(60)}.com`] }, TLS, "error derived-name domains"],
    [{ domains: [`${long(60)}.com`] }, PUBLIC],

    [{ redirectHttp: true }, PUBLIC, "error no-certificate redirectHttp"],
    [{ ...shop, certificates }, PUBLIC, "error no-certificate redirectHttp"],
    [{ ...shop, certificates, visibility: "cluster-local" }, PUBLIC],
    [{ ...shop, visibility: "cluster-local" }, PUBLIC, "error no-certificate redirectHttp"],
    [{ ...shop, certificates }, {}],
    [shop, TLS],
    [shop, network({ "ingress-class": "kong" }), "warning no-certificate redirectHttp"],
    [shop, network({ "auto-tls": "Enabled" })],
    [shop, network({ "auto-tls": "Enabled", "external-domain-tls": "Disabled" }), "error no-certificate redirectHttp"],
    [{ ...shop, annotations: { "networking.knative.dev/ingress-class": "istio.ingress.networking.knative.dev" } }, network({ "ingress-class": "kourier.ingress.networking.knative.dev" }), "warning no-certificate redirectHttp"],
    [{ annotations: { "networking.knative.dev/certificate-class": "ours" } }, { ...TLS, domain: { [`${long(58)}.com`]: "" } }],
    [shop, network({ "default-external-scheme": "https" })],
    [shop, network({ "ingress-class": "istio.ingress.networking.knative.dev" }), "warning no-certificate redirectHttp"],
    [{ ...shop, annotations: { "networking.knative.dev/disable-external-domain-tls": "true" } }, TLS, "error no-certificate redirectHttp"],
  ])("judges %j under %j", (args, config, expected) => {
    expect(found(service(args, given(config)))).toEqual(expected ? [expected] : []);
  });
});

it("warns of a liveness probe's port on a Serving that replaces it even with the flag", () => {
  const on = (version: string) => found(service(otherPort, { parts: { serving: { version, config: PROBING } } }));

  expect([on("1.21.2"), on("1.22.0")]).toEqual([["warning ignored-setting livenessProbe.port"], []]);
});

// prettier-ignore
it.each<[object, string?]>([
  [cloudRun("ingress", "internal"), 'warning ignored-setting annotations["run.googleapis.com/ingress"]'],
  [{ ...cloudRun("ingress", "internal"), visibility: "cluster-local" }],
  [cloudRun("ingress", "all")],
  [withHeader("readinessProbe", "X_Probe")],
  [withHeader("readinessProbe", "X Probe"), "error never-ready readinessProbe.httpGet.httpHeaders[0].name"],
  [withHeader("livenessProbe", "X_Probe"), "error never-ready livenessProbe.httpGet.httpHeaders[0].name"],
  [{ resources: { limits: { memory: "512" } } }, "error never-ready resources.limits.memory"],
  [{ resources: { limits: { memory: "536870912" } } }],
  [{ resources: { requests: { cpu: "500Mi" } } }, "error never-ready resources.requests.cpu"],
  [{ resources: { limits: { cpu: "500M" } } }, "error never-ready resources.limits.cpu"],
  [{ resources: { requests: { cpu: "1" }, limits: { cpu: "500M" } } }],
  [cloudRun("cloudsql-instances", "db"), 'warning ignored-setting annotations["run.googleapis.com/cloudsql-instances"]'],
  [cloudRun("launch-stage", "BETA")],
  [{ annotations: { "linkerd.io/inject": "enabled" } }, 'warning ignored-setting annotations["linkerd.io/inject"]'],
  [{ podAnnotations: { "linkerd.io/inject": "enabled" } }],
  [{ scale: { min: 1 }, podAnnotations: { [MIN_SCALE]: "2" } }, "warning overridden-arg scale.min"],
  [{ scale: { min: 1 }, podAnnotations: { [MIN_SCALE]: "1" } }],
  [{ scale: { min: 1 }, podAnnotations: { [MIN_SCALE]: UNKNOWN } }],
  [{ rolloutSeconds: 60, annotations: { "serving.knative.dev/rollout-duration": "5s" } }, "warning overridden-arg rolloutSeconds"],
  [{ timeoutSeconds: 60, ...withPod({ timeoutSeconds: 30 }) }, "warning overridden-arg timeoutSeconds"],
  [{ args: ["a"], ...withPod({ containers: [{ args: ["b"] }] }) }, "warning overridden-arg args"],
  [{ env: [{ name: "A", value: "1" }, { name: "B", value: "1" }], ...withPod({ containers: [{ env: [{ name: "A", value: "2" }] }] }) }, "warning overridden-arg env[0].value"],
  [{ env: [{ name: "A", value: "1" }], ...withPod({ containers: [{ env: [{ name: "B", value: "2" }] }] }) }],
])("judges a Service with %j", (args, expected) => {
  expect(found(service(args))).toEqual(expected ? [expected] : []);
});

it("leaves out the creator, unless leaving it out would remove it from the running object", () => {
  const creator = "serving.knative.dev/creator";
  const args = { annotations: { [creator]: "flux" } };
  const ours = [{ manager: FIELD_MANAGER, fieldsV1: { "f:metadata": { "f:annotations": { [`f:${creator}`]: {} } } } }];
  const written = (managedFields?: object[]) => {
    const live = managedFields && { metadata: { name: "hello", annotations: { [creator]: "ann" }, managedFields } };
    return service(args, { live }).objects[0].metadata.annotations[creator];
  };

  expect(found(service(args))).toEqual([`warning ignored-setting annotations["${creator}"]`]);
  expect([written(), written([]), written(ours)]).toEqual([undefined, undefined, "ann"]);
});

const to = (group: string, kind: string, name = "app", namespace?: string) => ({
  ref: { apiVersion: `${group}.knative.dev/v1`, kind, name, namespace },
});
const ownBroker = to("eventing", "Broker", "events");
const subject = (apiVersion: string, kind: string) => ({ subject: { apiVersion, kind, name: "a" } });
const cesql = (text: string) => ({ filters: [{ cesql: text }] });
const onKafka = { channelTemplate: { apiVersion: "messaging.knative.dev/v1beta1", kind: "KafkaChannel" } };
const ORDER = "kafka.eventing.knative.dev/delivery.order";
const json = { delivery: { format: "json" } };

// prettier-ignore
it.each<[any, object, string?]>([
  ["Trigger", { subscriber: ownBroker }, "error event-loop subscriber"],
  ["Trigger", { subscriber: "http://broker-ingress.knative-eventing.svc.cluster.local/shop/events" }, "error event-loop subscriber"],
  ["Trigger", { subscriber: "http://broker-ingress.knative-eventing.svc.cluster.local/shop/events-2" }],
  ["Trigger", { subscriber: to("eventing", "Broker", "events", "other") }],
  ["Trigger", { delivery: { deadLetter: ownBroker } }, "warning event-loop delivery.deadLetter"],
  ["Trigger", { delivery: { deadLetter: ownBroker }, ...cesql("NOT EXISTS knativeerrorcode") }],
  ["Broker", { delivery: { deadLetter: to("eventing", "Broker") } }, "warning event-loop delivery.deadLetter"],
  ["Subscription", { subscriber: to("messaging", "InMemoryChannel", "in") }, "error event-loop subscriber"],
  ["Subscription", { reply: to("messaging", "Channel", "in") }, "warning event-loop reply"],
  ["Sequence", { reply: to("flows", "Sequence") }, "warning event-loop reply"],
  ["Sequence", { steps: [to("flows", "Sequence")] }, "error event-loop steps[0]"],
  ["Sequence", { reply: to("flows", "Parallel") }],
  ["Parallel", { branches: [{ subscriber: to("flows", "Parallel") }] }, "error event-loop branches[0].subscriber"],
  ["Parallel", { branches: [{ filter: "http://f.shop", subscriber: to("flows", "Parallel") }] }, "warning event-loop branches[0].subscriber"],

  ["SinkBinding", subject("batch/v1", "CronJob"), "error never-ready subject"],
  ["SinkBinding", { subject: to("serving", "Service").ref, sink: to("serving", "Service") }, "warning event-loop sink"],
  ["SinkBinding", subject("v1", "Pod"), "error never-ready subject"],
  ["SinkBinding", subject("v1", "Service"), "error never-ready subject"],
  ["SinkBinding", subject("argoproj.io/v1alpha1", "Rollout")],
  ["SinkBinding", subject("v1", "Deployment"), "error never-ready subject"],
  ["SinkBinding", subject("sources.knative.dev/v1", "PingSource"), "error never-ready subject"],
  ["SinkBinding", subject("v1", "ReplicationController")],
  ["ContainerSource", withPod({ restartPolicy: "Never" }), "error never-ready spec.template.spec.restartPolicy"],
  ["ContainerSource", withPod({ activeDeadlineSeconds: 5 }), "error never-ready spec.template.spec.activeDeadlineSeconds"],
  ["ContainerSource", withPod({ restartPolicy: "Always" })],
  ["ContainerSource", { env: [{ name: "K_SINK", value: "http://a.b" }] }, "warning ignored-setting env[0].name"],
  ["JobSink", { image: "example.com/Team/app:1" }, "error never-ready image"],
  ["JobSink", { image: "${IMAGE}" }, "error never-ready image"],
  ["JobSink", { image: `Example.com:5000/team/a:V1@sha256:${long(64)}` }],
  ["Trigger", { annotations: { [ORDER]: "strict" } }, `error never-ready annotations["${ORDER}"]`],
  ["Trigger", { annotations: { [ORDER]: "Ordered" } }],
  ["KafkaSource", { bootstrapServers: ["localhost:9092"] }, "error never-ready bootstrapServers[0]"],

  ["Sequence", { steps: [ownBroker, "http://a.b"] }, "warning no-events steps[0]"],
  ["Sequence", { steps: ["http://a.b", ownBroker], reply: "http://a.b" }, "warning no-events steps[1]"],
  ["Sequence", { steps: ["http://a.b", ownBroker] }],
  ["Sequence", { steps: [to("eventing", "EventTransform"), "http://a.b"] }],
  ["Subscription", { subscriber: ownBroker, reply: "http://a.b" }, "warning no-events subscriber"],
  ["Parallel", { branches: [{ filter: ownBroker, subscriber: "http://a.b" }] }, "warning no-events branches[0].filter"],
  ["Parallel", { branches: [{ subscriber: ownBroker }, { subscriber: "http://a.b" }], reply: "http://a.b" }],
  ["PingSource", { sink: "http://localhost:8080" }, "warning no-events sink"],
  ["ContainerSource", { sink: "http://localhost:8080" }],
  ["Trigger", { subscriber: "http://web/events" }, "warning no-events subscriber"],
  ["Trigger", { subscriber: "http://web", namespace: "knative-eventing" }],
  ["ApiServerSource", { sink: "http://web" }],
  ["Subscription", { channel: ownBroker.ref }, "error never-ready channel"],

  ["Broker", { name: long(63) }],
  ["Broker", { name: "a.b", brokerClass: "MTChannelBasedBroker" }, "error derived-name name"],
  ["Broker", { name: "a.b" }, "warning derived-name name"],
  ["Broker", { name: "a.b", brokerClass: "Kafka" }],
  ["Channel", { name: "a.b" }, "error derived-name name"],
  ["Channel", { name: "1st" }, "warning derived-name name"],
  ["Sequence", { name: long(50) }],
  ["Sequence", { name: long(50), ...onKafka }, "error derived-name name"],
  ["Sequence", { name: long(49), ...onKafka }],
  ["KafkaSink", { topic: "orders/new" }, "error never-ready topic"],
  ["KafkaSink", { topic: "Orders_v1.new-2" }],
  ["KafkaSource", { topics: ["a,b"] }, "error never-ready topics[0]"],
  ["KafkaSource", { topics: [long(250)] }, "error never-ready topics[0]"],

  ["Trigger", cesql("data LIKE '%gold%'"), "warning no-events filters[0].cesql"],
  ["Trigger", cesql("data.total > 100"), "error invalid-value filters[0].cesql"],
  ["Trigger", cesql("ce-type = 'a'"), "warning no-events filters[0].cesql"],
  ["Trigger", cesql("subject = 'data' AND dataschema = 'a'")],
  ["Trigger", cesql("urgent"), "warning no-events filters[0].cesql"],
  ["Trigger", cesql("LOWER(type)"), "warning no-events filters[0].cesql"],
  ["Trigger", cesql("total - 100"), "warning no-events filters[0].cesql"],
  ["Trigger", cesql("BOOL(urgent)")],
  ["Trigger", cesql("a = 1 AND b = 2 OR c = 3"), "warning filter-grouping filters[0].cesql"],
  ["Trigger", cesql("a = 1 AND (b = 2) or (c = 3)"), "warning filter-grouping filters[0].cesql"],
  ["Trigger", cesql("a = 1 AND ((b = 2) OR c = 3)")],
  ["Trigger", cesql("(a = 1 AND b = 2) OR c = 3")],
  ["Trigger", cesql("a = 1 OR b = 2 AND c = 3")],
  ["Trigger", cesql("NOT type = 'a'"), "warning filter-grouping filters[0].cesql"],
  ["Trigger", cesql("a = 1 AND not type LIKE 'a%'"), "warning filter-grouping filters[0].cesql"],
  ["Trigger", cesql("NOT (type = 'a') AND note NOT IN ('a') AND NOT urgent = TRUE")],
  ["Trigger", { filter: { data: "a" } }, "warning no-events filter.data"],
  ["Trigger", { filter: { cetype: "a" } }, "warning no-events filter.cetype"],

  ["Broker", json, "warning ignored-setting delivery.format"],
  ["Subscription", json, "warning ignored-setting delivery.format"],
  ["Channel", { ...json, ...onKafka }, "warning ignored-setting delivery.format"],
  ["Trigger", json],
  ["PingSource", { spec: { ceOverrides: { extensions: { type: "a" } } } }, "warning ignored-setting spec.ceOverrides.extensions.type"],
  ["PingSource", { spec: { schedule: "0 4 * * *" } }, "warning overridden-arg schedule"],
  ["JobSink", { spec: { job: { spec: { ttlSecondsAfterFinished: 5 } } } }],
])("judges a %s with %j", (kind, args, expected) => {
  expect(found(app(kind, args))).toEqual(expected ? [expected] : []);
});

describe("a circle through several objects", () => {
  const forward = (broker: string, target: string, more = {}) =>
    app("Trigger", { broker, subscriber: to("eventing", "Broker", target), ...more });
  const into = (more = {}) => app("Trigger", { subscriber: to("flows", "Sequence"), ...more });
  const back = app("Sequence", { reply: ownBroker });
  const typed = (type: string) => ({ filter: { type } });

  // prettier-ignore
  it.each([
    ["two Brokers", [forward("a", "b"), forward("b", "a")], ["spec.subscriber"]],
    ["three Brokers with one filter", [forward("a", "b", typed("x")), forward("c", "a", typed("x")), forward("b", "c")], ["spec.subscriber"]],
    ["filters that exclude each other", [forward("a", "b", typed("x")), forward("b", "a", typed("y"))], []],
    ["an unknown filter", [forward("a", "b", typed(UNKNOWN)), forward("b", "a")], []],
    ["an expression", [forward("a", "b", cesql("type = 'x'")), forward("b", "a")], []],
    ["another namespace", [forward("a", "b"), forward("b", "a", { namespace: "other" })], []],
    ["two ways to one Broker", [forward("a", "b"), forward("b", "c"), forward("a", "c")], []],
    ["a Sequence that replies to its Broker", [into(), back], ["spec.reply"]],
    ["a filter that the reply may fail", [into(typed("x")), back], []],
  ])("with %s", (_, plans, paths) => {
    const circles = new Circles();

    expect(plans.flatMap(({ objects }) => circles.add(objects[0])).map(({ path }) => path)).toEqual(paths);
  });
});

it("warns of an audience without OIDC, and of half a backoff where no Kafka fills in the other half", () => {
  const stack = (features = {}, lacks: object = { Kafka: "a", KafkaChannel: "b" }) => ({
    parts: { eventing: { config: { features } } },
    lacks,
  });
  const withAudience = { subscriber: { uri: "http://sink.shop", audience: "sink" } };
  const half = { retry: 3, backoffDelay: "PT1S" };

  expect(found(app("Trigger", withAudience, stack()))).toEqual(["warning ignored-setting subscriber.audience"]);
  expect(found(app("Trigger", withAudience, stack({ "authentication-oidc": "enabled" })))).toEqual([]);
  expect(found(app("Trigger", { delivery: half }, stack()))).toEqual(["warning ignored-setting delivery.backoffDelay"]);
  expect(found(app("Trigger", { delivery: half }, stack({}, {})))).toEqual([]);
  expect(found(app("Trigger", { delivery: { ...half, backoffPolicy: "linear" } }, stack()))).toEqual([]);
});

it("names what an EventPolicy protects without a namespace, and refuses another namespace", () => {
  const policy = (namespace: string) => {
    const targets = [to("eventing", "Broker", "events", namespace)];
    const args = {
      apiVersion: "eventing.knative.dev/v1alpha1",
      kind: "EventPolicy",
      spec: { to: targets, from: targets },
    };
    return planApp(resourceKind(args, APP_KINDS), args, { resourceName: "policy", defaultNamespace: "shop" });
  };
  const { spec } = policy("shop").objects[0];

  expect([spec.to[0].ref.namespace, spec.from[0].ref.namespace]).toEqual([undefined, "shop"]);
  expect([found(policy("shop")), found(policy("other"))]).toEqual([[], ["error invalid-value spec.to[0]"]]);
});
