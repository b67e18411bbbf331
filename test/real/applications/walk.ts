// A seeded random walk of edits to a program of applications, under steady requests and events. After every step, either
// `up` has failed and what ran still runs, or it has passed and the cluster matches the program. No accepted event is lost.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { afterAll, beforeAll, expect, it } from "vitest";
import { respelledProvider } from "../../e2e/support";
import { until } from "../../sandbox/processes";
import { UP } from "../../sandbox/project";
import { sendEvent } from "../../sandbox/real/apps";
import { NODE_IP } from "../../sandbox/real/network";
import { FIRST_FLOWS, FLOW_EDITS, type Flows, startFlows } from "./flows";
import { apps, sandbox } from "./knative";
import { underRequests } from "../support";

let walk: Awaited<ReturnType<typeof apps>>;
let respelled: string;
let flows: Awaited<ReturnType<typeof startFlows>>;

const STEPS = Number(process.env.KNATIVE_STACK_WALK_STEPS ?? 6);
const SEED = Number(process.env.KNATIVE_STACK_WALK_SEED ?? 1);

const SECRET = "planted-hunter2";
const DOMAIN = "walk.example.com";
const NAMESPACES = ["walk", "walk-2"];

/** The ids of the events that have reached a subscriber. */
const delivered = new Set<string>();
const collector = createServer(({ url = "" }, response) => (delivered.add(url.slice(1)), response.end()));
const totals = { green: 0, failed: 0, requests: 0, lostRequests: 0, events: 0, refusedEvents: 0, lostEvents: 0 };

const FIRST = {
  services: ["blue", "green"].map((name) => ({ name, namespace: "walk", version: 0, crashes: false })),
  /** Each is an index into `services`. */
  ...{ domainOn: 0, subscriber: 1 },
  brokerName: "first",
  trigger: { name: "all", broker: "first" },
  delivery: { retry: 5, deadLetter: true },
  ownProvider: false,
  flows: FIRST_FLOWS,
};
let [program, lastGreen] = [structuredClone(FIRST), structuredClone(FIRST)];

function write() {
  // A short timeout spares the walk the wait for a fault to last.
  const isBroken =
    program.trigger.broker === "typo" || program.services.some((each) => each.crashes || each.namespace === "nowhere");
  const reportTo = `http://${NODE_IP}:${(collector.address() as AddressInfo).port}`;
  walk.write(`
    const program = ${JSON.stringify(program)}, patience = { readyTimeoutSeconds: ${isBroken ? 8 : 100} };
    const opts = program.ownProvider ? { provider: new k8s.Provider("own", ${respelled}) } : {};
    const services = program.services.map(({ name, namespace, version, crashes }, index) => {
      const variables = { VERSION: String(version), REPORT_TO: "${reportTo}", [crashes ? "LAST_WORDS" : "KEY"]: pulumi.secret("${SECRET}") };
      const env = Object.entries(variables).map(([name, value]) => ({ name, value }));
      const domains = index === program.domainOn ? ["${DOMAIN}"] : [];
      return new KnativeService("service-" + index, { ...app, ...patience, name, namespace, env, domains, scale: { min: 1 } }, opts);
    });
    const { retry, deadLetter } = program.delivery;
    const delivery = { retry, backoffDelay: "PT0.2S", deadLetter: deadLetter ? pulumi.secret("http://dead.invalid/${SECRET}") : undefined };
    const dependsOn = [program.brokerName, "second"].map((name, index) => new KnativeBroker("broker-" + index, { ...here, name, delivery }, opts));
    new KnativeTrigger("trigger", { ...here, ...patience, ...program.trigger, subscriber: services[program.subscriber] }, { ...opts, dependsOn });
    ${flows.code(program.flows)}`);
}

const other = <T>(value: T, [a, b]: T[]): T => (value === a ? b : a);
const serviceFor = (amount: number) => program.services[amount % 2];
const rename = (amount: number) => void (serviceFor(amount).name = `${["blue", "green"][amount % 2]}-${amount % 3}`);

/** Gives the output of an update that was stopped. One that was killed leaves its lock behind. */
async function interrupt(how: "interrupt" | "stop", amount: number): Promise<string> {
  write();
  const update = walk.project.start(UP);
  if (!(await Promise.race([sleep(2000 + 50 * amount), update.ended]))) update[how]();
  const { output } = await update.ended;
  if (how === "stop") await walk.project.start(["cancel", "--yes"]).ended;
  return output;
}

/** Each may give flags for the `up` that follows it. `amount` is from 0 to 99. */
const MOVES: Record<string, (amount: number) => Promise<string[] | void> | void> = {
  release: (amount) => void serviceFor(amount).version++,
  "rename a Service": rename,
  "move a Service": (amount) => void (serviceFor(amount).namespace = other(serviceFor(amount).namespace, NAMESPACES)),
  "move a Service to nowhere": (amount) => void (serviceFor(amount).namespace = "nowhere"),
  "break a Service": (amount) => void (serviceFor(amount).crashes = true),
  "rename and break a Service": (amount) => (rename(amount), void (serviceFor(amount).crashes = true)),
  "pass the domain on": () => void (program.domainOn = 1 - program.domainOn),
  "change the subscriber": () => void (program.subscriber = 1 - program.subscriber),
  "rename the Trigger": () => void (program.trigger.name = other(program.trigger.name, ["all", "every"])),
  "change the Trigger's Broker": () =>
    void (program.trigger.broker = other(program.trigger.broker, ["first", "second"])),
  "misspell the Trigger's Broker": () => void (program.trigger.broker = "typo"),
  "rename a Broker": () => void (program.brokerName = "renamed"),
  "edit the delivery": (amount) =>
    void (program.delivery = { retry: 5 + (amount % 2), deadLetter: !program.delivery.deadLetter }),
  "change the provider": () => void (program.ownProvider = !program.ownProvider),
  "replace a Broker": async () => ["--replace", await walk.project.urn("broker-0-broker")],
  async "press Ctrl-C in a rename, and revert"(amount) {
    const before = structuredClone(program);
    rename(amount);
    expect(await interrupt("interrupt", amount)).not.toContain(SECRET);
    program = before;
  },
  async "kill a rename, and run it again"(amount) {
    rename(amount);
    expect(await interrupt("stop", amount)).not.toContain(SECRET);
  },
};

const everywhere = async (kind: string) =>
  (await Promise.all(NAMESPACES.map((namespace) => walk.list(kind, namespace)))).flat();
const isReady = ({ metadata, status }) =>
  status?.observedGeneration === metadata.generation &&
  status.conditions.some(({ type, status }) => type === "Ready" && status === "True");

async function expectClusterToMatch(output: string) {
  const { actual, expected } = await flows.whereEventsGo(program.flows);
  expect(actual, output).toEqual(expected);
  await flows.untilSourcesSend(program.flows);
  expect(await walk.project.changesButRetained(), output).toEqual([]);

  const all = await Promise.all(["Service", "DomainMapping", "Broker", "Trigger", "Subscription"].map(everywhere));
  const [services, mappings] = all;
  // The objects of the other flows are judged by their events.
  const isOfWalk = ({ metadata, spec }) => /^(first|second|renamed)\b/.test(spec.broker ?? metadata.name);
  const [brokers, triggers, subscriptions] = all.slice(2).map((objects) => objects.filter(isOfWalk));
  const idOf = ({ namespace, name }) => `${namespace}/${name}`;
  const { retry, deadLetter } = program.delivery;
  expect(
    {
      services: services
        .map(({ metadata, spec }) => [idOf(metadata), spec.template.spec.containers[0].env[0].value])
        .sort(),
      domain: mappings.map(({ spec }) => idOf({ namespace: mappings[0].metadata.namespace, name: spec.ref.name })),
      brokers: brokers.map(({ metadata }) => metadata.name).sort(),
      triggers: triggers.map(({ metadata, spec }) => [metadata.name, spec.broker, idOf(spec.subscriber.ref)]),
      deliveries: subscriptions.map(({ spec }) => [spec.delivery.retry, "deadLetterSink" in spec.delivery]),
      unready: all.flat().filter((each) => !isReady(each)),
    },
    output,
  ).toEqual({
    services: program.services.map((each) => [idOf(each), String(each.version)]).sort(),
    domain: [idOf(program.services[program.domainOn])],
    brokers: [program.brokerName, "second"].sort(),
    triggers: [[program.trigger.name, program.trigger.broker, idOf(program.services[program.subscriber])]],
    deliveries: [[retry, deadLetter]],
    unready: [],
  });
}

/** The same event goes to both Brokers, so that it is due whichever of them the Trigger is on. */
async function postEvent(accepted: string[]) {
  const id = randomUUID();
  const urls = ["first", "second"].map(
    (name) => `http://broker-ingress.knative-eventing.svc.cluster.local/walk/${name}`,
  );
  const answers = await Promise.allSettled(urls.map((url) => sendEvent(url, "walk", id)));
  const isAccepted = answers.every(({ status }) => status === "fulfilled");
  if (isAccepted) accepted.push(id);
  return { status: isAccepted ? 200 : 0 };
}

/** The program has its new flows already, so that each event can be judged by both versions. */
async function step(
  flowsBefore: Flows,
  move: () => Promise<string[] | void> | void = () => undefined,
): Promise<boolean> {
  const uids = async (...kinds: string[]) =>
    (await Promise.all(kinds.map(everywhere))).flat().map(({ metadata }) => metadata.uid);
  const accepted: string[] = [];
  let running: string[] = [];
  const update = async () => {
    const flags = (await move()) ?? [];
    running = await uids("Service", "Broker", "DomainMapping");
    write();
    return walk.project.start([...UP, ...flags]).ended;
  };
  const requests = await underRequests(
    () => walk.request(DOMAIN),
    () =>
      underRequests(
        () => postEvent(accepted),
        () => flows.underEvents(flowsBefore, program.flows, update),
      ),
  );
  const { result: ofFlows, lost: refusedEvents } = requests.result;
  const { code, output } = ofFlows.result;

  if (code === 0) await expectClusterToMatch(output);
  else expect(await uids("Service", "Broker", "DomainMapping"), output).toEqual(expect.arrayContaining(running));
  await postEvent(accepted);
  await until("an event after the update", () => delivered.has(accepted.at(-1)!), 20);
  await until("the retries", () => accepted.every((id) => delivered.has(id)), 5).catch(() => undefined);
  const lostEvents = accepted.filter((id) => !delivered.has(id)).length + ofFlows.lost.length;
  const counts = {
    [code === 0 ? "green" : "failed"]: 1,
    requests: requests.sent,
    lostRequests: requests.lost.length,
    events: accepted.length + ofFlows.accepted,
    // Their sender was told, as when a delivery to a Trigger that has just been deleted fails.
    refusedEvents: refusedEvents.length + ofFlows.refused,
    lostEvents,
  };
  for (const [key, count] of Object.entries(counts)) totals[key] += count;

  expect(requests.lost, output).toEqual([]);
  expect({ lostEvents, ofFlows: ofFlows.lost }, output).toEqual({ lostEvents: 0, ofFlows: [] });
  const files = readdirSync(join(sandbox.folder, "state"), { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  expect(files.filter(({ parentPath, name }) => readFileSync(join(parentPath, name), "utf8").includes(SECRET))).toEqual(
    [],
  );
  expect(output).not.toContain(SECRET);
  if (code === 0) lastGreen = structuredClone(program);
  return code === 0;
}

beforeAll(async () => {
  await once(collector.listen(0, NODE_IP), "listening");
  walk = await apps("walk");
  flows = await startFlows("walk", { hasSources: true });
  respelled = await respelledProvider(sandbox, walk.project);
  // An interrupted update must have saved what it made.
  delete walk.project.env.PULUMI_SKIP_CHECKPOINTS;
  walk.project.env.PULUMI_K8S_UPSERT_EXISTING_OBJECTS = "true";
  write();
  await expectClusterToMatch(await walk.project.up());
});
afterAll(() => {
  collector.close();
  flows.stop();
  console.log(totals);
});

const path = fc.sample(fc.noBias(fc.tuple(fc.constantFrom(...Object.keys({ ...MOVES, ...FLOW_EDITS })), fc.nat(99))), {
  seed: SEED,
  numRuns: STEPS,
});

it.each(path.map(([move, amount], index) => [index + 1, move, amount] as const))(
  "step %i: %s (%i)",
  async (_, move, amount) => {
    const before = structuredClone(program.flows);
    FLOW_EDITS[move]?.(program.flows, amount);
    // One failure in five is left as it is, so that the next edit comes on top of it.
    if ((await step(before, () => MOVES[move]?.(amount))) || amount % 5 === 0) return;

    // A failed update may have left each flow in either version, so only the rest of the program is reverted.
    program = { ...structuredClone(lastGreen), flows: program.flows };
    expect(await step(before), "the revert").toBe(true);
  },
);
