// What the readiness wait looks at: the Operator's own Deployments, and each custom resource with its workloads.
import * as pulumi from "@pulumi/pulumi";
import { waitUntilReady, type Progress } from "../../engine/readiness-wait";
import { urnOf } from "../../pulumi/resources";
import { FORBIDDEN } from "../../kube/errors";
import { readMinReplicas, readWorkloads } from "../../kube/workloads";
import { readOwnedCertificates } from "../cluster/certificates";
import { readOwnedWorkloads, readResource } from "../cluster/installs";
import { readVacantLeases } from "../cluster/leases";
import { servesTls } from "../model/certificates";
import type { LiveResource } from "../model/facts";
import { TITLES } from "../model/spec";
import { type Goal, pendingFor, pendingWorkloads } from "../plan/live/rollout";
import type { OperatorPlan } from "../plan/operator";
import type { PartPlan } from "../plan/part";
import type { Patches } from "./patches";
import { operatorObjectsOf, type StackUpdate } from "./update";

const STOPPED = "scaled to zero, which `pulumi up --refresh` undoes";

export async function awaitOperator(update: StackUpdate, operator: OperatorPlan): Promise<void> {
  const { cluster } = update;
  if (!cluster || pulumi.runtime.isDryRun()) return;
  const names = operatorObjectsOf(update)
    .filter(({ kind }) => kind === "Deployment")
    .map(({ metadata }) => metadata.name);
  const generationBefore = (name: string): number | undefined =>
    cluster.facts.operatorObjects.find((live) => live.kind === "Deployment" && live.name === name)?.generation;
  const isMeantToStop = (name: string): boolean =>
    operator.overrides.some((override) => override.name === name && override.replicas === 0);
  await waitUntilReady(update, `Operator ${operator.version}`, "operator", async () => {
    const workloads = await readWorkloads(cluster.client, operator.namespace, ({ metadata }) =>
      names.includes(metadata.name),
    );
    const written = workloads.some(({ name, generation }) => generation !== generationBefore(name));
    const stopped = workloads
      .filter(({ name, replicas }) => replicas === 0 && !isMeantToStop(name))
      .map(({ kind, name }) => ({ what: `${kind} ${name}`, detail: STOPPED, stuck: true, neverRolledOut: false }));
    return { pending: [...pendingWorkloads(workloads), ...stopped], written };
  });
}

/**
 * Waits for a write to a custom resource, and then for its rollout. Gives the custom resource as it is then, or
 * undefined in a preview and without a cluster. `isWritten` tells from the custom resource whether `write` has taken
 * place.
 */
export async function awaitPart(
  update: StackUpdate,
  planned: PartPlan,
  patches: Patches,
  write: pulumi.Resource,
  goal: Goal,
  isWritten: (live: LiveResource) => boolean,
): Promise<LiveResource | undefined> {
  const client = update.cluster?.client;
  if (!client || pulumi.runtime.isDryRun()) return undefined;
  await urnOf(write);
  const title = [TITLES[planned.part], goal.version].filter(Boolean).join(" ");
  const last = await waitUntilReady(
    update,
    title,
    planned.part,
    async (): Promise<Progress & { live?: LiveResource }> => {
      const live = await readResource(client, planned);
      // Nothing is pending for a resource that does not exist: its write was skipped, or it is reported as missing.
      if (!live) return { pending: [], written: false };
      // This comes after the read, so that it finds every object that the Operator had made when it wrote that status.
      const unpatched = await patches.catchUp();
      const written = isWritten(live);
      // A step that was skipped, as under --target, asked for no certificate.
      const preparesTls = written && goal.readyForTls;
      const [workloads, certificates, vacantLeases, minReplicas] = await Promise.all([
        readOwnedWorkloads(client, live),
        preparesTls || servesTls(live.part, live.spec) ? readOwnedCertificates(client, live) : [],
        preparesTls ? readVacantLeases(client, live.namespace) : [],
        // Whoever only configures someone else's Operator may lack the right to list autoscalers.
        readMinReplicas(client, live.namespace).catch(
          client.unlessForbidden("whether the autoscalers have reached their minimum"),
        ),
      ]);
      const health = {
        resource: live,
        workloads,
        certificates,
        vacantLeases,
        minReplicas: minReplicas === FORBIDDEN ? undefined : minReplicas,
      };
      // Kubernetes may refuse a pod that lacks its patch, so a workload's faults count only once it is patched.
      const others = pendingFor(health, goal).filter(({ what }) => !unpatched.some((each) => each.what === what));
      const pending = [...others, ...unpatched];
      const skipped = goal.version !== undefined && live.spec.version !== goal.version;
      return { live, pending, written: written || (patches.written && !skipped), skipped };
    },
  );
  return last.live;
}
