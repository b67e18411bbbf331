import { isUtf8 } from "node:buffer";
import { createReadStream } from "node:fs";
import { UserError } from "../plan/problems";

/** The text of a file, or of standard input for `-`. Stops reading as soon as the limit is passed. */
export async function readText(path: string, maxMiB: number): Promise<string> {
  const name = path === "-" ? "standard input" : path;
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of (path === "-" ? process.stdin : createReadStream(path)) as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > maxMiB * 1024 * 1024) break;
    }
  } catch (error) {
    throw new UserError(`${name}: cannot be read (${(error as NodeJS.ErrnoException).code}).\n  Check the path.`);
  }
  if (size > maxMiB * 1024 * 1024)
    throw new UserError(`${name}: is larger than ${maxMiB} MiB.\n  Pass less at a time.`);
  const bytes = Buffer.concat(chunks);
  if (!isUtf8(bytes)) throw new UserError(`${name}: is not UTF-8.\n  Save it as UTF-8.`);
  return new TextDecoder().decode(bytes);
}
