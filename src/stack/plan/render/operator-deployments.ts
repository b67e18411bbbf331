// Applies the settings to the Operator's own Deployments, as the Operator applies them to Knative's.
import { type Data, mapValues, pick, tidy } from "../../../core/data";
import { merge } from "../../../core/merge";
import type { Labels, Manifest } from "../../../core/objects";
import { POD_FIELDS, type RegistrySettings } from "../../args/shape";
import { manifestObjectName, manifestFolder, type Mount } from "../../model/manifests";
import { CONTAINER_LISTS, type EnvVar, OPERATOR, type WorkloadOverride } from "../../model/spec";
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
  plan: { overrides: WorkloadOverride[]; images: Labels; podPatches: Record<string, Data> },
  registry: RegistrySettings | undefined,
  mounts: Mount[],
): Manifest {
  const { metadata, spec } = shipped as Deployment;
  const override = plan.overrides.find(({ name }) => name === metadata.name) ?? { name: metadata.name };
  const { replicas, labels, annotations, hostNetwork } = override;
  const files = metadata.name === OPERATOR ? mounts : [];
  const volumeOf = (id: string): string => `manifest-${id}`;
  const pod = {
    ...spec.template.spec,
    ...tidy({
      ...pick(override, POD_FIELDS),
      dnsPolicy: hostNetwork ? "ClusterFirstWithHostNet" : undefined,
      imagePullSecrets: pullSecretsOf(registry),
    }),
    containers: spec.template.spec.containers.map((container) => {
      const image = plan.images[`${metadata.name}/${container.name}`] ?? mirrored(container.image, registry);
      const volumeMounts = files.map(({ id }) => ({
        name: volumeOf(id),
        mountPath: manifestFolder(id),
        readOnly: true,
      }));
      return merge<Data>(configureContainer(container, override), tidy({ image, volumeMounts }));
    }),
  };
  const volumes = files.map((mount) => ({ name: volumeOf(mount.id), ...volumeSource(mount) }));
  const added: { labels?: Labels; annotations?: Labels } = tidy({ labels, annotations });
  const template = {
    metadata: merge<Data>(spec.template.metadata, added),
    spec: merge<Data>(pod, tidy({ volumes }), plan.podPatches[metadata.name]),
  };
  return {
    ...shipped,
    metadata: { ...merge<Data>(metadata, added), name: metadata.name },
    spec: { ...spec, ...tidy({ replicas }), template },
  };
}

/**
 * A file that the program has dropped stays mounted for one more update, while its ConfigMap or Secret is deleted. So
 * the volume is optional.
 */
function volumeSource({ id, inSecret }: Mount): Data {
  const source = { name: manifestObjectName(id), optional: true };
  if (inSecret === false) return { configMap: source };
  return { projected: { sources: [{ secret: source }, ...(inSecret ? [] : [{ configMap: source }])] } };
}

function configureContainer(container: Container, override: WorkloadOverride): Data {
  const { env, ...settings } = mapValues(CONTAINER_LISTS, (list): Data => {
    const { container: name, ...fields } = override[list]?.find((entry) => entry.container === container.name) ?? {};
    return fields;
  });
  return { ...merge<Data>(container, tidy(settings)), env: merge<Data>({ envVars: container.env }, env).envVars };
}
