// The guards that run before any child is written. They go by the owner and provider annotations on the cluster.
import { groupsOf } from "../../core/data";
import { judge } from "../../core/judge";
import { describeObject } from "../../core/objects";
import { ownership, ANNOTATIONS, waysToChangeProvider, wouldBeDeleted } from "../../core/ownership";
import { type Problem, problem } from "../../core/problems";
import { type Owner, liveObjects } from "./owner";

export function guardOwnedObjects(owner: Owner): Problem[] {
  return [...checkRenamed(owner), ...checkProviderChange(owner)];
}

/**
 * After a rename without an alias, Pulumi would write each object under the new URN, and then delete it under the old
 * one.
 */
function checkRenamed(owner: Owner): Problem[] {
  const found = owner.ownedObjects.flatMap(({ live, transferable, namedBy = "name" }) => {
    if (!live || transferable || ownership(live, owner) !== "sibling") return [];
    const ownerUrn = JSON.stringify(live.annotations[ANNOTATIONS.owner]);
    const cause = `${describeObject(live)} belongs to ${ownerUrn}, and Pulumi would delete ${owner.type.runs} along with that old name`;
    const fix = [
      `If you renamed or moved the component, add the resource option aliases: [${ownerUrn}].`,
      "Otherwise use another name, or remove it from its owner in an update of its own.",
    ];
    return problem("renamed", { path: namedBy, cause, fix: fix.join("\n"), subject: live.name });
  });
  // One alias mends all the objects of one owner, so only the first of them is named.
  const unwaived = judge(found, { waivers: owner.waivers, circumstances: [] });
  return groupsOf(unwaived, ({ fix }) => fix).map(([first]) => first);
}

/** Splits `<URN>::<id>`. The default provider's reference has neither, and stands for both. */
function parseProviderReference(reference: string): { urn: string; id: string } {
  const end = reference.lastIndexOf("::");
  if (end < 0) return { urn: reference, id: reference };
  return { urn: reference.slice(0, end), id: reference.slice(end + 2) };
}

/**
 * When a provider is replaced, it keeps its URN and gets a new id, and Pulumi replaces all its resources. With a move
 * to a provider of another URN, the new provider decides whether they are replaced, so only `checkCreatedAgain` can
 * tell.
 */
function checkProviderChange(owner: Owner): Problem[] {
  const now = parseProviderReference(owner.provider.reference);
  const replaced = liveObjects(owner).some((live) => {
    const written = live.annotations[ANNOTATIONS.provider];
    if (!written || !wouldBeDeleted(live, owner)) return false;
    const before = parseProviderReference(written);
    return before.urn === now.urn && before.id !== now.id;
  });
  return replaced ? [providerChange(owner)] : [];
}

export function providerChange({ provider, type }: Owner): Problem {
  const cause = `the provider is new or replaced and its cluster is the same, so Pulumi would replace every object, which deletes ${type.runs}`;
  const fix = [
    `To keep ${type.runs} running, take three updates:`,
    ...waysToChangeProvider(provider),
    'If the provider is the same and the stack has lost its state, nothing is replaced: waive "provider-change" for one update.',
  ];
  return problem("provider-change", { path: "provider", cause, fix: fix.join("\n") });
}
