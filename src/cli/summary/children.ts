// Sorts a preview's changes by component, and tells what each child is for.
import { objectTypesOf } from "../../apps/shared/kind";
import { APP_KINDS } from "../../apps/kinds";
import { RESOURCE_CLASS } from "../../apps/resource";
import { STACK_CLASS, typeToken } from "../../core/component";
import { resourceTypeOf } from "../../core/objects";
import { parseUrn } from "../../core/ownership";
import { applicationChildOf, type Role, type StackChildId, stackChildOf } from "../../core/roles";
import { at, type Change } from "./preview";

const STACK_TYPE = typeToken(STACK_CLASS);

/** The types of the objects that each application registers. A child of another type is the user's own. */
const APP_OBJECTS = new Map(APP_KINDS.map((app) => [typeToken(app.className), objectTypesOf(app).map(resourceTypeOf)]));

/** These children only make a change of an application take effect, and that change is listed by itself. */
const SUPPORTING_ROLES: Role[] = ["repair", "release", "contents", "contentsInUse", "contentsOfRevision"];

export const COMPONENT_TYPES = [STACK_TYPE, ...APP_OBJECTS.keys(), typeToken(RESOURCE_CLASS)];

/** A change of one of a stack's children. */
export interface Child extends Change, StackChildId {
  /** The end of its Pulumi type, such as `Deployment` or `DeploymentPatch`. */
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
    const id = parent.type === STACK_TYPE ? stackChildOf(parent.name, change) : undefined;
    if (id) {
      const child = { ...change, ...id, kind: String(change.type.split(":").at(-1)) };
      if (isSpentPatch(child)) continue;
      const stack = stacks.get(change.parent) ?? { name: parent.name, children: [] };
      stack.children.push(child);
      stacks.set(change.parent, stack);
    } else if (!supportsAnApplication(change, parent)) {
      if (isApplicationObject(change, parent)) applications.push(change);
      else if (!isBookkeeping(change)) others.push(change);
    }
  }
  return { stacks: [...stacks.values()], applications, others };
}

export function nameOf({ before, after }: Child): string {
  return String(at(after, "metadata", "name") ?? at(before, "metadata", "name"));
}

type Parent = ReturnType<typeof parseUrn>;

/**
 * A patch that we retain ourselves, such as a step of the last upgrade, leaves the state without touching the cluster.
 */
function isSpentPatch({ action, kind, role }: Child): boolean {
  return action === "forget" && kind.endsWith("Patch") && role !== "account";
}

function supportsAnApplication(change: Change, parent: Parent): boolean {
  const child = APP_OBJECTS.has(parent.type) ? applicationChildOf(parent.name, change) : undefined;
  return child !== undefined && SUPPORTING_ROLES.includes(child.role);
}

function isApplicationObject({ type }: Change, parent: Parent): boolean {
  if (parent.type === typeToken(RESOURCE_CLASS)) return type.includes(".knative.dev/");
  return APP_OBJECTS.get(parent.type)?.includes(type) ?? false;
}

/** Our components, the Pulumi stack and providers stand for no object of their own. */
function isBookkeeping({ type }: Change): boolean {
  return COMPONENT_TYPES.includes(type) || /^pulumi:(pulumi:Stack$|providers:)/.test(type);
}
