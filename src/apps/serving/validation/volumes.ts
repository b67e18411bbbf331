// What Serving's webhook refuses in a revision's volumes and their mounts.
import { posix } from "node:path";
import { isDnsLabel } from "../../../catalog/config/kubernetes";
import { invalid, problem, type Problems } from "../../../core/problems";
import { parseQuantity } from "../../../core/quantity";
import { didYouMean, pathTo, quote } from "../../../core/text";
import { isUnknown, UNKNOWN } from "../../../core/unknown";
import { checkChoice, checkGiven, checkOneOf, checkUnique, isSet, known } from "../../shared/field-checks";
import { PULL_POLICIES } from "../../pod/args";
import { POD } from "../../pod/containers";
import type { Pod, Volume, VolumeMount } from "../../shared/specs";
import { containersOf, type PlacedContainer } from "../../pod/view";

const SOURCES = [
  "secret",
  "configMap",
  "projected",
  "emptyDir",
  "persistentVolumeClaim",
  "hostPath",
  "csi",
  "ephemeral",
  "image",
] as const;

const RESERVED_PATHS = ["/", "/dev", "/dev/log"];

export function* checkVolumes(pod: Pod): Problems {
  const volumes = known(pod.volumes, pathTo(POD, "volumes"));
  const containers = [...(pod.containers ?? []), ...(pod.initContainers ?? [])];
  // A container that is not known yet counts as one unknown mount.
  const mounts = containers.flatMap((container): VolumeMount[] =>
    isUnknown(container) ? [container] : (container.volumeMounts ?? []),
  );
  const mayBeMounted = (name: string): boolean =>
    mounts.some((mount) => isUnknown(mount) || isUnknown(mount.name) || mount.name === name);
  yield* checkUnique(
    volumes.map(([{ name }, path]) => [name, pathTo(path, "name")]),
    "volume",
  );
  for (const [volume, path] of volumes) {
    const { name } = volume;
    yield* checkGiven(volume, path, ["name"]);
    if (isSet(name) && !isDnsLabel(name))
      yield invalid(
        pathTo(path, "name"),
        `no volume can be called ${quote(name)}`,
        "Use at most 63 lower-case letters, digits and dashes.",
      );
    else if (isSet(name) && !mayBeMounted(name))
      yield invalid(
        path,
        `no container mounts the volume ${name}`,
        "Add it to a container's volumeMounts, or remove it.",
      );
    yield* checkSource(volume, path);
  }
  for (const placed of containersOf(pod)) yield* checkMounts(placed, pod.volumes ?? []);
}

function* checkSource(volume: Volume, path: string): Problems {
  const { emptyDir, image, projected } = volume;
  yield* checkOneOf(volume, path, SOURCES);
  yield* checkItems(volume, path);
  yield* checkChoice(emptyDir?.medium, pathTo(path, "emptyDir", "medium"), ["Memory"]);
  const sizeLimit = emptyDir?.sizeLimit;
  const isSize = Number(parseQuantity(String(sizeLimit))) >= 0;
  if (sizeLimit !== undefined && !isUnknown(sizeLimit) && !isSize) {
    const cause = `${quote(sizeLimit)} is not a size`;
    yield problem("invalid-quantity", {
      path: pathTo(path, "emptyDir", "sizeLimit"),
      cause,
      fix: 'Write it like "256Mi".',
    });
  }
  yield* checkGiven(image, pathTo(path, "image"), ["reference"]);
  yield* checkChoice(image?.pullPolicy, pathTo(path, "image", "pullPolicy"), PULL_POLICIES);
  for (const [source, at] of known(projected?.sources, pathTo(path, "projected", "sources"))) {
    yield* checkOneOf(source, at, ["secret", "configMap", "serviceAccountToken", "downwardAPI"]);
    yield* checkItems(source, at);
    for (const kind of ["secret", "configMap"] as const) yield* checkGiven(source[kind], pathTo(at, kind), ["name"]);
    yield* checkGiven(source.serviceAccountToken, pathTo(at, "serviceAccountToken"), ["path"]);
    for (const [item, itemPath] of known(source.downwardAPI?.items, pathTo(at, "downwardAPI", "items"))) {
      yield* checkOneOf(item, itemPath, ["fieldRef", "resourceFieldRef"]);
      yield* checkGiven(item, itemPath, ["path"]);
    }
  }
}

function* checkItems(source: Pick<Volume, "secret" | "configMap">, path: string): Problems {
  for (const kind of ["secret", "configMap"] as const)
    for (const [item, at] of known(source[kind]?.items, pathTo(path, kind, "items")))
      yield* checkGiven(item, at, ["key", "path"]);
}

function* checkMounts({ container, path, role }: PlacedContainer, volumes: Volume[]): Problems {
  const mounts = known(container.volumeMounts, pathTo(path, "volumeMounts"));
  const cleaned = (mountPath?: string): string | undefined =>
    mountPath && posix.normalize(mountPath).replace(/(?<=.)\/$/, "");
  yield* checkUnique(
    mounts.map(([{ mountPath }, at]) => [cleaned(mountPath), pathTo(at, "mountPath")]),
    "mount at",
  );
  for (const [mount, at] of mounts) {
    const { name, mountPath, readOnly } = mount;
    yield* checkGiven(mount, at, ["name", "mountPath"]);
    if (isSet(mountPath) && RESERVED_PATHS.includes(String(cleaned(mountPath)))) {
      const cause = `Serving lets nothing be mounted at ${cleaned(mountPath)}`;
      yield problem("reserved", { path: pathTo(at, "mountPath"), cause, fix: "Use another path." });
    } else if (isSet(mountPath) && !mountPath.startsWith("/"))
      yield invalid(pathTo(at, "mountPath"), `${quote(mountPath)} is not an absolute path`, "Start it with a slash.");
    yield* checkChoice(mount.mountPropagation, pathTo(at, "mountPropagation"), ["None", "HostToContainer"]);

    const volume = volumes.find((each) => each.name === name);
    const names = volumes.map((each) => (isUnknown(each) ? UNKNOWN : String(each.name)));
    if (!isSet(name) || names.some(isUnknown)) continue;
    if (!volume) yield invalid(pathTo(at, "name"), `there is no volume ${quote(name)}`, didYouMean(name, names).fix);
    else if (!readOnly && mustBeReadOnly(volume, role))
      yield invalid(pathTo(at, "readOnly"), `the volume ${name} cannot be written to`, "Set it to true.");
  }
}

/**
 * Whether a mount must say `readOnly: true`. Serving fills that in where it is needed, except in an init container, and except for
 * a mount of a read-only PersistentVolumeClaim.
 */
function mustBeReadOnly(
  { emptyDir, ephemeral, persistentVolumeClaim: claim }: Volume,
  role: PlacedContainer["role"],
): boolean {
  return claim ? claim.readOnly === true : role === "init" && !emptyDir && !ephemeral;
}
