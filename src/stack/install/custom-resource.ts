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

/** What the provider waits for. Ready alone can be left over from the version before. */
export function waitFor(version: string | undefined, waitsForReadiness: boolean): Labels {
  const atVersion = (wanted: string): string =>
    isExact(wanted)
      ? `jsonpath={.status.version}=${wanted}`
      : `jsonpath={.status[?match(@,'${wanted.replace(".", "[.]")}[.][0-9]+')]}`;
  return version ? waitForReady(waitsForReadiness, atVersion(version)) : waitForReady(waitsForReadiness);
}

/** All but the spec. Call it inside `input`, with the part of the plan that is passed there. */
export function headOf(update: StackUpdate, { part, name, namespace, own }: PartPlan, more: Labels): Manifest {
  const notSecret = unknownPaths(partOf(update.plan, part).spec);
  const secretPaths = unknownPaths(partOf(update.masked, part).spec).filter((path) => !notSecret.includes(path));
  const secrets = secretPaths.length > 0 && { [ANNOTATIONS.secret]: JSON.stringify(secretPaths) };
  const annotations = {
    ...own.annotations,
    ...MANAGED,
    ...update.ownerAnnotations,
    ...update.providerAnnotation,
    ...secrets,
    ...more,
  };
  return { apiVersion: API_VERSION, kind: KINDS[part], metadata: { name, namespace, labels: own.labels, annotations } };
}
