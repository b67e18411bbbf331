// What Kubernetes refuses in a container's requests and limits, beyond the mistakes that `checkResources` finds.
import { RESOURCES, type Resources } from "../../../core/container";
import { knownEntries } from "../../../core/data";
import type { Problems } from "../../../core/problems";
import { parseQuantity } from "../../../core/quantity";
import { pathTo, quote } from "../../../core/text";
import { hasUnknown, isUnknown } from "../../../core/unknown";
import { isSet, neverReady } from "../../shared/field-checks";
import { all, choice, fields, isLabelKey, required, type Rule } from "./rules";

/** No container starts with a lower memory limit. */
const LEAST_MEMORY_BYTES = 1024 * 1024;

const MILLION_CORES = 1e6;

const HUGE_PAGES = "hugepages-";

/** A resource that a node's plugin offers, such as `nvidia.com/gpu`. */
function isExtended(name: string): boolean {
  return name.includes("/") && !name.includes("kubernetes.io/");
}

/** The amount of which a resource comes only in multiples. NaN for huge pages of no valid size. */
function unitOf(name: string): number | undefined {
  if (name.startsWith(HUGE_PAGES)) return parseQuantity(name.slice(HUGE_PAGES.length)) || NaN;
  return isExtended(name) ? 1 : undefined;
}

export function* checkAmounts({ requests = {}, limits = {} }: Resources, base: string): Problems {
  for (const [side, amounts] of Object.entries({ requests, limits }))
    for (const [name, text] of knownEntries(amounts)) {
      const path = pathTo(base, side, name);
      const unit = unitOf(name);
      if (unit === undefined) continue;
      const amount = Number(parseQuantity(String(text)));
      const limit = limits[name];
      if (!isLabelKey(name) || name.startsWith("requests.") || Number.isNaN(unit))
        yield neverReady(path, "there is no such resource", 'Use a name such as "nvidia.com/gpu" or "hugepages-2Mi".');
      else if (amount % unit > 0)
        yield neverReady(
          path,
          `${quote(text)} is not a whole number of ${unit === 1 ? name : "pages"}`,
          "Round it up.",
        );
      else if (
        side === "requests" &&
        !isUnknown(limits) &&
        (limit === undefined || amount < Number(parseQuantity(String(limit))))
      )
        yield neverReady(
          path,
          `Kubernetes does not overcommit ${name}, so this needs a limit that equals the request`,
          `Set ${pathTo("limits", name)} to the same amount, or set only the limit.`,
        );
    }
  // 256m and 256 are slips for 256Mi. A large amount in m is valid, as Kubernetes itself writes 1.2Gi as 1288490188800m.
  const bytes = parseQuantity(String(limits.memory)) ?? 0;
  if (bytes > 0 && bytes < LEAST_MEMORY_BYTES && /[m\d]$/.test(String(limits.memory)))
    yield neverReady(
      pathTo(base, "limits", "memory"),
      `${String(limits.memory).endsWith("m") ? "a small m stands for thousandths of a byte" : "a number without a unit stands for bytes"}, and no container starts within this`,
      'Write it like "256Mi".',
    );
  // Without a request, Kubernetes requests the limit.
  const [side, cpu] =
    requests.cpu === undefined && !isUnknown(requests) ? ["limits", limits.cpu] : ["requests", requests.cpu];
  if (Number(parseQuantity(String(cpu))) >= MILLION_CORES)
    yield neverReady(
      pathTo(base, side, "cpu"),
      "a capital M or G stands for millions of cores or more, so no node has room for the pod",
      'Write it like "500m" or "2".',
    );
}

/** `mayGetDefaults` tells whether Knative may still give the container an amount of CPU or memory. */
export function* checkHugePages(resources: Resources, path: string, mayGetDefaults: () => boolean): Problems {
  const names = Object.keys({ ...resources.requests, ...resources.limits });
  const isAlone =
    names.some((name) => name.startsWith(HUGE_PAGES)) && !names.includes("cpu") && !names.includes("memory");
  if (isAlone && !hasUnknown(resources) && !mayGetDefaults())
    yield neverReady(
      path,
      "Kubernetes gives huge pages only to a container with an amount of cpu or memory",
      "Add a request for memory.",
    );
}

const AMOUNTS = ["limits", "requests"].flatMap((side) => RESOURCES.map((each) => `${side}.${each}`));
const CPU_DIVISORS = ["1m", "1"];
const BYTE_DIVISORS = "1 1k 1M 1G 1T 1P 1E 1Ki 1Mi 1Gi 1Ti 1Pi 1Ei".split(" ");

function checkDivisor({ resource, divisor }: { resource?: string; divisor?: string }, path: string): Problems {
  if (!isSet(resource) || !isSet(divisor)) return [];
  const divisors = resource.endsWith(".cpu") ? CPU_DIVISORS : BYTE_DIVISORS;
  const isValid = ["0", ...divisors].some((each) => parseQuantity(each) === parseQuantity(String(divisor)));
  return isValid ? [] : choice(...divisors)(String(divisor), pathTo(path, "divisor"));
}

/** A `resourceFieldRef`, by which a variable or a file gets one of the container's amounts. */
export const resourceField: Rule = all(
  required("resource"),
  fields({
    resource: (name: string, path) =>
      /^(limits|requests)\.hugepages-/.test(name) ? [] : choice(...AMOUNTS)(name, path),
  }),
  checkDivisor,
);
