// The record of an ApiServerSource.
import type * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import { z } from "zod";
import { FIELDS } from "../../catalog/spec-fields";
import { invalid, type Problems } from "../../core/problems";
import * as is from "../../core/shapes";
import { fields, input, inputObject, type Of } from "../../core/shapes";
import { pathTo } from "../../core/text";
import { checkChoice, checkGiven, isSet, known, neverReady } from "../shared/field-checks";
import type { KnativeConfig } from "../shared/knative-config";
import type { ApiServerSourceSpec } from "../shared/specs";
import { type FilterArgs, filters, type SourceArgs, sourceFields } from "./shared/args";
import { DEPLOYMENT_READINESS } from "./shared/readiness";
import { eventingKind, SINK_REQUIRED } from "./shared/record";
import { checkSelector } from "./shared/validation";
import {
  ACCESS_TYPES,
  accountName,
  checkWatched,
  observeWatched,
  renderAccess,
  type ServedKinds,
} from "./watch-access";

/** What the data of an ApiServerSource's events holds. */
export const EventMode = {
  /** The name and the kind of the object. */
  Reference: "Reference",
  /** The whole object. */
  Resource: "Resource",
} as const;
export type EventMode = (typeof EventMode)[keyof typeof EventMode];

/** A kind of Kubernetes object. */
export interface ObjectKindArgs {
  /** The API group and version, such as `apps/v1`. */
  readonly apiVersion: string;
  /** The kind, such as `Deployment`. */
  readonly kind: string;
}

/** The objects of one kind that an ApiServerSource watches. */
export interface WatchedArgs extends ObjectKindArgs {
  /** The labels that an object must have. Left out, every object of the kind is watched. */
  readonly selector?: pulumi.Input<k8s.types.input.meta.v1.LabelSelector>;
  /**
   * Set it to `true` for a custom kind whose objects are in no namespace, so that the source's ServiceAccount gets the
   * right to watch them across the cluster.
   */
  readonly clusterScoped?: boolean;
}

/** Sends an event whenever a Kubernetes object that it watches is created, updated or deleted. */
export interface KnativeApiServerSourceArgs extends SourceArgs {
  /** The kinds of object to watch, such as `[{ apiVersion: "v1", kind: "Pod" }]`. */
  readonly resources: WatchedArgs[];
  /** Whether an event's data has a reference to the object, or the whole object. Default: `"Reference"`. */
  readonly mode?: pulumi.Input<EventMode>;
  /** Sends events only for objects whose controlling owner is of this kind. Left out, the owner does not matter. */
  readonly owner?: pulumi.Input<ObjectKindArgs>;
  /**
   * Selects the namespaces to watch by their labels, where `{}` selects all. The ServiceAccount that is made for the
   * source may then read the watched kinds in the whole cluster. Default: only the source's own namespace.
   */
  readonly namespaceSelector?: k8s.types.input.meta.v1.LabelSelector;
  /**
   * Conditions that an event must all meet to be sent. Needs Eventing's feature flag `new-apiserversource-filters`.
   * Left out, every event is sent.
   */
  readonly filters?: pulumi.Input<pulumi.Input<FilterArgs>[]>;
  /**
   * The name of a ServiceAccount of yours that may get, list and watch the `resources`. Left out, a ServiceAccount with
   * only those rights is made for the source.
   */
  readonly serviceAccountName?: pulumi.Input<string>;
}

const kindFields = { apiVersion: is.plainText, kind: is.plainText } satisfies Of<ObjectKindArgs>;

const watchedKind = fields({ ...kindFields, selector: is.crdObject, clusterScoped: is.flag } satisfies Of<WatchedArgs>);

const shape = fields({
  ...sourceFields,
  resources: z.array(watchedKind, { error: "a list" }),
  mode: input(z.enum(EventMode)),
  owner: inputObject(fields(kindFields)),
  namespaceSelector: is.byName(z.unknown()),
  filters,
  serviceAccountName: input(is.objectName),
} satisfies Of<KnativeApiServerSourceArgs>);

type Settings = z.output<typeof shape>;

export const API_SERVER_SOURCE = eventingKind<Settings, object, ApiServerSourceSpec, ServedKinds>({
  className: "KnativeApiServerSource",
  apiVersion: "sources.knative.dev/v1",
  kind: "ApiServerSource",
  plural: "apiserversources",
  shape,
  fields: FIELDS.ApiServerSourceSpec.fields,
  renderMore: (settings, facts) => ({
    spec: {
      resources: settings.resources?.map(({ clusterScoped, ...watched }) => watched),
      serviceAccountName: makesAccount(settings) ? accountName(settings.name ?? facts.resourceName) : undefined,
    },
  }),
  required: { ...SINK_REQUIRED, resources: 'Name what to watch, such as [{ apiVersion: "v1", kind: "Pod" }].' },
  validate: validateSource,
  companions: {
    types: ACCESS_TYPES,
    render: (settings, source) => (makesAccount(settings) ? renderAccess(source, settings.resources) : []),
  },
  observe: observeWatched,
  plan: (app, servedKinds) => ({ problems: servedKinds ? [...checkWatched(app, servedKinds)] : [] }),
  readiness: DEPLOYMENT_READINESS,
  outputs: {},
  defaults: { mode: "Reference" },
  // A stored source that names no ServiceAccount runs as `default`. The program must say so, or the source would get a new one.
  withoutDefaults: (stored) => ({
    ...stored,
    spec: { ...stored.spec, serviceAccountName: stored.spec.serviceAccountName || "default" },
  }),
});

/** Whether the source gets a ServiceAccount and roles as companions, which it does unless the user names a ServiceAccount. */
function makesAccount({ serviceAccountName, spec }: Settings): boolean {
  return serviceAccountName === undefined && spec?.serviceAccountName === undefined;
}

function* validateSource(spec: ApiServerSourceSpec, config: KnativeConfig): Problems {
  yield* checkChoice(spec.mode, "spec.mode", Object.values(EventMode));
  const kinds = known(spec.resources, "spec.resources");
  if (isSet(spec.owner)) kinds.push([spec.owner, "spec.owner"]);
  for (const [kind, path] of kinds) {
    yield* checkGiven(kind, path, ["kind"]);
    yield* checkGiven(kind, path, ["apiVersion"], neverReady);
    if (/\/.*\//.test(kind.apiVersion ?? ""))
      yield invalid(pathTo(path, "apiVersion"), "this has more than a group and a version", 'Write it like "apps/v1".');
    yield* checkSelector(kind.selector, pathTo(path, "selector"), neverReady);
  }
  yield* checkSelector(spec.namespaceSelector, "spec.namespaceSelector", neverReady);
  const flag = "new-apiserversource-filters";
  if (isSet(spec.filters) && !config.mayBe(flag, "enabled")) yield config.needsFlag("spec.filters", flag);
}
