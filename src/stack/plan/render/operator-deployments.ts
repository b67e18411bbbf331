// Applies the settings to the Operator's own Deployments, as the Operator applies them to Knative's.
import { pick, tidy } from "../../../core/data";
import { merge } from "../../../core/merge";
import type { Labels, Manifest } from "../../../core/objects";
import { POD_FIELDS, type RegistrySettings } from "../../args/shape";
import { manifestObjectName, manifestFolder, type Mount } from "../../model/manifests";
import type { Container, EnvVar, PodSpec, Volume } from "../../model/pods";
import { type CONTAINER_LISTS, OPERATOR, type WorkloadOverride } from "../../model/spec";
import { mirrored, pullSecretsOf } from "./registry";

type Metadata = Partial<Manifest["metadata"]>;

/** A Deployment of the Operator's release, where each container has its name and its image. */
interface ShippedDeployment extends Manifest {
  spec: { template: { metadata?: Metadata; spec: Omit<PodSpec, "containers"> & { containers: NamedContainer[] } } };
}

type NamedContainer = Container & { name: string; image: string };

export function configureDeployment(
  shipped: Manifest,
  plan: { overrides: WorkloadOverride[]; images: Labels; podPatches: Record<string, PodSpec> },
  registry: RegistrySettings | undefined,
  mounts: Mount[],
): Manifest {
  const { metadata, spec } = shipped as ShippedDeployment;
  const override = plan.overrides.find(({ name }) => name === metadata.name) ?? { name: metadata.name };
  const { replicas, labels, annotations, hostNetwork } = override;
  const files = metadata.name === OPERATOR ? mounts : [];
  const volumeOf = (id: string): string => `manifest-${id}`;
  const pod: PodSpec = {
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
      return merge<Container>(configureContainer(container, override), tidy({ image, volumeMounts }));
    }),
  };
  const volumes = files.map((mount) => ({ name: volumeOf(mount.id), ...volumeSource(mount) }));
  const added: Metadata = tidy({ labels, annotations });
  const template = {
    metadata: merge(spec.template.metadata, added),
    spec: merge<PodSpec>(pod, tidy({ volumes }), plan.podPatches[metadata.name]),
  };
  return {
    ...shipped,
    metadata: { ...merge<Metadata>(metadata, added), name: metadata.name },
    spec: { ...spec, ...tidy({ replicas }), template },
  };
}

/**
 * A file that the program has dropped stays mounted for one more update, while its ConfigMap or Secret is deleted. So
 * the volume is optional.
 */
function volumeSource({ id, inSecret }: Mount): Volume {
  const source = { name: manifestObjectName(id), optional: true };
  if (inSecret === false) return { configMap: source };
  return { projected: { sources: [{ secret: source }, ...(inSecret ? [] : [{ configMap: source }])] } };
}

function configureContainer(container: Container, override: WorkloadOverride): Container {
  const fieldsIn = <Entry extends { container: string }>(list?: Entry[]): Omit<Entry, "container"> | undefined => {
    const entry = list?.find((each) => each.container === container.name);
    if (!entry) return undefined;
    const { container: name, ...fields } = entry;
    return fields;
  };
  const { env, ...settings } = {
    resources: fieldsIn(override.resources),
    env: fieldsIn(override.env),
    readinessProbe: fieldsIn(override.readinessProbes),
    livenessProbe: fieldsIn(override.livenessProbes),
  } satisfies Record<keyof typeof CONTAINER_LISTS, unknown>;
  // Under the key `envVars`, a variable replaces the shipped one of its name, and is not merged with it.
  const { envVars } = merge<{ envVars?: EnvVar[] }>({ envVars: container.env }, env);
  return { ...merge<Container>(container, tidy(settings)), env: envVars };
}
