// The package as a released main had it, from this repository's history.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { removeAfterExit, run } from "./processes";
import { CHECKOUT, type Project } from "./project";

/** The commit of each version of the stored data's format. */
export const FORMATS = { 1: "305e5cd", 2: "85da56e", 3: "a500efa" };

/** A commit for every project to run on, which shows what that release does in the same tests. */
export const OLD_RELEASE = process.env.KNATIVE_STACK_RELEASE;

/** Puts a commit's source into a folder. What only an old release depends on is among the devDependencies. */
export function extractRelease(commit: string, folder: string) {
  mkdirSync(folder, { recursive: true });
  const unpack = `git archive ${commit} src package.json tsconfig.json | tar -x -C "$0"`;
  execFileSync("sh", ["-c", unpack, folder], { cwd: CHECKOUT });
  symlinkSync(join(CHECKOUT, "node_modules"), join(folder, "node_modules"));
}

const builds = new Map<string, Promise<string>>();

/** Without resolving imports, TypeScript gives the same JavaScript in a third of the time, but leaves out the JSON. */
async function buildRelease(commit: string): Promise<string> {
  const folder = mkdtempSync(join(tmpdir(), `knative-stack-${commit}-`));
  removeAfterExit(folder);
  extractRelease(commit, folder);
  const flags = ["--noCheck", "--noResolve", "--isolatedModules", "--declaration", "false"];
  await run(join(CHECKOUT, "node_modules/.bin/tsc"), flags, { cwd: folder });
  cpSync(join(folder, "src/catalog/data"), join(folder, "dist/catalog/data"), { recursive: true });
  return folder;
}

/** Has a project run on a release. The function that it gives returns the project to the working tree. */
export async function useRelease(project: Project, commit: string): Promise<() => void> {
  const link = join(project.folder, "node_modules", "knative-stack");
  if (OLD_RELEASE && existsSync(link)) return () => undefined;
  if (!builds.has(commit)) builds.set(commit, buildRelease(commit));
  mkdirSync(dirname(link), { recursive: true });
  symlinkSync(await builds.get(commit)!, link);
  return () => rmSync(link);
}
