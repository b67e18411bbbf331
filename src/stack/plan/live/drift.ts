// Settings on a live custom resource that are not the program's.
import { describeObject } from "../../../core/objects";
import { type Problem, problem } from "../../../core/problems";
import { describeDifferences, specDifferences } from "../../model/differences";
import type { LiveResource } from "../../model/facts";
import type { PartPlan } from "../part";

/**
 * Finds edits on the cluster in a resource in which Pulumi saw no change. Pulumi compares the program with its state,
 * and not with the cluster, so it does not notice them.
 */
export function checkDrift({ part, spec }: PartPlan, live: LiveResource): Problem[] {
  const edited = specDifferences(live.spec, spec).filter(({ to }) => to !== undefined);
  if (edited.length === 0) return [];
  const cause = `${describeObject(live)} was edited on the cluster, and this update leaves it so`;
  const fix = [
    "From the cluster's value to the program's:",
    describeDifferences(edited),
    "Put the change into the program, or undo it with: pulumi up --refresh",
  ];
  return [problem("drift", { path: part, cause, fix: fix.join("\n") })];
}

/**
 * Settings that stay on the custom resource because another field manager owns them. A setting that the program lacks
 * is always reported. A setting with another value is reported only after a write, as `checkDrift` reports it
 * otherwise.
 */
export function checkStaleSettings({ part, spec }: PartPlan, live: LiveResource, written: boolean): Problem[] {
  const stale = specDifferences(live.spec, spec).filter(
    ({ path, from, to }) => from !== undefined && (written || to === undefined) && path !== "spec.version",
  );
  if (stale.length === 0) return [];
  const command = `kubectl edit ${live.kind.toLowerCase()} -n ${live.namespace} ${live.name}`;
  const cause = `${describeObject(live)} has settings that another tool wrote and the program does not`;
  const fix = `${describeDifferences(stale)}\nAdd them to the program, or take them out with: ${command}`;
  return [problem("stale-setting", { path: part, cause, fix })];
}
