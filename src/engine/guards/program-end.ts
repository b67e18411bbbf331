// Refuses a program that lacks or drops a dependency of a component, such as the Broker of a Trigger. Which resources a
// program has is known only at its end, so this check runs then, just before Pulumi deletes those that it lacks.
import * as pulumi from "@pulumi/pulumi";
import { under } from "../../core/judge";
import { describeObject, NAMESPACE, type ObjectRef } from "../../core/objects";
import type { Dependency } from "../../core/owned-objects";
import { ANNOTATIONS, ownership } from "../../core/ownership";
import { problem, type Problem } from "../../core/problems";
import { type KubeObject, liveObject } from "../../kube/objects";
import { hasSkippedApply } from "../../pulumi/program-notes";
import { perRun } from "../../pulumi/run";
import { checkBeforeDeletions } from "../../pulumi/run-end";
import type { ObservedCluster } from "../preflight";
import { findMaker, plannedSpecOf, type Program, RANDOM_SUFFIX, readProgram } from "../program";
import type { Reporter } from "../report";
import { readState } from "../state";
import { adviceFor, type ObservedDependency, readDependencies } from "./dependencies";

/** A component, and the dependencies that preflight has read for it. */
export interface Dependent {
  component: pulumi.Resource;
  report: Reporter;
  cluster: ObservedCluster;
  dependencies: ObservedDependency[];
  /** The outputs of the last update that the component finished. Undefined where there was none. */
  previous: { unretained?: string[] } | undefined;
}

/** The components that wait for the program's end. */
const waiting = perRun((): Promise<Dependent | undefined>[] => []);

/** Call it in the constructor. `dependent` resolves to undefined where the cluster is not read. */
export function checkDependenciesAtEnd(dependent: Promise<Dependent | undefined>): void {
  // The component reports its own failure.
  waiting().push(dependent.catch(() => undefined));
  // One check serves all the components that wait.
  if (waiting().length > 1) return;
  checkBeforeDeletions(async () => {
    const all = (await Promise.all(waiting().splice(0))).filter((each) => each !== undefined);
    const program = readProgram(await hasSkippedApply());
    const results = await Promise.allSettled(all.map((each) => checkDependencies(each, program)));
    return results.flatMap((result): unknown => (result.status === "rejected" ? result.reason : []));
  });
}

/** Throws the component's refusals. `program` is undefined in a plugin. */
export async function checkDependencies(dependent: Dependent, program?: Program): Promise<void> {
  const problems = await Promise.all(
    dependent.dependencies.flatMap((dependency) => [
      checkDependency(dependent, dependency, program),
      ...(dependency.flawIn ? [checkFlaw(dependent, dependency, program)] : []),
    ]),
  );
  dependent.report.problems(problems.flat());
}

async function checkDependency(
  dependent: Dependent,
  dependency: ObservedDependency,
  program: Program | undefined,
): Promise<Problem[]> {
  const { ref, path, user = "it", ifDeleted } = dependency;
  if (ifDeleted && (await isReplaced(dependent, dependency, program))) return [ifDeleted];
  // The update itself may have made what preflight did not find.
  const isStale = !dependency.found && dependency.required && !pulumi.runtime.isDryRun();
  const [now] = isStale
    ? ((await readDependencies(dependent.cluster.client, [dependency]).catch(dependent.report.unreadable)) ?? [])
    : [dependency];
  const found = now?.found;
  const mayBeDropped = found && !isStale && !isPermanent(ref);
  const isLacking = now && !found && dependency.required;
  if (!(mayBeDropped || isLacking) || (await program?.has(ref, found?.metadata.uid, dependent.component))) return [];
  const where = { path, subject: ref.name };
  if (!found) {
    // A plugin cannot see whether the program makes the object, and a first deployment has nothing to harm.
    if (!program && !dependent.previous) return [];
    const cause = `${user} needs ${describeObject(ref)}, which does not exist${program ? " and is not in the program" : " yet"}`;
    const circumstances = !program || program.mayMake(ref) || dependency.mayAppear ? ["unseen-maker" as const] : [];
    return [problem("prerequisite", { ...where, cause, fix: adviceFor(dependency), circumstances })];
  }
  if (!(await isDropped(dependent, dependency, found, program))) return [];
  return under("unseen-maker", program?.hasSkippedApply === true, [ifDeleted ?? deletedInUse(dependency)]);
}

export function deletedInUse({ ref, path, user = "it" }: Pick<Dependency, "ref" | "path" | "user">): Problem {
  const cause = `${user} needs ${describeObject(ref)}, which this update deletes`;
  const fix = [
    "Keep it in the program, or stop using it.",
    `To let go of it and leave it on the cluster, first run one update with the resource option retainOnDelete: true. If you have, waive "in-use:${ref.name}".`,
  ];
  return problem("in-use", { path, subject: ref.name, cause, fix: fix.join("\n") });
}

/** The object is judged as the update leaves it: by the program's resource where it has one, and otherwise by the cluster. */
async function checkFlaw(
  { component, cluster, report }: Dependent,
  dependency: ObservedDependency,
  program: Program | undefined,
): Promise<Problem[]> {
  const isPreview = pulumi.runtime.isDryRun();
  const resource = isPreview ? await program?.resourceFor(dependency.ref, component) : undefined;
  const [now] = isPreview
    ? [dependency]
    : ((await readDependencies(cluster.client, [dependency]).catch(report.unreadable)) ?? []);
  const flaw = dependency.flawIn?.(resource ? await plannedSpecOf(resource) : now?.found?.spec);
  const mayBeMended = isPreview && !resource && program?.mayMake(dependency.ref) !== false;
  return under("unseen-maker", mayBeMended, flaw ? [flaw] : []);
}

/** Only a preview can tell. In `up`, a program learns of a replacement after the deletion. */
async function isReplaced(
  { report }: Dependent,
  { ref, found, isIrreplaceable }: ObservedDependency,
  program: Program | undefined,
): Promise<boolean> {
  if (!isIrreplaceable || !found || !program || !pulumi.runtime.isDryRun()) return false;
  const urns = await program.createdOrReplaced(ref);
  const stored = urns.length > 0 ? await readState(report) : [];
  return stored?.some(({ uid, urn }) => uid === found.metadata.uid && urns.includes(urn)) ?? false;
}

/** Kubernetes lets nobody delete these, so they are no reason to read the state. */
function isPermanent({ kind, name }: ObjectRef): boolean {
  return kind === NAMESPACE.kind && ["default", "kube-system", "kube-public"].includes(name);
}

/**
 * The dependencies that the provider has named, and whose resources lack `retainOnDelete`. When Pulumi replaces such a
 * resource, it deletes the old object by the option as the previous update left it. Our read of the state does not show
 * options, so a component keeps this list among its outputs.
 */
export function unretainedAmong(dependencies: Dependency[]): string[] {
  const autoNamed = dependencies.map(({ ref }) => ref).filter(({ name }) => RANDOM_SUFFIX.test(name));
  return autoNamed.filter((ref) => findMaker(ref)?.retains === false).map(describeObject);
}

/** Whether this update deletes an object that exists, and that the program has no resource for. */
async function isDropped(
  { cluster, previous, report }: Dependent,
  { ref }: Dependency,
  found: KubeObject,
  program: Program | undefined,
): Promise<boolean> {
  const live = liveObject(ref, found);
  if (live.annotations[ANNOTATIONS.retained]) return false;
  if (!program) return ownership(live, cluster) === "ours";
  // The state does not show an auto-named object whose resource was replaced, and which Pulumi is about to delete.
  const maker = live.annotations["pulumi.com/autonamed"] ? program.makerOf(ref) : undefined;
  if (maker) return !maker.retains || previous?.unretained?.includes(describeObject(ref)) === true;
  const stored = await readState(report);
  if (!stored) return ownership(live, cluster) !== "foreign";
  return stored.some(({ uid, urn }) => uid === found.metadata.uid && !program.hides(urn));
}
