// Applies the settings to the Operator's own Deployments, as the Operator applies them to Knative's.
import type { RegistrySettings } from "../../args/shape";
import type { Labels, Manifest } from "../../catalog/types";
import { type Data, merge, tidy } from "../data";
import { manifestConfigMap, manifestFolder } from "../manifests";
import { OPERATOR, type OperatorPlan } from "../operator";
import type { EnvVar, WorkloadOverride } from "../spec";
import { mirrored, pullSecretsOf } from "./registry";

interface Container extends Data {
  name: string;
  image: string;
  env?: EnvVar[];
}

interface Deployment extends Manifest {
  spec: { template: { metadata?: Data; spec: Data & { containers: Container[] } } };
}

export function configureDeployment(
  shipped: Manifest,
  plan: OperatorPlan,
  registry: RegistrySettings | undefined,
  manifestIds: string[],
): Manifest {
  const { metadata, spec } = shipped as Deployment;
  const override: WorkloadOverride = plan.overrides.find(({ name }) => name === metadata.name) ?? {
    name: metadata.name,
  };
  const { replicas, labels, annotations, nodeSelector, tolerations, affinity, topologySpreadConstraints, hostNetwork } =
    override;
  const files = metadata.name === OPERATOR ? manifestIds : [];
  const pod = {
    ...spec.template.spec,
    ...tidy({
      nodeSelector,
      tolerations,
      affinity,
      topologySpreadConstraints,
      hostNetwork,
      dnsPolicy: hostNetwork ? "ClusterFirstWithHostNet" : undefined,
      imagePullSecrets: pullSecretsOf(registry),
    }),
    containers: spec.template.spec.containers.map((container) => {
      const image = plan.images[`${metadata.name}/${container.name}`] ?? mirrored(container.image, registry);
      const volumeMounts = files.map((id) => ({
        name: `manifest-${id}`,
        mountPath: manifestFolder(id),
        readOnly: true,
      }));
      return merge<Data>(configureContainer(container, override), tidy({ image, volumeMounts }));
    }),
  };
  // Optional, because a file that the program dropped stays mounted until the next update, and its ConfigMap does not.
  const volumes = files.map((id) => ({
    name: `manifest-${id}`,
    configMap: { name: manifestConfigMap(id), optional: true },
  }));
  const added: { labels?: Labels; annotations?: Labels } = tidy({ labels, annotations });
  const template = { metadata: merge<Data>(spec.template.metadata, added), spec: merge<Data>(pod, tidy({ volumes })) };
  return {
    ...shipped,
    metadata: { ...merge<Data>(metadata, added), name: metadata.name },
    spec: { ...spec, ...tidy({ replicas }), template },
  };
}

function configureContainer(container: Container, override: WorkloadOverride): Data {
  const own = <T extends { container: string }>(entries: T[] = []): Omit<T, "container"> | undefined => {
    const entry = entries.find((candidate) => candidate.container === container.name);
    if (!entry) return undefined;
    const { container: name, ...settings } = entry;
    return settings;
  };
  const { envVars } = merge<{ envVars?: EnvVar[] }>({ envVars: container.env }, own(override.env));
  const settings = {
    resources: own(override.resources),
    readinessProbe: own(override.readinessProbes),
    livenessProbe: own(override.livenessProbes),
  };
  return { ...merge<Data>(container, tidy(settings)), env: envVars };
}
