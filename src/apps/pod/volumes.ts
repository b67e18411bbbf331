// Renders a pod's volumes from the args `mounts` and `files` of its containers.
import { posix } from "node:path";
import { pick, sameData, sortedEntries, tidy } from "../../core/data";
import { invalid, type Problem, type Problems } from "../../core/problems";
import { listed, pathTo, quote, unusedName } from "../../core/text";
import { hasUnknown, isUnknown } from "../../core/unknown";
import type { AppFacts, Contents } from "../shared/app";
import type { Origins } from "../shared/origins";
import type { Volume, VolumeMount } from "../shared/specs";
import type { ContainerSettings, MountSettings } from "./args";
import { addContent, CONTENT_PLACEHOLDERS, textId } from "./contents";

const SOURCES = ["secret", "configMap", "claim", "emptyDir"] as const;

/** The options that only a mount of a Secret or a ConfigMap has. */
const FILE_OPTIONS = ["items", "defaultMode", "optional"] as const;

/** A volume's name has at most 63 characters. This leaves room for a suffix such as `-2`, which tells two names apart. */
const LONGEST_NAME = 58;

interface NeededVolume {
  name: string;
  /** The path in the args of the mount or the file that first needed the volume. */
  arg: string;
  /** The volume without its name, such as `{ secret: { secretName } }`. */
  source: Omit<Volume, "name">;
  /** Mounts with the same identity share the volume. */
  identity: unknown;
}

/** Collects the pod's volumes while the mounts of each container are rendered. */
export class Volumes {
  readonly problems: Problem[] = [];
  /** The files' texts, as the data of the files' ConfigMap and Secret. */
  readonly contents: Contents = {};
  private readonly volumes: NeededVolume[] = [];

  constructor(
    private readonly origins: Origins,
    private readonly facts: Pick<AppFacts, "secretFiles">,
  ) {}

  /** A container's `volumeMounts`. `place` is the container's path in the rendered object, and `arg` its path in the args. */
  mountsOf({ mounts, files }: ContainerSettings, place: string, arg: string): VolumeMount[] {
    const all = [
      ...sortedEntries(mounts).map(([path, mount]) => this.mount(path, mount, pathTo(arg, "mounts", path))),
      ...sortedEntries(files).map(([path, text]) => this.file(path, text, pathTo(arg, "files"))),
    ];
    all.forEach(([, from], index) => this.origins.derived(pathTo(place, "volumeMounts", index), from));
    return all.map(([mount]) => mount);
  }

  /** The pod's `volumes`. Call this after `mountsOf` has seen the last container. */
  render(place: string): Volume[] {
    return this.volumes.map(({ name, arg, source }, index) => {
      this.origins.derived(pathTo(place, index), arg);
      this.origins.copied(pathTo(place, index, "emptyDir"), pathTo(arg, "emptyDir"), source.emptyDir);
      for (const kind of ["secret", "configMap"] as const)
        this.origins.copied(pathTo(place, index, kind, "items"), pathTo(arg, "items"), source[kind]?.items);
      return { name, ...source };
    });
  }

  private mount(mountPath: string, mount: MountSettings, arg: string): [mount: VolumeMount, arg: string] {
    const { secret, configMap, claim, emptyDir, subPath } = mount;
    this.problems.push(...checkMount(mount, arg));
    const options = pick(mount, FILE_OPTIONS);
    const source = tidy({
      secret: secret ? { secretName: secret, ...options } : undefined,
      configMap: configMap ? { name: configMap, ...options } : undefined,
      persistentVolumeClaim: claim ? { claimName: claim, readOnly: true } : undefined,
      emptyDir,
    });
    // A pod does not start if two of its volumes name the same PersistentVolumeClaim, so all mounts of a claim share one volume.
    const identity = claim && !isUnknown(claim) ? { claim } : [mount.name ?? posix.normalize(mountPath), source];
    const volume = this.volumeFor({ name: mount.name ?? nameFrom(mountPath), arg, source, identity });
    const readOnly = secret || configMap ? true : mount.readOnly || undefined;
    // A writable claim needs a further feature flag of Serving's, so the volume stays read-only until a mount writes to it.
    const ofClaim = volume.source.persistentVolumeClaim;
    if (ofClaim?.readOnly && readOnly !== true) ofClaim.readOnly = readOnly;
    if (mount.name && volume.name !== mount.name && !claim && !hasUnknown([source, this.volumes])) {
      const cause = `another mount has the name ${quote(mount.name)} for another source`;
      this.problems.push(invalid(pathTo(arg, "name"), cause, "Give both the same source, or each its own name."));
    }
    return [{ name: volume.name, mountPath, subPath, readOnly }, arg];
  }

  /** A file is mounted by itself, so that the image's other files in its folder stay. */
  private file(mountPath: string, text: string, filesArg: string): [mount: VolumeMount, arg: string] {
    const arg = pathTo(filesArg, mountPath);
    const kind = this.facts.secretFiles?.includes(textId(filesArg, mountPath)) ? "Secret" : "ConfigMap";
    const key = addContent(this.contents, kind, mountPath.replace(/^\/+/, "").replaceAll("/", "."), text);
    const name = CONTENT_PLACEHOLDERS[kind];
    const source = kind === "Secret" ? { secret: { secretName: name } } : { configMap: { name } };
    const volume = this.volumeFor({ name: kind === "Secret" ? "secret-files" : "files", arg, source, identity: kind });
    if (mountPath.endsWith("/"))
      this.problems.push(invalid(arg, "this path names a folder", "End it in the file's name."));
    return [{ name: volume.name, mountPath, subPath: key, readOnly: true }, arg];
  }

  private volumeFor(wanted: NeededVolume): NeededVolume {
    const shared = this.volumes.find(({ identity }) => sameData(identity, wanted.identity));
    if (shared) return shared;
    const volume = {
      ...wanted,
      name: unusedName(
        wanted.name,
        this.volumes.map(({ name }) => name),
      ),
    };
    this.volumes.push(volume);
    return volume;
  }
}

/** The default name of the volume that is mounted at a path: `/etc/app` gives `etc-app`. */
export function nameFrom(path: string): string {
  const words = path
    .toLowerCase()
    .slice(-LONGEST_NAME)
    .match(/[a-z0-9]+/g);
  return words?.join("-") ?? "volume";
}

function* checkMount(mount: MountSettings, arg: string): Problems {
  const given = SOURCES.filter((source) => mount[source] !== undefined);
  if (given.length === 0 || given.filter((source) => !isUnknown(mount[source])).length > 1) {
    const cause = `this has ${given.length === 0 ? "no source" : listed(given)}`;
    yield invalid(arg, cause, `Give it one of ${listed(SOURCES)}.`);
  }
  if (mount.secret || mount.configMap) return;
  for (const option of FILE_OPTIONS.filter((each) => mount[each] !== undefined && !isUnknown(mount[each])))
    yield invalid(pathTo(arg, option), "only a Secret or a ConfigMap has this", "Remove it.");
}
