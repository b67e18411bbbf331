// Settings on a live custom resource that are not the program's.
import type { ComponentPlan } from "../component";
import { problem, type Problem } from "../problems";
import { describeDifferences, specDifferences } from "./differences";
import { describeObject, type LiveResource } from "./facts";

/** For a resource in which Pulumi saw no change. It compares the program with its state, and not with the cluster. */
export function checkDrift({ part, spec }: ComponentPlan, live: LiveResource): Problem[] {
  const edited = specDifferences(live.spec, spec).filter(({ to }) => to !== undefined);
  if (edited.length === 0) return [];
  const cause = `${describeObject(live)} was edited on the cluster, and this update leaves it so`;
  const fix = [
    "From the cluster's value to the program's:",
    describeDifferences(edited),
    "Put the change into the program, or undo it with: pulumi up --refresh",
  ];
  return [problem("drift", part, cause, fix.join("\n"))];
}

/**
 * Settings that stay on the custom resource because another tool owns them. Deleting such a line changes
 * nothing, so this looks even where nothing was written; another value counts only after a write.
 */
export function checkStaleSettings({ part, spec }: ComponentPlan, live: LiveResource, written: boolean): Problem[] {
  const stale = specDifferences(live.spec, spec).filter(
    ({ path, from, to }) => from !== undefined && (written || to === undefined) && path !== "spec.version",
  );
  if (stale.length === 0) return [];
  const command = `kubectl edit ${live.kind.toLowerCase()} -n ${live.namespace} ${live.name}`;
  const cause = `${describeObject(live)} has settings that another tool wrote and the program does not`;
  return [
    problem(
      "stale-setting",
      part,
      cause,
      `${describeDifferences(stale)}\nAdd them to the program, or take them out with: ${command}`,
    ),
  ];
}
