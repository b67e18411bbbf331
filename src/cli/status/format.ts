// A status as text for people. The verdict and its reasons come last, so that they stay on the screen.
import type { Data } from "../../core/data";
import { quote } from "../../core/text";
import { TITLES } from "../../stack/model/spec";
import { coloured, table } from "../output";
import type { PartStatus, Status } from "./read";

const NAMES = { ...TITLES, operator: "Operator" };

const HIDDEN = "(hidden)";

const VERDICTS = {
  healthy: "Knative is healthy",
  unhealthy: "Knative is unhealthy",
  "not-installed": "Neither Serving nor Eventing is installed",
};

export function statusBlocks({ state, server, kubernetesVersion, parts }: Status): string[] {
  const rows = (of: (part: PartStatus) => (string | undefined)[][]): (string | undefined)[][] =>
    parts.flatMap((each) => of(each).map((row) => [NAMES[each.part], ...row]));
  const ingresses = parts.flatMap(({ ingress }) => ingress ?? []);
  return [
    table(
      ["PART", "NAMESPACE", "VERSION", "READY", "MANAGED BY"],
      rows(({ namespace, version, ready, managedBy }) => [[namespace, version, ready ? "yes" : "no", managedBy]]),
    ),
    table(
      ["INGRESS", "CLASS", "ADDRESS"],
      ingresses.map((each) => [
        each.enabled.join(", ") || "external",
        each.class,
        each.addressPending ? "pending" : each.address,
      ]),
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
      rows(({ settings }) => settings.map(({ path, value }) => [path, value === undefined ? HIDDEN : quote(value)])),
    ),
    table(
      ["PART", "WARNING"],
      rows(({ warnings = [] }) => warnings.map((warning) => [warning])),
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

/** The status for `-o json` and `-o yaml`, with the settings as a map. */
export function statusData(status: Status): unknown {
  const asMap = ({ settings }: PartStatus): Data =>
    Object.fromEntries(settings.map(({ path, value = HIDDEN }) => [path, value]));
  return { ...status, parts: status.parts.map((part) => ({ ...part, settings: asMap(part) })) };
}
