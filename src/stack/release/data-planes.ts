// The manifests of data planes, which are mounted into the Operator's pod.
import { join } from "node:path";
import { valid } from "semver";
import { fromEnvironment } from "../../core/environment";
import { extractBundle } from "../../catalog/extract";
import type { Bundle } from "../../catalog/types";
import { merge } from "../../core/merge";
import { type Manifest, VERSION_LABEL } from "../../core/objects";
import { UserError } from "../../core/problems";
import { type DataPlaneFile, manifestText, type MountedManifest } from "../model/manifests";
import { type Asset, fromFile, fromUrl, isWebAddress, wholeDeployment } from "./assets";
import { TIMING } from "./download";
import { releaseTag } from "./layout";

/** The files that one update has loaded. Those of an upgrade's steps are added once the cluster has shown the steps. */
export class DataPlaneFiles {
  private readonly loaded = new Map<string, MountedManifest & { bundle: Bundle }>();

  /** For the planner. The catalog has only the source of these files, which a release rewrites. */
  readonly bundleIn = (id: string): Bundle | undefined => this.loaded.get(id)?.bundle;

  get manifests(): MountedManifest[] {
    return [...this.loaded.values()];
  }

  async load(files: DataPlaneFile[]): Promise<void> {
    const loads = files
      .filter(({ id }) => !this.loaded.has(id))
      .map(async (file) => {
        const objects = await loadObjects(file);
        // Up to 1.19 this label is a commit's hash, for which the Operator refuses the file.
        const labelled = { metadata: { labels: { [VERSION_LABEL]: file.release } } };
        const text = manifestText(objects.map((object) => merge<object>(object, labelled)));
        this.loaded.set(file.id, { id: file.id, text, bundle: extractBundle(objects) });
      });
    await Promise.all(loads);
  }
}

/** Whether the program or the environment says where a file comes from. */
export function choosesSource({ baseUrl, origin }: DataPlaneFile): boolean {
  return Boolean(baseUrl ?? fromEnvironment(origin.variable));
}

async function loadObjects({
  name,
  release,
  deployment,
  arg,
  baseUrl: given,
  origin,
}: DataPlaneFile): Promise<Manifest[]> {
  const asset: Asset = {
    name,
    version: release,
    arg,
    flawOf(objects) {
      const whole = wholeDeployment(objects, deployment);
      if (!whole) return { what: `holds no whole Deployment ${deployment}` };
      const found = valid(String(whole.metadata.labels?.[VERSION_LABEL])) ?? release;
      return found === release ? undefined : { what: `is of release ${found}, not ${release}` };
    },
  };
  const baseUrl = given ?? (fromEnvironment(origin.variable) || origin.baseUrl);
  const path = given || baseUrl === origin.baseUrl ? arg : origin.variable;
  if (isWebAddress(baseUrl)) return fromUrl(asset, baseUrl, path, TIMING);
  if (!baseUrl.includes("://")) return fromFile(asset, join(baseUrl, releaseTag(release), name), path);
  throw new UserError({ path, cause: "this is not an http or https URL", fix: "Use one, or the path of a folder." });
}
