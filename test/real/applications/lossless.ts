// Each edit of an event flow under steady events: no accepted event is lost, and the next one goes where the program says.
// The flows have nothing in common, so one update makes an edit of each.
import { afterAll, beforeAll, expect, it } from "vitest";
import { until } from "../../sandbox/processes";
import { UP } from "../../sandbox/project";
import { FIRST_FLOWS, FLOW_EDITS, startFlows } from "./flows";
import { apps } from "./knative";

let app: Awaited<ReturnType<typeof apps>>;
let flows: Awaited<ReturnType<typeof startFlows>>;
let running = structuredClone(FIRST_FLOWS);

beforeAll(async () => {
  [app, flows] = await Promise.all([apps("lossless"), startFlows("lossless")]);
  await app.write(flows.code(running)).up();
});
afterAll(() => flows.stop());

type Edits = Partial<Record<keyof typeof FLOW_EDITS, number>>;

function edited(edits: Edits) {
  const next = structuredClone(running);
  for (const [name, amount] of Object.entries(edits)) FLOW_EDITS[name](next, amount);
  return next;
}

async function expectToRun(program: typeof running) {
  running = program;
  const { actual, expected } = await flows.whereEventsGo(program);
  expect(actual).toEqual(expected);
  const all = (
    await Promise.all(["Trigger", "Subscription", "Sequence", "Parallel"].map((kind) => app.list(kind)))
  ).flat();
  expect(all.map(({ metadata }) => metadata.name).filter((name) => name.includes("temporary"))).toEqual([]);
  expect(await app.project.changesButRetained()).toEqual([]);
}

const ROUNDS: Edits[] = [
  {
    "swap two Triggers' filters": 0,
    "edit a Broker's delivery": 0,
    "edit a Trigger's delivery": 2,
    "edit a branch's delivery": 0,
    "rename a Broker's resource": 0,
    "move a Subscription": 0,
    "insert a step": 1,
    "replace a branch": 0,
  },
  {
    "edit a Broker's delivery": 0,
    "edit a Trigger's delivery": 0,
    "edit a branch's delivery": 2,
    "remove a step": 2,
    "reorder the steps": 0,
    "remove a branch": 0,
  },
];

it.each(ROUNDS.map((edits) => [Object.keys(edits).join(", "), edits] as const))(
  "loses no event: %s",
  async (_, edits) => {
    const next = edited(edits);

    const { accepted, lost, result } = await flows.underEvents(running, next, () =>
      app.write(flows.code(next)).pulumi("up", "--yes", "--refresh"),
    );

    expect(lost, result.output).toEqual([]);
    expect(accepted).toBeGreaterThan(100);
    await expectToRun(next);
  },
);

it("makes just the writes that its preview has planned", async () => {
  const next = edited({
    "edit a Broker's delivery": 2,
    "edit a branch's delivery": 0,
    "swap two Triggers' filters": 0,
  });
  await app.write(flows.code(next)).pulumi("preview", "--save-plan=plan.json");

  await app.project.up("--plan=plan.json");

  await expectToRun(next);
});

it("narrows no filter in an update that has failed elsewhere", async () => {
  const next = edited({ "swap two Triggers' filters": 0 });
  const broken = `new KnativeBroker("broken", { ...here, brokerClass: "Nobody", readyTimeoutSeconds: 2 });`;

  const output = await app.write(flows.code(next) + broken).upFails();

  expect(output).toContain("Trigger lossless/typed-0 keeps its events as they were");
  expect((await app.get("Trigger", "typed-0")).spec.filters[0].any).toHaveLength(2);
  await app.write(flows.code(running)).up();
  await expectToRun(running);
});

it("loses no event where an update is killed on its detours, and the program is then reverted", async () => {
  const next = edited({ "insert a step": 0, "reorder the branches": 0, "swap two Triggers' filters": 0 });
  const killAndRevert = async () => {
    const update = app.write(flows.code(next)).start(UP);
    await until("both detours", async () => {
      const both = await Promise.all([app.get("Sequence", "steps"), app.get("Parallel", "ways")]);
      return both.every(({ spec }) => JSON.stringify(spec).includes("temporary"));
    });
    await update.stop();
    await app.project.start(["cancel", "--yes"]).ended;
    return app.write(flows.code(running)).up();
  };

  const { lost, result } = await flows.underEvents(running, next, killAndRevert);

  expect(lost, result).toEqual([]);
  await expectToRun(running);
});
