// The record of an ApiServerSource.
import type * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import { z } from "zod";
import { FIELDS } from "../../catalog/spec-fields";
import { invalid } from "../../core/problems";
import * as is from "../../core/shapes";
import { fields, input, inputObject, type Of } from "../../core/shapes";
import { pathTo } from "../../core/text";
import { type FilterArgs, filters, type SourceArgs, sourceFields } from "./shared/args";
import { DEPLOYMENT_READINESS } from "./shared/readiness";
import { eventingKind, SINK_REQUIRED } from "./shared/record";
import { checkSelector } from "./shared/validation";
import { checkChoice, checkGiven, isSet, known, neverReady } from "../shared/field-checks";
import type { ApiServerSourceSpec } from "../shared/specs";
import { ACCESS_TYPES, accountName, inspectWatched, renderAccess } from "./watch-access";

/** What an ApiServerSource's events hold. */
export const EventMode = {
  /** The name and the kind of the object. */
  Reference: "Reference",
  /** The whole object. */
  Resource: "Resource",
} as const;
export type EventMode = (typeof EventMode)[keyof typeof EventMode];

/** A kind of Kubernetes object. */
export interface ObjectKindArgs {
  /** Such as `apps/v1`. */
  readonly apiVersion: string;
  /** Such as `Deployment`. */
  readonly kind: string;
}

/** The objects of one kind that are watched. */
export interface WatchedArgs extends ObjectKindArgs {
  /** The labels that they must have. */
  readonly selector?: pulumi.Input<k8s.types.input.meta.v1.LabelSelector>;
  /** Set it for a custom kind whose objects are in no namespace, so that the source gets the right to watch those. */
  readonly clusterScoped?: boolean;
}

/** Sends an event for each change of some Kubernetes objects. */
export interface KnativeApiServerSourceArgs extends SourceArgs {
  /** What to watch. */
  readonly resources: WatchedArgs[];
  /** What the events hold. Default: `"Reference"`. */
  readonly mode?: pulumi.Input<EventMode>;
  /** Only objects that one of this kind controls. */
  readonly owner?: pulumi.Input<ObjectKindArgs>;
  /**
   * The namespaces to watch, where `{}` is all of them. The source's own account may then read those kinds in the whole cluster.
   * Default: the source's own.
   */
  readonly namespaceSelector?: k8s.types.input.meta.v1.LabelSelector;
  /** Conditions that an event must all meet. They need the feature flag `new-apiserversource-filters`. */
  readonly filters?: pulumi.Input<pulumi.Input<FilterArgs>[]>;
  /**
   * A ServiceAccount of yours that may get, list and watch the resources. Default: one that is made for the source, with only
   * those rights.
   */
  readonly serviceAccountName?: pulumi.Input<string>;
}

const kindFields = { apiVersion: is.plainText, kind: is.plainText } satisfies Of<ObjectKindArgs>;

const shape = fields({
  ...sourceFields,
  resources: z.array(
    fields({ ...kindFields, selector: is.crdObject, clusterScoped: is.flag } satisfies Of<WatchedArgs>),
    { error: "a list" },
  ),
  mode: input(z.enum(EventMode)),
  owner: inputObject(fields(kindFields)),
  namespaceSelector: is.byName(z.unknown()),
  filters,
  serviceAccountName: input(is.objectName),
} satisfies Of<KnativeApiServerSourceArgs>);

export const API_SERVER_SOURCE = eventingKind({
  className: "KnativeApiServerSource",
  apiVersion: "sources.knative.dev/v1",
  kind: "ApiServerSource",
  plural: "apiserversources",
  shape,
  fields: FIELDS.ApiServerSourceSpec.fields,
  required: { ...SINK_REQUIRED, resources: 'Name what to watch, such as [{ apiVersion: "v1", kind: "Pod" }].' },
  defaults: { mode: "Reference" },
  readiness: DEPLOYMENT_READINESS,
  renderMore: (settings, context) => ({
    spec: {
      resources: settings.resources?.map(({ clusterScoped, ...watched }) => watched),
      serviceAccountName: bringsAccount(settings) ? accountName(settings.name ?? context.name) : undefined,
    },
  }),
  *validate({ resources, owner, mode, filters: given, namespaceSelector }: ApiServerSourceSpec, rules) {
    yield* checkChoice(mode, "spec.mode", Object.values(EventMode));
    const kinds = known(resources, "spec.resources");
    if (isSet(owner)) kinds.push([owner, "spec.owner"]);
    for (const [each, path] of kinds) {
      yield* checkGiven(each, path, ["kind"]);
      yield* checkGiven(each, path, ["apiVersion"], neverReady);
      if (/\/.*\//.test(each.apiVersion ?? ""))
        yield invalid(
          pathTo(path, "apiVersion"),
          "this has more than a group and a version",
          'Write it like "apps/v1".',
        );
      yield* checkSelector(each.selector, pathTo(path, "selector"), neverReady);
    }
    yield* checkSelector(namespaceSelector, "spec.namespaceSelector", neverReady);
    const flag = "new-apiserversource-filters";
    if (isSet(given) && !rules.mayBe(flag, "enabled")) yield rules.needsFlag("spec.filters", flag);
  },
  companions: {
    types: ACCESS_TYPES,
    render: (settings, own) => (bringsAccount(settings) ? renderAccess(own, settings.resources) : []),
  },
  inspect: inspectWatched,
  // Without the arg, the source would get an account of its own.
  withoutDefaults: (stored) => ({
    ...stored,
    spec: { ...stored.spec, serviceAccountName: stored.spec.serviceAccountName || "default" },
  }),
  outputs: {},
});

function bringsAccount({ serviceAccountName, spec }: z.output<typeof shape>): boolean {
  return serviceAccountName === undefined && spec?.serviceAccountName === undefined;
}
