// What each child resource is for. One table gives a child its name, and lets `summary` tell the role from that name.
// The names are in users' states, so a changed one needs an alias.

/** How the children of one role are named, and of which kinds they are. */
export interface Naming {
  /** What follows the component's name and, in a stack, the part. `<subject>` tells the children of one role apart. */
  name: string;
  /** The Kubernetes kinds of their objects. Left out, any kind will do. */
  kinds?: readonly string[];
  /** Whether they are patches, such as a DeploymentPatch, and not whole objects. */
  isPatch?: boolean;
  /**
   * The subjects that occur, or "kind" where each starts with the object's kind in lower case. Left out, any will do.
   */
  subjects?: readonly string[] | "kind";
}

const CUSTOM_RESOURCES = ["KnativeServing", "KnativeEventing"];

/** For example, `budget` names `knative-eventing-budget-mt-broker-filter` in a stack that is called `knative`. */
export const STACK_ROLES = {
  /** The KnativeServing or KnativeEventing. */
  resource: { name: "", kinds: CUSTOM_RESOURCES },
  /** A write of that custom resource before its final one, as for each minor version of an upgrade. */
  step: { name: "step-<subject>", kinds: CUSTOM_RESOURCES, isPatch: true },
  namespace: { name: "namespace", kinds: ["Namespace"] },
  pullSecret: { name: "pull-secret", kinds: ["Secret"] },
  /** A ClusterRole that gathers the rules of others, or whose rules the Operator's role gathers. */
  aggregatedRole: { name: "role-<subject>", kinds: ["ClusterRole"] },
  /** Writes an aggregated ClusterRole again that the Operator has deleted. */
  restoredRole: { name: "role-<subject>", kinds: ["ClusterRole"], isPatch: true },
  /** The user's annotations on one of Knative's ServiceAccounts. */
  account: { name: "account-<subject>", kinds: ["ServiceAccount"], isPatch: true },
  /** A file of manifests that is mounted into the Operator. */
  manifest: { name: "manifest-<subject>", kinds: ["ConfigMap", "Secret"] },
  /** The ConfigMap whose deletion lasts until the pods have drained. */
  drain: { name: "drain", kinds: ["ConfigMap"] },
  /** Makes that ConfigMap an owner of a Deployment. */
  drainOwner: { name: "drain-<subject>", kinds: ["Deployment"], isPatch: true },
  /** The fields of a workload or a Service that the Operator's spec cannot set. */
  fields: { name: "fields-<subject>", kinds: ["Deployment", "StatefulSet", "Service"], isPatch: true },
  /** Makes a migration Job expire, so that the Operator can create it anew. */
  job: { name: "expire-<subject>", kinds: ["Job"], isPatch: true },
  budget: { name: "budget-<subject>", kinds: ["PodDisruptionBudget"] },
  /** Our own CA, as Knative's default ClusterIssuer. */
  issuer: { name: "issuer-<subject>", kinds: ["ClusterIssuer", "Certificate"], subjects: ["root", "ca", "default"] },
  /** Makes Eventing trust the CA behind Serving's cluster-local TLS. */
  trust: { name: "issuer-<subject>", kinds: ["Certificate", "ConfigMap"], subjects: ["trust", "bundle"] },
  /** An object of the Operator's release. The subject is `<kind>-<name>`. */
  released: { name: "<subject>", subjects: "kind" },
} as const satisfies Record<string, Naming>;

const ACCESS_KINDS = ["ServiceAccount", "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"];

const CONTENTS = { kinds: ["ConfigMap", "Secret"], subjects: ["files", "secrets"] } as const;

/**
 * For example, `domain` names `shop-domain-example.com` for a Service that is called `shop`. The first that fits
 * counts.
 */
export const APPLICATION_ROLES = {
  domainClaim: { name: "claim-<subject>", kinds: ["ClusterDomainClaim"] },
  domain: { name: "domain-<subject>", kinds: ["DomainMapping"] },
  /** A Kafka Broker's settings. */
  kafkaConfig: { name: "kafka-config", kinds: ["ConfigMap"] },
  /** What lets an ApiServerSource watch its kinds. */
  access: { name: "<subject>", kinds: ACCESS_KINDS, subjects: "kind" },
  /** The ConfigMap with a pod's files, or the Secret with its secret variables. */
  contents: { name: "<subject>", ...CONTENTS },
  /** Makes the application's object an owner of the contents that it uses now. */
  contentsInUse: { name: "<subject>-in-use", ...CONTENTS, isPatch: true },
  /** Makes a revision an owner of its contents. */
  contentsOfRevision: { name: "<subject>-of-revision", ...CONTENTS, isPatch: true },
  /** Makes an edit take effect with no event lost: a step, a temporary object, or the repair of a derived object. */
  repair: { name: "renew-<subject>", isPatch: true },
  /** A write of a release: a step of the traffic, its end, the verdict, or the waking of a revision. */
  release: { name: "release-<subject>", kinds: ["Service", "Revision"], isPatch: true },
  /** The application's own object. The subject is `<kind>`, or after a move `<kind>-<namespace>/<name>`. */
  object: { name: "<subject>", subjects: "kind" },
} as const satisfies Record<string, Naming>;

export type StackRole = keyof typeof STACK_ROLES;
export type ApplicationRole = keyof typeof APPLICATION_ROLES;
export type Role = StackRole | ApplicationRole;

const ROLES: Record<Role, Naming> = { ...STACK_ROLES, ...APPLICATION_ROLES };

const PARTS = ["operator", "serving", "eventing"] as const;

export interface ChildId {
  role: Role;
  /** Only a stack's children have one. */
  part?: (typeof PARTS)[number];
  subject?: string;
}

export interface StackChildId extends ChildId {
  role: StackRole;
  part: (typeof PARTS)[number];
}

/** The name of a child's Pulumi resource. */
export function childName(component: string, { role, part, subject = "" }: ChildId): string {
  const ending = ROLES[role].name.replace("<subject>", () => subject);
  return [component, part, ending].filter(Boolean).join("-");
}

/** A resource as a preview lists it. */
interface Resource {
  name: string;
  /** Such as `kubernetes:apps/v1:DeploymentPatch`. */
  type: string;
}

/** The inverse of `childName` for a stack. Undefined for a resource of the user's that has the stack as its parent. */
export function stackChildOf(component: string, resource: Resource): StackChildId | undefined {
  return childOf(STACK_ROLES, `(?<part>${PARTS.join("|")})`, component, resource) as StackChildId | undefined;
}

/** The inverse of `childName` for an application. Undefined for a resource of the user's. */
export function applicationChildOf(component: string, resource: Resource): ChildId | undefined {
  return childOf(APPLICATION_ROLES, "", component, resource);
}

function childOf(
  roles: Partial<Record<Role, Naming>>,
  partPattern: string,
  component: string,
  { name, type }: Resource,
): ChildId | undefined {
  const className = type.slice(type.lastIndexOf(":") + 1);
  const kind = className.replace(/Patch$/, "");
  const isPatch = kind !== className;
  const candidates = Object.entries(roles).filter(
    ([, naming]) => (naming.isPatch ?? false) === isPatch && (naming.kinds?.includes(kind) ?? true),
  );
  // After a rename, a child that is about to be deleted still starts with the component's old name, which may be any.
  for (const start of [escaped(component), ".*?"]) {
    for (const [role, naming] of candidates) {
      const pattern = [start, partPattern, endingPattern(naming, kind)].filter(Boolean).join("-");
      const match = new RegExp(`^${pattern}$`, "s").exec(name);
      if (match) return { role: role as Role, ...match.groups };
    }
  }
  return undefined;
}

function endingPattern({ name, subjects }: Naming, kind: string): string {
  const subject = subjects === "kind" ? `${escaped(kind.toLowerCase())}(?:-.+)?` : (subjects?.join("|") ?? ".+");
  return name.replace("<subject>", () => `(?<subject>${subject})`);
}

function escaped(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
