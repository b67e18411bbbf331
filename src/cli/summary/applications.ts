// One line for each changed object of an application.
import { type Data, entriesOf } from "../../core/data";
import { code, type Entry, item } from "./markdown";
import { type Action, at, type Change, isHidden } from "./preview";

/** In the order in which they are listed, which puts first what takes an object away. */
const VERBS: Record<Action, string> = {
  delete: "Deletes",
  replace: "Replaces",
  update: "Updates",
  create: "Creates",
  import: "Imports",
  forget: "Stops managing",
};

/** A Service loses its revisions that way, and a Broker or a Trigger the events that it has not yet delivered. */
function isLoss({ action, retained }: Change): boolean {
  return !retained && (action === "delete" || action === "replace");
}

export function destructiveApplicationLines(changes: Change[]): Entry[] {
  return linesOf(changes.filter(isLoss)).map((line) => item("destructive", `**${line}**`));
}

export function applicationLines(changes: Change[]): Entry[] {
  return linesOf(changes.filter((change) => !isLoss(change))).map((line) => item("change", line));
}

function linesOf(changes: Change[]): string[] {
  return Object.entries(VERBS).flatMap(([action, verb]) =>
    changes
      .filter((change) => change.action === action)
      .map((change) => `${verb} ${change.type.split(":").at(-1)} ${nameOf(change)}${newImage(change)}`),
  );
}

/** Where the object's name is a secret or is not known yet, the name of its Pulumi resource stands in. */
function nameOf({ before, after, name }: Change): string {
  const [namespace, own] = ["namespace", "name"].map((field) =>
    readable(at(after, "metadata", field) ?? at(before, "metadata", field)),
  );
  return code(own ? [namespace, own].filter(Boolean).join("/") : name);
}

/** The rest of a spec is not shown, as the env of an app often holds credentials. */
function newImage({ before, after }: Change): string {
  const imageOf = (inputs: Data): string | undefined =>
    readable(entriesOf(at(inputs, "spec", "template", "spec", "containers"))[0]?.image);
  const [from, to] = [imageOf(before), imageOf(after)];
  return from && to && from !== to ? `: image ${code(from)} → ${code(to)}` : "";
}

function readable(value: unknown): string | undefined {
  return typeof value === "string" && !isHidden(value) ? value : undefined;
}
