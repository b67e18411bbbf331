// How a schedule is carried out: what each step registers, and that the next waits for its rollout.
import { beforeEach, expect, it, vi } from "vitest";
import { applySteps, registerStep } from "../../src/stack/install/steps";
import { plan } from "../../src/stack/plan";
import { preflight } from "../../src/stack/plan/live/preflight";
import { cluster, WE } from "./live";

const { events, rollouts } = vi.hoisted(() => ({ events: [] as string[], rollouts: { failAt: "" } }));

vi.mock("@pulumi/kubernetes", () => ({
  // The provider has no classes of its own for this group.
  "operator.knative.dev": undefined,
  apiextensions: {
    CustomResourcePatch: class {
      constructor(
        readonly name: string,
        readonly args: any,
        readonly options: any,
      ) {
        events.push(`write ${name}`);
      }
    },
  },
}));
vi.mock("../../src/stack/install/rollouts", () => ({
  async awaitPart(_update, _planned, _patches, write, goal, isWritten) {
    await new Promise(setImmediate);
    events.push(`await ${goal.version} ${isWritten(write.args.metadata)} ${isWritten({ annotations: {} })}`);
    if (goal.version === rollouts.failAt) throw new Error("no rollout");
  },
}));
beforeEach(() => void (events.length = 0));

const at = (version) => ({ version, operator: { version: "1.23" } });
const clusterPlan = preflight(plan(at("1.23")), cluster(at("1.20")), WE);
const [schedule] = clusterPlan.schedules;
const update: any = {
  ...{ name: "k", plan: clusterPlan.plan, masked: clusterPlan.plan, waitsForReadiness: true },
  input: (derive) => derive(clusterPlan.plan, false),
  report: {},
  options: (dependsOn) => ({ dependsOn, protect: true }),
};

it("writes each step after the rollout of the one before, as a retained patch that nothing protects", async () => {
  const [first, second]: any[] = await applySteps(update, schedule, {} as never, ["operator" as any]);

  expect(events).toEqual([
    "write k-serving-step-hop-1.21.3-uid-1",
    "await 1.21.3 true false",
    "write k-serving-step-hop-1.22.1-uid-1",
    "await 1.22.1 true false",
  ]);
  expect([first.args.spec.version, second.args.spec.version]).toEqual(["1.21.3", "1.22.1"]);
  expect(second.options).toEqual({ dependsOn: ["operator", first], retainOnDelete: true, protect: false });
});

it("writes nothing after a step that fails", async () => {
  rollouts.failAt = "1.21.3";

  await expect(applySteps(update, schedule, {} as never, [])).rejects.toThrow("no rollout");
  expect(events.filter((event) => event.startsWith("write"))).toHaveLength(1);
});

it("closes with the program's own spec, and takes the step's mark off", () => {
  const { name, args }: any = registerStep(update, schedule, undefined, []);

  expect([name, args.spec]).toEqual(["k-serving-step-closing-1.23.0-uid-1", schedule.planned.spec]);
  expect(args.metadata.annotations).not.toHaveProperty(["knative-stack/step"]);
});
