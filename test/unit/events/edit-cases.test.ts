import { expect, it } from "vitest";
import { editCases } from "../../edit-cases";

it("has a value to try on real Knative for each arg of each kind", () => {
  const cases = editCases();

  expect(cases.filter(({ states }) => states.length < 2).map(({ kind, arg }) => `${kind}.${arg}`)).toEqual([]);
  expect(cases.map(({ kind, arg }) => `${kind}.${arg}`)).toContain("Parallel.branches.0.delivery.deadLetter.uri");
});
