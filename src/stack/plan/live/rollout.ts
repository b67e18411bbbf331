// Whether an install is running with its current spec. The Operator's Ready says less: it stays True
// while old pods serve and new ones cannot start.
import { minorOf } from "../../../catalog/releases";
import { pick } from "../../../core/data";
import { isRefusal, type Pending, type WorkloadHealth } from "../../../kube/health";
import { jobsOf, type LiveCertificate, type LiveResource } from "../../model/facts";

export interface Health {
  resource: LiveResource;
  workloads: WorkloadHealth[];
  certificates?: LiveCertificate[];
  vacantLeases?: string[];
  /** The minimum of each autoscaler, by the name of its workload. */
  minReplicas?: Map<string, number>;
}

export interface Goal {
  /** Exact, a minor, or undefined for any. */
  version?: string;
  /** Whether the version's migration Jobs must have succeeded too. */
  jobs?: boolean;
  /**
   * Whether the next write turns TLS on. The certificates must then be issued, and Serving's controller must have been
   * elected leader, so that it restarts the revisions at once.
   */
  readyForTls?: boolean;
}

/** What the readiness wait is still waiting for. Empty once the install has reached the goal. */
export function pendingFor(
  { resource, workloads, certificates = [], vacantLeases = [], minReplicas = new Map() }: Health,
  goal: Goal = {},
): Pending[] {
  const jobs = goal.jobs ? jobsOf(workloads, resource.part, resource.version) : [];
  return [
    ...pendingWorkloads([...workloads.filter(({ kind }) => kind !== "Job"), ...jobs]),
    ...workloads.flatMap((workload) => pendingScaleUp(workload, minReplicas.get(workload.name))),
    ...certificates
      .filter(({ ready }) => !ready)
      .map(({ name, message = "not issued yet", everIssued }) => ({
        what: `Certificate ${name}`,
        detail: message,
        stuck: false,
        neverRolledOut: !everIssued,
        // A pod crashes without its certificate, and recovers with it.
        starting: true,
      })),
    ...vacantLeases.map((name) => ({
      what: `Lease ${name}`,
      detail: "no leader yet",
      stuck: false,
      neverRolledOut: true,
    })),
    ...pendingPass(resource, goal.version),
  ];
}

export function pendingWorkloads(workloads: WorkloadHealth[]): Pending[] {
  return workloads
    .filter(({ done }) => !done)
    .map(({ name, progress, stuck, rolledOut, ...state }) => ({
      ...pick(state, ["kind", "refused", "starting", "restarts", "crashing"]),
      what: `${state.kind} ${name}`,
      detail: stuck ?? progress,
      stuck: stuck !== undefined,
      neverRolledOut: !rolledOut,
    }));
}

/**
 * The Operator leaves the replicas of an autoscaled workload to its autoscaler, which acts only every 15 s. Until then
 * the workload looks done with one pod. An autoscaler leaves a workload alone that was scaled to zero.
 */
function pendingScaleUp({ kind, name, done, replicas = 0 }: WorkloadHealth, minimum = 0): Pending[] {
  if (!done || replicas === 0 || replicas >= minimum) return [];
  const detail = `its autoscaler has not yet raised it from ${replicas} to ${minimum} pods`;
  return [{ kind, what: `${kind} ${name}`, detail, stuck: false, neverRolledOut: false }];
}

function pendingPass({ observed, ready, message, version }: LiveResource, wanted?: string): Pending[] {
  const pass = { what: "the Operator", stuck: false, neverRolledOut: true };
  if (!observed) return [{ ...pass, detail: "it has not yet made a pass over this change", starting: true }];
  const reached = version !== undefined && (!wanted || [version, minorOf(version)].includes(wanted));
  if (ready) return reached || !wanted ? [] : [{ ...pass, detail: `it reports version ${version}, not ${wanted}` }];
  const refused = isRefusal(message);
  return [
    { ...pass, detail: message ?? "it is not ready", stuck: refused, refused, neverRolledOut: refused || !reached },
  ];
}
