import { expect, it } from "vitest";
import { cluster, command, deployment, kourier, operator, OWNED, running } from "./command";

async function imported(...objects: object[]) {
  const methods: string[] = [];
  const { code, stdout, stderr } = await command("import", "-o", "json", ...(await cluster(objects, methods)));
  expect(new Set(methods)).toEqual(new Set(["GET"]));
  return { code, stderr, args: stdout && JSON.parse(stdout) };
}

const namespace = (name: string, labels = {}) => ({ kind: "Namespace", metadata: { name, labels } });

it("pins the versions that run, and adopts", async () => {
  const { args, stderr } = await imported(
    operator("1.22.3"),
    running("serving", "1.21.2", kourier({ version: "1.21" })),
  );

  expect(args).toEqual({
    adopt: true,
    operator: { version: "1.22.3" },
    serving: { version: "1.21.2", ingress: "kourier" },
    eventing: { enabled: false },
  });
  expect(stderr).not.toContain("will refuse");
});

it("waives the drop of a setting that has no effect", async () => {
  const spec = kourier({ deployments: [{ name: "domain-mapping", replicas: 2 }] });
  const { args, stderr } = await imported(operator("1.23.0"), running("serving", "1.23.0", spec));

  expect(args.skipChecks).toEqual(["adopt-change:spec.workloads.domain-mapping.replicas"]);
  expect(stderr).not.toContain("will refuse");
});

it("takes the keys that were added to a ConfigMap directly, and not the shipped ones", async () => {
  const shipped = { "queue-sidecar-image": "shipped" };
  const annotations = { "kubectl.kubernetes.io/last-applied-configuration": JSON.stringify({ data: shipped }) };
  const { args } = await imported(operator("1.23.0"), running("serving", "1.23.0", kourier()), {
    kind: "ConfigMap",
    metadata: { name: "config-deployment", namespace: "knative-serving", annotations, ...OWNED },
    data: { ...shipped, "progress-deadline": "5m" },
  });

  expect(args.serving.config).toEqual({ deployment: { "progress-deadline": "5m" } });
});

it("keeps what was changed on the Operator, and does not take over a namespace that may be shared", async () => {
  const container = {
    image: "corp.test/operator:1",
    env: [
      { name: "METRICS_DOMAIN", value: "knative.dev/operator" },
      { name: "HTTPS_PROXY", value: "proxy.test" },
    ],
    resources: { limits: { cpu: "1", memory: "2Gi" } },
  };
  const live = operator("1.23.0", { pod: { containers: [container], nodeSelector: { pool: "a" } } }, "tools");

  const { args, stderr } = await imported(live, namespace("tools", { team: "a" }), running("eventing", "1.23.0"));

  expect(args.operator).toEqual({
    version: "1.23.0",
    namespace: "tools",
    createNamespace: false,
    workloads: {
      "knative-operator": {
        image: "corp.test/operator:1",
        env: [{ name: "HTTPS_PROXY", value: "proxy.test" }],
        resources: { limits: { memory: "2Gi" } },
        nodeSelector: { pool: "a" },
      },
    },
  });
  expect(stderr).not.toContain("will refuse");
});

it("keeps the Operator's pull secrets where Knative has the same, and says so where it does not", async () => {
  const imagePullSecrets = [{ name: "corp" }];
  const live = operator("1.23.0", { pod: { imagePullSecrets } });

  const same = await imported(live, running("eventing", "1.23.0", { registry: { imagePullSecrets } }));
  const other = await imported(live, running("eventing", "1.23.0"));

  expect([same.args.registry, same.args.eventing]).toEqual([{ pullSecrets: ["corp"] }, { version: "1.23.0" }]);
  expect([other.args.registry, other.stderr]).toEqual([undefined, expect.stringContaining("pull secrets differ")]);
});

it.each([
  [operator("1.23.0", { metadata: { labels: { "olm.owner": "knative" } } }), "OLM installs the Operator"],
  [operator("1.12.0"), "Operator 1.12.0 is older than the catalog"],
])("leaves an Operator that it cannot take over: %#", async (live, note) => {
  const { args, stderr } = await imported(live, running("eventing", "1.12.0"));

  expect(args.operator).toEqual({ enabled: false });
  expect(stderr).toContain(note);
});

it("says what the preview will refuse about the cluster itself", async () => {
  const { stderr } = await imported(operator("1.23.0"), running("serving", "1.23.0"));

  expect(stderr).toContain("will refuse this until it is mended: serving.ingress: this needs Istio");
});

it("refuses an install from plain manifests", async () => {
  const labels = { "app.kubernetes.io/name": "knative-serving" };
  const { code, stderr } = await imported(deployment("knative-serving/activator", { metadata: { labels } }));

  expect([code, stderr]).toEqual([1, expect.stringContaining("Serving runs in knative-serving without the Operator")]);
});
