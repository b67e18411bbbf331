// What a preview does to each object of an application, the riskiest first.
import type { ObjectName } from "../../core/objects";
import { eventFacts } from "./event-facts";
import { type Fact, RISKS } from "./facts";
import { code, type Entry, item } from "./markdown";
import { type Action, at, type Change, isHidden } from "./preview";
import { serviceFacts } from "./service-facts";

/** Changes of equal risk are listed in this order, so that those which take an object away come first. */
const VERBS: Record<Action, string> = {
  delete: "Deletes",
  replace: "Replaces",
  update: "Updates",
  create: "Creates",
  import: "Imports",
  forget: "Stops managing",
};

/**
 * Whether the object is deleted. A Service then loses its revisions, and a Broker or a Trigger its undelivered events.
 */
function isLoss({ action, retained }: Change): boolean {
  return !retained && (action === "delete" || action === "replace");
}

export function destructiveApplicationLines(changes: Change[]): Entry[] {
  return entriesOf(changes.filter(isLoss), "destructive");
}

export function applicationLines(changes: Change[]): Entry[] {
  return entriesOf(
    changes.filter((change) => !isLoss(change)),
    "change",
  );
}

/**
 * An object's line has its riskiest fact. The others stand under it, and are the first to go from a comment that is too
 * long.
 */
function entriesOf(changes: Change[], rank: "destructive" | "change"): Entry[] {
  const riskOf = (fact: Fact | undefined): number => (fact ? RISKS.indexOf(fact.risk) : RISKS.length);
  return Object.keys(VERBS)
    .flatMap((action) => changes.filter((change) => change.action === action))
    .map((change) => ({ change, facts: factsOf(change).sort((a, b) => riskOf(a) - riskOf(b)) }))
    .sort((a, b) => riskOf(a.facts[0]) - riskOf(b.facts[0]))
    .flatMap(({ change, facts: [first, ...rest] }) => {
      const { kind, namespace, name } = objectOf(change);
      const title = `${VERBS[change.action]} ${kind} ${code([namespace, name].filter(Boolean).join("/"))}`;
      const line = rank === "destructive" ? `**${title}**` : title;
      return [
        { ...item(rank, first ? `${line}: ${first.text}` : line), short: `- ${line}` },
        ...rest.map(({ text }): Entry => ({ rank: "detail", text: `  - ${text}` })),
      ];
    });
}

function factsOf(change: Change): Fact[] {
  if (["delete", "forget"].includes(change.action)) return [];
  if (change.type.endsWith("serving.knative.dev/v1:Service")) return serviceFacts(change);
  return eventFacts(change, objectOf(change));
}

/** Where the object's name is a secret or is not known yet, the name of its Pulumi resource is used. */
export function objectOf({
  before,
  after,
  name,
  type,
}: Pick<Change, "before" | "after" | "name" | "type">): ObjectName {
  const inMetadata = (field: string): string | undefined => {
    const value = at(after, "metadata", field) ?? at(before, "metadata", field);
    return typeof value === "string" && !isHidden(value) ? value : undefined;
  };
  const own = inMetadata("name");
  return { kind: String(type.split(":").at(-1)), name: own ?? name, namespace: own && inMetadata("namespace") };
}
