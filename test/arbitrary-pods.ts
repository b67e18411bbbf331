// Seeded Services with the pods that people write, for Kubernetes to judge. Each is put together from valid parts, and then
// damaged at random places.
import fc from "fast-check";
import { ALL_FLAGS_ON, some, sometimes } from "./arbitrary-services";
import { damaged } from "./damage";

const of = fc.constantFrom;
const listOf = (...entries: any[]) => fc.subarray(entries, { minLength: 1, maxLength: 2 });

const AMOUNTS = {
  cpu: ["10m", "250m", "1", "2"],
  memory: ["64Mi", "200M", "1Gi", "1288490188800m"],
  "ephemeral-storage": ["1Gi", "4Gi"],
};
const DEVICES = [
  {},
  {},
  { "nvidia.com/gpu": "1" },
  { "hugepages-2Mi": "64Mi" },
  { "hugepages-1Gi": "2Gi", "example.com/fpga": "2" },
];
const resources = fc
  .tuple(some(AMOUNTS, 3), some(AMOUNTS, 4), of<object>(...DEVICES), fc.boolean())
  .map(([requests, limits, devices, onBoth]) => ({
    requests: { ...requests, ...(onBoth && devices) },
    limits: { ...limits, ...devices },
  }));

const env = listOf(
  { name: "LEVEL", value: "3" },
  { name: "TOKEN", valueFrom: { secretKeyRef: { name: "s", key: "api.token" } } },
  { name: "app.mode", valueFrom: { configMapKeyRef: { name: "c", key: "MODE", optional: true } } },
  { name: "NODE", valueFrom: { fieldRef: { apiVersion: "v1", fieldPath: "spec.nodeName" } } },
  { name: "TEAM", valueFrom: { fieldRef: { fieldPath: "metadata.labels['example.com/team']" } } },
  { name: "GOMAXPROCS", valueFrom: { resourceFieldRef: { resource: "limits.cpu", divisor: "1" } } },
  { name: "GOMEMLIMIT", valueFrom: { resourceFieldRef: { resource: "limits.memory", divisor: "1Mi" } } },
);

const probe = of<object>(
  { httpGet: { path: "/healthz", port: 8080, scheme: "HTTP", httpHeaders: [{ name: "X-Probe", value: "1" }] } },
  { httpGet: { path: "/healthz", port: 8080 }, periodSeconds: 5, failureThreshold: 3, successThreshold: 1 },
  { tcpSocket: { port: 8081 }, initialDelaySeconds: 3 },
  { exec: { command: ["check"] }, periodSeconds: 10, timeoutSeconds: 2 },
  { grpc: { port: 9000, service: "health" } },
);

const SECCOMP = [{ type: "RuntimeDefault" }, { type: "Localhost", localhostProfile: "profiles/app.json" }];
const securityContext = some(
  {
    ...{ runAsUser: [1000], runAsNonRoot: [true], allowPrivilegeEscalation: [false, true], seccompProfile: SECCOMP },
    capabilities: [{ drop: ["ALL"], add: ["NET_BIND_SERVICE"] }, { add: ["SYS_ADMIN"] }, { add: ["CAP_SYS_ADMIN"] }],
  },
  3,
);

const partly = (fields: Record<string, any>, freq: number) =>
  fc.record(Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, sometimes(value, freq)])));

const envFrom = listOf({ configMapRef: { name: "c" } }, { prefix: "DB_", secretRef: { name: "s" } });
const CONTAINER = { resources, env, envFrom, securityContext, imagePullPolicy: of("Always", "IfNotPresent") };
const PROBES = { readinessProbe: probe, livenessProbe: probe, startupProbe: probe };

const items = [
  { key: "tls.crt", path: "certs/tls.crt", mode: 256 },
  { key: "tls.key", path: "tls.key" },
];
const CLAIM = { accessModes: ["ReadWriteOnce"], storageClassName: "fast", resources: { requests: { storage: "1Gi" } } };
const POD_FILES = [
  { path: "labels", fieldRef: { fieldPath: "metadata.labels" } },
  { path: "cpu", resourceFieldRef: { containerName: "app", resource: "limits.cpu", divisor: "1m" } },
];
const volumes = listOf(
  { secret: { secretName: "s", items, defaultMode: 256 } },
  { configMap: { name: "c", items } },
  { emptyDir: { medium: "Memory", sizeLimit: "1Gi" } },
  { persistentVolumeClaim: { claimName: "data" } },
  { hostPath: { path: "/var/run/agent", type: "Directory" } },
  { csi: { driver: "secrets-store.csi.k8s.io", readOnly: true, nodePublishSecretRef: { name: "s" } } },
  { ephemeral: { volumeClaimTemplate: { metadata: { labels: { team: "a" } }, spec: CLAIM } } },
  { projected: { sources: [{ secret: { name: "s", items } }, { downwardAPI: { items: POD_FILES } }] } },
  { projected: { sources: [{ serviceAccountToken: { path: "token", audience: "vault", expirationSeconds: 3600 } }] } },
);

const labelSelector = {
  matchLabels: { app: "shop" },
  matchExpressions: [{ key: "tier", operator: "In", values: ["web"] }],
};
const NODES = [
  { matchExpressions: [{ key: "kubernetes.io/arch", operator: "In", values: ["amd64", "arm64"] }] },
  {
    matchExpressions: [
      { key: "spot", operator: "DoesNotExist" },
      { key: "cores", operator: "Gt", values: ["4"] },
    ],
  },
  { matchFields: [{ key: "metadata.name", operator: "NotIn", values: ["node-1"] }] },
];
const PODS = [
  { topologyKey: "kubernetes.io/hostname", labelSelector },
  { topologyKey: "zone", labelSelector: {}, matchLabelKeys: ["version"], namespaces: ["shop"], namespaceSelector: {} },
];
const [REQUIRED, PREFERRED] = ["required", "preferred"].map((each) => `${each}DuringSchedulingIgnoredDuringExecution`);
const AFFINITIES = [
  ...NODES.map((term) => ({ nodeAffinity: { [REQUIRED]: { nodeSelectorTerms: [term] } } })),
  ...NODES.map((preference) => ({ nodeAffinity: { [PREFERRED]: [{ weight: 50, preference }] } })),
  ...PODS.map((term) => ({ podAffinity: { [REQUIRED]: [term] } })),
  ...PODS.map((podAffinityTerm) => ({ podAntiAffinity: { [PREFERRED]: [{ weight: 100, podAffinityTerm }] } })),
];

const POD = {
  affinity: of<object>(...AFFINITIES),
  nodeSelector: of({ "cloud.example.com/pool": "apps" }),
  tolerations: listOf(
    { key: "nvidia.com/gpu", operator: "Exists", effect: "NoSchedule" },
    { key: "pool", operator: "Equal", value: "apps" },
    { key: "node.kubernetes.io/unreachable", operator: "Exists", effect: "NoExecute", tolerationSeconds: 30 },
  ),
  topologySpreadConstraints: listOf(
    { maxSkew: 1, topologyKey: "zone", whenUnsatisfiable: "DoNotSchedule", minDomains: 2, labelSelector },
    { maxSkew: 2, topologyKey: "host", whenUnsatisfiable: "ScheduleAnyway", nodeTaintsPolicy: "Honor" },
    {
      maxSkew: 1,
      topologyKey: "rack",
      whenUnsatisfiable: "ScheduleAnyway",
      labelSelector,
      matchLabelKeys: ["version"],
    },
  ),
  securityContext: some({ fsGroup: [2000], supplementalGroups: [[1, 2]], seccompProfile: SECCOMP }, 2),
};
const RARE = {
  ...{
    dnsPolicy: ["Default", "None"],
    runtimeClassName: ["gvisor"],
    schedulerName: ["other"],
    priorityClassName: ["high"],
  },
  ...{ hostNetwork: [true], hostPID: [true], shareProcessNamespace: [true], imagePullSecrets: [[{ name: "pull" }]] },
  dnsConfig: [{ nameservers: ["10.0.0.1"], searches: ["corp.example.com"], options: [{ name: "ndots", value: "2" }] }],
  hostAliases: [[{ ip: "10.0.0.1", hostnames: ["db.local"] }]],
};

const QUEUE = "queue.sidecar.serving.knative.dev";
const ANNOTATIONS = {
  ...{
    "prometheus.io/scrape": ["true"],
    "Example.com/Owner": ["Team A"],
    "serving.knative.dev/progress-deadline": ["20m"],
  },
  ...{ [`${QUEUE}/resource-percentage`]: ["20"], [`${QUEUE}/cpu-resource-limit`]: ["20m", "1"] },
  ...{ [`${QUEUE}/memory-resource-request`]: ["100Mi", "1Gi"], [`${QUEUE}/memory-resource-limit`]: ["300Mi"] },
  "controller.kubernetes.io/pod-deletion-cost": ["-10"],
  "container.apparmor.security.beta.kubernetes.io/app": ["runtime/default"],
};

const validTemplate = fc
  .record({
    own: partly({ ...CONTAINER, ...PROBES }, 4),
    sidecar: sometimes(partly({ ...CONTAINER, ...PROBES }, 6), 6),
    init: sometimes(partly({ ...CONTAINER, ports: of([{ name: "admin", containerPort: 81, protocol: "TCP" }]) }, 4), 6),
    volumes: sometimes(volumes),
    pod: partly(POD, 5),
    rare: some(RARE, 14),
    metadata: fc.record({ annotations: some(ANNOTATIONS, 14), labels: some({ "example.com/team": ["a"] }) }),
  })
  .map(({ own, sidecar, init, volumes: sources, pod, rare, metadata }) => {
    const volumeMounts = sources?.map((_, index) => ({ name: `v${index}`, mountPath: `/mnt/${index}`, subPath: "a" }));
    const containers = [
      { name: "app", image: "example.com/app:1", ports: [{ containerPort: 8080 }], volumeMounts, ...own },
      ...(sidecar ? [{ name: "proxy", image: "example.com/proxy:1", ...sidecar }] : []),
    ];
    const initContainers = init && [{ name: "setup", image: "example.com/setup:1", ...init }];
    const named = sources?.map((source, index) => ({ name: `v${index}`, ...source }));
    return { metadata, spec: { ...pod, ...rare, containers, initContainers, volumes: named } };
  });

export const anyTemplate = damaged<any>(validTemplate, {
  texts: [
    ...[
      "0",
      "1",
      "0.5",
      "3",
      "-1",
      "100m",
      "3Mi",
      "8Gi",
      "0s",
      "8080",
      "http",
      "true",
      "a_b",
      "A",
      "a.b",
      "a=b",
      "a/b",
      "a/b/c",
    ],
    ...[
      "/etc/a",
      "../a",
      "..a",
      ".",
      "tls.key",
      "zone",
      "version",
      "app",
      "Exists",
      "In",
      "Lt",
      "NoExecute",
      "ScheduleAnyway",
    ],
    ...[
      "Localhost",
      "None",
      "metadata.labels",
      "status.podIP",
      "metadata.labels['a b']",
      "requests.memory",
      "10.0.0.256",
      "::1",
    ],
  ],
  numbers: [60, 101, 512, 644, 65536],
  fields: {
    ...{
      "nvidia.com/gpu": "1",
      "hugepages-2Mi": "4Mi",
      "a b": "1",
      memory: "1Gi",
      values: ["a"],
      value: "a",
      operator: "Exists",
    },
    ...{
      tolerationSeconds: 5,
      minDomains: 1,
      localhostProfile: "a",
      matchLabelKeys: ["app"],
      mismatchLabelKeys: ["version"],
    },
    ...{
      successThreshold: 2,
      terminationGracePeriodSeconds: 5,
      divisor: "1k",
      fieldRef: { fieldPath: "metadata.name" },
    },
  },
});

/** Serving's config, with every field of a pod allowed. */
export const anyPodConfig = fc.record({
  features: some({
    "secure-pod-defaults": ["enabled", "AllowRootBounded"],
    "queueproxy.resource-defaults": ["enabled"],
  }).map((flags) => ({ ...ALL_FLAGS_ON, "multi-container-probing": "enabled", ...flags })),
  defaults: some({
    ...{ "revision-cpu-request": ["100m"], "revision-cpu-limit": ["1"], "revision-ephemeral-storage-limit": ["2Gi"] },
    ...{ "revision-memory-request": ["100M"], "revision-memory-limit": ["200M", "2Gi"] },
  }),
  deployment: some({ "queue-sidecar-cpu-request": ["50m"], "queue-sidecar-memory-limit": ["500Mi"] }),
});
