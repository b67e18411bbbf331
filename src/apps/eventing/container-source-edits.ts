// How an edit of a ContainerSource takes effect. Eventing derives a Deployment and a SinkBinding from it, and overlooks in
// both what an edit removes. But once it sees any difference, it writes the whole template, or the whole spec, anew. So each
// repair only makes such a difference, which lasts for a moment.
import { at, type Data, isData, isPartOf, pick } from "../../core/data";
import { afterOurWrite, ownedPartOf } from "../../core/managed-fields";
import { DEPLOYMENT } from "../../core/objects";
import { hasUnknown, isUnknown } from "../../core/unknown";
import { apiPath } from "../../kube/client";
import { isOwnedBy } from "../../kube/objects";
import { withoutBinding } from "../pod/binding";
import { withoutKubernetesDefaults } from "../pod/defaults";
import type { AppObject } from "../shared/app";
import { type DerivedObjects, isOverlooked } from "../shared/derived";
import type { LiveApp } from "../shared/readiness";
import type { ContainerSourceSpec, SinkBindingSpec } from "../shared/specs";
import { withNamespaces } from "../shared/stored";

const SINK_BINDING_TYPE = { apiVersion: "sources.knative.dev/v1", kind: "SinkBinding" };

type WithTemplate = Pick<ContainerSourceSpec, "template">;

export const SOURCE_BINDING: DerivedObjects<ContainerSourceSpec> = {
  isAtRisk: (before, after) => isOverlooked(sinkOf(after), sinkOf(before)),
  async read({ client, ref, live: source }, spec) {
    const all = await client.list<LiveApp<SinkBindingSpec>>(
      apiPath(SINK_BINDING_TYPE.apiVersion, "sinkbindings", ref.namespace),
    );
    return all.filter(isOwnedBy(source.metadata)).map((live) => ({
      type: SINK_BINDING_TYPE,
      live,
      outdated: isOverlooked(sinkOf(spec, ref.namespace), sinkOf(live.spec, ref.namespace))
        ? "sink or ceOverrides"
        : undefined,
      repair: [{ spec: { subject: { name: "outdated" } } }],
    }));
  },
};

function sinkOf(spec: Pick<ContainerSourceSpec, "sink" | "ceOverrides"> = {}, namespace = ""): unknown {
  return withNamespaces(pick(spec, ["sink", "ceOverrides"]), namespace);
}

export const SOURCE_DEPLOYMENT: DerivedObjects<ContainerSourceSpec> = {
  isAtRisk: (before, after) => isOverlooked(comparable(after.template), comparable(before.template)),
  async read({ client, ref, live: source }, { template }) {
    const all = await client.list<LiveApp<WithTemplate>>(apiPath(DEPLOYMENT.apiVersion, "deployments", ref.namespace));
    return all.filter(isOwnedBy(source.metadata)).map((live) => {
      const [{ name, stdinOnce } = {}] = live.spec?.template?.spec?.containers ?? [];
      return {
        type: DEPLOYMENT,
        live,
        outdated: isOverlooked(comparable(template), comparable(templateByEventing(live))) ? "pod template" : undefined,
        // This field has no effect on a container without `stdin`.
        repair: [{ spec: { template: { spec: { containers: [{ name, stdinOnce: !stdinOnce }] } } } }],
      };
    });
  },
};

/** What others add, such as a policy's labels or the annotation of `kubectl rollout restart`, is not left from an edit. */
function templateByEventing({ metadata, spec }: LiveApp<WithTemplate>): unknown {
  const ofEventing = metadata.managedFields?.find(({ fieldsV1 }) => at(fieldsV1, "f:spec", "f:selector"));
  const owned = at(ofEventing?.fieldsV1, "f:spec", "f:template");
  return isData(owned) ? ownedPartOf(spec?.template, owned) : undefined;
}

/** A template without what Eventing and Kubernetes add. The labels are left to `replacingLabels`. */
function comparable(template: unknown): Data {
  const { metadata, spec } = (withoutKubernetesDefaults(withoutBinding(template)) ?? {}) as NonNullable<
    WithTemplate["template"]
  >;
  const containers = spec?.containers?.map(({ name, ...unnamed }) => unnamed);
  return { annotations: metadata?.annotations, spec: { ...spec, containers } };
}

/**
 * Eventing makes the pod's labels the selector of the Deployment, which Kubernetes does not let change. So only a new
 * ContainerSource can do without a label, or give it another value.
 */
export function replacingLabels({ spec, live }: AppObject<ContainerSourceSpec>): string[] {
  const planned = spec.template?.metadata?.labels;
  const isKnown = ![spec, spec.template, spec.template?.metadata].some(isUnknown) && !hasUnknown(planned);
  // A label that a policy or a person has added stays, whatever the program says.
  const after = live && isKnown && afterOurWrite(live, ["spec", "template", "metadata", "labels"], planned);
  // With the last label the whole `metadata` goes, and Pulumi would see no change at a longer path.
  return !after || isPartOf(live.spec?.template?.metadata?.labels, after) ? [] : ["spec.template"];
}
