// The Operator's operator.yaml.
import { fromEnvironment } from "../../core/environment";
import { type Manifest, VERSION_LABEL } from "../../core/objects";
import { UserError } from "../../core/problems";
import type { ReleaseSettings } from "../args/shape";
import { OPERATOR } from "../model/spec";
import { type Asset, fromFile, fromUrl, isWebAddress, wholeDeployment } from "./assets";
import { TIMING } from "./download";
import { DEFAULT_BASE_URL, MANIFEST } from "./layout";

/** Whether the program or the environment says which file to load. */
export function choosesRelease({ file, baseUrl, sha256 }: ReleaseSettings): boolean {
  return Boolean(file ?? baseUrl ?? sha256 ?? fromEnvironment("KNATIVE_STACK_RELEASE_URL"));
}

/** The objects of a release. They are shared: copy before changing one. */
export async function loadRelease(version: string, release: ReleaseSettings, timing = TIMING): Promise<Manifest[]> {
  const asset: Asset = {
    name: MANIFEST,
    version,
    arg: "operator.release",
    pin: { arg: "operator.release.sha256", checksum: release.sha256?.replace(/^sha256:/, "").toLowerCase() },
    flawOf(objects) {
      const operator = wholeDeployment(objects, OPERATOR);
      if (!operator) return { what: `holds no whole Deployment ${OPERATOR}` };
      const found = String(operator.metadata.labels?.[VERSION_LABEL]).replace(/^v/, "");
      const fix = `Set operator.version to "${found}", or use the file of ${version}.`;
      return found === version ? undefined : { what: `is Operator ${found}, not ${version}`, fix };
    },
  };
  if (release.file) return fromFile(asset, release.file, "operator.release.file");
  const baseUrl = release.baseUrl ?? (fromEnvironment("KNATIVE_STACK_RELEASE_URL") || DEFAULT_BASE_URL);
  const path =
    release.baseUrl || baseUrl === DEFAULT_BASE_URL ? "operator.release.baseUrl" : "KNATIVE_STACK_RELEASE_URL";
  if (isWebAddress(baseUrl)) return fromUrl(asset, baseUrl, path, timing);
  const fix = "For a local file, use operator.release.file.";
  throw new UserError({ path, cause: "this is not an http or https URL", fix });
}
