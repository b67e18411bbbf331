// The Jobs of a JobSink that have failed or cannot start. The JobSink has accepted their events, and stays Ready.
import { OUTPUT, pending, type ReadinessPoll } from "../../apps/shared/readiness";
import { counted } from "../../core/text";
import { apiPath } from "../../kube/client";
import { diagnose } from "../../kube/diagnosis";
import { asForbidden, FORBIDDEN } from "../../kube/errors";
import type { Pending } from "../../kube/health";
import { hasCondition } from "../../kube/objects";
import type { Event, Job, Pod, Workload } from "../../kube/types";
import type { ServiceLook } from "./service";

const SINK_LABEL = "sinks.knative.dev/job-sink-name";

/** There is a Job for each event, so only the newest failed Job and the oldest waiting one are described. */
export async function brokenJobs(reading: ReadinessPoll, look: ServiceLook): Promise<Pending[]> {
  const jobRef = { ...reading.ref, apiVersion: "batch/v1", kind: "Job" };
  const found = await look.inventory.labelled<Job>(SINK_LABEL, jobRef);
  const jobs = (found === FORBIDDEN ? [] : found)
    .filter(({ metadata }) => !metadata.deletionTimestamp)
    .sort((a, b) => Date.parse(a.metadata.creationTimestamp ?? "") - Date.parse(b.metadata.creationTimestamp ?? ""));
  const failed = jobs.filter(({ status }) => hasCondition(status, "Failed"));
  const waiting = jobs.find(
    ({ status }) => !status?.ready && !hasCondition(status, "Failed") && !hasCondition(status, "Complete"),
  );
  const newest = failed.at(-1);
  return [
    ...(newest ? [describeFailure(newest, failed.length - 1)] : []),
    ...(waiting ? await whyWaiting(reading, waiting, look) : []),
  ];
}

function describeFailure({ metadata, spec, status }: Job, others: number): Pending {
  const { reason, lastTransitionTime = "" } = status?.conditions?.find(({ type }) => type === "Failed") ?? {};
  const expiry = new Date(Date.parse(lastTransitionTime) + 1000 * Number(spec?.ttlSecondsAfterFinished));
  const likewise = others > 0 ? `, like ${counted(others, "older Job")}` : "";
  const end = Number.isNaN(expiry.getTime())
    ? "until you delete the Job"
    : `until Kubernetes deletes the Job and its logs at ${expiry.toISOString().replace(".000", "")}`;
  const event = `Its event is in the Secret of the same name ${end}`;
  return pending(`Job ${metadata.name}`, `it has failed (${reason})${likewise}. ${event}`);
}

async function whyWaiting({ client, ref }: ReadinessPoll, job: Job, look: ServiceLook): Promise<Pending[]> {
  const [pods, events] = await Promise.all([
    client.list<Pod>(apiPath("v1", "pods", ref.namespace)).catch(asForbidden),
    client.list<Event>(`${apiPath("v1", "events", ref.namespace)}?fieldSelector=type%3DWarning`).catch(asForbidden),
  ]);
  if (pods === FORBIDDEN) {
    look.onForbidden("pods");
    return [];
  }
  // Eventing writes the event's Secret after the Job, so a first attempt to mount it may fail.
  const telling = (events === FORBIDDEN ? [] : events).filter(
    ({ message }) => !message?.includes(`secret "${job.metadata.name}"`),
  );
  const { stuck, crashing } = await diagnose(client, job as Workload, pods, telling);
  // The container's output may hold the event, or a value from any Secret.
  return stuck ? [{ ...pending(`Job ${job.metadata.name}`, stuck.replace(OUTPUT, "$1")), crashing }] : [];
}
