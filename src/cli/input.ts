import { isUtf8 } from "node:buffer";
import { createReadStream } from "node:fs";
import { UserError } from "../core/problems";

/** The content of a file, or of standard input for `-`. Stops reading as soon as the limit is passed. */
export async function readBytes(path: string, maxMiB: number): Promise<Buffer> {
  const refuse = (cause: string, fix: string): UserError => new UserError({ path: sourceName(path), cause, fix });
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of (path === "-" ? process.stdin : createReadStream(path)) as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > maxMiB * 1024 * 1024) break;
    }
  } catch (error) {
    throw refuse(`cannot be read (${(error as NodeJS.ErrnoException).code})`, "Check the path.");
  }
  if (size > maxMiB * 1024 * 1024) throw refuse(`is larger than ${maxMiB} MiB`, "Pass less at a time.");
  return Buffer.concat(chunks);
}

export function textOf(bytes: Buffer, name: string): string {
  if (!isUtf8(bytes)) throw new UserError({ path: name, cause: "is not UTF-8", fix: "Save it as UTF-8." });
  return new TextDecoder().decode(bytes);
}

export function sourceName(path: string): string {
  return path === "-" ? "standard input" : path;
}
