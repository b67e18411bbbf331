// The record that describes a kind of application. All that is the same for every kind works from it.
import type { z } from "zod";
import type { ServingChange } from "../core/component";
import type { Data } from "../core/data";
import type { Labels, ObjectRef } from "../core/objects";
import type { Problem, Problems } from "../core/problems";
import type { AppSettings } from "./args";
import type { AppStatus, LiveApp, Readiness } from "./readiness";

/** A kind of Kubernetes object that applications write. */
export interface ObjectType {
  apiVersion: string;
  kind: string;
  /** Its name in API paths and in roles. */
  plural: string;
  /** Left out for an object that has no status to wait for. */
  readiness?: Readiness;
  /** A field of the spec that Knative does not let change, in an object whose replacement loses nothing. */
  replaceOnChange?: string;
  /** What to do where such an object exists and is someone else's, if not to use another name. */
  ifForeign?: string;
}

export interface PlannedObject extends Pick<ObjectType, "apiVersion" | "kind"> {
  /** The end of the resource's name, after the component's. */
  suffix: string;
  /** The arg that names it. */
  path: string;
  metadata: { name: string; namespace?: string; labels?: Labels; annotations?: Labels };
  spec: Data;
}

/** What planning knows beside the args. */
export interface AppContext extends ServingChange {
  /** The resource's name. */
  name: string;
  /** The provider's namespace. */
  namespace: string;
  /** The namespaces of the resources among the args, by the arg that holds each. */
  namespaces?: Record<string, string | undefined>;
}

/** An output that is read from the object's status. */
export interface StatusOutput {
  read(status: AppStatus): string | undefined;
  /** In a preview, whether the update leaves it as it is. Left out, it always does. */
  stays?(change: PreviewedChange): boolean;
  /** For a unit test whose mock returns no status: what a Knative without a domain would report. */
  mock(object: ObjectRef): string;
}

export interface PreviewedChange extends ServingChange {
  planned: PlannedObject;
  live: LiveApp;
  /** Whether the update changes the spec, or may do so. */
  changesSpec: boolean;
}

export interface Kind<Settings extends AppSettings = AppSettings, Output extends string = string> extends ObjectType {
  /** The name of its class, such as `KnativeService`. */
  className: string;
  shape: z.ZodType<Settings>;
  /** The shape of its objects' names, where that is stricter than Kubernetes' usual one. */
  names?: z.ZodType<string>;
  /** The args that take another application in place of its name, each with that one's class. */
  takesNameOf?: Record<string, string>;
  /** The args whose resource passes on its provider, unless the options name one. The first that has a provider counts. */
  providerFrom?: string[];
  /** The args whose resource passes on its namespace, unless the args name one. The first that holds a resource counts. */
  namespaceFrom?: string[];

  /** The object's content, with the raw `spec` merged in. The user's labels and annotations are added to it. */
  render(settings: Settings): { spec: Data; labels?: Labels; annotations?: Labels };
  /** It sees the rendered spec, so that the raw one is checked too. `found` holds the problems so far. */
  check?(settings: Settings, spec: Data, context: AppContext, found: Problem[]): Problems;
  /** The fields of the spec that a preview leaves unknown, as the cluster would refuse them until the update has run. */
  unknownInPreview?(spec: Data, context: AppContext): string[];
  /** The further objects that serve the kind's own. Each is written after the one before. */
  companions?: { types: ObjectType[]; render(settings: Settings, own: PlannedObject): PlannedObject[] };
  /** Whether it takes events, so that its class has a `ref` and can be a destination. */
  addressable?: boolean;
  outputs: Record<Output, StatusOutput>;
}

/** It only has the compiler infer the settings from the shape, and the outputs' names. */
export function defineKind<Settings extends AppSettings, Output extends string>(
  kind: Kind<Settings, Output>,
): Kind<Settings, Output> {
  return kind;
}

export function objectTypesOf(kind: Kind): ObjectType[] {
  return [kind, ...(kind.companions?.types ?? [])];
}

export function objectTypeOf(kind: Kind, object: Pick<ObjectType, "kind">): ObjectType {
  return objectTypesOf(kind).find((type) => type.kind === object.kind) as ObjectType;
}
