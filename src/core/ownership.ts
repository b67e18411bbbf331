// Who manages an object on a cluster, as told by the annotations that our components write on their objects.
import type { LiveObject } from "./objects";

/** The annotations that we write. They are stored on clusters, so their names are fixed. */
export const ANNOTATIONS = {
  /** The URN of the component that manages the object. */
  owner: "knative-stack/owner",
  /** Present while Pulumi would leave the object in place if the program dropped it. */
  retained: "knative-stack/retained",
  /**
   * Tells which step last wrote an object: the step's name on a KnativeServing or KnativeEventing, and its time on any other.
   * The final write of an object of ours removes the annotation. On an object that we only patch, the annotation stays.
   */
  step: "knative-stack/step",
  /** The provider that wrote the object. It is on KnativeServing, KnativeEventing and the Operator's Deployments. */
  provider: "knative-stack/provider",
  /** Present on an application's object that replaced an object with another name or namespace. */
  moved: "knative-stack/moved",
  /**
   * On a Service with a canary: a digest of which fields its template sets, to tell whether an update makes a revision.
   */
  template: "knative-stack/template",
  /**
   * The same digest, on a Service whose revision keeps its name, and for which we therefore write Serving's defaults
   * too.
   */
  defaults: "knative-stack/defaults",
  /** On the ConfigMap or Secret that holds a pod's files or secret variables: the newest revision that uses it. */
  revision: "knative-stack/revision",
  /**
   * On the template of a Service that has the arg `sink`, and so on its revisions: the reference to the sink as JSON, which
   * is `{}` for a URL.
   */
  sink: "knative-stack/sink",
  /** On a Service whose revisions are checked: the id of the last release that began. See `serving/release/plan.ts`. */
  release: "knative-stack/release",
  /** On such a Service: the traffic that a release has last written, with that release's id, as JSON. */
  releaseTraffic: "knative-stack/release-traffic",
  /** On a Service: the verdicts on its last releases, as JSON. `serving/release/record.ts` has the format. */
  releases: "knative-stack/releases",
  /** On a Service: the traffic that the program last wrote, as JSON. `serving/held.ts` has the format. */
  traffic: "knative-stack/traffic",
  /** On KnativeServing, KnativeEventing and an application's object: the paths of the secrets in its spec, as a JSON list. */
  secret: "knative-stack/secret",
} as const;

/** The field manager of the whole objects that we write. It is stored on clusters too. */
export const FIELD_MANAGER = "pulumi-knative-stack";

/** The field manager of our patches of the objects that Knative derives from an application's, such as its Subscriptions. */
export const REPAIR_MANAGER = "knative-stack-repair";

/** The field manager of the patches with which a release moves a Service's traffic. */
export const RELEASE_MANAGER = "knative-stack-release";

/** The provider annotation's value for the default provider, whose URN and id a program cannot see. */
export const DEFAULT_PROVIDER = "default";

export interface ProviderTraits {
  /** `<URN>::<id>`, or `default`. The id is unknown in a preview that creates or replaces the provider. */
  reference: string;
  /** Whether creating an object that already exists takes that object over. Up to version 4.28 it always does. */
  upserts: boolean;
  /** Without server-side apply, the provider refuses every Patch resource. */
  serverSideApply: boolean;
}

/** A default provider whose settings cause no refusal. */
export const PLAIN_PROVIDER: ProviderTraits = { reference: DEFAULT_PROVIDER, upserts: true, serverSideApply: true };

/** The component that is being updated, and its provider. */
export interface Identity {
  /** The component's URN. */
  urn: string;
  /** The component's former URNs. */
  aliases: string[];
  provider: ProviderTraits;
}

/**
 * Who manages an object, by its owner annotation. `ours` is this component, `sibling` is another component of the same
 * Pulumi stack, and `foreign` is another stack or another tool.
 */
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

/** Whether Pulumi would delete the object if this component stopped declaring it. */
export function wouldBeDeleted(object: LiveObject, identity: Pick<Identity, "urn" | "aliases">): boolean {
  return ownership(object, identity) === "ours" && !object.annotations[ANNOTATIONS.retained];
}

/**
 * Splits `urn:pulumi:<stack>::<project>::<parent's type>$<type>::<name>`. `types` runs from the outermost parent's type
 * to the resource's own, and `qualified` is all of the URN before the name.
 */
export function parseUrn(urn: string): { qualified: string; types: string[]; type: string; name: string } {
  const [stack, project, chain = "", ...name] = urn.split("::");
  const types = chain.split("$");
  return { qualified: [stack, project, chain].join("::"), types, type: String(types.at(-1)), name: name.join("::") };
}

/** The advice, line by line, on how to change the provider without replacing any object. */
export function waysToChangeProvider({ upserts }: ProviderTraits): string[] {
  return [
    "1. With the old provider, give the component the resource option retainOnDelete: true.",
    `2. Change the provider.${upserts ? "" : " Run this update with PULUMI_K8S_UPSERT_EXISTING_OBJECTS=true."}`,
    "3. Remove retainOnDelete.",
    "A provider that is only renamed needs an alias instead, and one with a clusterIdentifier is not replaced by an edit.",
  ];
}
