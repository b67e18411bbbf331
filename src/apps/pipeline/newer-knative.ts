// A field, a choice or an annotation that our tables lack is a mistake on a Knative that the catalog has. On a newer one it may
// be right, as `delivery.backoffMax` is from 1.24 on. There it is passed on with a warning, and the cluster has the last word.
import { CATALOG_MINORS, minorOf } from "../../catalog/releases";
import { isError, judge } from "../../core/judge";
import { problem, type Problem } from "../../core/problems";
import type { RenderedApp } from "../shared/app";
import type { Kind } from "../shared/kind";
import { partOf, titleOf } from "../shared/knative-config";

const NEWEST_MINOR = String(CATALOG_MINORS.at(-1));

export function mayBeNewer(found: Problem): boolean {
  return found.id === "unknown-field" || found.mayBeNewer === true;
}

/** Whether the minor of `version` comes after that of `other`. A version such as `devel` comes after none. */
function isAfter(version: string | undefined, other: string): boolean {
  const [minor] = /\d+\.\d+/.exec(version ?? "") ?? [];
  return minor !== undefined && minor.localeCompare(minorOf(other.replace(/^v/, "")), "en", { numeric: true }) > 0;
}

function stackVersionOf(kind: Kind, { facts }: RenderedApp): string | undefined {
  return facts.parts?.[partOf(kind)]?.version;
}

/** Takes such problems out of `problems`, so that `plan` decides on them. */
function leftToPlan(app: RenderedApp): RenderedApp {
  const problems = app.problems.filter((each) => !mayBeNewer(each));
  return { ...app, problems, undecided: [...(app.undecided ?? []), ...app.problems.filter(mayBeNewer)] };
}

export function underStackVersion(kind: Kind, app: RenderedApp): RenderedApp {
  return isAfter(stackVersionOf(kind, app), NEWEST_MINOR) ? leftToPlan(app) : app;
}

/**
 * For a run that may still learn the version, from a stack or from the cluster. An application that is refused in any case shows
 * all its problems at once, as a misspelt field is often the cause of another.
 */
export function untilVersionIsKnown(kind: Kind, app: RenderedApp): RenderedApp {
  if (stackVersionOf(kind, app) !== undefined || !app.problems.some(mayBeNewer)) return app;
  const waiting = leftToPlan(app);
  return judge(waiting.problems, app).some(isError) ? app : waiting;
}

interface Decision {
  problems: Problem[];
  /** Whether the object is written with something that only a newer Knative may know. */
  passesOn: boolean;
  /** Whether that newer Knative only comes with this update, so that the cluster of a preview would still refuse the object. */
  awaitsUpgrade: boolean;
}

export function decideByVersion(kind: Kind, app: RenderedApp, clusterVersion: string | undefined): Decision {
  const { undecided = [] } = app;
  const version = stackVersionOf(kind, app) ?? clusterVersion;
  if (undecided.length === 0 || !isAfter(version, NEWEST_MINOR))
    return { problems: undecided, passesOn: false, awaitsUpgrade: false };
  const cause = `this is new to knative-stack, which knows Knative up to ${NEWEST_MINOR}, so it is left to ${titleOf(partOf(kind))} ${version}`;
  const problems = undecided.map(({ path, subject, guess }) => {
    const fix = `${guess ? `Did you mean "${guess}"? If not, update` : "Update"} knative-stack to have it checked.`;
    return problem("beyond-catalog", { path, cause, fix, subject });
  });
  return { problems, passesOn: true, awaitsUpgrade: clusterVersion !== undefined && isAfter(version, clusterVersion) };
}
