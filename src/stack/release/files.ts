import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { type FileContent, MAX_MANIFEST_BYTES } from "../model/manifests";

/** A local file's bytes, or why they cannot be had, as words that follow its name. */
export function readLimited(path: string, maxBytes: number, limit: string): Buffer | string {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) return "is not a file";
    return stats.size > maxBytes ? `is larger than ${limit}` : readFileSync(path);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return code === "ENOENT" ? `does not exist in ${process.cwd()}` : `cannot be read (${code})`;
  }
}

/** Reads an additional manifest. Line ends and a byte order mark do not make it another file. */
export function readManifestFile(path: string): FileContent {
  const content = readLimited(path, MAX_MANIFEST_BYTES, "the 1 MB that a ConfigMap holds");
  if (typeof content === "string") return { error: content };
  if (!isUtf8(content)) return { error: "is not UTF-8" };
  return { text: new TextDecoder().decode(content).replaceAll("\r\n", "\n") };
}
