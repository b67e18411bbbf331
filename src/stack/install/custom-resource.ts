// The inputs of a KnativeServing or KnativeEventing, for the resource itself and for its steps.
import { isExact } from "../../catalog/releases";
import type { Labels, Manifest } from "../../core/objects";
import { ANNOTATIONS } from "../../core/ownership";
import { MANAGED, waitForReady } from "../../engine/register";
import { unknownPaths } from "../model/differences";
import { API_VERSION, KINDS } from "../model/spec";
import { partOf } from "../plan";
import type { PartPlan } from "../plan/part";
import type { StackUpdate } from "./update";

/**
 * What the provider waits for. The Ready condition alone is not enough, as it can be left over from the previous
 * version.
 */
export function waitFor(version: string | undefined, waitsForReadiness: boolean): Labels {
  const atVersion = (wanted: string): string =>
    isExact(wanted)
      ? `jsonpath={.status.version}=${wanted}`
      : `jsonpath={.status[?match(@,'${wanted.replace(".", "[.]")}[.][0-9]+')]}`;
  return version ? waitForReady(waitsForReadiness, atVersion(version)) : waitForReady(waitsForReadiness);
}

/**
 * The custom resource without its spec. Call it inside `update.input`, with a part of the plan that the callback is
 * given.
 */
export function headOf(
  update: StackUpdate,
  { part, name, namespace, own }: PartPlan,
  moreAnnotations: Labels,
): Manifest {
  // A path holds a secret if it is unknown only in the masked plan.
  const notSecret = unknownPaths(partOf(update.plan, part).spec);
  const secretPaths = unknownPaths(partOf(update.masked, part).spec).filter((path) => !notSecret.includes(path));
  const secrets = secretPaths.length > 0 && { [ANNOTATIONS.secret]: JSON.stringify(secretPaths) };
  const annotations = {
    ...own.annotations,
    ...MANAGED,
    ...update.ownerAnnotations,
    ...update.providerAnnotation,
    ...secrets,
    ...moreAnnotations,
  };
  return { apiVersion: API_VERSION, kind: KINDS[part], metadata: { name, namespace, labels: own.labels, annotations } };
}
