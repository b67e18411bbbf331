// The objects in its namespace that a pod takes its variables, its files and its identity from.
import { at, entriesOf } from "../../core/data";

export interface UsedObject {
  kind: string;
  name: string;
  /** Whether the pod starts without the object too. */
  optional: boolean;
}

/** For each kind, the fields that refer to such an object in a variable's `valueFrom`, in `envFrom` and in a volume. */
const REFERENCE_FIELDS = {
  ConfigMap: ["configMapKeyRef", "configMapRef", "configMap"],
  Secret: ["secretKeyRef", "secretRef", "secret", "nodePublishSecretRef", "azureFile"],
  PersistentVolumeClaim: ["persistentVolumeClaim"],
};

/** `pod` is a pod's spec. It may have any shape, as `import` passes what it has read from a file. */
export function objectsUsedBy(pod: unknown): UsedObject[] {
  const containers = [...entriesOf(at(pod, "containers")), ...entriesOf(at(pod, "initContainers"))];
  const ofVariables = containers.flatMap(({ env, envFrom }) => [
    ...entriesOf(env).map(({ valueFrom }) => valueFrom),
    ...entriesOf(envFrom),
  ]);
  const ofVolumes = entriesOf(at(pod, "volumes")).flatMap((volume) => [
    volume,
    ...entriesOf(at(volume, "projected", "sources")),
    // The source of a volume, such as its `csi`, may name the Secret with which it logs in to the storage.
    ...entriesOf(Object.values(volume)),
  ]);
  const sources = [...ofVariables, ...ofVolumes];

  const referenced = Object.entries(REFERENCE_FIELDS).flatMap(([kind, fields]) => {
    const references = sources.flatMap((source) => entriesOf(fields.map((field) => at(source, field))));
    return references.map(({ name, secretName, claimName, optional }) => ({
      kind,
      name: name ?? secretName ?? claimName,
      optional: optional === true,
    }));
  });
  const account = { kind: "ServiceAccount", name: at(pod, "serviceAccountName"), optional: false };
  return [...referenced, account].filter((each): each is UsedObject => typeof each.name === "string");
}
