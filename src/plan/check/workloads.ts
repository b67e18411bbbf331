// Mistakes inside a workload's settings, for Knative's workloads and the Operator's alike.
import type { WorkloadSettings } from "../../args/shape";
import { isUnknown } from "../../args/unknown";
import type { ContainerFacts, WorkloadFacts } from "../../catalog/types";
import { knownEntries } from "../data";
import { didYouMean, listed, pathTo, problem, type Problem, quote } from "../problems";
import type { ResourcesOverride, WorkloadOverride } from "../spec";
import { setsMainContainer } from "../target";

const QUANTITY = /^\+?(\d+\.?\d*|\.\d+)(?:([KMGTPE]i|[numkMGTPE])|[eE]([+-]?\d+))?$/;
const RESOURCES = ["cpu", "memory", "ephemeral-storage"];

/** The Operator never writes the replica count of these; something else scales them. */
const SCALED_ELSEWHERE = /^kafka-.*-dispatcher$/;

export interface WorkloadInUse {
  override: WorkloadOverride;
  /** Undefined for a workload that the catalog does not have. */
  facts: WorkloadFacts | undefined;
  /** Undefined for a workload that only the raw spec sets. */
  typed: WorkloadSettings | undefined;
  path: string;
}

export function checkWorkload(workload: WorkloadInUse): Problem[] {
  const { override, facts, typed, path } = workload;
  const containerPath = (name: string): string => (typed?.containers?.[name] ? pathTo(path, "containers", name) : path);
  const shipped = (name: string): ContainerFacts | undefined =>
    facts?.containers.find((container) => container.name === name);
  return [
    ...checkContainers(workload),
    ...(override.resources ?? []).flatMap((entry) =>
      checkResources(entry, shipped(entry.container), pathTo(containerPath(entry.container), "resources")),
    ),
    ...(["readinessProbe", "livenessProbe"] as const).flatMap((probe) =>
      (override[`${probe}s`] ?? []).flatMap(({ container, ...timing }) => {
        const at = pathTo(containerPath(container), probe);
        if (!Object.values(timing).some(Boolean)) {
          const deletes = problem(
            "probe-override",
            at,
            "with no timing above zero the Operator deletes the probe",
            "Set a timing, or remove this.",
          );
          // In the raw spec, that is how upstream asks for it.
          return typed ? [deletes] : [];
        }
        if (shipped(container)?.probes.includes(probe) !== false) return [];
        return [
          problem(
            "probe-override",
            at,
            `the container has no ${probe} to change`,
            "Remove this: the Operator cannot add one.",
          ),
        ];
      }),
    ),
    ...(override.env ?? []).flatMap(({ container, envVars = [] }) =>
      envVars
        .filter(({ value, valueFrom }) => value && valueFrom)
        .map(({ name }) =>
          problem(
            "invalid-value",
            pathTo(containerPath(container), "env"),
            `${quote(name)} has both value and valueFrom`,
            "Keep one.",
          ),
        ),
    ),
    ...checkLabels(workload),
    ...checkReplicas(workload),
    ...["version", "volumeMounts"]
      .filter((field) => field in override)
      .map((field) => problem("no-effect", pathTo(path, field), "the Operator never reads this field", "Remove it.")),
  ];
}

function checkContainers({ override, facts, typed, path }: WorkloadInUse): Problem[] {
  if (!facts || override.name === "") return [];
  const known = facts.containers.map(({ name }) => name);
  if (typed && setsMainContainer(typed) && known.length > 1) {
    const fix = `Put its container settings under containers, by name: ${listed(known)}.`;
    return [problem("unknown-container", path, "this workload has several containers", fix)];
  }
  const { resources = [], env = [], readinessProbes = [], livenessProbes = [] } = override;
  const used = [...resources, ...env, ...readinessProbes, ...livenessProbes].map(({ container }) => container);
  return [...new Set([...Object.keys(typed?.containers ?? {}), ...used])]
    .filter((name) => name !== undefined && !known.includes(name) && !isUnknown(name))
    .map((name) => {
      const at = typed?.containers?.[name] ? pathTo(path, "containers", name) : path;
      return problem(
        "unknown-container",
        at,
        `${facts.name} has no container ${quote(name)}`,
        didYouMean(name, known),
        name,
      );
    });
}

/** A Kubernetes quantity as a number, or undefined where it is none. */
function amountOf(quantity: string | undefined): number | undefined {
  const [, digits, suffix = "", exponent = "0"] = QUANTITY.exec(String(quantity)) ?? [];
  if (digits === undefined) return undefined;
  const binary = suffix.length === 2;
  const scale = binary ? 1024 ** ("KMGTPE".indexOf(suffix.charAt(0)) + 1) : 1;
  const power = binary || !suffix ? Number(exponent) : 3 * ("num kMGTPE".indexOf(suffix) - 3);
  return Number(`${digits}e${power}`) * scale;
}

export function checkResources(
  override: ResourcesOverride,
  shipped: ContainerFacts | undefined,
  path: string,
): Problem[] {
  const problems: Problem[] = [];
  for (const side of ["requests", "limits"] as const) {
    for (const [resource, quantity] of knownEntries(override[side])) {
      const at = pathTo(path, side, resource);
      if (!RESOURCES.includes(resource) && !/^hugepages-|\//.test(resource)) {
        problems.push(problem("invalid-value", at, "there is no such resource", didYouMean(resource, RESOURCES)));
      } else if (!isUnknown(quantity) && amountOf(quantity) === undefined) {
        const fix = resource === "cpu" ? 'Write it like "500m" or "2".' : 'Write it like "256Mi" or "1Gi".';
        problems.push(problem("invalid-quantity", at, `${quote(quantity)} is not a quantity`, fix));
      }
    }
  }
  if ([override, override.requests, override.limits].some(isUnknown)) return problems;
  const limits = { ...shipped?.limits, ...override.limits };
  for (const [resource, request] of Object.entries({ ...shipped?.requests, ...override.requests })) {
    if (Number(amountOf(request)) > Number(amountOf(limits[resource]))) {
      const whose = (side: "requests" | "limits"): string => (override[side]?.[resource] ? "" : "shipped ");
      const cause = `the ${whose("requests")}${resource} request ${request} is above the ${whose("limits")}limit ${limits[resource]}`;
      const at = pathTo(path, override.requests?.[resource] ? "requests" : "limits", resource);
      problems.push(
        problem(
          "request-above-limit",
          at,
          cause,
          `Set both requests.${resource} and limits.${resource}, with the limit no lower.`,
        ),
      );
    }
  }
  return problems;
}

function checkLabels({ override, facts, path }: WorkloadInUse): Problem[] {
  return Object.entries(facts?.selector ?? {}).flatMap(([key, selected]) => {
    const value = override.labels?.[key];
    if (value === undefined || value === selected || isUnknown(value)) return [];
    const cause = `${override.name} selects its pods by this label, so Kubernetes refuses another value than "${selected}"`;
    return [problem("selector-label", pathTo(path, "labels", key), cause, "Use another key.", key)];
  });
}

function checkReplicas({ override: { name, replicas }, facts, path }: WorkloadInUse): Problem[] {
  if (replicas === undefined || !facts) return [];
  const at = pathTo(path, "replicas");
  const warn = (cause: string, fix: string): Problem[] => [problem("autoscaled-replicas", at, cause, fix, name)];
  if (facts.kind === "Job") return [problem("no-effect", at, "a Job has no replicas", "Remove it.")];
  if (SCALED_ELSEWHERE.test(name))
    return warn(`Kafka's controller scales ${name}, so this has no effect`, "Remove it.");
  if (name === "pingsource-mt-adapter") {
    return warn(`Eventing scales ${name}, so this counts only when it is first created`, "Remove it.");
  }
  if (!facts.autoscaled) return [];
  if (replicas <= 1) return warn(`${name} has an autoscaler, whose minimum of 1 cannot be lowered`, "Remove it.");
  const fix = `If that is what you want, add "autoscaled-replicas:${name}" to skipChecks.`;
  return warn(`${name} has an autoscaler, so this only raises its minimum, and its maximum by as much`, fix);
}
