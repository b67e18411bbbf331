// Destinations that are Ready and wrong, the objects that a URL leads to, and what a pod needs.
import { expect, it } from "vitest";
import { dependenciesOfPod } from "../../../src/apps/pod/dependencies";
import { addressesOf, destinationUrlsIn, leadsTo } from "../../../src/apps/shared/addresses";
import { commonDependencies } from "../../../src/apps/shared/references";
import { Origins } from "../../../src/apps/shared/origins";
import { formatProblem } from "../../../src/core/problems";
import { UNKNOWN } from "../../../src/core/unknown";
import { app, recordOf } from "./support";

const undeliverable = ({ problems }) => problems.filter(({ id }) => id === "undeliverable").map(({ path }) => path);

const login = "https://me:hunter2@hooks.test/in";
const delivery = { deadLetter: login };

it.each([
  ["Broker", { delivery }, ["delivery.deadLetter"]],
  ["Channel", { delivery }, ["delivery.deadLetter"]],
  ["Trigger", { subscriber: login, delivery }, ["delivery.deadLetter"]],
  ["Subscription", { subscriber: login, reply: "http://token@hooks.test" }, ["subscriber", "reply"]],
  ["Sequence", { steps: [login] }, ["steps[0]"]],
  [
    "Parallel",
    { branches: [{ subscriber: login, delivery }] },
    ["branches[0].subscriber", "branches[0].delivery.deadLetter"],
  ],
  ["PingSource", { sink: login }, []],
  ["Subscription", { subscriber: "http://hooks.test/to/me@home?from=a@b" }, []],
] as const)("refuses a login only where a channel would send to it: %s %#", (kind, args, paths) => {
  const planned = app(kind, args);

  expect(undeliverable(planned).sort()).toEqual([...paths].sort());
  expect(planned.problems.map(formatProblem).join()).not.toContain("hunter2");
});

it.each([
  ...["Broker", "JobSink", "KafkaSink", "Channel", "Sequence", "Parallel"].map((kind) => [kind, "/x", true]),
  ["Broker", "x", true],
  ["Broker", "/", true],
  ["Broker", "?a=b", true],
  ["Broker", "/shop/events", false],
  ["Broker", "events", false],
  ["Broker", UNKNOWN, false],
  ["Channel", "/", false],
  ["Service", "/x", false],
] as [string, string, boolean][])("beside the ref of a %s, the uri %s is refused: %s", (kind, uri, isRefused) => {
  const ref = { apiVersion: recordOf(kind).apiVersion, kind, name: "events" };

  expect(undeliverable(app("PingSource", { sink: { ref, uri } }))).toEqual(isRefused ? ["sink.uri"] : []);
});

it.each([
  [{}, { ports: [{ port: 8080 }] }, "http://web.shop.svc:8080"],
  [{}, { ports: [{ port: 80, protocol: "UDP" }] }, "the port 80"],
  [{ CACerts: "pem" }, { ports: [{ port: 80 }] }, "the port 443"],
  [{ CACerts: "pem" }, { ports: [{ port: 443 }] }, undefined],
  [{}, { ports: [{ port: 8080 }, { port: 80, protocol: "TCP" }] }, undefined],
  [{}, { type: "ExternalName" }, undefined],
  [{}, { clusterIP: "None", ports: [{ port: 8080 }] }, undefined],
  [{ uri: "//web.shop:8080" }, { ports: [{ port: 8080 }] }, undefined],
])("checks the port that Eventing sends to: %j to %j", (more, spec, advice) => {
  const sink = { ref: { apiVersion: "v1", kind: "Service", name: "web" }, ...more };
  const main = { apiVersion: "a/v1", kind: "A", metadata: { name: "a", namespace: "shop" }, spec: { sink } };

  const [, service] = commonDependencies({ main, companions: [], origins: new Origins() } as any);

  expect(service.flawIn?.(spec)?.fix).toEqual(advice && expect.stringContaining(advice));
});

const web = addressesOf(
  { apiVersion: "serving.knative.dev/v1", kind: "Service", name: "web", namespace: "shop" },
  { url: "https://web.shop.example.com", traffic: [{ url: "http://next-web.shop.example.com" }] },
);
const broker = addressesOf(
  { apiVersion: "eventing.knative.dev/v1", kind: "Broker", name: "events", namespace: "shop" },
  { addresses: [{ url: "http://broker-ingress.knative-eventing.svc.cluster.local/shop/events" }] },
);

it.each([
  ["http://web", web, true],
  ["http://web.shop", web, true],
  ["http://web.shop.svc:80/orders?a=b", web, true],
  ["https://Web.shop.svc.cluster.local./", web, true],
  ["http://web.shop.svc.corp.internal", web, true],
  ["https://web.shop.example.com/in", web, true],
  ["http://next-web.shop.example.com", web, true],
  ["http://web.shop.other.com", web, false],
  ["http://web.shop-2.svc", web, false],
  ["not a URL", web, false],
  ["http://broker-ingress.knative-eventing.svc/shop/events/", broker, true],
  ["http://broker-ingress.knative-eventing.svc/shop/events-2", broker, false],
  ["http://broker-ingress.knative-eventing.svc/other/events", broker, false],
])("tells where %s leads", (url, addresses, expected) => {
  expect(addresses.some((address) => leadsTo(url, address, "shop"))).toBe(expected);
});

it("finds the URLs of destinations and of K_SINK, and no path beside a ref", () => {
  const steps = [{ uri: "http://a" }, { ref: {}, uri: "/b" }, { uri: UNKNOWN }];
  const env = [
    { name: "K_SINK", value: "http://c" },
    { name: "HOME", value: "http://d" },
  ];

  expect(destinationUrlsIn({ steps, env }, "spec")).toEqual([
    { url: "http://a", path: "spec.steps[0]" },
    { url: "http://c", path: "spec.env[0]" },
  ]);
});

it("lists all that a pod uses, and requires only what the pod cannot start without", () => {
  const pod = {
    serviceAccountName: "default",
    priorityClassName: "high",
    imagePullSecrets: [{ name: "pull" }, { name: "login" }],
    initContainers: [
      { envFrom: [{ secretRef: { name: "login" } }, { configMapRef: { name: "extra", optional: true } }] },
    ],
    containers: [{ env: [{ valueFrom: { configMapKeyRef: { name: "settings" } } }] }],
    volumes: [
      { configMap: { name: "kube-root-ca.crt" } },
      { secret: { secretName: UNKNOWN } },
      { persistentVolumeClaim: { claimName: "data" } },
      { csi: { nodePublishSecretRef: { name: "storage" } } },
    ],
  };

  const found = dependenciesOfPod(pod, "shop", { path: "" }).map(({ ref, required }) => [
    `${ref.kind} ${ref.name}`,
    required,
  ]);

  expect(found).toHaveLength(8);
  expect(Object.fromEntries(found)).toEqual({
    "ConfigMap settings": true,
    "Secret login": true,
    "Secret storage": true,
    "PersistentVolumeClaim data": true,
    "PriorityClass high": true,
    "ConfigMap kube-root-ca.crt": false,
    "ServiceAccount default": false,
    "Secret pull": false,
  });
});
