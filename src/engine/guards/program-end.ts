// Refuses a program that lacks or drops what a component needs. That is known only at its end, before the engine deletes.
import * as pulumi from "@pulumi/pulumi";
import type { Need } from "../../core/claims";
import { describeObject, NAMESPACE, type ObjectRef } from "../../core/objects";
import { ownership, STAMPS } from "../../core/ownership";
import { type Problem, problem } from "../../core/problems";
import { type KubeObject, liveObject } from "../../kube/objects";
import type { ClaimedCluster } from "../preflight";
import { type Program, RANDOM_SUFFIX, readProgram } from "../program";
import { hasSkippedApply } from "../program-notes";
import type { Reporter } from "../report";
import { checkBeforeDeletions } from "../run-end";
import { perRun } from "../sdk";
import { readState } from "../state";
import { adviceFor, type FoundNeed, readNeeds } from "./needs";

interface Needy {
  component: pulumi.Resource;
  report: Reporter;
  cluster: ClaimedCluster;
  needs: FoundNeed[];
  /** What the last update that the component finished has recorded. */
  earlier?: { unretained?: string[] };
}

/** The components that wait for the program's end. */
const waiting = perRun((): Promise<Needy | undefined>[] => []);

/** Call it in the constructor. */
export function checkNeedsAtEnd(needy: Promise<Needy | undefined>): void {
  // The component reports its own failure.
  if (waiting().push(needy.catch(() => undefined)) > 1) return;
  checkBeforeDeletions(async () => {
    const all = (await Promise.all(waiting().splice(0))).filter((each) => each !== undefined);
    const program = readProgram(await hasSkippedApply());
    const checks = all.map(async (each) => {
      const problems = await Promise.all(each.needs.map((need) => checkNeed(each, need, program)));
      each.report.problems(problems.flat());
    });
    const results = await Promise.allSettled(checks);
    return results.flatMap((result): unknown => (result.status === "rejected" ? result.reason : []));
  });
}

/** `program` is undefined in a plugin. */
async function checkNeed(needy: Needy, need: FoundNeed, program: Program | undefined): Promise<Problem[]> {
  const { ref, path, user = "it" } = need;
  // The update itself may have made what preflight did not find.
  const isStale = !need.found && need.required && !pulumi.runtime.isDryRun();
  const [now] = isStale
    ? ((await readNeeds(needy.cluster.client, [need]).catch(needy.report.unreadable)) ?? [])
    : [need];
  const found = now?.found;
  const inDoubt = now && (found ? !isStale && !isPermanent(ref) : need.required);
  if (!inDoubt || (await program?.has(ref, found?.metadata.uid, needy.component))) return [];
  const where = { path, subject: ref.name };
  if (!found) {
    if (!program && !needy.earlier) return [];
    const cause = `${user} needs ${describeObject(ref)}, which does not exist${program ? " and is not in the program" : " yet"}`;
    const circumstances = !program || program.mayMake(ref) || need.mayAppear ? ["unseen-maker" as const] : [];
    return [problem("prerequisite", { ...where, cause, fix: adviceFor(need), circumstances })];
  }
  if (!(await isDropped(needy, need, found, program))) return [];
  const cause = `${user} needs ${describeObject(ref)}, which this update deletes`;
  const fix = [
    "Keep it in the program, or stop using it.",
    `To let go of it and leave it on the cluster, first run one update with the resource option retainOnDelete: true. If you have, waive "in-use:${ref.name}".`,
  ];
  const circumstances = program?.hasSkippedApply ? ["unseen-maker" as const] : [];
  return [problem("in-use", { ...where, cause, fix: fix.join("\n"), circumstances })];
}

/** Kubernetes lets nobody delete these, so they are no reason to read the state. */
function isPermanent({ kind, name }: ObjectRef): boolean {
  return kind === NAMESPACE.kind && ["default", "kube-system", "kube-public"].includes(name);
}

/**
 * The needs that Pulumi would delete were their resources to be replaced. It goes by the option as the last update left
 * it, which the state does not show, so a component keeps this list among its outputs.
 */
export function unretainedAmong(needs: Need[]): string[] {
  const autoNamed = needs.map(({ ref }) => ref).filter(({ name }) => RANDOM_SUFFIX.test(name));
  const program = autoNamed.length > 0 ? readProgram() : undefined;
  return autoNamed.filter((ref) => program?.makerOf(ref)?.retains === false).map(describeObject);
}

/** Whether Pulumi deletes an object that the program does not have. */
async function isDropped(
  { cluster, earlier, report }: Needy,
  { ref }: Need,
  found: KubeObject,
  program: Program | undefined,
): Promise<boolean> {
  const live = liveObject(ref, found);
  if (live.annotations[STAMPS.retained]) return false;
  if (!program) return ownership(live, cluster) === "ours";
  // The state does not show what has been replaced and is still to be deleted.
  const maker = live.annotations["pulumi.com/autonamed"] ? program.makerOf(ref) : undefined;
  if (maker) return !maker.retains || earlier?.unretained?.includes(describeObject(ref)) === true;
  const stored = await readState(report);
  if (!stored) return ownership(live, cluster) !== "foreign";
  return stored.some(({ uid, urn }) => uid === found.metadata.uid && !program.hides(urn));
}
