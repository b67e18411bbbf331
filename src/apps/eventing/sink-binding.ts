// The record of a SinkBinding.
import type * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import { z } from "zod";
import { isDnsLabel, labelsFlaw } from "../../catalog/config/kubernetes";
import { FIELDS } from "../../catalog/spec-fields";
import { type Data, pick } from "../../core/data";
import { invalid, type Problems } from "../../core/problems";
import { overlay } from "../../core/merge";
import { groupOf } from "../../core/objects";
import * as is from "../../core/shapes";
import { fields, inputObject, keysOf, type Of } from "../../core/shapes";
import { pathTo, quote } from "../../core/text";
import type { KnativeService } from "../components/service";
import { asReference, referenceFields } from "../shared/destination";
import { type SourceArgs, sourceFields } from "./shared/args";
import { checkOwnerNamespace, checkSameNamespace } from "./shared/owner";
import { EVENTING_READINESS } from "./shared/readiness";
import { eventingKind, SINK_REQUIRED } from "./shared/record";
import { checkSelector } from "./shared/validation";
import { checkGiven, checkOneOf, isSet, neverReady } from "../shared/field-checks";
import type { SinkBindingSpec, Subject } from "../shared/specs";
import { SERVICE } from "../serving";
import { observeSubjects, planBinding, type SeenSubjects } from "./sink-binding-edits";
import { BOUND_WORKLOADS, pendingSubject } from "./sink-binding-subjects";

/** The workloads that a SinkBinding applies to. Set `name` for one workload, or `selector` for several. */
export interface SubjectArgs {
  /** The workload's API group and version, such as `apps/v1`. */
  readonly apiVersion: pulumi.Input<string>;
  /** The workload's kind, such as `Deployment`. */
  readonly kind: pulumi.Input<string>;
  /** The workload's name. */
  readonly name?: pulumi.Input<string>;
  /** The workload's namespace, which must be the SinkBinding's own. Default: that namespace. */
  readonly namespace?: pulumi.Input<string>;
  /**
   * Selects the workloads by their labels. Use it for a workload that cannot start without `K_SINK`: give the workload
   * these labels, and the SinkBinding in its `dependsOn`.
   */
  readonly selector?: pulumi.Input<k8s.types.input.meta.v1.LabelSelector>;
}

/**
 * Tells a workload of yours where to send its events, by setting the environment variable `K_SINK` in its containers.
 * The workload gets new pods for that. For a KnativeService, its own arg `sink` does the same with one revision less.
 */
export interface KnativeSinkBindingArgs extends SourceArgs {
  /**
   * The workload that gets `K_SINK`: a KnativeService, a resource with a pod template such as a Deployment, or
   * `SubjectArgs`. The SinkBinding uses a KnativeService's namespace and provider. After a change, a workload that is no longer a subject loses `K_SINK`.
   */
  readonly subject: pulumi.Input<SubjectArgs> | KnativeService | pulumi.CustomResource;
}

const SERVICE_TYPE = pick(SERVICE, ["apiVersion", "kind"]);

/** By the time that the args are parsed, a KnativeService in `subject` has been replaced by its name. */
const subjectOrServiceName = z.preprocess(
  (given) => (typeof given === "string" ? { ...SERVICE_TYPE, name: given } : given),
  fields({ ...referenceFields, selector: is.crdObject } satisfies Of<SubjectArgs>),
);

const shape = fields({
  ...sourceFields,
  subject: asReference(inputObject(subjectOrServiceName)),
} satisfies Of<KnativeSinkBindingArgs>);

export const SINK_BINDING = eventingKind<z.output<typeof shape>, object, SinkBindingSpec, SeenSubjects>({
  className: "KnativeSinkBinding",
  apiVersion: "sources.knative.dev/v1",
  kind: "SinkBinding",
  plural: "sinkbindings",
  shape,
  belongsTo: { arg: "subject", className: SERVICE.className },
  fields: FIELDS.SinkBindingSpec.fields,
  // An empty selector selects every workload. It goes into the raw spec, as empty fields of the typed args are dropped.
  renderMore: ({ subject, spec }) => ({
    raw: subject?.selector ? overlay<Data>({ subject: { selector: subject.selector } }, spec) : spec,
  }),
  required: { ...SINK_REQUIRED, subject: "Give a KnativeService, a Deployment, or a kind with a selector." },
  validate: ({ subject }, _, { metadata }) => (isSet(subject) ? validateSubject(subject, metadata.namespace) : []),
  check: ({ namespace }, _, { inheritedNamespace }) =>
    checkOwnerNamespace(namespace, inheritedNamespace, "Service", "SinkBinding"),
  observe: observeSubjects,
  plan: planBinding,
  hasTemporaries: true,
  derived: [BOUND_WORKLOADS],
  readiness: { ...EVENTING_READINESS, beyondReady: pendingSubject },
  outputs: {},
  withoutDefaults(stored) {
    const { namespace, ...subject } = stored.spec.subject ?? {};
    return namespace && namespace === stored.namespace ? { ...stored, spec: { ...stored.spec, subject } } : stored;
  },
});

/** As `<group>/<kind>`, the kinds that people mistake for a subject. Another project's kind may well have a pod template. */
const WITHOUT_POD_TEMPLATE =
  /^(\/(?!ReplicationController$)\w+|batch\/CronJob|serving\.knative\.dev\/(Revision|Route|DomainMapping)|sources\.knative\.dev\/((Ping|ApiServer|Kafka)Source|SinkBinding)|(eventing|messaging|flows|sinks)\.knative\.dev\/\w+)$/;

function* validateSubject(subject: Subject, bindingNamespace: string | undefined): Problems {
  const { apiVersion, kind, name, namespace, selector } = subject;
  yield* checkGiven(subject, "spec.subject", ["apiVersion", "kind"]);
  yield* checkOneOf(subject, "spec.subject", ["name", "selector"]);
  yield* checkSelector(selector, "spec.subject.selector");
  const isMalformed = {
    // The webhook holds an apiVersion to the rules for the key of a label.
    apiVersion: isSet(apiVersion) && labelsFlaw({ [apiVersion]: "" }),
    kind: isSet(kind) && !/^[a-z_]\w*$/i.test(kind),
    name: isSet(name) && !isDnsLabel(name),
  };
  for (const field of keysOf(isMalformed).filter((each) => isMalformed[each])) {
    const cause = `Eventing refuses ${quote(subject[field])} here`;
    yield invalid(pathTo("spec.subject", field), cause, "Correct it, or use a selector.");
  }
  yield* checkSameNamespace(namespace, bindingNamespace, "spec.subject", "binding");
  if (isSet(apiVersion) && isSet(kind) && WITHOUT_POD_TEMPLATE.test(`${groupOf({ apiVersion })}/${kind}`))
    yield neverReady(
      "spec.subject",
      `a ${kind} of ${apiVersion} has no spec.template, into which Eventing would write K_SINK`,
      kind === "CronJob"
        ? 'Bind its Jobs: give the kind "Job" of "batch/v1", with a selector for the labels of its jobTemplate.'
        : 'Bind a KnativeService, a Job of "batch/v1", or a Deployment, a StatefulSet or a DaemonSet of "apps/v1".',
    );
}
