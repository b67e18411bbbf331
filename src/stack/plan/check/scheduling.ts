// Settings that the Operator passes on, and that keep pods from being made or from getting a node.
import { SELECTOR_OPERATORS } from "../../../catalog/config/kubernetes";
import type { ShippedWorkload } from "../../../catalog/types";
import { problem, type Problems } from "../../../core/problems";
import { didYouMean, listed, pathTo, quote } from "../../../core/text";
import { isUnknown } from "../../../core/unknown";
import type { WorkloadOverride } from "../../model/spec";

const NODE_POLICIES = ["Honor", "Ignore"];

/** The fields that the Operator's CRD takes as any text, and of which Kubernetes takes only some. The first match counts. */
const CHOICES: [path: RegExp, choices: string[]][] = [
  [/\.tolerations\[\d+\]\.effect$/, ["NoSchedule", "PreferNoSchedule", "NoExecute"]],
  // Kubernetes 1.35 adds the last two behind a feature gate.
  [/\.tolerations\[\d+\]\.operator$/, ["Equal", "Exists", "Gt", "Lt"]],
  [/\.topologySpreadConstraints\[\d+\]\.whenUnsatisfiable$/, ["DoNotSchedule", "ScheduleAnyway"]],
  [/\.topologySpreadConstraints\[\d+\]\.node(Affinity|Taints)Policy$/, NODE_POLICIES],
  [/\.nodeAffinity\..*\.match(Expressions|Fields)\[\d+\]\.operator$/, [...SELECTOR_OPERATORS, "Gt", "Lt"]],
  [/\.(label|namespace)Selector\.matchExpressions\[\d+\]\.operator$/, SELECTOR_OPERATORS],
];

/** Looks through settings of any shape, so that the stack's, a workload's and the raw spec's are checked alike. */
export function* checkChoices(value: unknown, path: string): Problems {
  if (typeof value === "object" && value !== null) {
    for (const [key, inner] of Array.isArray(value) ? value.entries() : Object.entries(value))
      if (key !== "config") yield* checkChoices(inner, pathTo(path, key));
    return;
  }
  const [, choices] = CHOICES.find(([pattern]) => pattern.test(path)) ?? [];
  if (!choices || !value || isUnknown(value) || choices.includes(String(value))) return;
  const cause = `${quote(value)} is not one of the choices, so Kubernetes refuses the pods`;
  yield problem("invalid-value", { path, cause, value, ...didYouMean(String(value), choices) });
}

export function onHostNetwork(shipped: ShippedWorkload[], overrides: WorkloadOverride[] = []): ShippedWorkload[] {
  return shipped.filter((workload) =>
    overrides.some(({ name, hostNetwork }) => name === workload.name && hostNetwork === true),
  );
}

interface HostNetworkUser {
  workload: ShippedWorkload;
  path: string;
}

/** The scheduler counts each port that a container on the host's network declares as taken, used or not. */
export function* checkHostPorts(users: HostNetworkUser[]): Problems {
  for (const [index, { workload, path }] of users.entries()) {
    const portsShared = (other: HostNetworkUser): number[] =>
      workload.ports.filter((port) => other.workload.ports.includes(port));
    const rivals = users.slice(0, index).filter((other) => portsShared(other).length > 0);
    if (rivals.length === 0) continue;
    const ports = [...new Set(rivals.flatMap(portsShared))].map(String);
    const others = listed(rivals.map((other) => other.workload.name));
    yield problem("host-port", {
      path: pathTo(path, "hostNetwork"),
      cause: `${workload.name} binds the same ports as ${others} (${listed(ports)}), so they cannot share a node`,
      fix: `Have a node for each of their pods, and one to spare for a rollout. Then add "host-port:${workload.name}" to skipChecks.`,
      subject: workload.name,
    });
  }
}
