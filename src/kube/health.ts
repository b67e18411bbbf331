// How far a workload has rolled out, and what a readiness wait is still waiting for.
import { hasCondition } from "./objects";
import type { Workload } from "./types";

export type { Workload };

export interface WorkloadHealth {
  kind: "Deployment" | "StatefulSet" | "Job";
  name: string;
  /** The name that `spec.workloads` and `spec.registry` know a Job by. */
  generateName?: string;
  /** Set for a Job. */
  uid?: string;
  /** Every pod runs the current template and is ready; for a Job, it has succeeded. */
  done: boolean;
  /** How far it is, such as `1/2 updated, 1 ready`. */
  progress: string;
  /** Why the rollout cannot go on, if Kubernetes gives a reason. */
  stuck?: string;
  generation?: number;
  /** How many pods the workload should have. */
  replicas?: number;
  /** Whether the current template finished rolling out at some time, even if the pods have failed since. */
  rolledOut?: boolean;
  /** Whether Kubernetes has not yet seen the workload's last change, so that the counts of pods are out of date. */
  unobserved?: boolean;
  /** Whether the API server refuses its pods. */
  refused?: boolean;
  /** Whether it has a pod in which no container has run yet. */
  starting?: boolean;
  /** The most restarts of a container in a pod that is not ready. */
  restarts?: number;
  /** Whether a container is backing off after a crash. */
  crashing?: boolean;
}

export function healthOf(kind: WorkloadHealth["kind"], { metadata, spec = {}, status = {} }: Workload): WorkloadHealth {
  const { name, generateName, uid, generation = 0 } = metadata;
  if (kind === "Job") {
    const done = hasCondition(status, "Complete");
    return { kind, name, generateName, uid, done, progress: done ? "succeeded" : "not finished" };
  }
  // A workload that is being deleted looks available while its pods drain, and its replacement cannot be created until
  // then.
  if (metadata.deletionTimestamp) return { kind, name, generation, done: false, progress: "being deleted" };
  const { observedGeneration = 0, replicas = 0, updatedReplicas = 0, availableReplicas = 0 } = status;
  const wanted = spec.replicas ?? 1;
  const old = replicas - updatedReplicas;
  const unobserved = observedGeneration < generation;
  const done = !unobserved && updatedReplicas >= wanted && old <= 0 && availableReplicas >= wanted;
  const ready = Math.max(0, Math.min(updatedReplicas, availableReplicas - old));
  // Kubernetes leaves this reason on a Deployment once its newest pods were all available, whatever becomes of them.
  const completed =
    kind === "Deployment"
      ? status.conditions?.some(({ reason }) => reason === "NewReplicaSetAvailable")
      : status.currentRevision === status.updateRevision;
  const rolledOut = done || (!unobserved && completed);
  const counts = `${ready}/${wanted} ready${old > 0 ? `, ${old} old` : ""}`;
  const health = { kind, name, generation, replicas: wanted, done, rolledOut, progress: counts };
  return unobserved
    ? { ...health, unobserved, progress: `${counts}, and Kubernetes has not seen its last change` }
    : health;
}

/** Something that a readiness wait is waiting for. The fields that come from `WorkloadHealth` mean the same here. */
export interface Pending extends Pick<WorkloadHealth, "refused" | "starting" | "restarts" | "crashing"> {
  /** Undefined if the awaited thing is not a workload. */
  kind?: WorkloadHealth["kind"];
  /** What is awaited, such as `Deployment activator`. */
  what: string;
  detail: string;
  /** Whether we know a reason why it cannot become ready. `detail` then has that reason. */
  stuck: boolean;
  /**
   * Whether its latest change has never rolled out. False if the change did roll out, and the pods became unhealthy
   * later.
   */
  neverRolledOut: boolean;
  /** How long a refusal must last before the wait gives up, where the usual time is too short to be sure. */
  patienceMs?: number;
  /** What the user should do after the wait has failed, where correcting the cause and running again would not help. */
  advice?: string;
}

/** How a webhook, an admission policy and the API server's own validation and admission word a refusal. */
const REFUSALS = /denied (the )?request|is invalid|is forbidden/;

/**
 * Refusals that end by themselves: a quota frees up as old pods go, a namespace finishes terminating, and a finished
 * Job expires.
 */
const PASSING = /exceeded quota|being terminated|Job\.batch .* is invalid/;

/** Whether a message says that the API server refuses an object, and will go on refusing it. */
export function isRefusal(message = ""): boolean {
  return REFUSALS.test(message) && !PASSING.test(message);
}
