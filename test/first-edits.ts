// Seeded first edits: those that remove or swap a field of an object that no update has touched since its create.
import fc from "fast-check";
import { overlay } from "../src/core/merge";

export const WALK_SEED = Number(process.env.KNATIVE_STACK_WALK_SEED ?? 1);

/** The args that a component has before an edit, and those that take their place. */
export type Edit = [before: object, after: object];

/** The args before and after a seeded choice of the edits. The first edit is always among them. */
export function chooseEdits(base: object, [first, ...others]: Edit[], seed = WALK_SEED): Edit {
  const [chosen] = fc.sample(fc.noBias(fc.subarray(others)), { seed, numRuns: 1 });
  const argsWith = (edits: Edit[]) =>
    [first, ...others].reduce((args, edit) => overlay(args, edit[Number(edits.includes(edit))]), base);
  return [argsWith([]), argsWith([first, ...chosen])];
}

/** Whether the provider has created an object with a POST, as it does from 4.29 on, and has not updated it since. */
export function isAsCreated({ metadata }: any): boolean {
  return metadata.managedFields.some(
    ({ manager, operation }) => manager === "pulumi-kubernetes" && operation === "Update",
  );
}

/** What a program decides of an object. */
export function contentOf({ metadata: { labels, annotations = {} }, spec }: any) {
  const ofHistory = /^(knative-stack\/owner|deployment\.kubernetes\.io\/revision|kubectl\.kubernetes\.io\/.*)$/;
  return {
    labels,
    annotations: Object.fromEntries(Object.entries(annotations).filter(([key]) => !ofHistory.test(key))),
    spec,
  };
}
