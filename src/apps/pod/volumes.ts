// A pod's volumes, from what its containers have in `mounts` and `files`.
import { posix } from "node:path";
import { at, type Data, pick, sameData, sortedEntries, tidy } from "../../core/data";
import { invalid, type Problem, type Problems } from "../../core/problems";
import { listed, pathTo, quote, unusedName } from "../../core/text";
import { hasUnknown, isUnknown } from "../../core/unknown";
import type { AppContext, Contents } from "../shared/kind";
import type { Origins } from "../shared/origins";
import type { ContainerSettings, MountSettings } from "./args";
import { addContent, contentName, textId } from "./contents";

const SOURCES = ["secret", "configMap", "claim", "emptyDir"] as const;

/** What only the files of a Secret or a ConfigMap have. */
const FILE_OPTIONS = ["items", "defaultMode", "optional"] as const;

/** It leaves room for a number that tells two names apart. */
const LONGEST_NAME = 58;

interface Volume {
  name: string;
  /** The mount or the file that it was made for. */
  arg: string;
  /** Its fields beside the name. */
  source: Data;
  /** Mounts with the same identity share the volume. */
  identity: unknown;
}

/** It collects the volumes while each container's mounts are rendered. */
export class Volumes {
  readonly problems: Problem[] = [];
  /** The text of the files by their keys, in the kind of object that holds each. */
  readonly contents: Contents = {};
  private readonly volumes: Volume[] = [];

  constructor(
    private readonly origins: Origins,
    private readonly context: AppContext,
  ) {}

  /** `place` is that of the container, and `arg` that of its settings. */
  mountsOf({ mounts, files }: ContainerSettings, place: string, arg: string): Data[] {
    const all = [
      ...sortedEntries(mounts).map(([path, mount]) => this.mount(path, mount, pathTo(arg, "mounts", path))),
      ...sortedEntries(files).map(([path, text]) => this.file(path, text, pathTo(arg, "files"))),
    ];
    all.forEach(([, from], index) => this.origins.derived(pathTo(place, "volumeMounts", index), from));
    return all.map(([mount]) => mount);
  }

  /** Call it after the last container. */
  render(place: string): Data[] {
    return this.volumes.map(({ name, arg, source }, index) => {
      this.origins.derived(pathTo(place, index), arg);
      this.origins.copied(pathTo(place, index, "emptyDir"), pathTo(arg, "emptyDir"), source.emptyDir);
      for (const kind of ["secret", "configMap"])
        this.origins.copied(pathTo(place, index, kind, "items"), pathTo(arg, "items"), at(source, kind, "items"));
      return { name, ...source };
    });
  }

  private mount(mountPath: string, mount: MountSettings, arg: string): [mount: Data, arg: string] {
    const { secret, configMap, claim, emptyDir, subPath } = mount;
    this.problems.push(...checkMount(mount, arg));
    const options = pick(mount, FILE_OPTIONS);
    const source = tidy({
      secret: secret && { secretName: secret, ...options },
      configMap: configMap && { name: configMap, ...options },
      persistentVolumeClaim: claim && { claimName: claim, readOnly: true },
      emptyDir,
    });
    // A pod that has one claim in two volumes does not start, so the mounts of a claim share theirs, wherever they are.
    const identity = claim && !isUnknown(claim) ? { claim } : [mount.name ?? posix.normalize(mountPath), source];
    const volume = this.volumeFor({ name: mount.name ?? nameFrom(mountPath), arg, source, identity });
    const readOnly = secret || configMap ? true : mount.readOnly || undefined;
    // Serving has a flag of its own for a claim that is written to, so the volume asks for that only where a mount does.
    const ofClaim = volume.source.persistentVolumeClaim as Data | undefined;
    if (ofClaim?.readOnly && readOnly !== true) ofClaim.readOnly = readOnly;
    if (mount.name && volume.name !== mount.name && !claim && !hasUnknown([source, this.volumes])) {
      const cause = `another mount has the name ${quote(mount.name)} for another source`;
      this.problems.push(invalid(pathTo(arg, "name"), cause, "Give both the same source, or each its own name."));
    }
    return [{ name: volume.name, mountPath, subPath, readOnly }, arg];
  }

  /** A file is mounted by itself, so that the image's other files in its folder stay. */
  private file(mountPath: string, text: string, filesArg: string): [mount: Data, arg: string] {
    const arg = pathTo(filesArg, mountPath);
    const kind = this.context.secrets?.includes(textId(filesArg, mountPath)) ? "Secret" : "ConfigMap";
    const key = addContent(this.contents, kind, mountPath.replace(/^\/+/, "").replaceAll("/", "."), text);
    const name = contentName(this.context, kind);
    const source = kind === "Secret" ? { secret: { secretName: name } } : { configMap: { name } };
    const volume = this.volumeFor({ name: kind === "Secret" ? "secret-files" : "files", arg, source, identity: kind });
    if (mountPath.endsWith("/"))
      this.problems.push(invalid(arg, "this path names a folder", "End it in the file's name."));
    return [{ name: volume.name, mountPath, subPath: key, readOnly: true }, arg];
  }

  private volumeFor(wanted: Volume): Volume {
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
