// A Knative Service with its domains, from its args.
import { isUnknown, UNKNOWN } from "../../args/unknown";
import { type Data, entriesOf, isData, mapValues, tidy } from "../../model/data";
import type { Problem } from "../../model/problems";
import { readArgs } from "../../plan/settings";
import { Visibility } from "../args";
import { type AppPlan, at, overlay, planApp, type PlannedObject, type Surroundings } from "./app";
import { checkFeatures } from "./features";
import { canonicalQuantity } from "./quantity";
import { checkService } from "./service-checks";
import { hostLabel, SERVICE, type ServiceSettings } from "./shape";

export const VISIBILITY_LABEL = "networking.knative.dev/visibility";

const SCALE_ANNOTATIONS = {
  min: "autoscaling.knative.dev/min-scale",
  max: "autoscaling.knative.dev/max-scale",
  target: "autoscaling.knative.dev/target",
};

export function planService(args: unknown, surroundings: Surroundings): AppPlan {
  const problems: Problem[] = [];
  const settings = readArgs(SERVICE, args, problems);
  const spec = renderSpec(settings);
  const pod = at(spec, "template", "spec");
  const scale = (side: "min" | "max"): unknown =>
    at(spec, "template", "metadata", "annotations", SCALE_ANNOTATIONS[side]);
  const rendered = { container: entriesOf(at(pod, "containers"))[0], min: scale("min"), max: scale("max") };
  problems.push(...checkService(settings, { ...rendered, traffic: spec.traffic }, [...problems]));
  problems.push(...checkFeatures(pod, surroundings.features));

  // The provider tries a known spec on the cluster, whose webhook refuses it until this update has turned the flag on.
  const awaitsFlag = checkFeatures(pod, surroundings.liveFeatures).length > 0;
  const { visibility = Visibility.External } = settings;
  const service = {
    apiVersion: "serving.knative.dev/v1",
    kind: "Service",
    names: hostLabel,
    labels: visibility === Visibility.External ? undefined : { [VISIBILITY_LABEL]: visibility },
    spec: awaitsFlag ? { ...spec, template: UNKNOWN } : spec,
  };
  const plan = planApp(settings, surroundings, service, problems);
  const domains = [...new Set(settings.domains)].flatMap((domain) => renderDomain(domain, plan.objects[0], settings));
  return { ...plan, objects: [plan.objects[0], ...domains] };
}

function renderSpec(settings: ServiceSettings): Data {
  const {
    image,
    port,
    env,
    resources,
    serviceAccountName,
    containerConcurrency,
    timeoutSeconds,
    scale = {},
  } = settings;
  const annotations = Object.entries(SCALE_ANNOTATIONS).map(([arg, key]) => [key, at(scale, arg)?.toString()]);
  // The webhook drops an empty value and respells a quantity, and each refresh would then show a change.
  const own = tidy({
    image,
    resources: mapValues(resources, (amounts) => (isData(amounts) ? mapValues(amounts, canonicalQuantity) : amounts)),
    env: env?.map((variable) => ({ ...variable, value: variable.value || undefined })),
    ports: port === undefined ? undefined : [{ containerPort: port }],
  });
  const typed = tidy({
    template: {
      metadata: { annotations: isUnknown(scale) ? UNKNOWN : Object.fromEntries(annotations) },
      spec: { serviceAccountName, containerConcurrency, timeoutSeconds, containers: [own] },
    },
    traffic: settings.traffic?.map(({ latest, revision, ...rest }) => ({
      ...rest,
      latestRevision: latest,
      revisionName: revision,
    })),
  });
  const spec = overlay<Data>(typed, settings.spec);
  const raw = at(settings.spec, "template", "spec", "containers");
  return Array.isArray(raw) ? overlay(spec, { template: { spec: { containers: mergeContainers(own, raw) } } }) : spec;
}

/** An entry with both a name and an image is a sidecar. Any other adds to the app's own container. */
function mergeContainers(own: Data, raw: unknown[]): unknown[] {
  const addsToOwn = (entry: unknown): entry is Data => isData(entry) && !(entry.name && entry.image);
  return [raw.filter(addsToOwn).reduce(mergeContainer, own), ...raw.filter((entry) => !addsToOwn(entry))];
}

/** A variable replaces its namesake, and the one port that Serving allows is merged, so that a name can be added. */
function mergeContainer(own: Data, raw: Data): Data {
  const merged = overlay(own, raw);
  if (Array.isArray(raw.env)) {
    const isReplaced = ({ name }: Data): boolean => entriesOf(raw.env).some((other) => other.name === name);
    merged.env = [...entriesOf(own.env).filter((variable) => !isReplaced(variable)), ...raw.env];
  }
  if (Array.isArray(raw.ports)) merged.ports = raw.ports.map((port) => overlay(entriesOf(own.ports)[0], port));
  return merged;
}

function renderDomain(name: string, service: PlannedObject, { claimDomains = true }: ServiceSettings): PlannedObject[] {
  const { apiVersion, kind, metadata } = service;
  const claim = {
    suffix: `claim-${name}`,
    path: "domains",
    apiVersion: "networking.internal.knative.dev/v1alpha1",
    kind: "ClusterDomainClaim",
    metadata: { name },
    spec: { namespace: metadata.namespace },
    passive: true,
  };
  const mapping = {
    suffix: `domain-${name}`,
    path: "domains",
    apiVersion: "serving.knative.dev/v1beta1",
    kind: "DomainMapping",
    metadata: { name, namespace: metadata.namespace },
    spec: { ref: { apiVersion, kind, name: metadata.name } },
  };
  return claimDomains ? [claim, mapping] : [mapping];
}
