import { expect, it } from "vitest";
import { judge, under } from "../../src/core/judge";
import { problem } from "../../src/core/problems";
import { plan } from "../../src/stack/plan";
import { lines } from "./support";

const found = (id) => problem(id, { path: "serving.a", cause: "", fix: "", subject: "b:c" });

it.each<[string, string[], string[], string | undefined]>([
  ["unknown-workload", [], [], "error"],
  ["unknown-workload", ["unknown-workload"], [], undefined],
  ["unknown-workload", ["unknown-workload:serving.a"], [], undefined],
  ["unknown-workload", ["unknown-workload:b:c"], [], undefined],
  ["unknown-workload", ["unknown-workload:b", "unknown-workload:", "unknown-service"], [], "error"],
  ["unknown-workload", [], ["foreign-operator"], "warning"],
  ["unknown-workload", [], ["unseen-objects", "unknown-minor"], undefined],
  ["unknown-workload", [], ["preview", "depends-on"], "error"],
  ["kubernetes-version", ["kubernetes-version:any"], [], undefined],
  ["cluster-unreadable", [], ["preview"], "warning"],
  ["prerequisite", [], ["preview"], "error"],
  ["prerequisite", [], ["depends-on"], "warning"],
  ["drift", [], [], "warning"],
])("judges %s with the waivers %j under %j", (id, waivers, circumstances: any, level) => {
  expect(judge([found(id)], { waivers, circumstances })[0]?.level).toBe(level);
});

it("keeps a verdict's level when it is judged again", () => {
  const context = { waivers: [], circumstances: [] };
  const once = judge(under("no-patches", true, [found("client-side-apply")]), context);

  expect(judge(once, context)).toMatchObject([{ level: "warning" }]);
});

it("refuses a misspelt waiver from the environment, and one of a check that is gone", () => {
  expect(lines(plan({}, { skipChecks: ["tls-restart", "in-us:serving", "constructor"] }).problems)).toEqual([
    expect.stringContaining('"tls-restart" is not the id of a check'),
    expect.stringMatching(/^error KNATIVE_STACK_SKIP_CHECKS: "in-us" is not the id of a check.*Did you mean "in-use"/),
    expect.stringContaining('"constructor" is not the id of a check'),
  ]);
});
