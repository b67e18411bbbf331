// The record of a SinkBinding.
import type * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import { z } from "zod";
import { isDnsLabel, labelsFlaw } from "../../catalog/config/kubernetes";
import { FIELDS } from "../../catalog/spec-fields";
import { type Data, isPartOf, pick } from "../../core/data";
import { invalid } from "../../core/problems";
import { overlay } from "../../core/merge";
import * as is from "../../core/shapes";
import { fields, inputObject, keysOf, type Of } from "../../core/shapes";
import { pathTo, quote } from "../../core/text";
import { apiPath } from "../../kube/client";
import { FORBIDDEN } from "../../kube/errors";
import type { Pending } from "../../kube/health";
import type { KubeObject } from "../../kube/objects";
import type { KnativeService } from "../components/service";
import { asReference, referenceFields } from "../shared/destination";
import { type SourceArgs, sourceFields } from "./shared/args";
import { checkOwnerNamespace, checkSameNamespace } from "./shared/owner";
import { EVENTING_READINESS, pendingWorkload } from "./shared/readiness";
import { eventingKind, SINK_REQUIRED } from "./shared/record";
import { checkSelector } from "./shared/validation";
import { checkGiven, checkOneOf, isSet } from "../shared/field-checks";
import { type LiveApp, pendingApp, type ReadinessPoll, readyOf } from "../shared/readiness";
import type { SinkBindingSpec, Subject } from "../shared/specs";
import { SERVICE } from "../serving";
import { serviceReadiness } from "../serving/readiness";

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
 * The workload gets new pods for that.
 */
export interface KnativeSinkBindingArgs extends SourceArgs {
  /**
   * The workload that gets `K_SINK`: a KnativeService, a resource with a pod template such as a Deployment, or
   * `SubjectArgs`. The SinkBinding uses a KnativeService's namespace and provider.
   */
  readonly subject: pulumi.Input<SubjectArgs> | KnativeService | pulumi.CustomResource;
}

const KNATIVE_SERVICE = pick(SERVICE, ["apiVersion", "kind"]);

const subject = fields({ ...referenceFields, selector: is.crdObject } satisfies Of<SubjectArgs>);

export const SINK_BINDING = eventingKind({
  className: "KnativeSinkBinding",
  apiVersion: "sources.knative.dev/v1",
  kind: "SinkBinding",
  plural: "sinkbindings",
  shape: fields({
    ...sourceFields,
    subject: asReference(
      inputObject(z.preprocess((name) => (typeof name === "string" ? { ...KNATIVE_SERVICE, name } : name), subject)),
    ),
  } satisfies Of<KnativeSinkBindingArgs>),
  belongsTo: { arg: "subject", className: SERVICE.className },
  fields: FIELDS.SinkBindingSpec.fields,
  required: { ...SINK_REQUIRED, subject: "Give a KnativeService, a Deployment, or a kind with a selector." },
  readiness: { ...EVENTING_READINESS, beyondReady: pendingSubject },
  // An empty selector selects every workload, so it must not be dropped as other empty fields are.
  renderMore: ({ subject: given, spec }) => ({
    raw: given?.selector ? overlay<Data>({ subject: { selector: given.selector } }, spec) : spec,
  }),
  *validate({ subject: given }: SinkBindingSpec, _, { metadata }) {
    if (!isSet(given)) return;
    const { apiVersion, kind, name, namespace, selector } = given;
    yield* checkGiven(given, "spec.subject", ["apiVersion", "kind"]);
    yield* checkOneOf(given, "spec.subject", ["name", "selector"]);
    yield* checkSelector(selector, "spec.subject.selector");
    const wrong = {
      apiVersion: isSet(apiVersion) && labelsFlaw({ [apiVersion]: "" }),
      kind: isSet(kind) && !/^[a-z_]\w*$/i.test(kind),
      name: isSet(name) && !isDnsLabel(name),
    };
    for (const field of keysOf(wrong).filter((each) => wrong[each]))
      yield invalid(
        pathTo("spec.subject", field),
        `Eventing refuses ${quote(given[field])} here`,
        "Correct it, or use a selector.",
      );
    yield* checkSameNamespace(namespace, metadata.namespace, "spec.subject", "binding");
  },
  check: ({ namespace }, _, { inheritedNamespace }) =>
    checkOwnerNamespace(namespace, inheritedNamespace, "Service", "SinkBinding"),
  withoutDefaults({ spec, ...stored }) {
    const { namespace, ...rest } = (spec.subject ?? {}) as Subject;
    return { ...stored, spec: namespace && namespace === stored.namespace ? { ...spec, subject: rest } : spec };
  },
  outputs: {},
});

/** The binding is ready once it has patched its subjects, whose new pods are then still to come. */
async function pendingSubject(reading: ReadinessPoll): Promise<Pending | undefined> {
  const { client, ref, live } = reading;
  if (readyOf(live)?.status !== "True") return undefined;
  const { apiVersion = "", kind = "", name, selector } = (live.spec?.subject ?? {}) as Subject;
  const isSubject = ({ metadata }: KubeObject): boolean =>
    name ? metadata.name === name : !selector?.matchExpressions && isPartOf(selector?.matchLabels, metadata.labels);
  if (apiVersion.startsWith("apps/")) return pendingWorkload(reading, isSubject);
  if (apiVersion !== SERVICE.apiVersion || kind !== SERVICE.kind) return undefined;
  const services = await client
    .list<LiveApp>(apiPath(apiVersion, SERVICE.plural, ref.namespace))
    .catch(client.unlessForbidden("whether the Services that a SinkBinding binds have restarted"));
  for (const service of services === FORBIDDEN ? [] : services.filter(isSubject)) {
    const [found] = await pendingApp(serviceReadiness, {
      client,
      ref: { ...ref, ...KNATIVE_SERVICE, name: service.metadata.name },
      live: service,
    });
    if (found) return found;
  }
  return undefined;
}
