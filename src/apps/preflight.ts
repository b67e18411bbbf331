// Reads an application's objects before they are written, and refuses to take over what is not the component's.
import * as pulumi from "@pulumi/pulumi";
import { hasUnknown } from "../args/unknown";
import { type ClusterClient, liveObject } from "../cluster/client";
import { asClusterError } from "../cluster/kubeconfig";
import type { LiveObject } from "../model/facts";
import { describeObject, type ObjectRef, STAMPS } from "../model/objects";
import { problem, type Problems } from "../model/problems";
import { ownership } from "../plan/live/situation";
import { clientFor, unreadable } from "../resources/preflight";
import type { ProviderTarget } from "../resources/provider";
import type { Reporter } from "../resources/report";
import { aliasesOf, urnOf } from "../resources/runtime";
import type { AppPlan, PlannedObject } from "./plan/app";
import type { LiveApp } from "./readiness";

export interface AppCluster {
  client: ClusterClient;
  /** Each of the plan's objects as it was before this update, or undefined where it did not exist. */
  before: (LiveApp | undefined)[];
}

export function refTo({ apiVersion, kind, metadata: { name, namespace } }: PlannedObject): ObjectRef {
  return { apiVersion, kind, name, namespace };
}

/** Undefined where the cluster cannot be read, and in a preview that does not know the namespace. */
export async function runPreflight(
  component: pulumi.Resource,
  { objects }: AppPlan,
  target: ProviderTarget,
  report: Reporter,
): Promise<AppCluster | undefined> {
  if (hasUnknown(objects.map(refTo))) return undefined;
  const preview = pulumi.runtime.isDryRun();
  const identity = { urn: await urnOf(component), aliases: await aliasesOf(component) };
  try {
    const client = clientFor(target);
    const before = await Promise.all(objects.map((object) => client.find<LiveApp>(refTo(object))));
    // A preview may be the one that installs Knative.
    if (!preview && !before[0])
      report.problems(checkInstalled(objects[0], await client.discover(objects[0].apiVersion)));
    report.problems(
      objects.flatMap(({ kind, path }, index) => {
        const live = before[index] && liveObject(kind, before[index]);
        return live ? [...checkOwner(live, ownership(live, identity), path)] : [];
      }),
    );
    return { client, before };
  } catch (error) {
    const consequence = preview ? "This preview is not checked against the cluster." : "Nothing was changed.";
    report.problems([unreadable(asClusterError(error), consequence)]);
    return undefined;
  }
}

function* checkInstalled({ apiVersion, kind }: PlannedObject, served: { kind: string }[]): Problems {
  if (served.some((each) => each.kind === kind)) return;
  const part = apiVersion.startsWith("serving.") ? "Serving" : "Eventing";
  const fix = "Install it. Where a KnativeStack of this program does, add that to dependsOn, and use its provider.";
  yield problem("prerequisite", { path: "provider", cause: `the cluster has no Knative ${part}`, fix });
}

/** The provider would write onto the object, and its other owner would later delete it. */
function* checkOwner(live: LiveObject, whose: ReturnType<typeof ownership>, path: string): Problems {
  const [owner, subject] = [live.annotations[STAMPS.owner], live.name];
  if (whose === "sibling") {
    const cause = `${describeObject(live)} belongs to ${JSON.stringify(owner)}, and Pulumi would delete it along with that`;
    const fix = [
      `If you renamed or moved the component, add the resource option aliases: [${JSON.stringify(owner)}].`,
      "Otherwise use another name, or remove it from its owner in an update of its own.",
    ];
    yield problem("renamed", { path, cause, fix: fix.join("\n"), subject });
  } else if (whose === "foreign") {
    const cause = `${describeObject(live)} exists already, made by ${owner ?? "another tool or resource"}`;
    const fix = [
      live.kind === "ClusterDomainClaim" ? "To use that claim, set claimDomains to false." : "Use another name.",
      `To take it over, first make its owner let go of it, as with "pulumi state delete". Then add "already-installed:${subject}" to skipChecks for one update.`,
    ];
    yield problem("already-installed", { path, cause, fix: fix.join("\n"), subject });
  }
}
