// What the Kubernetes provider's identity and settings mean for an install.
import { isUnknown } from "../../args/unknown";
import { under } from "../../model/judge";
import { STAMPS } from "../../model/objects";
import { problem, type Problem, type Problems } from "../../model/problems";
import { addsFields, patchesOf } from "../render/patches";
import { ownership, type Situation } from "./situation";

/** The stamp of the default provider, whose URN and id a program cannot see. */
export const DEFAULT_PROVIDER = "default";

export interface ProviderTraits {
  /** `<URN>::<id>`, or `default`. The id is unknown in a preview that creates or replaces the provider. */
  stamp: string;
  /** Whether an alias makes it the default provider's successor, with that one's id. */
  wasDefault: boolean;
  /** Whether the engine replaces a resource that moves to another provider only if the two differ in their cluster. */
  comparedByConfig: boolean;
  /** Whether it takes over an object that exists, as it does unasked up to 4.28. */
  upserts: boolean;
  /** Without server-side apply it refuses every Patch resource. */
  serverSideApply: boolean;
}

/** A provider with which nothing is in the way. */
export const PLAIN_PROVIDER: ProviderTraits = {
  stamp: DEFAULT_PROVIDER,
  wasDefault: false,
  comparedByConfig: false,
  upserts: true,
  serverSideApply: true,
};

function parse(stamp: string): { urn: string; id: string } {
  const end = stamp.lastIndexOf("::");
  return end < 0 ? { urn: stamp, id: stamp } : { urn: stamp.slice(0, end), id: stamp.slice(end + 2) };
}

/** The Operator's Deployments and the custom resources are created last, so before them there is nothing to harm. */
export function hasRunningInstall(situation: Situation): boolean {
  return situation.claimed.some(({ kind }) => kind === "Deployment" || kind.startsWith("Knative"));
}

export function runsUnderThisProvider(situation: Situation): boolean {
  return situation.claimed.some((object) => object.annotations[STAMPS.provider] === situation.provider.stamp);
}

/** Refuses where the stamps alone show that the engine will replace the objects. `children.ts` catches the rest. */
export function checkProviderChange(situation: Situation): Problem[] {
  const { stamp, wasDefault, comparedByConfig } = situation.provider;
  const now = parse(stamp);
  const replaced = situation.claimed.some((object) => {
    const written = object.annotations[STAMPS.provider];
    if (!written || ownership(object, situation) !== "ours" || object.annotations[STAMPS.retained]) return false;
    const before = parse(written);
    const same = before.id === DEFAULT_PROVIDER && wasDefault ? !isUnknown(now.id) : before.id === now.id;
    return !same && (before.urn === now.urn || !comparedByConfig);
  });
  return replaced ? [providerChange(situation)] : [];
}

export function providerChange({ provider }: Situation): Problem {
  const cause =
    "the provider is new or replaced and its cluster is the same, so Pulumi would replace every object, which deletes Knative";
  const fix = [
    "To keep Knative running, take three updates:",
    "1. With the old provider, give the component the resource option retainOnDelete: true.",
    `2. Change the provider.${provider.upserts ? "" : " Run this update with PULUMI_K8S_UPSERT_EXISTING_OBJECTS=true."}`,
    "3. Remove retainOnDelete.",
    "A provider that is only renamed needs an alias instead, and one with a clusterIdentifier is not replaced by an edit.",
    'If the provider is the same and the stack has lost its state, nothing is replaced: waive "provider-change" for one update.',
  ];
  return problem("provider-change", { path: "provider", cause, fix: fix.join("\n") });
}

/** Steps, the removal of Jobs, the annotations of ServiceAccounts and the fields that the Operator lacks are Patch resources. */
export function checkServerSideApply({ plan, schedules, provider }: Situation): Problems {
  if (provider.serverSideApply) return [];
  const hasPatches =
    schedules.some(
      ({ beforeOperator, steps, jobsInTheWay, offCourse }) =>
        offCourse || [...beforeOperator, ...steps, ...jobsInTheWay].length > 0,
    ) ||
    plan.parts.some(
      (part) => Object.keys(part.own.serviceAccounts ?? {}).length > 0 || patchesOf(part).some(addsFields),
    );
  const consequence = hasPatches
    ? "which this update needs for its steps, for serviceAccounts or for a field that the Operator lacks"
    : "so upgrades in steps will be refused, and a destroy may take five minutes longer";
  const cause = `with enableServerSideApply false, the provider refuses to patch an object, ${consequence}`;
  const fix = "Remove that setting from the provider.";
  return under("no-patches", !hasPatches, [problem("client-side-apply", { path: "provider", cause, fix })]);
}
