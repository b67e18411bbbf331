// The package as a released main had it, from this repository's history.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { run } from "./processes";
import { CHECKOUT, type Project } from "./project";

/** The commit of each version of the stored data's format. */
export const FORMATS = { 1: "305e5cd", 2: "85da56e" };

/** A commit for every project to run on, which shows what that release does in the same tests. */
export const OLD_RELEASE = process.env.KNATIVE_STACK_RELEASE;

/** Puts a commit's source into a folder. What only an old release depends on is among the devDependencies. */
export function extractRelease(commit: string, folder: string) {
  mkdirSync(folder, { recursive: true });
  const unpack = `git archive ${commit} src package.json tsconfig.json | tar -x -C "$0"`;
  execFileSync("sh", ["-c", unpack, folder], { cwd: CHECKOUT });
  symlinkSync(join(CHECKOUT, "node_modules"), join(folder, "node_modules"));
}

/** Has a project run on a release. The function that it gives returns the project to the working tree. */
export async function useRelease(project: Project, commit: string): Promise<() => void> {
  if (OLD_RELEASE && existsSync(join(project.folder, OLD_RELEASE))) return () => undefined;
  // TypeScript emits no JSON from under node_modules, so the release is built beside that and linked in.
  const [built, modules] = [commit, "node_modules"].map((name) => join(project.folder, name));
  extractRelease(commit, built);
  await run(join(CHECKOUT, "node_modules/.bin/tsc"), ["--noCheck", "--declaration", "false"], { cwd: built });
  mkdirSync(modules, { recursive: true });
  symlinkSync(built, join(modules, "knative-stack"));
  return () => rmSync(join(modules, "knative-stack"));
}
