// Seeded Services for Serving's own validation to judge. Each is put together from valid parts and then damaged at random places,
// so that the mistakes do not come from what our checks look for.
import fc from "fast-check";
import { SERVING_SECTIONS } from "../src/catalog/config/tables/serving";
import { damaged } from "./damage";

const of = fc.constantFrom;
export const sometimes = (arbitrary, freq = 3) =>
  fc.oneof({ arbitrary, weight: 1 }, { arbitrary: fc.constant(undefined), weight: freq - 1 });
export const some = (fields: Record<string, any[]>, freq = 4) =>
  fc
    .record(Object.fromEntries(Object.entries(fields).map(([key, values]) => [key, sometimes(of(...values), freq)])))
    .map((object) => JSON.parse(JSON.stringify(object)));

const DIGEST = `sha256:${"ab".repeat(32)}`;
const IMAGES = [
  "app:1",
  "registry.example.com:5000/team/app:V1.2",
  `example.com/app:1@${DIGEST}`,
  "ko://example.com/app",
];

const ENV = [
  [{ name: "A", value: "1" }, { name: "B" }],
  [{ name: "TOKEN", valueFrom: { secretKeyRef: { name: "s", key: "k", optional: true } } }],
  [{ name: "POD", valueFrom: { fieldRef: { fieldPath: "metadata.name" } } }],
  [{ name: "CPU", valueFrom: { resourceFieldRef: { resource: "limits.cpu" } } }],
];

const CONTAINER = {
  command: [["/app"]],
  args: [["--level", "3"]],
  workingDir: ["/srv"],
  imagePullPolicy: ["Always"],
  env: ENV,
  envFrom: [[{ configMapRef: { name: "c" } }, { prefix: "S_", secretRef: { name: "s" } }]],
  resources: [{ requests: { cpu: "100m", memory: "64Mi" }, limits: { cpu: "1", "example.com/gpu": "1" } }],
  securityContext: [
    { runAsUser: 1000, runAsGroup: 1000, runAsNonRoot: true, privileged: false },
    { capabilities: { drop: ["ALL"], add: ["NET_BIND_SERVICE"] }, seccompProfile: { type: "RuntimeDefault" } },
    { capabilities: { add: ["NET_ADMIN"] }, readOnlyRootFilesystem: true, allowPrivilegeEscalation: false },
  ],
};

const PROBES = [
  { httpGet: { path: "/healthz", port: 8080, httpHeaders: [{ name: "a", value: "b" }] } },
  { httpGet: { path: "/healthz", port: "http" }, periodSeconds: 5, failureThreshold: 3, timeoutSeconds: 2 },
  { tcpSocket: { port: 8081 }, initialDelaySeconds: 3, successThreshold: 1 },
  { tcpSocket: {} },
  { exec: { command: ["check"] }, periodSeconds: 10 },
  { grpc: { port: 9000, service: "health" } },
];
const probes = (values) => ({ readinessProbe: values, livenessProbe: values, startupProbe: values });

const ITEMS = [{ key: "a", path: "a.txt", mode: 256 }];
const VOLUMES = [
  { secret: { secretName: "s", items: ITEMS, defaultMode: 256 } },
  { configMap: { name: "c", items: ITEMS } },
  { emptyDir: { medium: "Memory", sizeLimit: "1Gi" } },
  { emptyDir: {} },
  { persistentVolumeClaim: { claimName: "data", readOnly: true } },
  { persistentVolumeClaim: { claimName: "data" } },
  { hostPath: { path: "/var/log" } },
  { csi: { driver: "example.com/driver" } },
  { ephemeral: { volumeClaimTemplate: { spec: {} } } },
  { image: { reference: "example.com/model:1", pullPolicy: "Always" } },
  { projected: { sources: [{ secret: { name: "s", items: ITEMS } }, { configMap: { name: "c" } }] } },
  { projected: { sources: [{ serviceAccountToken: { path: "token" } }] } },
  { projected: { sources: [{ downwardAPI: { items: [{ path: "n", fieldRef: { fieldPath: "metadata.name" } }] } }] } },
];

const SELECTOR = { matchExpressions: [{ key: "pool", operator: "In", values: ["apps"] }] };
const POD = {
  serviceAccountName: ["app"],
  automountServiceAccountToken: [false],
  enableServiceLinks: [true],
  imagePullSecrets: [[{ name: "a" }, { name: "b" }]],
  timeoutSeconds: [30, 600, 900],
  responseStartTimeoutSeconds: [10],
  idleTimeoutSeconds: [20],
  containerConcurrency: [0, 10, 1000],
};
const SCHEDULING = {
  nodeSelector: [{ pool: "apps" }],
  tolerations: [[{ key: "gpu", operator: "Exists", effect: "NoSchedule" }]],
  affinity: [{ nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [SELECTOR] } } }],
  topologySpreadConstraints: [[{ maxSkew: 1, topologyKey: "zone", whenUnsatisfiable: "DoNotSchedule" }]],
  priorityClassName: ["high"],
  runtimeClassName: ["gvisor"],
};
const POD_SECURITY = [
  { fsGroup: 1, runAsUser: 1, supplementalGroups: [2] },
  { seccompProfile: { type: "RuntimeDefault" } },
];
const RARE = {
  ...SCHEDULING,
  securityContext: POD_SECURITY,
  schedulerName: ["other"],
  dnsPolicy: ["Default"],
  dnsConfig: [{ nameservers: ["10.0.0.1"] }],
  hostAliases: [[{ ip: "10.0.0.1", hostnames: ["db"] }]],
  ...{ hostNetwork: [true, false], hostPID: [true], hostIPC: [true], shareProcessNamespace: [true, false] },
};

const prefixed = (prefix: string, fields) =>
  Object.fromEntries(Object.entries<any[]>(fields).map(([key, values]) => [`${prefix}/${key}`, values]));

const OF_REVISION = {
  ...prefixed("autoscaling.knative.dev", {
    class: ["kpa.autoscaling.knative.dev", "hpa.autoscaling.knative.dev", "keda.example.com"],
    metric: ["concurrency", "rps", "cpu"],
    ...{ "min-scale": ["0", "2"], minScale: ["1", "6"], "max-scale": ["0", "5", "20"], maxScale: ["8"] },
    ...{ "initial-scale": ["0", "1"], initialScale: ["2"], "activation-scale": ["2", "6"] },
    ...{ target: ["0.5", "100"], "target-utilization-percentage": ["70"], targetBurstCapacity: ["-1", "200"] },
    ...{ window: ["1m"], "scale-down-delay": ["15m"], scaleToZeroPodRetentionPeriod: ["1.5s"] },
    ...{ "panic-window-percentage": ["10.0"], panicThresholdPercentage: ["200"] },
    "metric-aggregation-algorithm": ["linear", "weightedExponential"],
  }),
  "serving.knative.dev/progress-deadline": ["10m"],
  "networking.knative.dev/ingress.class": ["other"],
  ...prefixed("queue.sidecar.serving.knative.dev", { resourcePercentage: ["20"], "cpu-resource-limit": ["1"] }),
};

const OF_SERVICE = {
  ...prefixed("serving.knative.dev", { "rollout-duration": ["380s"], rolloutDuration: ["1m"] }),
  "networking.knative.dev/http-protocol": ["redirected"],
  "example.com/team": ["a"],
};

const TRAFFIC = [
  [{ latestRevision: true, percent: 100 }],
  [
    { revisionName: "app-00001", percent: 90, latestRevision: false },
    { percent: 10, tag: "new" },
  ],
  [
    { revisionName: "app-a", tag: "a" },
    { revisionName: "app-b", tag: "b", percent: 100 },
  ],
];

/** What a place may get instead of its value, beside what any data can. */
const ODD_TEXTS = [
  ...["queue-proxy", "app", "proxy", "v0", "PORT", "K_SERVICE", "A", "http", "h2c", "UDP", "8080", "Bidirectional"],
  ...[
    "/",
    "/dev/log",
    "/dev/",
    "/mnt/v0/",
    "mnt",
    "0",
    "1",
    "2",
    "-1",
    "-2",
    "0.001",
    "101",
    "1e3",
    "2147483648",
    "NaN",
  ],
  ...["5s", "2h", "6.5s", "-1s", "1GB", "-1Gi", "other.knative.dev", "Localhost", "Unconfined", "app-", "other-v1"],
  ...["Example.com/App", "app:1:2", "a@b", `a b/c:1`, "https://example.com/app", "app:", "a", "example.com:port/app"],
];
const ODD_NUMBERS = [8012, 9090, 8022, 65536, 101, 601, 1001];
const ODD_FIELDS = {
  ...{ "autoscaling.knative.dev/min-scale": "1", "networking.knative.dev/visibility": "cluster-local" },
  ...{ lifecycle: { preStop: {} }, restartPolicy: "Always", hostPort: 80, configurationName: "app", url: "http://a" },
  ...{ emptyDir: {}, tcpSocket: { port: 1 }, secretRef: { name: "s" }, ports: [{ containerPort: 1 }] },
  ...{ failureThreshold: 2, timeoutSeconds: 1, mountPropagation: "None", readinessProbe: {}, latestRevision: true },
};
const odd = { texts: ODD_TEXTS, numbers: ODD_NUMBERS, fields: ODD_FIELDS };

const mountsOf = (volumes: any[]) =>
  volumes.map(({ persistentVolumeClaim, emptyDir }, index) => ({
    name: `v${index}`,
    mountPath: `/mnt/v${index}`,
    readOnly: persistentVolumeClaim ? persistentVolumeClaim.readOnly : !emptyDir,
  }));

const validManifest = fc
  .record({
    image: of(...IMAGES),
    own: some({ ...CONTAINER, ...probes(PROBES), name: ["app"], terminationMessagePolicy: ["File"] }),
    port: of({ containerPort: 8080 }, { containerPort: 80, name: "h2c", protocol: "TCP" }),
    hasPort: fc.boolean(),
    sidecar: sometimes(some({ ...CONTAINER, ...probes(PROBES) }, 6)),
    sidecarServes: of(false, false, true),
    init: sometimes(some(CONTAINER, 6), 5),
    volumes: fc.array(of<any>(...VOLUMES), { maxLength: 2 }),
    pod: some(POD),
    rare: some(RARE, 20),
    metadata: some({ name: ["app-v1"], generateName: ["app-"], labels: [{ team: "a" }] }, 6),
    ofRevision: some(OF_REVISION, 9),
    annotations: some(OF_SERVICE, 6),
    traffic: sometimes(of<any>(...TRAFFIC)),
  })
  .map(({ image, own, port, hasPort, sidecar, sidecarServes, init, volumes, ...rest }: any) => {
    const volumeMounts = volumes.length > 0 ? mountsOf(volumes) : undefined;
    const ports = [port];
    const containers = [
      { image, ...own, volumeMounts, ports: (sidecar ? !sidecarServes : hasPort) ? ports : undefined },
      ...(sidecar ? [{ name: "proxy", image: "proxy:1", ...sidecar, ports: sidecarServes ? ports : undefined }] : []),
    ];
    const pod = {
      ...{ ...rest.pod, ...rest.rare, containers },
      initContainers: init && [{ name: "setup", image: "setup:1", ...init, volumeMounts }],
      volumes: volumeMounts && volumes.map((source, index) => ({ name: `v${index}`, ...source })),
    };
    const template = { metadata: { ...rest.metadata, annotations: rest.ofRevision }, spec: pod };
    return JSON.parse(JSON.stringify({ annotations: rest.annotations, spec: { template, traffic: rest.traffic } }));
  });

/** A Service's annotations and its spec, as a manifest has them. */
export const anyManifest = damaged(validManifest, odd);

const MOUNTS = [
  { "/etc/tls": { secret: "s", items: ITEMS, defaultMode: 256 }, "/tmp": { emptyDir: {} } },
  { "/data": { claim: "data", readOnly: true }, "/etc/app": { configMap: "c", optional: true, subPath: "a" } },
  { "/data": { claim: "data" }, "/cache": { emptyDir: { sizeLimit: "1Gi" }, name: "cache" } },
];
const TYPED_CONTAINER = { ...CONTAINER, mounts: MOUNTS, files: [{ "/etc/app.json": "{}", "/etc/b/app.json": "" }] };
const TYPED_PROBES = probes([...PROBES, { path: "/healthz" }, { path: "/", port: 8081, periodSeconds: 2 }, {}]);

/** Args without a raw spec that are mostly valid, whatever the config makes of them. */
export const validArgs = fc
  .record({
    image: of(...IMAGES),
    own: some({
      ...{ ...TYPED_CONTAINER, ...TYPED_PROBES, ...POD, port: [3000], protocol: ["h2c"], containerName: ["app"] },
      ...{ podLabels: [{ team: "a" }], revisionName: ["app-v1"], progressDeadlineSeconds: [900] },
      ...{ rolloutSeconds: [300], redirectHttp: [true], canary: [{ percent: 10, tag: "new" }] },
    }),
    rare: some({ ...SCHEDULING, podSecurityContext: POD_SECURITY }, 15),
    scale: some({
      ...{ min: [0, 2], max: [0, 5, 20], initial: [0, 1], activation: [2], metric: ["rps", "cpu", "memory"] },
      ...{ target: [50], targetUtilizationPercentage: [70], targetBurstCapacity: [-1], windowSeconds: [60] },
      ...{ algorithm: ["linear"], panicWindowPercentage: [10], panicThresholdPercentage: [200] },
      ...{ downDelaySeconds: [900], zeroRetentionSeconds: [1.5] },
    }),
    sidecar: sometimes(some({ ...TYPED_CONTAINER, ...TYPED_PROBES }, 6)),
    init: sometimes(some(TYPED_CONTAINER), 5),
  })
  .map(({ image, own, rare, scale, sidecar, init }: any) => ({
    ...{ image, ...own, ...rare, scale },
    ...(sidecar && { sidecars: { proxy: { image: "proxy:1", ...sidecar } } }),
    ...(init && { initContainers: [{ image: "setup:1", ...init }] }),
  }));

export const anyTypedArgs = damaged(validArgs, odd);

const FLAGS = Object.entries(SERVING_SECTIONS.features.keys)
  .filter(([, { about }]) => about.includes("Knative Service may"))
  .map(([flag]) => flag);

export const ALL_FLAGS_ON = Object.fromEntries(FLAGS.map((flag) => [flag, "enabled"]));

/** Most have nearly every flag on, so that a Service is seldom refused for a flag and a mistake at once. */
export const anyServingConfig = fc.record({
  features: fc
    .tuple(
      of(ALL_FLAGS_ON, ALL_FLAGS_ON, ALL_FLAGS_ON, {}),
      some(Object.fromEntries(FLAGS.map((flag) => [flag, ["Disabled", "allowed", "Enabled", "true"]])), 12),
      some({ "secure-pod-defaults": ["enabled", "AllowRootBounded"] }, 3),
    )
    .map((layers) => Object.assign({}, ...layers)),
  defaults: some({
    "max-revision-timeout-seconds": ["300", "3600"],
    "container-concurrency-max-limit": ["100"],
    "allow-container-concurrency-zero": ["false", "true", "true"],
    "container-concurrency": ["50"],
  }),
  autoscaler: of(
    {},
    { "allow-zero-initial-scale": "true" },
    { "max-scale-limit": "10", "max-scale": "10" },
    { "pod-autoscaler-class": "hpa.autoscaling.knative.dev" },
  ),
});
