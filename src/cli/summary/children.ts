// Sorts a preview's changes by component, and tells what each child is for.
import { objectTypesOf } from "../../apps/shared/kind";
import { APP_KINDS } from "../../apps/kinds";
import { RESOURCE_CLASS } from "../../apps/resource";
import type { Part } from "../../catalog/types";
import { STACK_CLASS, typeToken } from "../../core/component";
import { resourceTypeOf } from "../../core/objects";
import { parseUrn } from "../../core/ownership";
import { at, type Change } from "./preview";

const STACK_TYPE = typeToken(STACK_CLASS);

/** The types of the objects that each application registers. A child of another type is the user's own. */
const APP_OBJECTS = new Map(APP_KINDS.map((app) => [typeToken(app.className), objectTypesOf(app).map(resourceTypeOf)]));

/** The children that only make a change of an application take effect: a repair, and a revision's contents with their owners. */
const SERVES_A_CHANGE = /Patch .*-renew-\w+$|:(ConfigMap|Secret)(Patch)? .*-(files|secrets)(-in-use|-of-revision)?$/;

export const COMPONENT_TYPES = [STACK_TYPE, ...APP_OBJECTS.keys(), typeToken(RESOURCE_CLASS)];

/** By the child's kind and its name after the part, as `stack/install` registers them. The first match counts. */
const ROLES = {
  resource: /^Knative(Serving|Eventing) $/,
  step: /^Knative(Serving|Eventing)Patch -step-/,
  namespace: /^Namespace -namespace$/,
  pullSecret: /^Secret -pull-secret$/,
  aggregatedRole: /^ClusterRole(Patch)? -role-/,
  account: /^ServiceAccountPatch -account-/,
  manifest: /^(ConfigMap|Secret) -manifest-/,
  drain: /^(ConfigMap|DeploymentPatch) -drain/,
  fields: /^(Deployment|StatefulSet|Service)Patch -fields-/,
  job: /^JobPatch -expire-/,
  budget: /^PodDisruptionBudget -budget-/,
  trust: /^(Certificate|ConfigMap) -issuer-(trust|bundle)$/,
  issuer: /^(ClusterIssuer|Certificate) -issuer-/,
  /** An object of the Operator's release, named after its kind. */
  released: /^(\w+) -\1-/i,
};

type Role = keyof typeof ROLES;

export interface Child extends Change {
  part: Part | "operator";
  role: Role;
  kind: string;
}

export interface StackChanges {
  name: string;
  children: Child[];
}

export function groupChanges(changes: Change[]): { stacks: StackChanges[]; applications: Change[]; others: Change[] } {
  const stacks = new Map<string, StackChanges>();
  const applications: Change[] = [];
  const others: Change[] = [];
  for (const change of changes) {
    const parent = parseUrn(change.parent);
    const child = parent.type === STACK_TYPE ? asChild(change, parent.name) : undefined;
    const isOtherKind = parent.type === typeToken(RESOURCE_CLASS) && change.type.includes(".knative.dev/");
    if (APP_OBJECTS.has(parent.type) && SERVES_A_CHANGE.test(`${change.type} ${change.name}`)) {
      // The change of the application itself is listed.
    } else if (isOtherKind || APP_OBJECTS.get(parent.type)?.includes(change.type)) {
      applications.push(change);
    } else if (!child) {
      if (!COMPONENT_TYPES.includes(change.type) && !/^pulumi:(pulumi:Stack$|providers:)/.test(change.type))
        others.push(change);
    } else if (!(
      child.action === "forget" && /^(Knative\w+|ClusterRole|Job|Deployment|StatefulSet|Service)Patch$/.test(child.kind)
    )) {
      const stack = stacks.get(change.parent) ?? { name: parent.name, children: [] };
      stack.children.push(child);
      stacks.set(change.parent, stack);
    }
  }
  return { stacks: [...stacks.values()], applications, others };
}

export function nameOf({ before, after }: Child): string {
  return String(at(after, "metadata", "name") ?? at(before, "metadata", "name"));
}

/** Undefined for a resource that the user gave the component as its parent. */
function asChild(change: Change, stack: string): Child | undefined {
  // After a rename, a child that is on its way out still has the old name in front.
  const own = change.name.startsWith(`${stack}-`) ? change.name.slice(stack.length) : change.name;
  const [, part, rest] = /-(operator|serving|eventing)(-.*|)$/.exec(own) ?? [];
  const kind = String(change.type.split(":").at(-1));
  const role = (Object.keys(ROLES) as Role[]).find((each) => ROLES[each].test(`${kind} ${rest}`));
  return part && role ? { ...change, part: part as Child["part"], role, kind } : undefined;
}
