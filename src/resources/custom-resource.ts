// The inputs of a KnativeServing or KnativeEventing, for the resource itself and for its steps.
import type * as k8s from "@pulumi/kubernetes";
import { isExact } from "../catalog/releases";
import type { Labels } from "../catalog/types";
import { unknownPaths } from "../model/differences";
import { STAMPS } from "../model/objects";
import { API_VERSION, KINDS } from "../model/spec";
import { partOf } from "../plan";
import type { PartPlan } from "../plan/part";
import type { Update } from "./context";
import { MANAGED, NO_WAIT } from "./objects";

/** This selects the message too, which the provider shows as progress. Once Ready is true, there is no message. */
const READY = "jsonpath={.status.conditions[?@.type=='Ready']['message','status']}=True";

/** What the provider waits for. Ready alone can be left over from the version before. */
export function waitFor(version: string | undefined, gated: boolean): Labels {
  if (gated) return NO_WAIT;
  const atVersion = (wanted: string): string =>
    isExact(wanted)
      ? `jsonpath={.status.version}=${wanted}`
      : `jsonpath={.status[?match(@,'${wanted.replace(".", "[.]")}[.][0-9]+')]}`;
  return { "pulumi.com/waitFor": JSON.stringify(version ? [READY, atVersion(version)] : [READY]) };
}

/** All but the spec. Call it inside `input`, with the part of the plan that is passed there. */
export function headOf(
  update: Update,
  { part, name, namespace, own }: PartPlan,
  more: Labels,
): k8s.apiextensions.CustomResourceArgs {
  const notSecret = unknownPaths(partOf(update.plan, part).spec);
  const secretPaths = unknownPaths(partOf(update.masked, part).spec).filter((path) => !notSecret.includes(path));
  const secrets = secretPaths.length > 0 && { [STAMPS.secret]: JSON.stringify(secretPaths) };
  const annotations = { ...own.annotations, ...MANAGED, ...update.stamp, ...update.providerStamp, ...secrets, ...more };
  return { apiVersion: API_VERSION, kind: KINDS[part], metadata: { name, namespace, labels: own.labels, annotations } };
}
