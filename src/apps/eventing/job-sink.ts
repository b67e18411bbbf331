// The record of a JobSink.
import type * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { FIELDS } from "../../catalog/spec-fields";
import { nested, tidy } from "../../core/data";
import type { Problems } from "../../core/problems";
import { fields, flag, type Of } from "../../core/shapes";
import { pathTo } from "../../core/text";
import { type AppArgs, appFields } from "../shared/args";
import { addressOutput, type AddressOutputs, eventingKind } from "./shared/record";
import { checkChoice, checkRange, MOST_INT32, neverReady } from "../shared/field-checks";
import type { JobSinkSpec } from "../shared/specs";
import { count } from "../pod/args";
import { podWithoutDefaults } from "../pod/to-args";
import { type AppPodArgs, appPodFields } from "../pod/pod-args";
import { podAt } from "../pod/workload";

/**
 * An address that starts a Kubernetes Job for each event. The Job's container finds the event in the file
 * `/etc/jobsink-event/event`. A change applies to the Jobs that start after it.
 */
export interface KnativeJobSinkArgs extends AppArgs, AppPodArgs {
  /** How many of a Job's pods must succeed. Default: `1`. */
  readonly completions?: pulumi.Input<number>;
  /** How many of a Job's pods run at once. Default: `1`. */
  readonly parallelism?: pulumi.Input<number>;
  /** How often a failed Job is tried again. Default: `6`. */
  readonly backoffLimit?: pulumi.Input<number>;
  /** How long a Job may take before Kubernetes ends it. Left out, there is no bound. */
  readonly activeDeadlineSeconds?: pulumi.Input<number>;
  /**
   * How long a finished Job stays before Kubernetes deletes it, together with its event. During that time, the same
   * event starts no second Job. Lower it where many events arrive. Default: `604800`, which is a week.
   */
  readonly ttlSecondsAfterFinished?: pulumi.Input<number>;
  /**
   * Set it to `true` to turn off the default of `ttlSecondsAfterFinished`. Finished Jobs and their events then stay
   * until you delete them, even after the JobSink is gone. Default: `false`.
   */
  readonly keepJobs?: boolean;
}

/**
 * Eventing gives each Job an owner reference with a kind that does not exist, so Kubernetes never collects the Job. Only its
 * time to live deletes the Job, and with the Job the Secret that holds its event. Kubernetes has the same time for a Job
 * that has failed, so the default must outlast a long weekend on which nobody looks.
 */
const DEFAULT_TTL_SECONDS = 7 * 24 * 60 * 60;

/** The keys that lead from the JobSink's spec to the spec of its Jobs. */
const JOB_SPEC = ["job", "spec"];
const TTL_KEYS = [...JOB_SPEC, "ttlSecondsAfterFinished"];

const pod = podAt(JOB_SPEC, { containerName: "main", restartPolicy: "Never" });

const shape = fields({
  ...appFields,
  ...appPodFields,
  completions: count,
  parallelism: count,
  backoffLimit: count,
  activeDeadlineSeconds: count,
  ttlSecondsAfterFinished: count,
  keepJobs: flag,
} satisfies Of<KnativeJobSinkArgs>);

export const JOB_SINK = eventingKind<z.output<typeof shape>, AddressOutputs, JobSinkSpec>({
  className: "KnativeJobSink",
  apiVersion: "sinks.knative.dev/v1alpha1",
  kind: "JobSink",
  plural: "jobsinks",
  shape,
  fields: FIELDS.JobSinkSpec.fields,
  places: {
    completions: [...JOB_SPEC, "completions"],
    parallelism: [...JOB_SPEC, "parallelism"],
    backoffLimit: [...JOB_SPEC, "backoffLimit"],
    activeDeadlineSeconds: [...JOB_SPEC, "activeDeadlineSeconds"],
    ttlSecondsAfterFinished: TTL_KEYS,
  },
  ...pod,
  renderMore(settings, facts) {
    const draft = pod.renderMore(settings, facts);
    const needsDefaultTtl = !settings.keepJobs && settings.ttlSecondsAfterFinished === undefined;
    return needsDefaultTtl ? { ...draft, spec: nested(TTL_KEYS, DEFAULT_TTL_SECONDS) } : draft;
  },
  validate: validateJob,
  // A Job that has not finished holds an event, and the Job's files and secret variables are deleted with the JobSink.
  holdsEvents: true,
  addressable: true,
  outputs: addressOutput((name, namespace) => `job-sink.knative-eventing.svc.cluster.local/${namespace}/${name}`),
  moves(stored) {
    const podMoves = pod.moves?.(stored) ?? [];
    if (stored.spec.job?.spec?.ttlSecondsAfterFinished !== undefined) return podMoves;
    // The stored JobSink keeps its Jobs. The program must say so, or the Jobs would get our default time to live.
    return [...podMoves, { from: [["spec", ...TTL_KEYS]], args: { keepJobs: true }, always: true }];
  },
  withoutDefaults(stored) {
    const { spec: jobSpec = {}, ...job } = tidy(stored.spec.job ?? {});
    const cleaned = podWithoutDefaults(jobSpec, undefined, "K_EXECUTION_MODE");
    return { ...stored, spec: { ...stored.spec, job: { ...job, spec: cleaned } } };
  },
});

function* validateJob({ job }: JobSinkSpec): Problems {
  const path = pathTo("spec", ...JOB_SPEC);
  for (const field of ["completions", "parallelism", "backoffLimit", "ttlSecondsAfterFinished"] as const)
    yield* checkRange(job?.spec?.[field], pathTo(path, field), 0, MOST_INT32, neverReady);
  const restartPolicy = job?.spec?.template?.spec?.restartPolicy;
  yield* checkChoice(restartPolicy, `${path}.template.spec.restartPolicy`, ["Never", "OnFailure"], neverReady);
}
