// Finds, verifies, caches and parses one YAML file of a release.
import { basename, dirname, join, resolve } from "node:path";
import { loadAll, type YAMLException } from "js-yaml";
import { isData } from "../../core/data";
import type { Manifest } from "../../core/objects";
import { UserError } from "../../core/problems";
import { cacheFolder, readCached, sha256, writeCached } from "./cache";
import { download, type DownloadError, MAX_BYTES, publicUrl, type Timing } from "./download";
import { readLimited } from "./files";
import { CHECKSUMS, releaseTag } from "./layout";

export interface Asset {
  name: string;
  version: string;
  /** The arg that says where it comes from, such as `operator.release`. */
  arg: string;
  /** The SHA-256 that the user set, and the arg for that. A data plane's file has no such arg. */
  pin?: { arg: string; checksum?: string };
  /** What is wrong with a file that has these objects, as words that follow its name. */
  flawOf(objects: Manifest[]): { what: string; fix?: string } | undefined;
}

// Several components in one program share one download, and one parse of each distinct file.
const loading = new Map<string, Promise<Manifest[]>>();
const parsed = new Map<string, unknown[]>();

/** `path` is what a message names as the setting at fault. The objects are shared: copy before changing one. */
export async function fromFile(asset: Asset, file: string, path: string): Promise<Manifest[]> {
  const content = readLimited(resolve(file), MAX_BYTES, "16 MiB");
  const fix = `Name the ${asset.name} of release ${releaseTag(asset.version)}.`;
  if (typeof content === "string") throw new UserError({ path, cause: `${file} ${content}`, fix });
  const beside = readLimited(join(dirname(file), CHECKSUMS), MAX_BYTES, "16 MiB");
  const checksum =
    asset.pin?.checksum ?? (typeof beside === "string" ? undefined : listedChecksum(beside, basename(file)));
  return verified(content, asset, { checksum, path, where: file });
}

export function isWebAddress(baseUrl: string): boolean {
  return /^https?:\/\//i.test(baseUrl) && URL.canParse(baseUrl);
}

export function fromUrl(asset: Asset, baseUrl: string, path: string, timing: Timing): Promise<Manifest[]> {
  const key = JSON.stringify([asset.name, asset.version, baseUrl, asset.pin?.checksum]);
  const objects = loading.get(key) ?? downloaded(asset, baseUrl, path, timing).finally(() => loading.delete(key));
  loading.set(key, objects);
  return objects;
}

async function downloaded(asset: Asset, baseUrl: string, path: string, timing: Timing): Promise<Manifest[]> {
  const { version, pin } = asset;
  const urlOf = (name: string): URL => {
    const url = new URL(baseUrl);
    url.pathname = `${url.pathname.replace(/\/+$/, "")}/${releaseTag(version)}/${name}`;
    return url;
  };
  const get = (name: string): Promise<Buffer> =>
    download(urlOf(name), timing).catch(({ message, status }: DownloadError) => {
      const fix = downloadAdvice(asset, urlOf(name), status);
      throw new UserError({ path, cause: `could not download ${publicUrl(urlOf(name))}: ${message}`, fix });
    });

  const where = publicUrl(urlOf(asset.name));
  const folder = cacheFolder(version, where);
  const cached = await readCached(folder, pin?.checksum);
  if (cached) return verified(cached, asset, { checksum: pin?.checksum, path, where });

  // Both are asked for at once, and a fault of the checksums is the one that is reported.
  const file = get(asset.name);
  file.catch(() => undefined);
  const checksum = pin?.checksum ?? checksumFrom(await get(CHECKSUMS), asset, path, publicUrl(urlOf(CHECKSUMS)));
  const content = await file;
  const objects = verified(content, asset, { checksum, path: pin?.checksum ? pin.arg : path, where });
  await writeCached(folder, content);
  return objects;
}

/** A server that answered shows that the network is fine, so each answer has advice of its own. */
function downloadAdvice({ version, pin, arg }: Asset, url: URL, status: number | undefined): string {
  const orPin = pin && url.pathname.endsWith(CHECKSUMS) ? ` For a mirror without ${CHECKSUMS}, set ${pin.arg}.` : "";
  const elsewhere = `set ${arg} to a mirror or a local file`;
  const login =
    url.username || url.search
      ? "Check that the credentials in the URL are right and have not expired."
      : "If it needs a login, put that in the URL, as in https://user:token@host/path.";
  switch (status) {
    case undefined:
      return `Check the network and HTTPS_PROXY, or ${elsewhere}.`;
    case 401:
      return `The server refused access. ${login}`;
    case 403:
      // An object store also gives this answer for a file that it does not have.
      return `The server refused access. ${login} Check also that release ${releaseTag(version)} is there and may be read.${orPin}`;
    case 404:
      return `Check that release ${releaseTag(version)} exists there.${orPin}`;
    case 407:
      return "The proxy refused access. Put its login in its URL, as in http://user:password@proxy:3128.";
    default:
      return `Try again later, or ${elsewhere}.`;
  }
}

function listedChecksum(list: Buffer, name: string): string | undefined {
  const rows = [...new TextDecoder().decode(list).matchAll(/^([\da-f]{64})\s+\*?(.+?)\s*$/gim)];
  return rows.find((row) => basename(String(row[2])) === name)?.[1]?.toLowerCase();
}

function checksumFrom(list: Buffer, { name, pin }: Asset, path: string, where: string): string {
  refuseWebPage(list, path, where);
  const checksum = listedChecksum(list, name);
  if (checksum) return checksum;
  throw new UserError({
    path,
    cause: `${where} does not list ${name}`,
    fix: `Mend it${pin ? `, or set ${pin.arg}` : ""}.`,
  });
}

function refuseWebPage(content: Buffer, path: string, where: string): void {
  if (/^\s*<(!doctype|html|head|body|\?xml)/i.test(new TextDecoder().decode(content.subarray(0, 256)))) {
    const fix = "A proxy or a sign-in page is probably in the way. Use a URL that serves the file itself.";
    throw new UserError({ path, cause: `${where} is an HTML page`, fix });
  }
}

interface Expected {
  checksum: string | undefined;
  path: string;
  where: string;
}

function verified(content: Buffer, asset: Asset, { checksum, path, where }: Expected): Manifest[] {
  refuseWebPage(content, path, where);
  const again = `Copy ${asset.name} from release ${releaseTag(asset.version)} again.`;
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
  const flaw = asset.flawOf(objects);
  if (flaw) throw refuse(flaw.what, flaw.fix);
  return objects;
}

/** A workload is the last object that matters in a file, so one that was cut short lacks it or its image. */
export function wholeDeployment(objects: Manifest[], name: string): Manifest | undefined {
  const found = objects.find(({ kind, metadata }) => kind === "Deployment" && metadata.name === name);
  return /"image":/.test(JSON.stringify(found ?? {})) ? found : undefined;
}
