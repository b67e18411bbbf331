// Edits that people make on the cluster, and what the preview, the update and `summary` say of them.
import { expect, it } from "vitest";
import { kubectl, readerKubeconfig } from "../../e2e/support";
import { until } from "../../sandbox/processes";
import { apps, sandbox } from "./knative";

/** The first line of each warning about a hand edit, without its time. */
const warningsIn = (output: string) =>
  [...new Set(output.match(/(?<=warning: ).*(?=\. \[hand-edit\])/g))]
    .map((line) => line.replace(/ at \S+Z/, ""))
    .sort();

it("names each hand edit and who made it, for as long as it stays and in the update that overwrites it", async (test) => {
  const { project, write, get, command } = await apps("hand", test);
  const program = (greeting: string) =>
    write(`
      const events = new KnativeBroker("events", { ...here, labels: { release: "${greeting}" } });
      const shop = new KnativeService("shop", {
        ...app, scale: { max: 3 },
        env: [{ name: "GREETING", value: "${greeting}" }, { name: "TOKEN", value: pulumi.secret("hunter2") }],
      });
      new KnativeSinkBinding("bound", { subject: shop, sink: events });
      new KnativeTrigger("orders", { broker: events, filter: { type: "order" }, subscriber: "http://orders.test" });
      new KnativePingSource("tick", { ...here, schedule: "0 3 1 1 *", data: "tock", sink: "http://ticks.test" });`);
  const patch = (object: string, ...operations: object[]) =>
    kubectl(sandbox, "patch", object, "-n", "hand", "--type=json", "-p", JSON.stringify(operations));
  const envOf = ({ spec }) => spec.template.spec.containers[0].env.map(({ name }) => name);
  expect(warningsIn(await program("hello").up())).toEqual([]);

  // `kn service update --scale-max 9` puts the whole object, with annotations of its own.
  const shop = await get("Service", "shop");
  Object.assign(shop.spec.template.metadata.annotations, {
    "autoscaling.knative.dev/max-scale": "9",
    "client.knative.dev/updateTimestamp": "2026-01-01T00:00:00Z",
  });
  const put = () =>
    sandbox.api.call("PUT", "/apis/serving.knative.dev/v1/namespaces/hand/services/shop?fieldManager=kn", shop);
  // Serving may have written the status since.
  await until("the put", async () => {
    shop.metadata = (await get("Service", "shop")).metadata;
    return put().catch(() => undefined);
  });
  const hotFix = { name: "DEBUG", value: "hot-fix-value" };
  await patch("ksvc/shop", { op: "add", path: "/spec/template/spec/containers/0/env/1", value: hotFix });
  const editFilter = () =>
    patch("trigger/orders", { op: "replace", path: "/spec/filter/attributes/type", value: "refund" });
  await editFilter();
  await patch("pingsource/tick", { op: "remove", path: "/spec/data" });
  await kubectl(sandbox, "label", "broker/events", "-n", "hand", "paged=yes");
  await kubectl(sandbox, "label", "broker/events", "-n", "hand", "team=a", "--field-manager=labeller");
  const ofFilter = "filter.type: kubectl-patch changed this on Trigger hand/orders, and this update overwrites it";
  const expected = (outcome: string) =>
    [
      "data: someone removed this from PingSource hand/tick",
      "env.DEBUG: kubectl-patch changed this on Service hand/shop",
      "labels.paged: kubectl-label changed this on Broker hand/events",
      "scale.max: kn changed this on Service hand/shop",
    ]
      .map((edit) => `${edit}, and this update ${outcome}`)
      .concat(ofFilter)
      .sort();

  // Pulumi sees no change. Only the Trigger is written, by the steps that any other filter on the cluster causes.
  expect(warningsIn(await project.up())).toEqual(expected("leaves it so"));
  expect(envOf(await get("Service", "shop"))).toContain("DEBUG");
  const { spec: trigger } = await get("Trigger", "orders");
  expect([trigger.filter, trigger.filters]).toEqual([{ attributes: { type: "order" } }, undefined]);
  await editFilter();

  // After the refresh, the state has the edits. The program's own edits are in the same list and the same map as those.
  await project.pulumi("refresh", "--yes", "--skip-preview");
  program("hi");
  const { KUBECONFIG } = project.env;
  project.env.KUBECONFIG = await readerKubeconfig(sandbox, (await command("role")).stdout);
  project.file("preview.json", (await project.preview()).json);
  project.env.KUBECONFIG = KUBECONFIG;
  const { stdout: comment } = await command("summary", "preview.json");
  expect(comment).toContain("**This update overwrites edits that were made on the cluster.**");
  expect(comment).toMatch(/### Hand edits that are overwritten[^#]+shop: env\.DEBUG: kubectl-patch changed/);
  expect(comment.match(/overwrites it\. \[hand-edit\]/g)).toHaveLength(5);
  expect(comment).not.toMatch(/hot-fix-value|hunter2/);

  const { output } = await project.pulumi("up", "--yes");
  expect(warningsIn(output)).toEqual(expected("overwrites it"));
  expect(output).not.toMatch(/hot-fix-value|hunter2/);
  const after = await get("Service", "shop");
  expect(envOf(after)).not.toContain("DEBUG");
  expect(after.spec.template.metadata.annotations).toMatchObject({
    "autoscaling.knative.dev/max-scale": "3",
    "client.knative.dev/updateTimestamp": "2026-01-01T00:00:00Z",
  });
  expect((await get("Broker", "events")).metadata.labels).toEqual({ release: "hi", team: "a" });
  expect((await get("Trigger", "orders")).spec.filter.attributes).toEqual({ type: "order" });
  expect((await get("PingSource", "tick")).spec.data).toBe("tock");
  expect((await project.preview()).json).not.toContain("[hand-edit]");
});

it("tells a hand edit from the program's own in a state of the last release, also with --refresh", async (test) => {
  const { write, get, useFormat } = await apps("older", test);
  const program = (first: string) =>
    write(`new KnativeSequence("steps", { ...here, steps: ["http://${first}.test", "http://second.test"] });`);
  const toWorkingTree = await useFormat(3);
  await program("first").up();
  toWorkingTree();
  const edit = [{ op: "replace", path: "/spec/steps/1/uri", value: "http://hot-fix.test" }];
  await kubectl(sandbox, "patch", "sequence/steps", "-n", "older", "--type=json", "-p", JSON.stringify(edit));

  const { output } = await program("new").pulumi("preview", "--refresh");

  expect(warningsIn(output)).toEqual([
    "steps[1].uri: kubectl-patch changed this on Sequence older/steps, and this update overwrites it",
  ]);
  expect((await get("Sequence", "steps")).spec.steps[1].uri).toBe("http://hot-fix.test");
});
