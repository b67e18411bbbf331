// From the paths that were named to the files to read.
import { type BigIntStats, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../core/problems";

/** The errors for a link whose target is gone, or is the link itself. */
const LEADS_NOWHERE = ["ENOENT", "ENOTDIR", "ELOOP"];

/** Follows links, and gives each file once, however many paths lead to it. */
export function filesAt(paths: string[], notes: string[]): string[] {
  const seen = new Set<string>();
  const visit = (path: string, named: boolean): string[] => {
    const stats = path === "-" ? undefined : statOf(path);
    if (typeof stats === "string" && !named) {
      if (!LEADS_NOWHERE.includes(stats)) throw unreadable(path, stats);
      notes.push(`${path}: this link leads nowhere. Skipped.`);
      return [];
    }
    // A named path that cannot be looked at is read all the same, which gives the error with its cause.
    const found = typeof stats === "object" ? stats : undefined;
    if (!named && !found?.isDirectory() && !(found?.isFile() && /\.(ya?ml|json)$/i.test(path))) return [];
    const identity = found?.ino ? `${found.dev}:${found.ino}` : path;
    if (seen.has(identity)) return [];
    seen.add(identity);
    return found?.isDirectory() ? namesIn(path).flatMap((name) => visit(join(path, name), false)) : [path];
  };
  return paths.flatMap((path) => visit(path, true));
}

/** The error's code where there is nothing to look at. */
function statOf(path: string): BigIntStats | string {
  try {
    return statSync(path, { bigint: true });
  } catch (error) {
    return String((error as NodeJS.ErrnoException).code);
  }
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder)
      .filter((name) => !name.startsWith(".") && name !== "node_modules")
      .sort();
  } catch (error) {
    throw unreadable(folder, String((error as NodeJS.ErrnoException).code));
  }
}

function unreadable(path: string, code: string): UserError {
  return new UserError({ path, cause: `cannot be read (${code})`, fix: "Check its rights." });
}
