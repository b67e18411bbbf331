// The inputs of a KnativeServing or KnativeEventing, for the resource itself and for its steps.
import { isExact } from "../catalog/releases";
import type { Labels } from "../catalog/types";
import type { ComponentPlan } from "../plan/component";
import { API_VERSION, KINDS } from "../plan/spec";
import { MANAGED, NO_WAIT } from "./objects";

/**
 * The resource and its steps all write the whole object as this one manager, so each write replaces the
 * one before and no field is left with an owner that is gone.
 */
const FIELD_MANAGER = "pulumi-knative-stack";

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

export function metadataOf(
  { name, namespace, target: { own } }: ComponentPlan,
  annotations: Labels,
): Record<string, unknown> {
  return {
    name,
    namespace: namespace.name,
    labels: own.labels,
    annotations: { ...own.annotations, ...MANAGED, "pulumi.com/patchFieldManager": FIELD_MANAGER, ...annotations },
  };
}
