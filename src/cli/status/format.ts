// A status as text for people. The verdict and its reasons come last, where the eye is.
import { quote } from "../../plan/problems";
import { TITLES } from "../../plan/spec";
import { coloured, table } from "../output";
import type { PartStatus, Status } from "./read";

const NAMES = { ...TITLES, operator: "Operator" };

const VERDICTS = {
  healthy: "Knative is healthy",
  unhealthy: "Knative is unhealthy",
  "not-installed": "Neither Serving nor Eventing is installed",
};

export function statusBlocks({ state, server, kubernetesVersion, parts }: Status): string[] {
  const rows = (of: (part: PartStatus) => (string | undefined)[][]): (string | undefined)[][] =>
    parts.flatMap((each) => of(each).map((row) => [NAMES[each.part], ...row]));
  return [
    table(
      ["PART", "NAMESPACE", "VERSION", "READY", "MANAGED BY"],
      rows(({ namespace, version, ready, managedBy }) => [[namespace, version, ready ? "yes" : "no", managedBy]]),
    ),
    table(
      ["INGRESS", "CLASS", "ADDRESS"],
      parts.flatMap(({ ingress }) =>
        ingress
          ? [
              [
                ingress.enabled.join(", ") || "external",
                ingress.class,
                ingress.addressPending ? "pending" : ingress.address,
              ],
            ]
          : [],
      ),
    ),
    table(
      ["SOURCES"],
      parts.flatMap(({ sources = [] }) => sources.map((name) => [name])),
    ),
    table(
      ["PART", "WORKLOAD", "KIND", "ROLLOUT"],
      rows(({ workloads }) => workloads.map(({ name, kind, progress }) => [name, kind, progress])),
    ),
    table(
      ["PART", "SETTING", "VALUE"],
      rows(({ settings }) =>
        Object.entries(settings).map(([path, value]) => [path, value === "(hidden)" ? value : quote(value)]),
      ),
    ),
    table(
      ["PART", "PROBLEM"],
      rows(({ problems }) => problems.map((problem) => [problem])),
    ),
    `${coloured(state === "healthy" ? "green" : "red", VERDICTS[state])} on ${server} (Kubernetes ${kubernetesVersion}).`,
  ];
}

/** One line on what a wait is still for. */
export function progressOf({ state, parts }: Status): string {
  const [first, ...more] = parts.flatMap(({ part, problems }) => problems.map((each) => `${NAMES[part]}: ${each}`));
  return first ? `${first}${more.length > 0 ? ` (and ${more.length} more)` : ""}` : VERDICTS[state];
}
