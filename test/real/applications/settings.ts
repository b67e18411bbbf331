// The args that Knative's webhooks admit, and that only its controllers can show to work.
import { expect, it } from "vitest";
import { receivedEvents, sendEvent } from "../../sandbox/real/apps";
import { apps, sandbox } from "./knative";

it.concurrent("runs with every scaling setting, and ends a gradual rollout before the update does", async (context) => {
  const { project, write, request } = await apps("scaled", context);
  const program = (version: string, more = "") =>
    write(`
      const scale = {
        min: 1, max: 3, initial: 1, activation: 2, metric: "rps", target: 50, targetUtilizationPercentage: 80, targetBurstCapacity: 0,
        windowSeconds: 30, algorithm: "weighted-exponential", panicWindowPercentage: 20, panicThresholdPercentage: 300,
        downDelaySeconds: 5, zeroRetentionSeconds: 5,
      };
      const timeouts = { responseStartTimeoutSeconds: 2, idleTimeoutSeconds: 2, progressDeadlineSeconds: 90 };
      const web = new KnativeService("web", { ...app, ...timeouts, scale, args: ["${version}"], rolloutSeconds: 8, ${more} });
      new KnativeService("busy", { ...app, scale: { metric: "cpu", target: 70, max: 2 }, resources: { requests: { cpu: "100m" } } });
      exports.shares = web.traffic.apply((all) => all.map(({ revision, percent }) => revision + " " + percent));`);
  await program("one").up();

  const [{ spec }] = await sandbox.api.list("HorizontalPodAutoscaler", "scaled");
  expect([spec.maxReplicas, spec.metrics[0].resource.target.averageUtilization]).toEqual([2, 70]);

  await program("two").up();
  const answers = await Promise.all(Array.from({ length: 20 }, () => request("web")));
  expect(new Set(answers.map(({ body }) => body))).toEqual(new Set(["Hello from web-00002\n"]));

  await program("three", "canary: { percent: 20 }").up();
  expect((await project.outputs()).shares).toEqual(["web-00002 80", "web-00003 20"]);
  expect((await project.preview()).changes).toEqual([]);
});

it.concurrent("filters in each dialect, watches beyond its namespace, and binds a Service", async (context) => {
  const { project, write } = await apps("dialects", context);
  await write(`
    const service = (name, env) => new KnativeService(name, { ...app, scale: { min: 1 }, env });
    const [picked, watched] = [service("picked"), service("watched")];
    const broker = new KnativeBroker("events", here);
    const filters = [
      { any: [{ suffix: { type: ".paid" } }, { cesql: "type LIKE 'refund.%'" }, { exact: { tenant: "shop" } }] },
      { not: { all: [{ prefix: { type: "test." } }] } },
    ];
    new KnativeTrigger("some", { broker, filters, subscriber: picked });
    const sender = service("sender", [{ name: "SEND_ID", value: "bound" }]);
    new KnativeSinkBinding("sender", { subject: sender, sink: picked });

    const selector = { matchLabels: { of: "dialects" } };
    new KnativeApiServerSource("across", {
      ...here, sink: watched, mode: "Resource",
      namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": "dialects-2" } },
      resources: [{ apiVersion: "v1", kind: "ConfigMap", selector }],
    });
    new KnativeApiServerSource("classes", {
      ...here, sink: watched,
      resources: [{ apiVersion: "scheduling.k8s.io/v1", kind: "PriorityClass", clusterScoped: true, selector }],
    });
    module.exports = { broker: broker.url, picked: picked.internalUrl, watched: watched.internalUrl };`).up();
  const { broker, picked, watched } = await project.outputs();

  for (const type of ["order.made", "test.paid", "order.paid", "refund.made"]) await sendEvent(broker, type, type);
  const metadata = { name: "dialects", labels: { of: "dialects" } };
  await sandbox.api.apply({ apiVersion: "v1", kind: "ConfigMap", metadata: { ...metadata, namespace: "dialects-2" } });
  await sandbox.api.apply({ apiVersion: "scheduling.k8s.io/v1", kind: "PriorityClass", metadata, value: 1 });

  const distinct = async (url: string) => [...new Set(await receivedEvents(url))].sort();
  await context.expect
    .poll(() => distinct(picked), { timeout: 30_000 })
    .toEqual(["bound", "order.paid", "refund.made"]);
  await context.expect.poll(() => distinct(watched), { timeout: 30_000 }).toHaveLength(2);
  expect((await project.preview()).changes).toEqual([]);
});
