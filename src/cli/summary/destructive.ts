// The changes that take something from the cluster which a revert does not bring back as it was.
import { counted, listed } from "../../core/text";
import { TITLES } from "../../stack/model/spec";
import type { Child, StackChanges } from "./children";
import { code } from "./markdown";
import { at } from "./preview";

const LOSSES = {
  serving: "Knative Services stop answering",
  eventing: "events are no longer delivered",
};

const MOST_NAMED = 3;

function isDestructive({ action, role, retained }: Child): boolean {
  if (retained || !["delete", "replace"].includes(action)) return false;
  // New credentials replace a pull Secret, so only its deletion counts.
  return role === "pullSecret" ? action === "delete" : ["resource", "namespace", "released"].includes(role);
}

export function destructiveLines({ children }: StackChanges): string[] {
  const lost = children.filter(isDestructive);
  return (["delete", "replace"] as const).flatMap((action) => {
    const verb = action === "delete" ? "Deletes" : "Replaces";
    const having = (role: Child["role"]): Child[] =>
      lost.filter((child) => child.action === action && child.role === role);
    const namespaces = having("namespace");
    const secrets = having("pullSecret").filter(({ part }) => !namespaces.some((child) => child.part === part));
    return [
      ...having("resource").flatMap(({ part }) =>
        part === "operator" ? [] : `**${verb} ${TITLES[part]}**: ${LOSSES[part]}`,
      ),
      ...namespaces.map((child) => `**${verb} the namespace ${metadata(child, "name")}**, with all that is in it`),
      ...operatorLoss(verb, having("released")),
      ...secrets.map((child) => `**${verb} the pull Secret** in ${metadata(child, "namespace")}`),
    ];
  });
}

function operatorLoss(verb: string, objects: Child[]): string[] {
  if (objects.length === 0) return [];
  if (objects.some(({ kind }) => kind === "CustomResourceDefinition")) {
    return [`**${verb} the Operator's CRDs**, and so any Serving or Eventing on the cluster`];
  }
  const names = objects.map((child) => code(`${child.kind} ${String(at(child.before, "metadata", "name"))}`));
  return [`**${verb} ${counted(objects.length, "object")} of the Operator**: ${listed(names, MOST_NAMED)}`];
}

function metadata({ before }: Child, field: string): string {
  return code(String(at(before, "metadata", field)));
}
