// What the plans of a Service, a Broker and a Trigger share. A plan is pure, and works on unknown values too.
import type { z } from "zod";
import type { Labels } from "../../catalog/types";
import { type Data, isData } from "../../model/data";
import { checkWaivers } from "../../model/judge";
import { problem, type Problem, type Problems } from "../../model/problems";
import { quote } from "../../model/text";
import type { AppSettings } from "./shape";

const DEFAULT_TIMEOUT_SECONDS = 600;

/** What planning needs from outside the args. */
export interface Surroundings {
  /** The resource's name. */
  name: string;
  /** The namespace of an object whose args name none. */
  namespace: string;
  /** The namespace of the KnativeBroker that a Trigger was given. */
  brokerNamespace?: string;
  /** The feature flags that the stack among the dependencies sets. */
  features?: Labels;
  /** In a preview, those that the stack has set on the cluster so far. */
  liveFeatures?: Labels;
}

export interface PlannedObject {
  /** The end of the resource's name, after the component's. */
  suffix: string;
  /** The arg that names it. */
  path: string;
  apiVersion: string;
  kind: string;
  metadata: { name: string; namespace?: string; labels?: Labels; annotations?: Labels };
  spec: Data;
  /** A field of the spec that Knative does not let change, in an object whose replacement loses nothing. */
  replacedOver?: string;
  /** Whether it has no status to wait for. */
  passive?: boolean;
}

export interface AppPlan {
  /** The component's own object, and then those that serve it, each of which depends on the one before. */
  objects: [PlannedObject, ...PlannedObject[]];
  problems: Problem[];
  waivers: string[];
  timeoutSeconds: number;
}

export type Planner = (args: unknown, surroundings: Surroundings) => AppPlan;

interface Rendered extends Pick<PlannedObject, "apiVersion" | "kind" | "spec" | "replacedOver"> {
  labels?: Labels;
  annotations?: Labels;
  /** The shape of the kind's names. */
  names: z.ZodType<string>;
}

/** The plan of the component's own object. `problems` are those that were found in its args. */
export function planApp(
  settings: AppSettings,
  surroundings: Surroundings,
  { labels, annotations, names, ...object }: Rendered,
  problems: Problem[],
): AppPlan {
  const { name = surroundings.name, namespace = surroundings.namespace, skipChecks: waivers = [] } = settings;
  const metadata = {
    name,
    namespace,
    labels: overlay(labels, settings.labels),
    annotations: overlay(annotations, settings.annotations),
  };
  const common = [...checkName(name, names, object.kind), ...checkWaivers(waivers, (index) => `skipChecks[${index}]`)];
  return {
    objects: [{ ...object, suffix: object.kind.toLowerCase(), path: "name", metadata }],
    problems: [...problems, ...common],
    waivers,
    timeoutSeconds: settings.readyTimeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS,
  };
}

function* checkName(name: string, shape: z.ZodType<string>, kind: string): Problems {
  const [issue] = shape.safeParse(name).error?.issues ?? [];
  const cause = `no ${kind} can be called ${quote(name)}`;
  if (issue) yield problem("invalid-value", { path: "name", cause, fix: `Set name to ${issue.message}.` });
}

/** An arg that was left out for being wrong is not also missing. */
export function* checkRequired(path: string, value: unknown, fix: string, found: Problem[]): Problems {
  if (value === undefined && !isFaulty(path, found))
    yield problem("invalid-value", { path, cause: "this is required", fix });
}

/** Whether a problem was found in this arg or inside it. */
export function isFaulty(path: string, found: Problem[]): boolean {
  return found.some((other) => other.path === path || [".", "["].some((step) => other.path.startsWith(path + step)));
}

/**
 * Merges objects deeply, and replaces all else. The stack's `merge` does not fit a pod: it joins the entries of a list
 * that share a name, as two mounts of one volume do.
 */
export function overlay<T>(base: T | undefined, over: T | undefined): T {
  if (!isData(base) || !isData(over)) return (over ?? base) as T;
  const keys = new Set([...Object.keys(base), ...Object.keys(over)]);
  const own = (object: Data, key: string): unknown => (Object.hasOwn(object, key) ? object[key] : undefined);
  return Object.fromEntries([...keys].map((key) => [key, overlay(own(base, key), own(over, key))])) as T;
}

/** The value at a path in raw data of any shape. */
export function at(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((inner, key) => (isData(inner) ? inner[key] : undefined), value);
}
