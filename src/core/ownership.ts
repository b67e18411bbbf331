// Whose an object on a cluster is, by the stamps that our components write on theirs.
import type { LiveObject } from "./objects";

/** The annotations that we write. They are stored on clusters, so their names are fixed. */
export const ANNOTATIONS = {
  /** The URN of the component that manages the object. */
  owner: "knative-stack/owner",
  /** Present while Pulumi would leave the object in place if the program dropped it. */
  retained: "knative-stack/retained",
  /** The name of the step that last wrote a custom resource. The resource's own write removes it. */
  step: "knative-stack/step",
  /** The provider that wrote the object. It is on the custom resources and the Operator's Deployments. */
  provider: "knative-stack/provider",
  /** Present on an application's object that took the place of one with another name or namespace. */
  moved: "knative-stack/moved",
  /** On a Service whose traffic follows from a canary, the outline of its template. */
  template: "knative-stack/template",
  /** The same, on a Service that repeats Serving's defaults because its revision keeps its name. */
  defaults: "knative-stack/defaults",
  /** On the files and secrets of revisions, the newest of those revisions. */
  revision: "knative-stack/revision",
  /** The paths in a custom resource's spec that the program gave as secrets, as a JSON list. */
  secret: "knative-stack/secret",
} as const;

/** The field manager of the whole objects that we write. It is stored on clusters too. */
export const FIELD_MANAGER = "pulumi-knative-stack";

/** The stamp of the default provider, whose URN and id a program cannot see. */
export const DEFAULT_PROVIDER = "default";

export interface ProviderTraits {
  /** `<URN>::<id>`, or `default`. The id is unknown in a preview that creates or replaces the provider. */
  reference: string;
  /** Whether it takes over an object that exists, as it does unasked up to 4.28. */
  upserts: boolean;
  /** Without server-side apply it refuses every Patch resource. */
  serverSideApply: boolean;
}

/** A provider with which nothing is in the way. */
export const PLAIN_PROVIDER: ProviderTraits = { reference: DEFAULT_PROVIDER, upserts: true, serverSideApply: true };

/** Who runs the update. */
export interface Identity {
  /** The component's URN. */
  urn: string;
  /** The URNs that it was known by. */
  aliases: string[];
  provider: ProviderTraits;
}

/** `sibling` is another URN in the same Pulumi stack, and `foreign` is another stack or another tool. */
export function ownership(
  { annotations }: Pick<LiveObject, "annotations">,
  { urn, aliases }: Pick<Identity, "urn" | "aliases">,
): "ours" | "sibling" | "foreign" {
  const owner = annotations[ANNOTATIONS.owner];
  if (owner === undefined) return "foreign";
  if (owner === urn || aliases.includes(owner)) return "ours";
  const stackOf = (text: string): string => text.split("::", 2).join("::");
  return stackOf(owner) === stackOf(urn) ? "sibling" : "foreign";
}

/** Whether Pulumi deletes the object when the program drops it. */
export function wouldBeDeleted(object: LiveObject, identity: Pick<Identity, "urn" | "aliases">): boolean {
  return ownership(object, identity) === "ours" && !object.annotations[ANNOTATIONS.retained];
}

/** `types` runs from the outermost parent's type to the resource's own, and `qualified` is all before the name. */
export function parseUrn(urn: string): { qualified: string; types: string[]; type: string; name: string } {
  const [stack, project, chain = "", ...name] = urn.split("::");
  const types = chain.split("$");
  return { qualified: [stack, project, chain].join("::"), types, type: String(types.at(-1)), name: name.join("::") };
}

/** The lines of advice for a change of provider that must replace nothing. */
export function waysToChangeProvider({ upserts }: ProviderTraits): string[] {
  return [
    "1. With the old provider, give the component the resource option retainOnDelete: true.",
    `2. Change the provider.${upserts ? "" : " Run this update with PULUMI_K8S_UPSERT_EXISTING_OBJECTS=true."}`,
    "3. Remove retainOnDelete.",
    "A provider that is only renamed needs an alias instead, and one with a clusterIdentifier is not replaced by an edit.",
  ];
}
