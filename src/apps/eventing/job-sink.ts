// The record of a JobSink.
import type * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { FIELDS } from "../../catalog/spec-fields";
import { at, type Data, nested, tidy } from "../../core/data";
import { fields, flag, type Of } from "../../core/shapes";
import { pathTo } from "../../core/text";
import { type AppArgs, appFields } from "../shared/args";
import { addressOutput, eventingKind } from "./shared/record";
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
   * event starts no second Job. Default: `3600`.
   */
  readonly ttlSecondsAfterFinished?: pulumi.Input<number>;
  /**
   * Set it to `true` to turn off the default of `ttlSecondsAfterFinished`. Finished Jobs and their events then stay
   * until you delete them, even after the JobSink is gone. Default: `false`.
   */
  readonly keepJobs?: boolean;
}

/** Eventing names a Job's owner by a kind that does not exist, so nothing but this deletes the Job and its event's Secret. */
const DEFAULT_TTL_SECONDS = 3600;

const JOB_SPEC = ["job", "spec"];
const TTL = [...JOB_SPEC, "ttlSecondsAfterFinished"];

const pod = podAt(JOB_SPEC, { containerName: "main", restartPolicy: "Never" });

const shape = fields({
  ...{ ...appFields, ...appPodFields },
  ...{ completions: count, parallelism: count, backoffLimit: count, activeDeadlineSeconds: count },
  ...{ ttlSecondsAfterFinished: count, keepJobs: flag },
} satisfies Of<KnativeJobSinkArgs>);

export const JOB_SINK = eventingKind({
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
    ttlSecondsAfterFinished: TTL,
  },
  // Jobs that have not finished hold events, and their files and secrets go with it.
  holdsEvents: true,
  ...pod,
  renderMore(settings: z.output<typeof shape>, context) {
    const needsDefault = !settings.keepJobs && settings.ttlSecondsAfterFinished === undefined;
    return { ...pod.renderMore(settings, context), ...(needsDefault && { spec: nested(TTL, DEFAULT_TTL_SECONDS) }) };
  },
  moves: (stored) => [
    ...(pod.moves?.(stored) ?? []),
    ...(at(stored.spec, ...TTL) === undefined
      ? [{ from: [["spec", ...TTL]], args: { keepJobs: true }, always: true }]
      : []),
  ],
  *validate(spec: JobSinkSpec) {
    for (const field of ["completions", "parallelism", "backoffLimit", "ttlSecondsAfterFinished"])
      yield* checkRange(at(spec, ...JOB_SPEC, field), pathTo("spec", ...JOB_SPEC, field), 0, MOST_INT32, neverReady);
    const keys = [...JOB_SPEC, "template", "spec", "restartPolicy"];
    yield* checkChoice(
      spec.job?.spec?.template?.spec?.restartPolicy,
      pathTo("spec", ...keys),
      ["Never", "OnFailure"],
      neverReady,
    );
  },
  withoutDefaults({ spec, ...stored }) {
    const { spec: ofJob = {}, ...job } = tidy(spec.job ?? {}) as Data;
    return {
      ...stored,
      spec: { ...spec, job: { ...job, spec: podWithoutDefaults(ofJob as Data, undefined, "K_EXECUTION_MODE") } },
    };
  },
  addressable: true,
  outputs: addressOutput((name, namespace) => `job-sink.knative-eventing.svc.cluster.local/${namespace}/${name}`),
});
