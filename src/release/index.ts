// Finds, verifies, caches and parses the Operator's operator.yaml.
import { basename, dirname, join, resolve } from "node:path";
import { loadAll, type YAMLException } from "js-yaml";
import type { ReleaseSettings } from "../args/shape";
import type { Manifest } from "../catalog/types";
import { isData } from "../model/data";
import { OPERATOR, VERSION_LABEL } from "../model/objects";
import { UserError } from "../model/problems";
import { cacheFolder, readCached, sha256, writeCached } from "./cache";
import { download, type DownloadError, MAX_BYTES, publicUrl, TIMING, type Timing } from "./download";
import { readLimited } from "./files";
import { CHECKSUMS, DEFAULT_BASE_URL, MANIFEST, releaseTag } from "./layout";

// Several components in one program share one download, and one parse of each distinct file.
const loading = new Map<string, Promise<Manifest[]>>();
const parsed = new Map<string, unknown[]>();

/** The objects of a release. They are shared: copy before changing one. */
export function loadRelease(version: string, release: ReleaseSettings, timing = TIMING): Promise<Manifest[]> {
  const checksum = release.sha256?.replace(/^sha256:/, "").toLowerCase();
  const baseUrl = release.baseUrl ?? (process.env.KNATIVE_STACK_RELEASE_URL || DEFAULT_BASE_URL);
  const key = JSON.stringify([version, release.file ?? baseUrl, checksum]);
  let objects = loading.get(key);
  if (!objects) {
    const arg =
      release.baseUrl || baseUrl === DEFAULT_BASE_URL ? "operator.release.baseUrl" : "KNATIVE_STACK_RELEASE_URL";
    objects = release.file
      ? fromFile(version, release.file, checksum)
      : fromUrl(version, baseUrl, arg, checksum, timing);
    objects = objects.finally(() => loading.delete(key));
    loading.set(key, objects);
  }
  return objects;
}

async function fromFile(version: string, file: string, checksum?: string): Promise<Manifest[]> {
  const path = "operator.release.file";
  const content = readLimited(resolve(file), MAX_BYTES, "16 MiB");
  if (typeof content === "string")
    throw new UserError({
      path,
      cause: `${file} ${content}`,
      fix: `Name the ${MANIFEST} of release ${releaseTag(version)}.`,
    });
  const beside = readLimited(join(dirname(file), CHECKSUMS), MAX_BYTES, "16 MiB");
  const expected = checksum ?? (typeof beside === "string" ? undefined : listedChecksum(beside, basename(file)));
  return verified(content, { version, checksum: expected, path, where: file });
}

async function fromUrl(
  version: string,
  baseUrl: string,
  path: string,
  pinned: string | undefined,
  timing: Timing,
): Promise<Manifest[]> {
  if (!/^https?:\/\//i.test(baseUrl) || !URL.canParse(baseUrl)) {
    throw new UserError({
      path,
      cause: "this is not an http or https URL",
      fix: "For a local file, use operator.release.file.",
    });
  }
  const urlOf = (name: string): URL => {
    const url = new URL(baseUrl);
    url.pathname = `${url.pathname.replace(/\/+$/, "")}/${releaseTag(version)}/${name}`;
    return url;
  };
  const get = (name: string): Promise<Buffer> =>
    download(urlOf(name), timing).catch(({ message, status }: DownloadError) => {
      const pin = name === CHECKSUMS ? ` For a mirror without ${CHECKSUMS}, set operator.release.sha256.` : "";
      const fix =
        status === 404
          ? `Check that release ${releaseTag(version)} exists there.${pin}`
          : "Check the network and HTTPS_PROXY, or set operator.release to a mirror or a local file.";
      throw new UserError({ path, cause: `could not download ${publicUrl(urlOf(name))}: ${message}`, fix });
    });

  const where = publicUrl(urlOf(MANIFEST));
  const folder = cacheFolder(version, where);
  const cached = await readCached(folder, pinned);
  if (cached) return verified(cached, { version, checksum: pinned, path, where });

  const checksum = pinned ?? checksumFrom(await get(CHECKSUMS), path, publicUrl(urlOf(CHECKSUMS)));
  const content = await get(MANIFEST);
  const objects = verified(content, { version, checksum, path: pinned ? "operator.release.sha256" : path, where });
  await writeCached(folder, content);
  return objects;
}

function listedChecksum(list: Buffer, name: string): string | undefined {
  const rows = [...new TextDecoder().decode(list).matchAll(/^([\da-f]{64})\s+\*?(.+?)\s*$/gim)];
  return rows.find((row) => basename(String(row[2])) === name)?.[1]?.toLowerCase();
}

function checksumFrom(list: Buffer, path: string, where: string): string {
  refuseWebPage(list, path, where);
  const checksum = listedChecksum(list, MANIFEST);
  if (checksum) return checksum;
  const fix = "Mend it, or set operator.release.sha256.";
  throw new UserError({ path, cause: `${where} does not list ${MANIFEST}`, fix });
}

function refuseWebPage(content: Buffer, path: string, where: string): void {
  if (/^\s*<(!doctype|html|head|body|\?xml)/i.test(new TextDecoder().decode(content.subarray(0, 256)))) {
    const fix = "A proxy or a sign-in page is probably in the way. Use a URL that serves the file itself.";
    throw new UserError({ path, cause: `${where} is an HTML page`, fix });
  }
}

interface Expected {
  version: string;
  checksum: string | undefined;
  path: string;
  where: string;
}

function verified(content: Buffer, { version, checksum, path, where }: Expected): Manifest[] {
  refuseWebPage(content, path, where);
  const again = `Copy ${MANIFEST} from release ${releaseTag(version)} again.`;
  const refuse = (what: string, fix = again): UserError => new UserError({ path, cause: `${where} ${what}`, fix });
  const actual = sha256(content);
  if (checksum && actual !== checksum)
    throw refuse(
      `has the checksum ${actual}, not ${checksum}`,
      `It is damaged, altered or of another release. ${again}`,
    );

  let documents: unknown[];
  try {
    documents = parsed.get(actual) ?? loadAll(new TextDecoder().decode(content));
    parsed.set(actual, documents);
  } catch (error) {
    const { reason, mark } = error as YAMLException;
    throw refuse(`is not valid YAML at line ${mark.line + 1}: ${reason}`);
  }
  const objects = documents.filter(
    (document) => isData(document) && document.kind && isData(document.metadata),
  ) as Manifest[];
  const operator = objects.find(({ kind, metadata }) => kind === "Deployment" && metadata.name === OPERATOR);
  // This Deployment is the last object of a release, so a file that was cut short lacks it or its image.
  if (!/"image":/.test(JSON.stringify(operator ?? {}))) throw refuse(`holds no whole Deployment ${OPERATOR}`);
  const found = String(operator?.metadata.labels?.[VERSION_LABEL]).replace(/^v/, "");
  const fix = `Set operator.version to "${found}", or use the file of ${version}.`;
  if (found !== version) throw refuse(`is Operator ${found}, not ${version}`, fix);
  return objects;
}
