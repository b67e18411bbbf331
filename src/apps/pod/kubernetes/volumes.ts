// What Kubernetes refuses in a pod's volumes.
import { isSubdomain } from "../../../catalog/config/kubernetes";
import { at } from "../../../core/data";
import type { Problems } from "../../../core/problems";
import { parseQuantity } from "../../../core/quantity";
import { pathTo } from "../../../core/text";
import { hasUnknown } from "../../../core/unknown";
import { checkUnique, known, neverReady } from "../../shared/field-checks";
import type { Volume } from "../../shared/specs";
import { resourceField } from "./resources";
import {
  all,
  choice,
  fields,
  form,
  goesUp,
  labels,
  objectName,
  pathInside,
  podField,
  range,
  refuse,
  required,
  unlessEmpty,
} from "./rules";

const mode = range(0, 0o777);

const filePath = all(
  pathInside("the volume"),
  refuse<string>(
    (path) => /^\.\.[^/]/.test(path),
    'Kubernetes keeps the names that start with ".." for itself',
    "Use another name.",
  ),
);

/** The files that a volume, or a source of a projected one, makes from a Secret, a ConfigMap or the pod's own fields. */
const files = fields({
  "secret|configMap|downwardAPI.items.*": fields({
    path: (path: unknown, place) => filePath(String(path) as never, place),
    mode,
  }),
  "downwardAPI.items.*": fields({
    fieldRef: podField(...["name", "namespace", "uid", "labels", "annotations"].map((field) => `metadata.${field}`)),
    resourceFieldRef: all(required("containerName"), resourceField),
  }),
});

function distinctFiles(sources: NonNullable<Volume["projected"]>["sources"], path: string): Problems {
  const paths = known(sources, path).flatMap(([source, place]) =>
    (["secret", "configMap", "downwardAPI"] as const).flatMap((kind) =>
      known<{ path?: string }>(source[kind]?.items, pathTo(place, kind, "items")),
    ),
  );
  return checkUnique(
    paths.map(([item, place]) => [item.path, pathTo(place, "path")]),
    "file",
    neverReady,
  );
}

const claimSpec = all(
  refuse((spec) => !at(spec, "accessModes"), "this is required", 'Add it, as in ["ReadWriteOnce"].', "accessModes"),
  refuse(
    (spec) =>
      !hasUnknown(at(spec, "resources")) &&
      !(Number(parseQuantity(String(at(spec, "resources", "requests", "storage")))) > 0),
    "a claim must request an amount of storage",
    'Set requests.storage, as to "1Gi".',
    "resources",
  ),
  fields({
    accessModes: refuse<string[]>(
      (modes) =>
        Array.isArray(modes) && !hasUnknown(modes) && modes.includes("ReadWriteOncePod") && new Set(modes).size > 1,
      "ReadWriteOncePod goes with no other mode",
      "Keep one.",
    ),
    "accessModes.*": choice("ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod"),
    storageClassName: objectName,
    volumeMode: choice("Filesystem", "Block"),
  }),
);

export const checkVolume = all(
  files,
  fields({
    secret: required("secretName"),
    configMap: required("name"),
    persistentVolumeClaim: required("claimName"),
    "secret|configMap|projected|downwardAPI.defaultMode": mode,
    "projected.sources": distinctFiles,
    "projected.sources.*": files,
    "projected.sources.*.serviceAccountToken": fields({ path: filePath, expirationSeconds: range(600, 2 ** 32) }),
    hostPath: required("path"),
    "hostPath.path": refuse(goesUp, 'Kubernetes refuses ".." here', "Write the path without it."),
    "hostPath.type": choice(
      ..."DirectoryOrCreate Directory FileOrCreate File Socket CharDevice BlockDevice".split(" "),
    ),
    csi: required("driver"),
    "csi.driver": unlessEmpty(
      form(
        "name of a driver",
        (name) => name.length <= 63 && isSubdomain(name.toLowerCase()),
        'Use a name such as "secrets-store.csi.k8s.io".',
      ),
    ),
    "csi.nodePublishSecretRef": all(required("name"), fields({ name: objectName })),
    ephemeral: required("volumeClaimTemplate"),
    "ephemeral.volumeClaimTemplate": all(required("spec"), fields({ spec: claimSpec, "metadata.labels": labels })),
    nfs: required("server", "path"),
  }),
);
