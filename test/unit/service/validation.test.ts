// The messages and the paths of the problems that validating a Service finds.
// That we refuse the same Services as Serving's own code does is tested in test/tools.
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { UNKNOWN, UNKNOWN_OBJECT } from "../../../src/core/unknown";
import { replaced } from "../../arbitrary-args";
import { ALL_FLAGS_ON, anyManifest, validArgs } from "../../arbitrary-services";
import { lines } from "../support";
import { service, withPod } from "./support";

const onStack = (args, config = {}) => service(args, { parts: { serving: { config } } });
const scaling = (annotations: object) =>
  Object.fromEntries(Object.entries(annotations).map(([key, value]) => [`autoscaling.knative.dev/${key}`, value]));
const proxy = { image: "proxy:1" };
const HPA = "hpa.autoscaling.knative.dev";

it.each([
  [
    service({ traffic: [{ latest: true, percent: 90 }] }),
    /traffic: the shares add up to 90 percent. \[traffic-split\]/,
  ],
  [service({ spec: { traffic: [{ percent: 60 }, { percent: 60 }] } }), /spec.traffic: the shares add up to 120/],
  [service({ traffic: [{ percent: 100 }] }), /traffic\[0\]: this names no revision/],
  [service({ traffic: [{ latest: true, revision: "a", percent: 100 }] }), /traffic\[0\]: this names both/],
  [
    service({ traffic: [0, 100].map((percent) => ({ latest: true, percent, tag: "a" })) }),
    /traffic\[1\].tag: an earlier/,
  ],
  [service({ traffic: [{ latest: true, percent: "100%" }] }), /traffic\[0\].percent: "100%" is not valid/],
  [
    service({ scale: { min: 3, max: 2 } }),
    /scale.min: the minimum of 3 pods is above the maximum of 2. \[scale-bounds\]/,
  ],
  [service({ scale: { minScale: 1 } }), /scale.minScale: there is no such arg/],
  [service({ port: 9090 }), /port: Serving keeps the port 9090.*\[reserved\]/],
  [
    service(withPod({ containers: [{ ports: [{ containerPort: 8012 }] }] })),
    /spec.template.spec.containers\[0\].ports\[0\].containerPort: .*8012/,
  ],
  [service({ env: [{ name: "PORT", value: "80" }] }), /env\[0\].name: Serving sets PORT itself.*set port/],
  [service({ env: [{ value: "1" }] }), /env\[0\].name: this is required/],
  [
    service({ env: [{ name: "A", value: "1", valueFrom: { fieldRef: { fieldPath: "metadata.name" } } }] }),
    /env\[0\]: "A" has both/,
  ],
  [service({ env: "TOKEN=hunter2" }), /env: this value is not valid here.*Use a list/],
  [service({ image: undefined }), /image: this is required/],
  [service({ image: "" }), /image: "" is not valid here/],
  [service({ resources: { limits: { memory: "1GB" } } }), /resources.limits.memory: "1GB" is not a quantity/],
  [service({ resources: { limits: { memory: "512m" } } }), /resources.limits.memory: a small m stands for/],
  [
    service({ image: "https://user:hunter2@example.com/app" }),
    /image: no image can be pulled by a URL.*\[never-ready\]/,
  ],
  [
    service(withPod({ containers: [{ name: "db", ...proxy, readinessProbe: { tcpSocket: { port: "sql" } } }] })),
    /spec.template.spec.containers\[0\].readinessProbe.tcpSocket.port: a sidecar has no port with a name/,
  ],
  [service({ visibility: "clusterLocal" }), /visibility: .*Did you mean "cluster-local"/],
  [service({ domains: ["https://a.example.com"] }), /domains\[0\]: .*no scheme/],

  [service({ domains: ["a.svc.cluster.local"] }), /domains\[0\]: .*cluster's own domain/],
  [
    service({ domains: ["a.example.com"], certificates: { "a.exmaple.com": "tls" } }),
    /certificates\["a.exmaple.com"\]: .*"a.example.com"/,
  ],
  [
    service({ image: "user:hunter2@example.com/app" }),
    /image: this is no image reference\. \[invalid-value\] Write it like "registry/,
  ],
  [
    service(withPod({ containers: [proxy] })),
    /spec.template.spec.containers\[0\]: this has an image and no name.*replaced-container/,
  ],
  [
    service({ containerName: "app", ...withPod({ containers: [{ name: "proxy" }] }) }),
    /spec.template.spec.containers\[0\]: this has no image/,
  ],
  [service({ port: 80, sidecars: { proxy: { ...proxy, port: 81 } } }), /sidecars.proxy.port: Serving allows one port/],
  [service({ sidecars: { "queue-proxy": proxy } }), /sidecars.queue-proxy: Serving adds a container/],
  [service({ sidecars: { proxy: {} } }), /sidecars.proxy.image: this is required/],
  [
    service({ sidecars: { proxy: { ...proxy, readinessProbe: { path: "/" } } } }),
    /sidecars.proxy.readinessProbe.port: a sidecar's probe/,
  ],
  [
    service({ initContainers: [{ ...proxy, env: [{ name: "K_SERVICE" }] }] }),
    /initContainers\[0\].env\[0\].name: Serving sets K_SERVICE/,
  ],
  [
    service({ readinessProbe: { path: "/", failureThreshold: 5 } }),
    /readinessProbe.failureThreshold: .*Set periodSeconds too/,
  ],
  [
    service({
      sidecars: { proxy },
      ...withPod({ containers: [{ name: "proxy" }, { readinessProbe: { timeoutSeconds: 5 } }] }),
    }),
    /spec.template.spec.containers\[1\].readinessProbe.timeoutSeconds: .*Set periodSeconds too/,
  ],
  [
    service({ env: [{ name: "A" }, { name: "PORT" }], ...withPod({ containers: [{ env: [{ name: "A" }] }] }) }),
    /env\[1\].name: Serving sets PORT/,
  ],
  [
    service({ env: [{ name: "A" }], ...withPod({ containers: [{ env: [{ name: "PORT" }] }] }) }),
    /spec.template.spec.containers\[0\].env\[0\].name: /,
  ],
  [service({ env: [{ name: "A" }, { name: "A" }] }), /env\[1\].name: there is another variable "A"/],
  [
    service(withPod({ containers: [{ readinesProbe: {} }] })),
    /spec.template.spec.containers\[0\].readinesProbe: .*Did you mean "readinessProbe"/,
  ],
  [
    service(withPod({ terminationGracePeriodSeconds: 5 })),
    /spec.template.spec.terminationGracePeriodSeconds: Serving does not allow.*timeoutSeconds/,
  ],
  [service({ spec: { template: { spec: [] } } }), /spec.template.spec: the value has the wrong type/],
  [service({ tolerations: [{ key: "a", efect: "NoSchedule" }] }), /tolerations\[0\].efect: .*Did you mean "effect"/],
  [
    service({ tolerations: [{ key: "a", operator: "exists" }] }),
    /tolerations\[0\].operator: .*\[never-ready\] Did you mean "Exists"/,
  ],
  [service({ securityContext: { fsGroup: 1 } }), /securityContext.fsGroup: .*podSecurityContext/],
  [service({ podSecurityContext: { fsGroup: -1 } }), /podSecurityContext.fsGroup: -1 is out of range/],
  [service({ mounts: { "/a": {} } }), /mounts\["\/a"\]: this has no source/],
  [service({ mounts: { "/a": { secrets: "a" } } }), /mounts\["\/a"\].secrets: .*Did you mean "secret"/],
  [service({ mounts: { "/a": { secret: "a", claim: "b" } } }), /mounts\["\/a"\]: this has secret and claim/],
  [service({ mounts: { "/a": { emptyDir: { medium: "memory" } } } }), /mounts\["\/a"\].emptyDir.medium: .*"Memory"/],
  [service({ mounts: { "/dev": { emptyDir: {} } } }), /mounts\["\/dev"\]: Serving lets nothing be mounted/],
  [service({ files: { "app.json": "{}" } }), /files\["app.json"\]: .*not an absolute path/],
  [service({ files: { "/a": "" }, mounts: { "/a": { secret: "a" } } }), /files\["\/a"\]: there is another mount at/],
  [service({ files: { "/a": "x".repeat(2 ** 20 + 1) } }), /files: .*1 MiB/],
  [
    service({ annotations: scaling({ minScale: 1 }) }),
    /annotations\["autoscaling.knative.dev\/minScale"\]: .*Move it to scale.min/,
  ],
  [service({ scale: { windowSeconds: 5 } }), /scale.windowSeconds: Serving refuses "5s".*at least 6s/],
  [
    service({ podAnnotations: scaling({ window: 60 }) }),
    /podAnnotations\["autoscaling.knative.dev\/window"\]: .*write "60s"/,
  ],
  [
    onStack({ podAnnotations: scaling({ metric: "cpu" }) }),
    /podAnnotations\[".*metric"\]: the autoscaler kpa.* has no metric "cpu".*scale.metric/,
  ],
  [service({ revisionName: "blue" }), /revisionName: a revision's name must start with/],
  [service({ canary: {} }), /canary.percent: this is required/],
  [
    service({ canary: { percent: 10 }, traffic: [{ latest: true, percent: 100 }] }),
    /canary: this splits the requests, and so does traffic/,
  ],
  [
    onStack({ timeoutSeconds: 3600 }),
    /timeoutSeconds: this Serving allows at most 600 seconds. \[above-limit\].* serving.config.defaults.max-revision-timeout-seconds of the KnativeStack/,
  ],
  [
    service({ containerConcurrency: 50 }, { config: { defaults: { "container-concurrency-max-limit": "10" } } }),
    /containerConcurrency: .* container-concurrency-max-limit in Serving's ConfigMap config-defaults/,
  ],
  [onStack({ scale: { initial: 0 } }), /scale.initial: .*allow-zero-initial-scale/],
  [
    onStack({ nodeSelector: { pool: "apps" } }),
    /nodeSelector: .*\[feature-flag\] Set serving.config.features\["kubernetes.podspec-nodeselector"\] of the KnativeStack to "enabled"/,
  ],
  [
    onStack({ mounts: { "/data": { claim: "data", readOnly: true } } }),
    /mounts\["\/data"\]: .*persistent-volume-claim/,
  ],
  [onStack({ initContainers: [proxy] }), /initContainers: .*init-containers/],
])("refuses a mistake once, with the path of its arg: $1", ({ problems }, message) => {
  expect(lines(problems)).toEqual([expect.stringMatching(new RegExp(`^error ${message.source}`))]);
});

it.each([
  [service({ scale: { metric: "memory" } }), /scale.metric: without a target the metric "memory" is ignored/],
  [service({ podAnnotations: scaling({ class: HPA, metric: "queue-length" }) }), /podAnnotations.*: without a target/],
  [service({ scale: { metric: "cpu", min: 0 } }), /scale.min: Kubernetes' autoscaler keeps at least one pod/],
  [
    service({ scale: { metric: "cpu", downDelaySeconds: 60 } }),
    /scale.downDelaySeconds: Kubernetes' autoscaler takes no notice/,
  ],
  [onStack({ scale: { metric: "cpu" } }), /resources.requests.cpu: the metric cpu is a percentage of this request/],
  [
    service({ scale: { target: 50 }, containerConcurrency: 10 }),
    /scale.target: containerConcurrency lets a pod have only 10/,
  ],
  [
    service({ podAnnotations: scaling({ "min-scales": 1 }) }),
    /podAnnotations.*: .*Did you mean "autoscaling.knative.dev\/min-scale"/,
  ],
  [
    service({ scale: { min: 1 }, podAnnotations: scaling({ minScale: 2 }) }),
    /podAnnotations\[".*minScale"\]: .*min-scale is set too, and wins/,
  ],
  [service({ podLabels: scaling({ "min-scale": 1 }) }), /podLabels.*: .*not as a label.*scale.min/],
  [
    service({ annotations: { "networking.knative.dev/visibility": "cluster-local" } }),
    /annotations.*: .*the Service is public/,
  ],
  [service({ labels: { "serving.knative.dev/visibility": "cluster-local" } }), /labels.*: .*the Service is public/],
  [
    service({ annotations: { "serving.knative.dev/progress-deadline": "9m" } }),
    /annotations.*: .*Move it to podAnnotations/,
  ],
  [
    service({ podAnnotations: { "serving.knative.dev/rollout-duration": "9m" } }),
    /podAnnotations.*: .*Move it to annotations/,
  ],
  [onStack({ idleTimeoutSeconds: 400 }), /idleTimeoutSeconds: every request ends after 300 seconds/],
  [
    onStack({ redirectHttp: true }, { network: { "ingress-class": "gateway-api.ingress.networking.knative.dev" } }),
    /redirectHttp: .*makes no redirect/,
  ],
])("warns of what Serving accepts and ignores: $1", ({ problems }, message) => {
  expect(lines(problems)).toEqual([expect.stringMatching(new RegExp(`^warning ${message.source}`))]);
});

describe("no mistake", () => {
  it.each([
    ["a minimum beside no bound", service({ scale: { min: 3, max: 0 } })],
    ["an unknown share", service({ traffic: [{ latest: true, percent: UNKNOWN }] })],
    ["an unknown target", service({ traffic: [UNKNOWN, { latest: true, percent: 10 }] })],
    ["an unknown scale, env and port", service({ scale: UNKNOWN, env: UNKNOWN, port: UNKNOWN, resources: UNKNOWN })],
    ["an image in the raw spec", service({ image: undefined, ...withPod({ containers: [{ image: "app:1" }] }) })],

    [
      "PORT beside a sidecar that has the port",
      service({ env: [{ name: "PORT", value: "80" }], sidecars: { proxy: { ...proxy, port: 81 } } }),
    ],
    [
      "what only a config could refuse",
      service({ timeoutSeconds: 3600, nodeSelector: { a: "b" }, scale: { initial: 0 } }),
    ],
    [
      "the same under a config that is not known yet",
      onStack(
        { timeoutSeconds: 3600, nodeSelector: { a: "b" } },
        { defaults: UNKNOWN_OBJECT, features: UNKNOWN_OBJECT },
      ),
    ],
    [
      "a timeout under a raised limit",
      onStack({ timeoutSeconds: 3600 }, { defaults: { "max-revision-timeout-seconds": "3600" } }),
    ],
  ])("is found in %s", (_, { problems }) => {
    expect(problems).toEqual([]);
  });

  it("is found in a valid Service for a value that is not known yet", () => {
    const parts = { serving: { config: { features: ALL_FLAGS_ON } } };
    const errorsOf = (args) =>
      lines(service({ name: "app", ...args }, { parts }).problems).filter((line) =>
        /^error (?!.*cannot be an Output)/.test(line),
      );
    const withRawSpec = anyManifest.map(({ spec, annotations }) => ({ spec, annotations, image: undefined }));
    fc.assert(
      fc.property(fc.oneof(validArgs, withRawSpec), fc.nat(), (args, pick) => {
        fc.pre(errorsOf(args).length === 0);

        expect(errorsOf(replaced(args, pick, UNKNOWN).copy)).toEqual([]);
      }),
      { seed: 24, numRuns: 300 },
    );
  });
});

it("leaves the template unknown in a preview whose update first changes the config that it needs", () => {
  const features = { "kubernetes.podspec-nodeselector": "enabled" };
  const templateUnder = (live) =>
    service({ nodeSelector: { a: "b" } }, { parts: { serving: { config: { features }, live } } }).objects[0].spec
      .template;

  expect(templateUnder({})).toBe(UNKNOWN);
  expect(templateUnder({ features, gc: { "min-non-active-revisions": "1" } })).toHaveProperty("spec.nodeSelector");
});

it.each([
  ["1288490188800m", []],
  ["1.2Gi", []],
  ["0m", []],
  ["1500m", ["never-ready"]],
])("takes the memory limit %s by its amount, as Kubernetes writes 1.2Gi in thousandths of a byte", (memory, ids) => {
  expect(service({ resources: { limits: { memory } } }).problems.map(({ id }) => id)).toEqual(ids);
});
