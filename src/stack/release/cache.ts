// The release cache: <folder>/releases/<version>/<hash of the source>/<SHA-256 of the file>.yaml
// A file's name is its checksum, so a damaged entry is recognised, and one rename publishes an entry whole.
import { createHash, randomUUID } from "node:crypto";
import { mkdir, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { fromEnvironment } from "../../core/environment";

export function sha256(content: Buffer | string): string {
  return createHash("sha256").update(content).digest("hex");
}

export function userCacheFolder(): string {
  const standard = {
    darwin: join(homedir(), "Library", "Caches"),
    win32: process.env.LOCALAPPDATA,
  }[process.platform as string];
  return join(process.env.XDG_CACHE_HOME || standard || join(homedir(), ".cache"), "knative-stack");
}

export function cacheFolder(version: string, source: string): string {
  return join(
    fromEnvironment("KNATIVE_STACK_CACHE_DIR") || userCacheFolder(),
    "releases",
    version,
    sha256(source).slice(0, 16),
  );
}

/** An undamaged entry, of the given checksum if there is one. */
export async function readCached(folder: string, checksum?: string): Promise<Buffer | undefined> {
  const names = checksum ? [`${checksum}.yaml`] : await readdir(folder).catch(() => []);
  for (const name of names.filter((entry) => entry.endsWith(".yaml")).sort()) {
    const content = await readFile(join(folder, name)).catch(() => undefined);
    if (content && name === `${sha256(content)}.yaml`) return content;
  }
  return undefined;
}

/** Does nothing where the folder cannot be written: a read-only home costs a download, not the run. */
export async function writeCached(folder: string, content: Buffer): Promise<void> {
  const draft = join(folder, `${randomUUID()}.tmp`);
  try {
    await mkdir(folder, { recursive: true });
    await writeFile(draft, content);
    await rename(draft, join(folder, `${sha256(content)}.yaml`));
  } catch {
    await rm(draft, { force: true }).catch(() => undefined);
  }
}
