import { load } from "js-yaml";
import { beforeAll, describe, expect, it } from "vitest";
import type { Project } from "../sandbox/project";
import { useSandbox } from "./support";

const sandbox = useSandbox();
let project: Project;

const configMap = (name, data) => JSON.stringify({ apiVersion: "v1", kind: "ConfigMap", metadata: { name }, data });
const toleration = { key: "system", operator: "Exists", effect: "NoSchedule" };
const nodeAffinity = {
  requiredDuringSchedulingIgnoredDuringExecution: {
    nodeSelectorTerms: [{ matchExpressions: [{ key: "arch", operator: "In", values: ["arm64"] }] }],
  },
};
const spread = { maxSkew: 1, topologyKey: "zone", whenUnsatisfiable: "ScheduleAnyway" };
// Kafka's pods are simulated, so they run in a namespace in which the real ones would not.
const places = {
  skipChecks: ["fixed-namespace"],
  serving: { namespace: "apps" },
  eventing: { namespace: "events", sources: { kafka: true } },
};

const everything = () => ({
  replicas: 2,
  scheduling: {
    nodeSelector: { pool: "system" },
    tolerations: [toleration],
    affinity: { nodeAffinity },
    topologySpreadConstraints: [spread],
  },
  operator: {
    workloads: {
      "knative-operator": { resources: { limits: { memory: "2Gi" } }, env: [{ name: "HTTPS_PROXY", value: "" }] },
    },
  },
  skipChecks: places.skipChecks,
  serving: {
    ...places.serving,
    labels: { team: "platform" },
    annotations: { note: "a: `b` ${c}" },
    namespaceLabels: { "istio-injection": "disabled" },
    namespaceAnnotations: { owner: "platform" },
    kourier: { serviceType: "NodePort", httpNodePort: 31080 },
    config: {
      autoscaler: { "enable-scale-to-zero": false, "max-scale": 20 },
      "config-gc": { "min-non-active-revisions": 5 },
    },
    workloads: {
      activator: {
        replicas: 3,
        image: "example.test/activator:1",
        resources: { requests: { cpu: "400m" }, limits: { memory: "1Gi" } },
        env: [{ name: "NODE", valueFrom: { fieldRef: { fieldPath: "spec.nodeName" } } }],
        labels: { tier: "edge" },
        annotations: { scrape: true },
        nodeSelector: { pool: "edge" },
        readinessProbe: { periodSeconds: 7 },
        livenessProbe: { failureThreshold: 9 },
      },
      "3scale-kourier-gateway": { hostNetwork: true, env: [{ name: "DRAIN_TIME_SECONDS", value: 30 }] },
    },
    services: { kourier: { labels: { public: "yes" }, annotations: { lb: "nlb" }, selector: { extra: "1" } } },
    disruptionBudgets: { "webhook-pdb": { minAvailable: "50%" } },
    additionalManifests: ["./extra.yaml"],
    spec: { workloads: [{ name: "activator", labels: { raw: "too" } }] },
  },
  eventing: {
    ...places.eventing,
    defaultBrokerClass: "Kafka",
    config: {
      "default-ch-webhook": { "default-ch-config": { clusterDefault: { apiVersion: "a/v1", kind: "Channel" } } },
    },
    additionalManifests: [`${sandbox.releases.url}/\${VERSION}/extra.yaml`],
  },
});

const get = (kind, id) => sandbox.api.get(kind, id);
const podOf = async (id, kind = "Deployment") => (await get(kind, id)).spec.template.spec;
const dataOf = async (id) => (await get("ConfigMap", id))?.data;

beforeAll(async () => {
  project = await sandbox.project("settings");
  project.file("extra.yaml", configMap("from-a-file", { a: "1" }));
  sandbox.releases.files["/1.23.0/extra.yaml"] = configMap("from-a-url", { b: "2" });
});

describe("every kind of override", () => {
  it("has its namespace's labels in place from the start", async () => {
    const first = new Map();
    const stop = sandbox.api.watch(
      "Namespace",
      (_, { metadata }) => first.has(metadata.name) || first.set(metadata.name, metadata),
    );
    await project.stack(everything()).up();
    stop();

    expect(first.get("apps")).toMatchObject({
      labels: { "istio-injection": "disabled" },
      annotations: { owner: "platform" },
    });
    expect((await get("KnativeServing", "apps/knative-serving")).metadata).toMatchObject({
      labels: { team: "platform" },
      annotations: { note: "a: `b` ${c}" },
    });
  });

  it("reaches one workload", async () => {
    const { template } = (await get("Deployment", "apps/activator")).spec;

    expect(template.metadata).toMatchObject({ labels: { tier: "edge", raw: "too" }, annotations: { scrape: "true" } });
    expect(template.spec.nodeSelector).toEqual({ pool: "edge" });
    expect(template.spec.containers[0]).toMatchObject({
      image: "example.test/activator:1",
      resources: { requests: { cpu: "400m", memory: "60Mi" }, limits: { memory: "1Gi" } },
      env: expect.arrayContaining([
        { name: "NODE", valueFrom: { fieldRef: { apiVersion: "v1", fieldPath: "spec.nodeName" } } },
      ]),
      readinessProbe: { periodSeconds: 7 },
      livenessProbe: { failureThreshold: 9 },
    });
    expect((await get("HorizontalPodAutoscaler", "apps/activator")).spec.minReplicas).toBe(3);
    expect(await podOf("apps/3scale-kourier-gateway")).toMatchObject({
      hostNetwork: true,
      containers: [{ env: [{ value: "30" }] }],
    });
  });

  it("schedules every pod, those of Jobs, of Kafka's named Jobs and of the Operator too", async () => {
    const pods = await sandbox.api.list("Pod");

    expect(pods.map(({ metadata }) => metadata.name).join()).toMatch(/kafka-controller-post-install.*knative-operator/);
    for (const { metadata, spec } of pods) {
      expect({ name: metadata.name, ...spec }).toMatchObject({
        name: metadata.name,
        nodeSelector: { pool: expect.any(String) },
        affinity: { nodeAffinity },
      });
      expect(spec.tolerations).toContainEqual(toleration);
    }
    const controller = await podOf("apps/controller");
    expect(controller.affinity.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution).toHaveLength(1);
    expect(controller.topologySpreadConstraints).toEqual([
      { ...spread, labelSelector: { matchLabels: { app: "controller" } } },
    ]);
  });

  it("reaches replicas, Services, budgets, ConfigMaps and the Operator's own Deployment", async () => {
    const operator = await get("Deployment", "knative-operator/knative-operator");
    expect([operator.spec.replicas, (await get("Deployment", "events/eventing-controller")).spec.replicas]).toEqual([
      2, 2,
    ]);
    expect(operator.spec.template.spec.containers[0].resources.limits).toEqual({ cpu: "1", memory: "2Gi" });
    expect(await get("Service", "apps/kourier")).toMatchObject({
      metadata: { labels: { public: "yes" }, annotations: { lb: "nlb" } },
      spec: { type: "NodePort", selector: { extra: "1" }, ports: [{ nodePort: 31080 }, {}] },
    });
    expect((await get("PodDisruptionBudget", "apps/webhook-pdb")).spec.minAvailable).toBe("50%");
    expect((await get("PodDisruptionBudget", "apps/activator-pdb")).spec.maxUnavailable).toBe(1);
    expect(await dataOf("apps/config-autoscaler")).toMatchObject({
      "enable-scale-to-zero": "false",
      "max-scale": "20",
    });
    expect(load((await dataOf("events/default-ch-webhook"))["default-ch-config"])).toEqual({
      clusterDefault: { apiVersion: "a/v1", kind: "Channel" },
    });
    expect([await dataOf("apps/from-a-file"), await dataOf("events/from-a-url")]).toEqual([{ a: "1" }, { b: "2" }]);
  });

  it("mends what names the default namespaces", async () => {
    expect((await dataOf("apps/kourier-bootstrap"))["envoy-bootstrap.yaml"]).toContain(
      "address: net-kourier-controller.apps\n",
    );
    expect(load((await dataOf("events/config-br-defaults"))["default-br-config"])).toMatchObject({
      clusterDefault: { brokerClass: "Kafka", namespace: "events" },
    });
  });

  it("restores the stock values when the lines are deleted, and keeps a key that was added by hand", async () => {
    await sandbox.api.patch("ConfigMap", "apps/config-gc", { data: { "by-hand": "kept" } });

    await project.stack({ ...places, timeoutSeconds: 90 }).up();

    const activator = await podOf("apps/activator");
    expect(activator).not.toHaveProperty("nodeSelector");
    expect(activator.affinity).not.toHaveProperty("nodeAffinity");
    expect(activator.containers[0]).toMatchObject({
      image: expect.stringContaining("gcr.io/"),
      resources: { requests: { cpu: "300m" } },
    });
    expect(activator.containers[0].env.map(({ name }) => name)).not.toContain("NODE");
    expect(await podOf("apps/3scale-kourier-gateway")).not.toHaveProperty("hostNetwork");
    for (const id of ["knative-operator/knative-operator", "events/eventing-controller", "apps/autoscaler"]) {
      expect([id, (await get("Deployment", id)).spec.replicas]).toEqual([id, 1]);
    }
    expect((await get("Service", "apps/kourier")).spec).toMatchObject({
      type: "LoadBalancer",
      selector: expect.not.objectContaining({ extra: "1" }),
    });
    expect((await get("PodDisruptionBudget", "apps/activator-pdb")).spec).toMatchObject({ minAvailable: "80%" });
    expect((await get("Namespace", "apps")).metadata.labels).not.toHaveProperty("istio-injection");
    expect(Object.keys(await dataOf("apps/config-gc")).sort()).toEqual(["_example", "by-hand"]);
    expect([await dataOf("apps/from-a-file"), await dataOf("events/from-a-url")]).toEqual([undefined, undefined]);
    expect(sandbox.operator.crashes).toEqual([]);
  });
});
