// What is refused of an update that deletes some objects.
import { groupsOf } from "../../core/data";
import { isWaived, under } from "../../core/judge";
import { describeObject, isSameObject, type ObjectRef } from "../../core/objects";
import { ANNOTATIONS, parseUrn } from "../../core/ownership";
import { problem, type Problem } from "../../core/problems";
import { listed } from "../../core/text";
import { deletedInUse } from "../../engine/guards/program-end";
import type { Program } from "../../engine/program";
import { type Reporter, unreadable } from "../../engine/report";
import { readState, type StoredObject } from "../../engine/state";
import type { Update } from "../../engine/update";
import { asClusterError, type ClusterError } from "../../kube/errors";
import type { AppPlan } from "../pipeline/plan";
import { leadsTo } from "../shared/addresses";
import { classOf, type Doomed, findOnClusters, mayTakeEvents } from "./doomed";
import { readUsers, type User, uses } from "./users";

const MOST_NAMED = 5;

/** A program that has run to its end. */
interface Ended {
  apps: Update<AppPlan>[];
  program: Program;
  stored: StoredObject[];
  waivers: string[];
  /** A reporter for a component that the program no longer has. Without a name, it is for the stack as a whole. */
  reportAs(name?: string, className?: string): Reporter;
}

/** Gives an error for each refusal. */
export async function checkDeleted(deleted: StoredObject[], ended: Ended): Promise<unknown[]> {
  const { apps, program, stored, waivers, reportAs } = ended;
  // Only an application's own object shows whether it is retained, so no other is refused for the sake of outsiders.
  const isGuarded = (object: StoredObject): boolean =>
    classOf(object) !== undefined && !isWaived(waivers, "in-use", object.name);
  const hasUrls = apps.some(({ plan }) => plan.destinationUrls.length > 0);
  const candidates = deleted.filter((each) => mayTakeEvents(each) && (hasUrls || isGuarded(each)));
  const { doomed, failure } = await findOnClusters(candidates);

  const refuse = async (report: Reporter, problems: Problem[]): Promise<void> =>
    report.problems(under("unseen-maker", program.hasSkippedApply, problems));
  const checkCluster = async (same: [Doomed, ...Doomed[]]): Promise<unknown[]> => {
    const users = await readUsers(same[0].client, same, stored, program).catch((error: unknown) =>
      refuse(reportAs(), [unchecked(asClusterError(error))]),
    );
    return errorsOf(
      same.map((each) => refuse(reportAs(componentNameOf(each), classOf(each)), checkUsers(each, users ?? []))),
    );
  };
  return errorsOf([
    ...apps.map((app) => refuse(app.report, checkUrls(app, doomed))),
    ...groupsOf(doomed.filter(isGuarded), ({ client }) => client.server).map(checkCluster),
    refuse(reportAs(), failure ? [unchecked(failure)] : []),
  ]);
}

/** For a plugin. `previous` is the object that an application moves away from. */
export async function checkMove(previous: ObjectRef, report: Reporter): Promise<void> {
  const stored = (await readState(report)) ?? [];
  const deleted = stored.filter(
    (each) => isSameObject(each, previous) && classOf(each) && !each.annotations[ANNOTATIONS.retained],
  );
  const { doomed, failure } = await findOnClusters(deleted);
  if (failure) report.problems([unchecked(failure)]);
  for (const each of doomed) {
    const users = await readUsers(each.client, [each], stored, undefined).catch(report.unreadable);
    report.problems(checkUsers(each, users ?? []));
  }
}

function checkUrls({ cluster, plan }: Update<AppPlan>, doomed: Doomed[]): Problem[] {
  const { namespace } = plan.main.metadata;
  return plan.destinationUrls.flatMap(({ url, path, user }) =>
    doomed
      .filter(({ client }) => client.server === cluster?.client.server)
      .filter(({ addresses }) => addresses.some((address) => leadsTo(url, address, namespace)))
      .map((ref) => deletedInUse({ ref, path, user })),
  );
}

function checkUsers(doomed: Doomed, all: User[]): Problem[] {
  return groupsOf(
    all.filter((user) => uses(user, doomed)),
    ({ isHidden }) => String(isHidden),
  ).flatMap((users) => {
    const names = listed(users.map(({ ref }) => describeObject(ref)).sort(), MOST_NAMED);
    const cause = `${names} ${users.length > 1 ? "need" : "needs"} ${describeObject(doomed)}, which this update deletes`;
    const fix = [
      `Keep the ${doomed.kind} under that name until nothing on the cluster points at it. "knative-stack status -A" shows who sends events to whom.`,
      `To delete it all the same, run one update with KNATIVE_STACK_SKIP_CHECKS=in-use:${doomed.name}.`,
    ];
    const found = problem("in-use", { path: "name", cause, fix: fix.join("\n"), subject: doomed.name });
    return under("unseen-maker", users[0].isHidden, [found]);
  });
}

function unchecked({ message }: ClusterError): Problem {
  return unreadable(message, "It is not known whether anything uses what this update deletes.");
}

function componentNameOf({ annotations, name }: Doomed): string {
  return parseUrn(annotations[ANNOTATIONS.owner] ?? "").name || name;
}

/** The error of each check that throws, and the errors that the others give. */
async function errorsOf(checks: Promise<unknown[] | void>[]): Promise<unknown[]> {
  const results = await Promise.allSettled(checks);
  return results.flatMap((result): unknown => (result.status === "rejected" ? result.reason : (result.value ?? [])));
}
