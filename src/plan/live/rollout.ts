// Whether an install is running with its current spec. The Operator's Ready says less: it stays True
// while old pods serve and new ones cannot start.
import { minorOf } from "../../catalog/releases";
import { jobsOf, type LiveResource, type WorkloadHealth } from "./facts";

export interface Health {
  resource: LiveResource;
  workloads: WorkloadHealth[];
}

export interface Goal {
  /** Exact, a minor, or undefined for any. */
  version?: string;
  /** Whether the version's migration Jobs must have succeeded too. */
  jobs?: boolean;
}

export interface Pending {
  /** What is awaited, such as `Deployment activator`. */
  what: string;
  detail: string;
  /** Whether Kubernetes gave a reason why it cannot get further. */
  stuck: boolean;
}

/** What stands between an install and its goal. Empty when it is there. */
export function pendingFor({ resource, workloads }: Health, goal: Goal = {}): Pending[] {
  const jobs = goal.jobs ? jobsOf(workloads, resource.part, resource.version) : [];
  const pending = [...workloads.filter(({ kind }) => kind !== "Job"), ...jobs]
    .filter(({ done }) => !done)
    .map(({ kind, name, progress, stuck }) => ({
      what: `${kind} ${name}`,
      detail: stuck ?? progress,
      stuck: stuck !== undefined,
    }));
  const operator = operatorPending(resource, goal.version);
  return operator ? [...pending, { what: "the Operator", detail: operator, stuck: false }] : pending;
}

function operatorPending({ observed, ready, message, version }: LiveResource, wanted?: string): string | undefined {
  if (!observed) return "it has not yet made a pass over this change";
  if (!ready) return message ?? "it is not ready";
  const reached = !wanted || (version !== undefined && [version, minorOf(version)].includes(wanted));
  return reached ? undefined : `it reports version ${version}, not ${wanted}`;
}
