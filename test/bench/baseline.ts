// The release that the benchmarks compare with, which tells a gain from a faster machine.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { removeAfterExit, run } from "../sandbox/processes";
import { CHECKOUT, type Project } from "../sandbox/project";
import { extractRelease, FORMATS } from "../sandbox/released";

export const BASELINE = FORMATS[3];

let built: Promise<string> | undefined;

/** The folder of the release as its users had it. The tests' quicker build lacks the lazy index, and so takes longer to load. */
export function baselineFolder(): Promise<string> {
  return (built ??= build());
}

async function build(): Promise<string> {
  const folder = mkdtempSync(join(tmpdir(), `knative-stack-${BASELINE}-`));
  removeAfterExit(folder);
  extractRelease(BASELINE, folder);
  execFileSync("sh", ["-c", `git archive ${BASELINE} scripts/lazy-index.js | tar -x -C "$0"`, folder], {
    cwd: CHECKOUT,
  });
  await run(join(CHECKOUT, "node_modules/.bin/tsc"), ["--noCheck"], { cwd: folder });
  await run(process.execPath, ["scripts/lazy-index.js"], { cwd: folder });
  return folder;
}

export async function useBaseline({ folder }: Project): Promise<void> {
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(await baselineFolder(), join(folder, "node_modules", "knative-stack"));
}
