// Removes a migration Job whose settings change, as Kubernetes refuses to change a Job that exists. A Pulumi resource
// cannot delete what it did not create, but a patch can make the Job expire. The Operator then makes it anew.
import type * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import { FORCED, FOREIGN_OBJECT, NO_WAIT, registerPatch } from "../../engine/register";
import { urnOf } from "../../pulumi/resources";
import type { Schedule, Step } from "../plan/live/steps";
import type { StackUpdate } from "./update";

const JOB = { apiVersion: "batch/v1", kind: "Job" };

/**
 * The deadline ends a Job that has not finished, such as one whose pod fits no node. A migration is safe to run again.
 */
const EXPIRED = {
  activeDeadlineSeconds: 1,
  ttlSecondsAfterFinished: 0,
} satisfies k8s.types.input.batch.v1.JobSpecPatch;

/**
 * `write` is the step's resource, or without a step the custom resource. The Jobs expire only after that write, as
 * before it the Operator would make them again with the old settings.
 */
export async function expireJobs(
  update: StackUpdate,
  { live, jobsInTheWay }: Schedule,
  step: Step | undefined,
  write: pulumi.Resource,
): Promise<void> {
  const { namespace, part } = live;
  const writes = jobsInTheWay
    .filter(({ after }) => after === step)
    .map(async ({ job: { name, uid = "" } }) => {
      await urnOf(write);
      // The Job may have expired by itself since preflight.
      const now = await update.cluster?.client.find({ ...JOB, namespace, name }, true);
      if (now?.metadata.uid !== uid || now.metadata.deletionTimestamp) return;
      const patch = registerPatch(update, {
        child: { role: "job", part, subject: `${name}-${uid.slice(0, 8)}` },
        patch: { ...JOB, metadata: { name, namespace, annotations: { ...FORCED, ...NO_WAIT } }, spec: EXPIRED },
        dependsOn: [write],
        options: { ...FOREIGN_OBJECT, retainOnDelete: true },
      });
      await urnOf(patch);
    });
  await Promise.all(writes);
}
