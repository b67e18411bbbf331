// The guards that decide by the stamps alone, before any child is written.
import { groupsOf } from "../../core/data";
import { judge } from "../../core/judge";
import { describeObject } from "../../core/objects";
import { ownership, STAMPS, waysToChangeProvider, wouldBeDeleted } from "../../core/ownership";
import { type Problem, problem } from "../../core/problems";
import { type Claimant, liveObjects } from "./claimed";

export function guardClaims(claimant: Claimant): Problem[] {
  return [...checkRenamed(claimant), ...checkProviderChange(claimant)];
}

/** Pulumi would write each object under the new URN, and then delete it under the old one. */
function checkRenamed(claimant: Claimant): Problem[] {
  const found = claimant.claims.flatMap(({ live, transferable, namedBy = "name" }) => {
    if (!live || transferable || ownership(live, claimant) !== "sibling") return [];
    const owner = JSON.stringify(live.annotations[STAMPS.owner]);
    const cause = `${describeObject(live)} belongs to ${owner}, and Pulumi would delete ${claimant.type.runs} along with that old name`;
    const fix = [
      `If you renamed or moved the component, add the resource option aliases: [${owner}].`,
      "Otherwise use another name, or remove it from its owner in an update of its own.",
    ];
    return problem("renamed", { path: namedBy, cause, fix: fix.join("\n"), subject: live.name });
  });
  // One alias mends all the objects of one owner, so only the first of them is named.
  const unwaived = judge(found, { waivers: claimant.waivers, circumstances: [] });
  return groupsOf(unwaived, ({ fix }) => fix).map(([first]) => first);
}

function parseStamp(stamp: string): { urn: string; id: string } {
  const end = stamp.lastIndexOf("::");
  return end < 0 ? { urn: stamp, id: stamp } : { urn: stamp.slice(0, end), id: stamp.slice(end + 2) };
}

/**
 * A provider that is replaced takes all its resources along. Whether a move to another provider does so is for that
 * provider to say, so only the guards after the writes can tell.
 */
function checkProviderChange(claimant: Claimant): Problem[] {
  const now = parseStamp(claimant.provider.stamp);
  const replaced = liveObjects(claimant).some((live) => {
    const written = live.annotations[STAMPS.provider];
    if (!written || !wouldBeDeleted(live, claimant)) return false;
    const before = parseStamp(written);
    return before.urn === now.urn && before.id !== now.id;
  });
  return replaced ? [providerChange(claimant)] : [];
}

export function providerChange({ provider, type }: Claimant): Problem {
  const cause = `the provider is new or replaced and its cluster is the same, so Pulumi would replace every object, which deletes ${type.runs}`;
  const fix = [
    `To keep ${type.runs} running, take three updates:`,
    ...waysToChangeProvider(provider),
    'If the provider is the same and the stack has lost its state, nothing is replaced: waive "provider-change" for one update.',
  ];
  return problem("provider-change", { path: "provider", cause, fix: fix.join("\n") });
}
