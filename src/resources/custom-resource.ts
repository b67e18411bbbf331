// The inputs of a KnativeServing or KnativeEventing, for the resource itself and for its steps.
import { isExact } from "../catalog/releases";
import type { Labels } from "../catalog/types";
import { componentOf } from "../plan";
import type { ComponentPlan } from "../plan/component";
import { unknownPaths } from "../plan/live/differences";
import { STAMPS } from "../plan/live/facts";
import { API_VERSION, KINDS } from "../plan/spec";
import { MANAGED, NO_WAIT } from "./objects";
import type { Cleared } from "./scope";

/** A true Ready has no message, so until then the provider shows the Operator's message as its progress. */
const READY = "jsonpath={.status.conditions[?@.type=='Ready']['message','status']}=True";

export function typeOf({ part }: ComponentPlan): { apiVersion: string; kind: string } {
  return { apiVersion: API_VERSION, kind: KINDS[part] };
}

/** What the provider waits for. Ready alone can be left over from the version before. */
export function waitFor(version: string | undefined, gated: boolean): Labels {
  if (gated) return NO_WAIT;
  const atVersion = (wanted: string): string =>
    isExact(wanted)
      ? `jsonpath={.status.version}=${wanted}`
      : `jsonpath={.status[?match(@,'${wanted.replace(".", "[.]")}[.][0-9]+')]}`;
  return { "pulumi.com/waitFor": JSON.stringify(version ? [READY, atVersion(version)] : [READY]) };
}

/** Call it inside `input`, with the component of the plan that is passed there. */
export function metadataOf(
  { plan, masked, stamp, providerStamp }: Cleared,
  { part, name, namespace, target: { own } }: ComponentPlan,
  annotations: Labels,
): Record<string, unknown> {
  const notSecret = unknownPaths(componentOf(plan, part).spec);
  const secretPaths = unknownPaths(componentOf(masked, part).spec).filter((path) => !notSecret.includes(path));
  const secrets = secretPaths.length > 0 && { [STAMPS.secret]: JSON.stringify(secretPaths) };
  return {
    name,
    namespace: namespace.name,
    labels: own.labels,
    annotations: { ...own.annotations, ...MANAGED, ...stamp, ...providerStamp, ...secrets, ...annotations },
  };
}
