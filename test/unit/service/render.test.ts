// What a Service's args become.
import { describe, expect, it } from "vitest";
import { UNKNOWN } from "../../../src/core/unknown";
import { podOf, service, withPod } from "./support";

describe("a Service's spec", () => {
  it("holds only the image by default", () => {
    const { objects, problems } = service();

    expect(problems).toEqual([]);
    expect(objects).toMatchObject([{ metadata: { name: "hello", namespace: "default" } }]);
    expect(objects[0].spec).toEqual({ template: { spec: { containers: [{ image: "app:1" }] } } });
  });

  it("has each arg under Knative's own name", () => {
    const traffic = [
      { latest: true, percent: 90 },
      { revision: "hello-00001", percent: 10, tag: "old" },
    ];
    const pod = { serviceAccountName: "app", containerConcurrency: 0, timeoutSeconds: 30 };
    const args = { ...pod, port: 3000, scale: { min: 0, max: 5, target: 0.5 }, visibility: "cluster-local", traffic };

    const [{ metadata, spec }] = service({ ...args, env: [{ name: "N", value: 3 }], labels: { team: "a" } }).objects;

    expect(metadata.labels).toEqual({ "networking.knative.dev/visibility": "cluster-local", team: "a" });
    expect(spec.template.metadata.annotations).toEqual({
      "autoscaling.knative.dev/min-scale": "0",
      "autoscaling.knative.dev/max-scale": "5",
      "autoscaling.knative.dev/target": "0.5",
    });
    expect(spec.template.spec).toEqual({
      ...pod,
      containers: [{ image: "app:1", ports: [{ containerPort: 3000 }], env: [{ name: "N", value: "3" }] }],
    });
    expect(spec.traffic).toEqual([
      { latestRevision: true, percent: 90 },
      { revisionName: "hello-00001", percent: 10, tag: "old" },
    ]);
  });

  it("merges a raw container into the app's, and keeps a sidecar apart", () => {
    const valueFrom = { secretKeyRef: { name: "s", key: "k" } };
    const sidecar = { name: "proxy", image: "proxy:1" };
    const appContainer = { env: [{ name: "B", valueFrom }], ports: [{ name: "h2c" }] };
    const env = [
      { name: "A", value: "1" },
      { name: "B", value: "2" },
    ];

    expect(podOf({ port: 3000, env, ...withPod({ containers: [sidecar, appContainer] }) }).containers).toEqual([
      { image: "app:1", env: [env[0], { name: "B", valueFrom }], ports: [{ containerPort: 3000, name: "h2c" }] },
      sidecar,
    ]);
  });

  it("keeps an empty volume source, and two mounts of one volume", () => {
    const volumes = [{ name: "data", emptyDir: {} }];
    const volumeMounts = ["/a", "/b"].map((mountPath) => ({ name: "data", mountPath }));

    expect(podOf(withPod({ volumes, containers: [{ volumeMounts }] }))).toEqual({
      volumes,
      containers: [{ image: "app:1", volumeMounts }],
    });
  });

  it("is spelt as the webhook stores it, so that a refresh finds no change", () => {
    const limitOf = (memory) => podOf({ resources: { limits: { memory } } }).containers[0].resources.limits.memory;
    const given = [0.5, "1.1", "1000m", "2000", "1.5Gi", "1024Mi", "256Mi", "0", "1e3", UNKNOWN];

    expect(given.map(limitOf)).toEqual(["500m", "1100m", "1", "2k", "1536Mi", "1Gi", "256Mi", "0", "1e3", UNKNOWN]);
    expect(podOf({ env: [{ name: "A", value: "" }] }).containers[0].env).toEqual([{ name: "A" }]);
  });

  it("gives each domain one DomainMapping, and a ClusterDomainClaim unless that is turned off", () => {
    const kinds = (args) => service(args).objects.map(({ kind }) => kind);
    const domains = ["a.example.com", "a.example.com"];

    expect(kinds({ domains })).toEqual(["Service", "ClusterDomainClaim", "DomainMapping"]);
    expect(kinds({ domains, claimDomains: false })).toEqual(["Service", "DomainMapping"]);
  });

  it("gives a domain its own certificate, and the Service's redirect", () => {
    const domains = ["a.example.com", "b.example.com"];
    const mappingsOf = (args) => service({ domains, claimDomains: false, ...args }).objects.slice(1);
    const redirected = { "networking.knative.dev/http-protocol": "redirected" };

    const mappings = mappingsOf({ certificates: { "b.example.com": "b-tls" }, redirectHttp: true });

    expect(mappings.map(({ spec }) => spec.tls)).toEqual([undefined, { secretName: "b-tls" }]);
    expect(mappings.map(({ metadata }) => metadata.annotations)).toEqual([redirected, redirected]);
    expect(mappingsOf({ annotations: { ...redirected, team: "a" } })[0].metadata.annotations).toEqual(redirected);
  });

  it("has each setting of scale as its annotation, and the class of the metric", () => {
    const annotationsOf = (args) => service(args).objects[0].spec.template.metadata.annotations;
    const scale = { metric: "memory", target: 200, initial: 2, windowSeconds: 90, downDelaySeconds: 600 };

    expect(annotationsOf({ scale, progressDeadlineSeconds: 900, podAnnotations: { team: "a" } })).toEqual({
      "autoscaling.knative.dev/class": "hpa.autoscaling.knative.dev",
      "autoscaling.knative.dev/metric": "memory",
      "autoscaling.knative.dev/target": "200",
      "autoscaling.knative.dev/initial-scale": "2",
      "autoscaling.knative.dev/window": "90s",
      "autoscaling.knative.dev/scale-down-delay": "600s",
      "serving.knative.dev/progress-deadline": "900s",
      team: "a",
    });
    expect(annotationsOf({ scale: { metric: "rps" } })["autoscaling.knative.dev/class"]).toMatch(/^kpa\./);
  });

  it("rolls out gradually, and is waited for that much longer", () => {
    const { objects, timeoutSeconds } = service({ rolloutSeconds: 900 });

    expect(objects[0].metadata.annotations).toMatchObject({ "serving.knative.dev/rollout-duration": "900s" });
    expect(timeoutSeconds).toBe(1500);
  });
});

describe("a container", () => {
  it.each([
    [
      { path: "/healthz", periodSeconds: 5 },
      { httpGet: { path: "/healthz" }, periodSeconds: 5 },
    ],
    [{ path: "/healthz", port: 9000 }, { httpGet: { path: "/healthz", port: 9000 } }],
    [{ port: 9000 }, { tcpSocket: { port: 9000 } }],
    [{}, { tcpSocket: {} }],
    [{ exec: { command: ["check"] } }, { exec: { command: ["check"] } }],
  ])("has the probe %j", (livenessProbe, rendered) => {
    expect(podOf({ livenessProbe }).containers[0].livenessProbe).toEqual(rendered);
  });

  it.each([
    [{ startupProbe: { path: "/up" } }, { httpGet: { path: "/up", port: 8080 } }],
    [{ startupProbe: {}, port: 3000 }, { tcpSocket: { port: 3000 } }],
    [{ startupProbe: { port: 9000 }, port: 3000 }, { tcpSocket: { port: 9000 } }],
    [{ livenessProbe: { grpc: { service: "a" } }, port: 3000 }, { grpc: { service: "a", port: 3000 } }],
    [withPod({ containers: [{ startupProbe: { tcpSocket: { port: "http" } } }] }), { tcpSocket: { port: 8080 } }],
  ])("names the port where Serving leaves a probe without one: %j", (args, rendered) => {
    const [{ startupProbe, livenessProbe }] = podOf(args).containers;

    expect(startupProbe ?? livenessProbe).toEqual(rendered);
  });

  it("gets the usual port where Serving wants one named", () => {
    const portsOf = (args) => podOf(args).containers.map(({ ports }) => ports);
    const proxy = { image: "proxy:1" };

    expect(portsOf({ protocol: "h2c" })).toEqual([[{ containerPort: 8080, name: "h2c" }]]);
    expect(portsOf({ sidecars: { proxy } })).toEqual([[{ containerPort: 8080 }], undefined]);
    expect(portsOf(withPod({ containers: [{ name: "proxy", ...proxy }] }))).toEqual([
      [{ containerPort: 8080 }],
      undefined,
    ]);
    expect(portsOf({ sidecars: { proxy: { ...proxy, port: 8081 } } })).toEqual([undefined, [{ containerPort: 8081 }]]);
  });

  it("shares a volume claim and a folder with other containers, and may write to the claim only if a container asks", () => {
    const mounts = {
      "/data": { claim: "data", readOnly: true },
      "/tmp": { emptyDir: {} },
      "/etc/tls": { secret: "tls" },
    };
    const setup = (readOnly) => [
      { image: "setup:1", mounts: { "/in": { claim: "data", readOnly }, "/tmp": { emptyDir: {} } } },
    ];

    const { volumes, containers, initContainers } = podOf({ mounts, initContainers: setup(true) });

    expect(volumes).toEqual([
      { name: "data", persistentVolumeClaim: { claimName: "data", readOnly: true } },
      { name: "etc-tls", secret: { secretName: "tls" } },
      { name: "tmp", emptyDir: {} },
    ]);
    expect(containers[0].volumeMounts[1]).toEqual({ name: "etc-tls", mountPath: "/etc/tls", readOnly: true });
    expect(initContainers[0].volumeMounts.map(({ name }) => name)).toEqual(["data", "tmp"]);
    expect(podOf({ mounts, initContainers: setup(false) }).volumes[0].persistentVolumeClaim).toEqual({
      claimName: "data",
    });
  });

  it("keeps its mounts beside raw ones, and takes a raw entry of its name", () => {
    const raw = {
      volumes: [{ name: "raw", csi: { driver: "a" } }],
      containers: [{ volumeMounts: [{ name: "raw", mountPath: "/raw" }] }, { name: "proxy", workingDir: "/srv" }],
    };

    const pod = podOf({
      mounts: { "/tmp": { emptyDir: {} } },
      sidecars: { proxy: { image: "proxy:1" } },
      ...withPod(raw),
    });

    expect(pod.volumes.map(({ name }) => name)).toEqual(["tmp", "raw"]);
    expect(pod.containers[0].volumeMounts.map(({ mountPath }) => mountPath)).toEqual(["/tmp", "/raw"]);
    expect(pod.containers.slice(1)).toEqual([{ name: "proxy", image: "proxy:1", workingDir: "/srv" }]);
  });

  it("has text where YAML has made a number of it", () => {
    const containers = [{ env: [{ name: "N", value: 3 }] }];

    expect(podOf({ args: ["--port", 80], ...withPod({ containers }) }).containers).toEqual([
      { image: "app:1", args: ["--port", "80"], env: [{ name: "N", value: "3" }] },
    ]);
  });
});
