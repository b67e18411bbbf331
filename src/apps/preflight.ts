// What is read of an application's objects before they are written, and what is refused by that.
import type { Claim, ExclusiveClaim } from "../core/claims";
import { describeObject, refOf } from "../core/objects";
import { type Identity, ownership, STAMPS } from "../core/ownership";
import { problem, type Problems } from "../core/problems";
import type { ClusterClient } from "../kube/client";
import { liveObject } from "../kube/objects";
import { type Kind, objectTypeOf } from "./kind";
import type { AppPlan } from "./plan";
import type { LiveApp } from "./readiness";

export interface AppFacts {
  /** Each of the plan's objects as it was before this update, or undefined where it did not exist. */
  before: (LiveApp | undefined)[];
  /** Whether the cluster has the kind of the component's own object. */
  served: boolean;
}

export async function readApp(client: ClusterClient, { objects }: AppPlan): Promise<AppFacts> {
  const [resource, ...before] = await Promise.all([
    client.resourceOf(objects[0]),
    ...objects.map((object) => client.find<LiveApp>(refOf(object))),
  ]);
  return { before, served: resource !== undefined };
}

export function claimsOfApp({ objects }: AppPlan, { before }: AppFacts): Claim[] {
  return objects.map((object, index) => {
    const [found, { path }] = [before[index], object];
    return { ...refOf(object), path, namedBy: path, replaceable: true, live: found && liveObject(object.kind, found) };
  });
}

/** Both components would write the object, and the removal of either would delete it. */
export function exclusiveClaimsOfApp({ objects }: AppPlan): ExclusiveClaim[] {
  return objects.map((object) => {
    const ref = refOf(object);
    const [group] = ref.apiVersion.split("/");
    const fix = [
      "Keep it in one of the two, or give the other another name.",
      'If an earlier update has deployed both, first run "pulumi state delete" on the resource that goes, as Pulumi would delete the object with it.',
    ];
    return {
      key: `${group} ${describeObject(ref)}`,
      ifTaken(holder) {
        const cause = `${holder} has ${describeObject(ref)} too`;
        return problem("duplicate-object", { path: object.path, cause, fix: fix.join("\n"), subject: ref.name });
      },
    };
  });
}

export function* checkInstalled({ apiVersion }: Kind, { served }: AppFacts): Problems {
  if (served) return;
  const part = apiVersion.startsWith("serving.") ? "Serving" : "Eventing";
  const fix = "Install it. Where a KnativeStack of this program does, add that to dependsOn, and use its provider.";
  yield problem("prerequisite", { path: "provider", cause: `the cluster has no Knative ${part}`, fix });
}

/** The provider would write onto the object, and its other owner would later delete it. */
export function* checkForeign(kind: Kind, claims: Claim[], identity: Identity): Problems {
  for (const { live, path, ...ref } of claims) {
    if (!live || ownership(live, identity) !== "foreign") continue;
    const cause = `${describeObject(live)} exists already, made by ${live.annotations[STAMPS.owner] ?? "another tool or resource"}`;
    const fix = [
      objectTypeOf(kind, ref).ifForeign ?? "Use another name.",
      `To take it over, first make its owner let go of it, as with "pulumi state delete". Then add "already-installed:${live.name}" to skipChecks for one update.`,
    ];
    yield problem("already-installed", { path, cause, fix: fix.join("\n"), subject: live.name });
  }
}
