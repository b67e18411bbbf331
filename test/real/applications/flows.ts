// A program with an event flow of every kind, the edits that a user may make to it, and a judge of where its events arrive.
// The subscribers are paths of one server in the test, so they cost no pod.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { until } from "../../sandbox/processes";
import { sendEvent } from "../../sandbox/real/apps";
import { NODE_IP } from "../../sandbox/real/network";
import { sandbox } from "./knative";

const PAUSE_MS = 100;
const TYPES = ["x", "y"];

export const FIRST_FLOWS = {
  /** The types that the two Triggers take. */
  filters: ["x", "y"],
  /** Each is an index into `DELIVERIES`. */
  deliveries: { broker: 0, trigger: 0, subscription: 0, branch: 0 },
  /** The resource name of a second Broker, which has no alias. */
  renamed: "old",
  channel: "left",
  subscriber: "a",
  steps: ["a", "b", "c"],
  /** A branch whose name has an `f` has a filter. */
  branches: ["a", "fb", "c"],
  /** The path that the sources send to, and whether they have further args. */
  sources: { sink: "a", hasMore: true },
};
export type Flows = typeof FIRST_FLOWS;

/** `dead` is a Channel that the program has only while a delivery names it. */
const DELIVERIES = [
  "undefined",
  "{ retry: 3, deadLetter: dead() }",
  "{ retry: 3 }",
  `{ retry: 4, backoffPolicy: "linear", backoffDelay: "PT0.1S", deadLetter: to("dead") }`,
];

const other = <T>(value: T, [a, b]: T[]): T => (value === a ? b : a);

function insert(list: string[], names: string[], amount: number) {
  const name = names.find((each) => !list.includes(each));
  if (name) list.splice(amount % (list.length + 1), 0, name);
}
const remove = (list: string[], amount: number) => void (list.length > 1 && list.splice(amount % list.length, 1));
const rotate = (list: string[]) => void list.push(list.shift()!);
const replace = (list: string[], amount: number) => void (list[amount % list.length] += "2");
const deliveryOf = (owner: keyof Flows["deliveries"]) => (flows: Flows, amount: number) =>
  void (flows.deliveries[owner] = (flows.deliveries[owner] + 1 + (amount % 3)) % DELIVERIES.length);

/** `amount` is from 0 to 99. */
export const FLOW_EDITS = {
  "swap two Triggers' filters": (flows: Flows) => void flows.filters.reverse(),
  "edit a Broker's delivery": deliveryOf("broker"),
  "edit a Trigger's delivery": deliveryOf("trigger"),
  "edit a Subscription's delivery": deliveryOf("subscription"),
  "edit a branch's delivery": deliveryOf("branch"),
  "rename a Broker's resource": (flows: Flows) => void (flows.renamed = other(flows.renamed, ["old", "new"])),
  "move a Subscription": (flows: Flows) => void (flows.channel = other(flows.channel, ["left", "right"])),
  "change a Subscription's subscriber": (flows: Flows) => void (flows.subscriber = other(flows.subscriber, ["a", "b"])),
  "insert a step": ({ steps }: Flows, amount: number) => insert(steps, ["a", "b", "c", "d", "e"], amount),
  "remove a step": ({ steps }: Flows, amount: number) => remove(steps, amount),
  "reorder the steps": ({ steps }: Flows) => rotate(steps),
  "replace a step": ({ steps }: Flows, amount: number) => replace(steps, amount),
  "insert a branch": ({ branches }: Flows, amount: number) => insert(branches, ["a", "fb", "c", "fd"], amount),
  "remove a branch": ({ branches }: Flows, amount: number) => remove(branches, amount),
  "reorder the branches": ({ branches }: Flows) => rotate(branches),
  "replace a branch": ({ branches }: Flows, amount: number) => replace(branches, amount),
  "change the sources' sink": ({ sources }: Flows) => void (sources.sink = other(sources.sink, ["a", "b"])),
  "add or remove the sources' args": ({ sources }: Flows) => void (sources.hasMore = !sources.hasMore),
} satisfies Record<string, (flows: Flows, amount: number) => void>;

/** With `hasSources`, the program has the kinds that run a pod too. */
export async function startFlows(namespace: string, { hasSources = false } = {}) {
  /** By an event's id, the paths that it has reached. The path of a step ends in the steps that the event has passed. */
  const arrivals = new Map<string, Set<string>>();
  /** Since the last update: the paths that the sources' events have reached, each with the event's extension `more`. */
  const ofSources = new Set<string>();
  const server = createServer(({ url = "", headers }, response) => {
    const [, role, name] = url.split("/");
    const { "ce-id": id = name, "ce-trail": trail = "", "ce-more": more = "no" } = headers as Record<string, string>;
    if (role === "source") ofSources.add(`${url} ${more}`);
    arrivals.set(id, (arrivals.get(id) ?? new Set<string>()).add(trail ? `${url}${trail}` : url));
    const answer = { "ce-specversion": "1.0", "ce-id": id, "ce-type": "passed", "ce-source": "flows" };
    if (role === "step") response.writeHead(200, { ...answer, "ce-trail": `${trail}/${name}` });
    if (role === "filter" && headers["ce-type"] === "x") response.writeHead(200, answer);
    response.end();
  });
  await once(server.listen(0, NODE_IP), "listening");
  const base = `http://${NODE_IP}:${(server.address() as AddressInfo).port}`;

  const ofBroker = (name: string) => `http://broker-ingress.knative-eventing.svc.cluster.local/${namespace}/${name}`;
  const ofChannel = (name: string) => `http://${name}-kn-channel.${namespace}.svc.cluster.local`;

  /** Whether the event was accepted. One that was refused is its sender's to send again. */
  const accept = (url: string, type: string, id: string) => sendEvent(url, type, id).then(Boolean, () => false);

  const SOURCES = `
    const { sink, hasMore } = flows.sources;
    const source = (name) => ({ ...here, sink: to("source/" + sink + "/" + name), ceOverrides: hasMore ? { extensions: { more: "yes" } } : undefined });
    const env = [{ name: "SEND_ID", value: "sent" }, { name: "PORT", value: "8080" }];
    const more = hasMore ? [{ name: "MORE", value: pulumi.secret("more") }] : [];
    new KnativePingSource("ping", { ...source("ping"), schedule: "* * * * * *" });
    new KnativeApiServerSource("maps", { ...source("maps"), resources: [{ apiVersion: "v1", kind: "ConfigMap" }] });
    new KnativeContainerSource("own", { ...source("own"), image: app.image, env: [...env, ...more] });
    const labels = { app: "worker" };
    const worker = new k8s.apps.v1.Deployment("worker", {
      metadata: { ...here, name: "worker" },
      spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: { containers: [{ name: "worker", image: app.image, env }] } } },
    });
    new KnativeSinkBinding("bound", { ...source("bound"), subject: worker });
    new KnativeJobSink("job", { ...here, image: app.image, env: [{ name: "REPORT_TO", value: to("job-" + sink) }, ...more] });`;

  return {
    stop: () => server.close(),

    code: (flows: Flows) => `{
      const flows = ${JSON.stringify(flows)}, to = (path) => "${base}/" + path;
      let deadChannel;
      const dead = () => (deadChannel ??= new KnativeChannel("dead", here));
      const delivery = (owner) => [${DELIVERIES.map((code) => `() => (${code})`)}][flows.deliveries[owner]]();

      const typed = new KnativeBroker("typed", { ...here, delivery: delivery("broker") });
      flows.filters.forEach((type, index) => new KnativeTrigger("typed-" + index, {
        broker: typed, filter: { type }, subscriber: to("typed/" + index), delivery: index === 0 ? delivery("trigger") : undefined,
      }));
      const renamed = new KnativeBroker(flows.renamed, here);
      new KnativeTrigger("follower", { broker: renamed, subscriber: to("follower") });
      new KnativeTrigger("forward", { broker: typed, subscriber: renamed });
      const channels = { left: new KnativeChannel("left", here), right: new KnativeChannel("right", here) };
      new KnativeSubscription("moving", { channel: channels[flows.channel], subscriber: to("channel/" + flows.subscriber), delivery: delivery("subscription") });
      new KnativeSequence("steps", { ...here, steps: flows.steps.map((name) => to("step/" + name)), reply: to("end") });
      new KnativeParallel("ways", { ...here, branches: flows.branches.map((name) => ({
        filter: name.includes("f") ? to("filter/" + name) : undefined, subscriber: to("branch/" + name), delivery: delivery("branch"),
      })) });
      ${hasSources ? SOURCES : ""}
    }`,

    /**
     * Sends ten events a second into each flow for as long as `update` runs, which leads from `before` to `after`. Gives each
     * accepted event that has arrived neither as one of the two programs says, nor as the other does.
     */
    async underEvents<T>(before: Flows, after: Flows, update: () => Promise<T>) {
      const versions = [before, after];
      const due: { id: string; flow: string; hasArrived(paths: string[]): boolean }[] = [];
      let refused = 0;
      const send = async (flow: string, urls: string[], type: string, hasArrived: (paths: string[]) => boolean) => {
        const id = randomUUID();
        const answers = await Promise.all(urls.map((url) => accept(url, type, id)));
        if (answers.every(Boolean)) due.push({ id, flow, hasArrived });
        else refused++;
      };
      const reaches = (start: string) => (paths: string[]) => paths.some((path) => path.startsWith(start));
      const sendAll = (type: string) => {
        const branchesOf = ({ branches }: Flows) => branches.filter((name) => type === "x" || !name.includes("f"));
        const staying = branchesOf(before).filter((name) => branchesOf(after).includes(name));
        const allowed = versions.flatMap(branchesOf).map((name) => `/branch/${name}`);
        const trails = versions.map(({ steps }) => `/end/${steps.join("/")}`);
        return Promise.all([
          send(
            "Triggers",
            [ofBroker("typed")],
            type,
            (paths) => reaches("/typed/")(paths) && paths.includes("/follower"),
          ),
          // A sender outside the program keeps the old address for as long as that takes events.
          send("renamed Broker", [ofBroker(before.renamed)], type, reaches("/follower")),
          send(
            "Subscription",
            [...new Set(versions.map(({ channel }) => ofChannel(channel)))],
            type,
            reaches("/channel/"),
          ),
          send("Sequence", [ofChannel("steps-kn-sequence-0")], type, (paths) =>
            paths.some((path) => trails.includes(path)),
          ),
          send(
            "Parallel",
            [ofChannel("ways-kn-parallel")],
            type,
            (paths) =>
              staying.every((name) => paths.includes(`/branch/${name}`)) &&
              paths.every((path) => path.startsWith("/filter/") || allowed.includes(path)),
          ),
        ]);
      };

      const sending: Promise<unknown>[] = [];
      const running = update();
      while (await Promise.race([running.then(() => false), sleep(PAUSE_MS, true)]))
        sending.push(sendAll(TYPES[sending.length % 2]));
      // A send to a Broker that is being deleted may be retried for minutes. Its event counts as neither accepted nor refused.
      await Promise.race([Promise.all(sending), sleep(3_000)]);
      const pathsOf = (id: string) => [...(arrivals.get(id) ?? [])];
      const missing = () => due.filter(({ id, hasArrived }) => !hasArrived(pathsOf(id)));
      await until("the last events", () => missing().length === 0, 5).catch(() => undefined);
      const lost = missing().map(({ id, flow }) => `${flow}: ${pathsOf(id).join(" ")}`);
      return { result: await running, accepted: due.length, refused, lost };
    },

    /** Sends one event of each type into each flow, and gives where they arrive beside where the program sends them. */
    async whereEventsGo(flows: Flows) {
      const expected = TYPES.map((type) => {
        const branches = flows.branches.filter((name) => type === "x" || !name.includes("f"));
        return [
          `/typed/${flows.filters.indexOf(type)}`,
          "/follower",
          `/channel/${flows.subscriber}`,
          `/end/${flows.steps.join("/")}`,
          ...branches.map((name) => `/branch/${name}`),
        ].sort();
      });
      const urls = [
        ofBroker("typed"),
        ofBroker(flows.renamed),
        ...[flows.channel, "steps-kn-sequence-0", "ways-kn-parallel"].map(ofChannel),
      ];
      // An in-memory channel answers once it has delivered the event.
      const actual = await Promise.all(
        TYPES.map(async (type) => {
          const id = randomUUID();
          await Promise.all(urls.map((url) => sendEvent(url, type, id)));
          return [...(arrivals.get(id) ?? [])].filter((path) => !/^\/(step|filter)\//.test(path)).sort();
        }),
      );
      return { actual, expected };
    },

    /** Waits for an event of each source, as the program has it now, and for a Job. */
    async untilSourcesSend({ sources: { sink, hasMore } }: Flows) {
      ofSources.clear();
      const id = await sendEvent(`http://job-sink.knative-eventing.svc.cluster.local/${namespace}/job`, "x");
      // The sandbox's app takes no notice of K_CE_OVERRIDES.
      const extensions = { ping: hasMore, maps: hasMore, own: false, bound: false };
      const expected = Object.entries(extensions).map(([name, has]) => `/source/${sink}/${name} ${has ? "yes" : "no"}`);
      const haveAllCome = async () => {
        await sandbox.api.apply({
          apiVersion: "v1",
          kind: "ConfigMap",
          metadata: { name: "watched", namespace },
          data: { at: `${Date.now()}` },
        });
        return expected.every((each) => ofSources.has(each)) && arrivals.get(id)?.has(`/job-${sink}/${id}`);
      };
      await until("the sources' events", haveAllCome, 60).catch((error) => {
        throw new Error(`${error.message}. These came: ${[...ofSources, ...(arrivals.get(id) ?? [])].join(", ")}`);
      });
    },
  };
}
