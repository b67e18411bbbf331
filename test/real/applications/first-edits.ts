// Each kind's first edit, on objects that were created as a provider from 4.29 on creates them. Kafka's kinds are in test/e2e.
import { expect, it } from "vitest";
import { chooseEdits, contentOf, type Edit, isAsCreated, WALK_SEED } from "../../first-edits";
import { APP_IMAGE } from "../../sandbox/real/apps";
import { apps } from "./knative";

const pod = { image: APP_IMAGE };
const service = { ...pod, timeoutSeconds: 3 };
const toTarget = { ref: { apiVersion: "serving.knative.dev/v1", kind: "Service", name: "target" } };
const URL = "http://elsewhere.test";

const removing = (args: object): Edit => [args, {}];
const swapping = (arg: string): Edit => [{ [arg]: toTarget }, { [arg]: URL }];
const LABELS = removing({ labels: { team: "b" }, annotations: { note: "a" } });
const DELIVERY: Edit = [{ delivery: { retry: 2, deadLetter: toTarget } }, { delivery: { retry: 2, deadLetter: URL } }];
const OF_SOURCE = [swapping("sink"), removing({ ceOverrides: { extensions: { team: "a" } } }), LABELS];
const OF_POD: Edit[] = [
  [{ env: [{ name: "A", value: "1" }] }, { env: [{ name: "B", value: "2" }] }],
  removing({ podLabels: { tier: "a" } }),
  removing({ mounts: { "/cache": { emptyDir: {} } } }),
];

/** By the application's name: its kind, the args that stay, and its edits. */
const APPS: Record<string, [kind: string, base: object, edits: Edit[]]> = {
  scaled: [
    "Service",
    service,
    [
      [{ scale: { min: 2, max: 3 } }, { scale: { max: 1 } }],
      ...OF_POD,
      LABELS,
      removing({ visibility: "cluster-local" }),
    ],
  ],
  named: [
    "Service",
    service,
    [
      [{ revisionName: "named-one", args: ["1"] }, { args: ["2"] }],
      removing({ traffic: [{ latest: true, percent: 100, tag: "a" }] }),
    ],
  ],
  events: ["Broker", {}, [DELIVERY, LABELS]],
  all: [
    "Trigger",
    { broker: "events" },
    [swapping("subscriber"), [{ filter: { type: "a" } }, { filters: [{ prefix: { type: "a" } }] }], DELIVERY],
  ],
  in: ["Channel", {}, [LABELS]],
  each: [
    "Subscription",
    { channel: { apiVersion: "messaging.knative.dev/v1", kind: "Channel", name: "in" } },
    [swapping("subscriber"), removing({ reply: toTarget }), DELIVERY],
  ],
  steps: ["Sequence", { steps: [URL] }, [swapping("reply"), LABELS]],
  ways: ["Parallel", { branches: [{ subscriber: URL }] }, [swapping("reply"), LABELS]],
  tick: [
    "PingSource",
    { schedule: "0 3 1 1 *" },
    [...OF_SOURCE, [{ data: "a" }, { dataBase64: "YQ==" }], removing({ timezone: "UTC" })],
  ],
  maps: [
    "ApiServerSource",
    { resources: [{ apiVersion: "v1", kind: "ConfigMap" }] },
    [...OF_SOURCE, removing({ mode: "Resource" })],
  ],
  own: ["ContainerSource", pod, [...OF_SOURCE, ...OF_POD]],
  bound: [
    "SinkBinding",
    { subject: { apiVersion: "apps/v1", kind: "Deployment", selector: { matchLabels: { app: "none" } } } },
    OF_SOURCE,
  ],
  job: ["JobSink", pod, [removing({ backoffLimit: 2 }), ...OF_POD]],
};

const chosen = Object.entries(APPS).map(([name, [kind, base, edits]], index) => ({
  name,
  kind,
  args: chooseEdits(base, edits, 100 * WALK_SEED + index),
}));

/** The code of every application in a namespace, before its edit or after. A file's ConfigMap has another name in each. */
const appsIn = (namespace: string, isEdited: boolean) => `{
  const namespace = "${namespace}", made = {};
  const ready = [new KnativeService("${namespace}-target", { ...anywhere, name: "target", namespace })];
  ${chosen
    .map(({ name, kind, args }) => {
      const files = name === "named" ? { files: { "/etc/word": "a" } } : {};
      const all = JSON.stringify({ name, namespace, readyTimeoutSeconds: 200, ...args[Number(isEdited)], ...files });
      const after = { Trigger: "made.events", Subscription: "made.in" }[kind] ?? "";
      return `made.${name} = new Knative${kind}("${namespace}-${name}", ${all}, { dependsOn: [...ready, ${after}] });`;
    })
    .join("\n")}
}`;

it("passes the preview and the update of each first edit, and leaves each object as a fresh deploy has it", async (test) => {
  const { project, write, get, useFormat } = await apps("edited", test);
  const objectsIn = (namespace: string) =>
    Promise.all(chosen.map(({ kind, name }) => get(kind, `${namespace}/${name}`)));
  // The release before this one created its objects in the same way, and they must be taken over as they are.
  const toWorkingTree = await useFormat(3);
  await write(appsIn("edited", false)).up();
  toWorkingTree();
  expect((await objectsIn("edited")).filter((object) => !isAsCreated(object))).toEqual([]);
  // A JobSink's Jobs stay longer than they did in that release.
  expect((await project.preview()).changes).toEqual(["update edited-job-jobsink"]);

  await write(appsIn("edited", true) + appsIn("edited-2", true)).pulumi("up", "--yes");

  const contentsIn = async (namespace: string) => {
    const text = JSON.stringify((await objectsIn(namespace)).map(contentOf));
    return JSON.parse(text.replace(/edited(-2)?/g, "namespace").replace(/-files-\w{8}/g, "-files"));
  };
  expect(await contentsIn("edited")).toEqual(await contentsIn("edited-2"));
});

it("has an empty preview for a canary with files, a secret and a domain that the last release deployed", async (test) => {
  const { project, write, get, useFormat } = await apps("taken", test);
  const shop = (file: string) =>
    write(`
      const shop = new KnativeService("shop", {
        ...app, canary: { percent: 20, tag: "new" }, domains: ["taken.example.com"],
        files: { "/etc/word": "${file}" }, env: [{ name: "TOKEN", value: pulumi.secret("hunter2") }],
      });
      module.exports = { url: shop.url, traffic: shop.traffic, ref: shop.ref };`);
  const toWorkingTree = await useFormat(3);
  await shop("a").up();
  await shop("b").up();
  const outputs = await project.outputs();
  toWorkingTree();

  expect((await project.preview()).changes).toEqual([]);
  await project.up("--expect-no-changes");

  expect(await project.outputs()).toEqual(outputs);
  expect((await get("Service", "shop")).status.traffic.map(({ percent }) => percent)).toEqual([80, 20]);
});
