// What the rollout gate looks at: the Operator's own Deployments, and each custom resource with its workloads.
import { readOwnedCertificates } from "../cluster/certificates";
import { readResource } from "../cluster/installs";
import { readVacantLeases } from "../cluster/leases";
import { readOwnedWorkloads, readWorkloads } from "../cluster/workloads";
import { servesTls } from "../plan/certificates";
import type { ComponentPlan } from "../plan/component";
import type { LiveResource } from "../plan/live/facts";
import { type Goal, pendingFor, pendingWorkloads } from "../plan/live/rollout";
import type { OperatorPlan } from "../plan/operator";
import { TITLES } from "../plan/spec";
import type { Look, Rollout } from "./gate";
import type { LiveCluster } from "./preflight";

const STOPPED = "scaled to zero, which `pulumi up --refresh` undoes";

export function operatorRollout(
  { client, situation: { facts } }: LiveCluster,
  operator: OperatorPlan,
  names: string[],
): Rollout<Look> {
  const generationBefore = (name: string): number | undefined =>
    facts.operatorObjects.find((live) => live.kind === "Deployment" && live.name === name)?.generation;
  const isMeantToStop = (name: string): boolean =>
    operator.overrides.some((override) => override.name === name && override.replicas === 0);
  return {
    title: `Operator ${operator.version}`,
    path: "operator",
    async look() {
      const workloads = await readWorkloads(client, operator.namespace.name, ({ metadata }) =>
        names.includes(metadata.name),
      );
      const written = workloads.some(({ name, generation }) => generation !== generationBefore(name));
      const stopped = workloads
        .filter(({ name, replicas }) => replicas === 0 && !isMeantToStop(name))
        .map(({ kind, name }) => ({ what: `${kind} ${name}`, detail: STOPPED, stuck: true, unfinished: false }));
      return { pending: [...pendingWorkloads(workloads), ...stopped], written };
    },
  };
}

export function componentRollout(
  { client }: LiveCluster,
  { part, namespace, name }: ComponentPlan,
  goal: Goal,
  wasWritten: (live: LiveResource) => boolean,
): Rollout<Look & { live?: LiveResource }> {
  return {
    title: [TITLES[part], goal.version].filter(Boolean).join(" "),
    path: part,
    async look() {
      const live = await readResource(client, part, namespace.name, name);
      // Nothing is pending for a resource that does not exist: its write was skipped, or it is reported as missing.
      if (!live) return { pending: [], written: false };
      const written = wasWritten(live);
      // A step that was skipped, as under --target, asked for nothing.
      const preparing = written && goal.readyForTls;
      const [workloads, certificates, vacantLeases] = await Promise.all([
        readOwnedWorkloads(client, live),
        preparing || servesTls(part, live.spec) ? readOwnedCertificates(client, live) : [],
        preparing ? readVacantLeases(client, live.namespace) : [],
      ]);
      return {
        live,
        pending: pendingFor({ resource: live, workloads, certificates, vacantLeases }, goal),
        written,
        elsewhere: goal.version !== undefined && live.spec.version !== goal.version,
      };
    },
  };
}
