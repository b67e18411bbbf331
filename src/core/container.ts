// The settings that every container has, in Knative's own workloads and in users' apps alike.
import { knownEntries } from "./data";
import type { Labels } from "./objects";
import { problem, type Problems } from "./problems";
import { parseQuantity } from "./quantity";
import * as is from "./shapes";
import { fields, input, inputObject } from "./shapes";
import { didYouMean, pathTo, quote } from "./text";
import { isUnknown } from "./unknown";

export const containerShapes = {
  image: input(is.matching("\\S+", "an image reference")),
  resources: inputObject(fields({ requests: is.mapOf(is.anyText), limits: is.mapOf(is.anyText) })),
  env: is.listOf(inputObject(fields({ name: is.text, value: is.anyText, valueFrom: is.crdObject }))),
};

export interface Resources {
  requests?: Labels;
  limits?: Labels;
}

export const RESOURCES = ["cpu", "memory", "ephemeral-storage"];

/**
 * Undefined for an invalid quantity. Kubernetes would also parse a negative quantity or one without digits, but in a
 * container either is a mistake.
 */
function amountOf(quantity: string | undefined): number | undefined {
  return /^\+?\.?\d/.test(String(quantity)) ? parseQuantity(String(quantity)) : undefined;
}

/**
 * Checks a container's requests and limits. `shipped` has the amounts of Knative's own manifest, which apply wherever
 * `override` sets none. `base` is the path of the `resources` arg.
 */
export function* checkResources(override: Resources, shipped: Resources | undefined, base: string): Problems {
  for (const side of ["requests", "limits"] as const) {
    for (const [resource, value] of knownEntries(override[side])) {
      const path = pathTo(base, side, resource);
      if (!RESOURCES.includes(resource) && !/^hugepages-|\//.test(resource)) {
        yield problem("invalid-value", {
          path,
          cause: "there is no such resource",
          ...didYouMean(resource, RESOURCES),
        });
      } else if (!isUnknown(value) && amountOf(value) === undefined) {
        const fix = resource === "cpu" ? 'Write it like "500m" or "2".' : 'Write it like "256Mi" or "1Gi".';
        yield problem("invalid-quantity", { path, cause: `${quote(value)} is not a quantity`, fix, value });
      }
    }
  }
  if ([override, override.requests, override.limits].some(isUnknown)) return;
  const limits = { ...shipped?.limits, ...override.limits };
  for (const [resource, request] of Object.entries({ ...shipped?.requests, ...override.requests })) {
    if (!(Number(amountOf(request)) > Number(amountOf(limits[resource])))) continue;
    const whose = (side: "requests" | "limits"): string => (override[side]?.[resource] ? "" : "shipped ");
    const path = pathTo(base, override.requests?.[resource] ? "requests" : "limits", resource);
    const cause = `the ${whose("requests")}${resource} request ${request} is above the ${whose("limits")}limit ${limits[resource]}`;
    const fix = `Set both requests.${resource} and limits.${resource}, with the limit no lower.`;
    yield problem("request-above-limit", { path, cause, fix });
  }
}
