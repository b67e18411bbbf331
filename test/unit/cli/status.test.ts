import { describe, expect, it } from "vitest";
import { serve } from "../support";
import { cluster, command, deployment, kourier, kubeconfigFor, operator, OWNED, running } from "./command";

const status = async (objects: object[], ...args: string[]) => command("status", ...(await cluster(objects)), ...args);
const activator = (more = {}) => deployment("knative-serving/activator", { metadata: OWNED, ...more });
const serving = (spec = kourier(), metadata = {}) => running("serving", "1.23.0", spec, metadata);

it("describes a healthy install, and hides what may be a credential", async () => {
  const env = [{ container: "activator", envVars: [{ name: "KEY", value: "s3cret" }] }];
  const { code, stdout } = await status([
    operator("1.23.0", { metadata: { annotations: { "meta.helm.sh/release-name": "ops" } } }),
    serving(kourier({ workloads: [{ name: "activator", env, replicas: 2 }] }), {
      annotations: { "knative-stack/owner": "urn:pulumi:prod::platform::knative-stack:index:KnativeStack::knative" },
    }),
    running("eventing", "1.22.2", { source: { kafka: { enabled: true } } }),
    activator({ replicas: 2 }),
    {
      kind: "Service",
      metadata: { name: "kourier", namespace: "knative-serving" },
      status: { loadBalancer: { ingress: [{ hostname: "lb.test" }] } },
    },
  ]);

  expect(code).toBe(0);
  expect(stdout.replace(/ {2,}/g, " | ").split("\n")).toEqual(
    expect.arrayContaining([
      "Operator | knative-operator | 1.23.0 | yes | Helm release ops",
      "Serving | knative-serving | 1.23.0 | yes | Pulumi stack platform/prod",
      "kourier | kourier.ingress.networking.knative.dev | lb.test",
      "kafka",
      "Serving | activator | Deployment | 2/2 ready",
      "Serving | workloads.activator.replicas | 2",
      "Serving | workloads.activator.env.activator.envVars.KEY.value | (hidden)",
    ]),
  );
  expect(stdout).not.toMatch(/s3cret|\[\d+m/);
});

it("hides what the program gave as a secret", async () => {
  const annotations = { "knative-stack/secret": '["spec.config.gc.a","spec.config.defaults"]' };
  const config = { gc: { a: "s3cret", ab: "open" }, defaults: { b: "s3cret" } };

  const { stdout } = await status([operator("1.23.0"), serving(kourier({ config }), { annotations })]);

  expect(stdout).toContain("open");
  expect(stdout).not.toContain("s3cret");
});

it("checks config as the preview does, and quotes no secret", async () => {
  const annotations = { "knative-stack/secret": '["spec.config.gc"]' };
  const ignored = { features: { "multi-container": "true" }, gc: { "min-non-active-revisions": "s3cret" } };
  const look = (config) => status([operator("1.23.0"), serving(kourier({ config }), { annotations })]);

  const [well, unwell] = [await look(ignored), await look({ autoscaler: { "stable-window": "soon" } })];

  expect(well).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/WARNING\n.*multi-container: Serving 1.23 ignores "true"/),
  });
  expect(well.stdout).not.toContain("s3cret");
  expect(unwell).toMatchObject({
    code: 3,
    stdout: expect.stringMatching(/PROBLEM\n.*stable-window: Serving 1.23 cannot use "soon"/),
  });
});

it("says what holds a namespace in which nothing of Knative is left", async () => {
  const conditions = [
    { type: "NamespaceFinalizersRemaining", status: "True", message: "example.test/hold in 1 resource" },
  ];
  const namespace = {
    kind: "Namespace",
    metadata: { name: "knative-eventing", deletionTimestamp: "now" },
    status: { conditions },
  };

  expect(await status([namespace])).toMatchObject({
    code: 3,
    stdout: expect.stringContaining(
      "Namespace knative-eventing is being deleted, and is held by: example.test/hold in 1",
    ),
  });
});

describe("an unhealthy install", () => {
  const failed = {
    ...serving(),
    status: { observedGeneration: 1, conditions: [{ type: "Ready", message: "no Istio" }] },
  };
  const pod = {
    kind: "Pod",
    metadata: { name: "a", namespace: "knative-serving", labels: { app: "activator" } },
    status: { containerStatuses: [{ state: { waiting: { reason: "CrashLoopBackOff" } } }] },
  };
  const up = operator("1.23.0");

  it.each([
    [[up, serving(), activator({ available: 0 }), pod], "Deployment activator: CrashLoopBackOff"],
    [[up, failed], "the Operator: no Istio"],
    [[up, serving(kourier({ version: "1.22" }))], "it reports version 1.23.0, not 1.22"],
    [[up, serving({ ingress: { kourier: { enabled: true } } })], "the ingress class is Istio's and only kourier is on"],
    [[up, serving(), serving(kourier(), { name: "second" })], "exists too"],
    [[up, serving(kourier(), { deletionTimestamp: "now" })], "is being deleted"],
    [[operator("1.23.0", { replicas: 0 }), serving()], "scaled to zero"],
    [[serving()], "no Operator runs"],
  ])("exits with 3 and the reason: %#", async (objects, reason) => {
    expect(await status(objects)).toMatchObject({ code: 3, stdout: expect.stringContaining(reason) });
  });
});

describe("a change that Kubernetes has not seen yet", () => {
  /** The status before the change, and `after` from the third read on. */
  function changed(after?: object) {
    const { status: before, ...workload } = activator({ metadata: { ...OWNED, generation: 2 } });
    let reads = 0;
    const toJSON = () => ({ ...workload, status: { ...before, observedGeneration: 1, ...(++reads > 2 && after) } });
    return status([operator("1.23.0"), serving(), { ...workload, toJSON }]);
  }

  it("is healthy once it turns out to replace no pod", async () => {
    expect((await changed({ observedGeneration: 2 })).code).toBe(0);
  });

  it.each([
    [{ observedGeneration: 2, updatedReplicas: 0 }, "activator: 0/1 ready, 1 old"],
    [undefined, "activator: 1/1 ready, and Kubernetes has not seen its last change"],
  ])("is unhealthy where it replaces pods, or stays unseen: %j", async (after, reason) => {
    expect(await changed(after)).toMatchObject({ code: 3, stdout: expect.stringContaining(reason) });
  });
});

it("sees an install from plain manifests", async () => {
  const labels = { "app.kubernetes.io/name": "knative-serving", "app.kubernetes.io/version": "1.19.0" };
  const { code, stdout } = await status([activator({ metadata: { labels } })], "-o", "json");

  expect(code).toBe(0);
  expect(JSON.parse(stdout).parts).toMatchObject([{ version: "1.19.0", managedBy: "plain manifests, no Operator" }]);
});

it("exits with 4 where there is no Knative, with or without an Operator", async () => {
  expect([(await status([])).code, (await status([operator("1.23.0")])).code]).toEqual([4, 4]);
});

it("exits with 5 where the cluster refuses, and never takes that for an empty one", async () => {
  const { url } = await serve((_, response) => response.writeHead(403).end('{"message":"forbidden"}'));

  const { code, stdout, stderr } = await command("status", "--wait", "-o", "yaml", ...kubeconfigFor(url));

  expect([code, stdout]).toEqual([5, expect.stringContaining("state: unreachable")]);
  expect(stderr).toMatch(/^error: the cluster cannot be read: .* 403 .*forbidden/);
});

it("waits until the deadline, and says for what", async () => {
  const { code, stderr } = await status(
    [operator("1.23.0"), serving(), activator({ available: 0 })],
    "--timeout",
    "2s",
  );

  expect(code).toBe(3);
  expect(stderr).toMatch(/^Waiting \(\ds\): Serving: Deployment activator: 0\/1 ready\n$/);
});

describe("applications", () => {
  const ready = (status = "True", reason?: string, message?: string) => ({
    observedGeneration: 1,
    conditions: [{ type: "Ready", status, reason, message }],
  });
  const trigger = (name: string, status: object, namespace = "shop") => ({
    metadata: { name, namespace, generation: 1 },
    spec: { broker: "events", subscriber: { uri: "https://me:hunter2@hooks.test/hunter2" } },
    status,
  });

  /** A cluster of which only Triggers may be read. */
  async function asDeveloper(triggers: any[], ...args: string[]) {
    const api = "/apis/eventing.knative.dev/v1";
    const answers = {
      "/version": { gitVersion: "v1.34.1" },
      "/apis": { groups: [{ name: "eventing.knative.dev", versions: [{ groupVersion: api.slice(6) }] }] },
      [api]: {
        resources: ["Trigger", "Broker"].map((kind) => ({ kind, name: `${kind.toLowerCase()}s`, namespaced: true })),
      },
      [`${api}/triggers`]: { items: triggers },
      [`${api}/namespaces/shop/triggers`]: { items: triggers.filter(({ metadata }) => metadata.namespace === "shop") },
    };
    const { url } = await serve((request, response) => {
      const answer = answers[String(request.url).split("?")[0]];
      response.writeHead(answer ? 200 : 403).end(JSON.stringify(answer ?? { kind: "Status", message: "forbidden" }));
    });
    return command("status", ...kubeconfigFor(url), ...args);
  }

  it("are shown to someone who may not read the install, with what is left out", async () => {
    const { code, stdout, stderr } = await asDeveloper(
      [trigger("a", ready()), trigger("b", ready("False"), "other")],
      "-n",
      "shop",
    );

    expect([code, stdout.split("\n").at(-2)]).toEqual([0, "Ready: 1 application in shop."]);
    expect(stderr).toContain("you may not read Knative's own install and brokers.eventing.knative.dev");
  });

  it("are unhealthy with the cause, and without a destination's credentials", async () => {
    const failed = ready("False", "Unresolved", 'cannot use "https://me:hunter2@hooks.test?key=hunter2"');
    const { code, stdout } = await asDeveloper(
      [trigger("a", ready()), trigger("b", failed, "other")],
      "-A",
      "-o",
      "json",
    );

    expect(code).toBe(3);
    expect(JSON.parse(stdout).applications[0].problems).toEqual([
      'Trigger b: Unresolved: cannot use "https://hooks.test"',
    ]);
    expect(stdout).not.toContain("hunter2");
  });

  it("are not taken for absent where they may not be listed", async () => {
    expect(await asDeveloper([], "-n", "other")).toMatchObject({
      code: 5,
      stderr: expect.stringContaining("you may not list"),
    });
  });

  it.each([[["-o", "mermaid"]], [["-n", ""]], [["-n", "shop", "-A"]]])("refuses %j", async (args) => {
    expect(await asDeveloper([], ...args)).toMatchObject({ code: 1, stdout: "" });
  });
});
