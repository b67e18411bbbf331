// A status as text for people. The conclusion and its reasons come last, so that they stay on the screen.
import type { Data } from "../../core/data";
import { quote } from "../../core/text";
import { TITLES } from "../../stack/model/spec";
import { coloured, harmless, table } from "../output";
import type { Selection } from "./applications";
import { applicationBlocks, applicationsConclusion, yesOrNo } from "./format-applications";
import type { PartStatus } from "./part";
import { stateOfInstall, type Status } from "./read";

const NAMES = { ...TITLES, operator: "Operator" };

const HIDDEN = "(hidden)";

const CONCLUSIONS = {
  healthy: "Knative is healthy",
  unhealthy: "Knative is unhealthy",
  "not-installed": "Neither Serving nor Eventing is installed",
};

/** Where applications were asked for, only the problems and the conclusion of the install are shown. */
export function statusBlocks(status: Status, selection: Selection): string[] {
  const { applications, parts } = status;
  const install = installBlocks(status);
  if (!applications)
    return [...install.slice(0, -1), `${install.at(-1)} For its applications, add -n <namespace> or -A.`];
  return [
    ...applicationBlocks(applications, selection),
    ...(parts.length > 0 ? install.slice(-2) : []),
    applicationsConclusion(applications, selection),
  ];
}

function installBlocks({ server, kubernetesVersion, parts }: Status): string[] {
  const state = stateOfInstall(parts);
  const rows = (of: (part: PartStatus) => (string | undefined)[][]): (string | undefined)[][] =>
    parts.flatMap((each) => of(each).map((row) => [NAMES[each.part], ...row]));
  const ingresses = parts.flatMap(({ ingress }) => ingress ?? []);
  return [
    table(
      ["PART", "NAMESPACE", "VERSION", "READY", "MANAGED BY"],
      rows(({ namespace, version, ready, managedBy }) => [[namespace, version, yesOrNo(ready), managedBy]]),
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
    `${coloured(state === "healthy" ? "green" : "red", CONCLUSIONS[state])} on ${server} (Kubernetes ${harmless(kubernetesVersion)}).`,
  ];
}

/** One line that says what `--wait` is still waiting for. */
export function progressOf({ parts, applications, reason }: Status): string {
  const [first, ...more] = [
    ...parts.flatMap(({ part, problems }) => problems.map((each) => `${NAMES[part]}: ${each}`)),
    ...(applications ?? []).flatMap(({ problems }) => problems),
  ];
  if (first) return `${first}${more.length > 0 ? ` (and ${more.length} more)` : ""}`;
  return applications ? (reason ?? "There is no application") : CONCLUSIONS[stateOfInstall(parts)];
}

/** The status for `-o json` and `-o yaml`, with the settings as a map. */
export function statusData(status: Status): unknown {
  const asMap = ({ settings }: PartStatus): Data =>
    Object.fromEntries(settings.map(({ path, value = HIDDEN }) => [path, value]));
  return { ...status, parts: status.parts.map((part) => ({ ...part, settings: asMap(part) })) };
}
