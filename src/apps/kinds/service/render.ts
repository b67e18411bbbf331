// A Service's spec, from its args.
import { at, type Data, entriesOf, isData, mapValues, tidy } from "../../../core/data";
import { type ListRule, overlay } from "../../../core/merge";
import { canonicalQuantity } from "../../../core/quantity";
import { isUnknown, UNKNOWN } from "../../../core/unknown";
import type { ServiceSettings } from "./args";

export const VISIBILITY_LABEL = "networking.knative.dev/visibility";

export const SCALE_ANNOTATIONS = {
  min: "autoscaling.knative.dev/min-scale",
  max: "autoscaling.knative.dev/max-scale",
  target: "autoscaling.knative.dev/target",
};

export function renderSpec(settings: ServiceSettings): Data {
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
  return [
    raw.filter(addsToOwn).reduce((merged, entry) => overlay(merged, entry, containerLists), own),
    ...raw.filter((entry) => !addsToOwn(entry)),
  ];
}

/** A variable replaces its namesake, and the one port that Serving allows is merged, so that a name can be added. */
const containerLists: ListRule = (own, raw, key) => {
  if (key === "ports") return raw.map((port) => overlay(own[0], port));
  if (key !== "env") return raw;
  const isReplaced = ({ name }: Data): boolean => entriesOf(raw).some((other) => other.name === name);
  return [...entriesOf(own).filter((variable) => !isReplaced(variable)), ...raw];
};
