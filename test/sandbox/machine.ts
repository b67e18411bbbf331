// What the sandbox needs of the machine and cannot install by itself, and the Pulumi that may be installed there.
import { spawnSync } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { coerce, gte } from "semver";
import { OLDEST_CLI } from "../../src/core/component";

/** Debian keeps `ip` where only root's PATH looks. */
process.env.PATH = [process.env.PATH, "/usr/sbin", "/sbin"].join(delimiter);

export class MissingPrerequisite extends Error {}

export function onPath(name: string): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
}

/** The program on PATH, if its `version` command prints this version or a later one. */
function atLeast(name: string, oldest: string): string | undefined {
  const path = onPath(name);
  const env = { ...process.env, PULUMI_SKIP_UPDATE_CHECK: "true" };
  const version = path && coerce(spawnSync(path, ["version"], { env, encoding: "utf8" }).stdout);
  return version && gte(version, oldest) ? path : undefined;
}

const apt = (name: string) => `sudo apt-get install ${name}`;

const PREREQUISITES = {
  micromamba: {
    find: () => ["micromamba", "mamba", "conda"].map(onPath).find(Boolean),
    install: "bash <(curl -L https://micro.mamba.pm/install.sh)",
  },
  // From this version on, Go downloads the toolchain that a go.mod asks for.
  "Go 1.21 or later": { find: () => atLeast("go", "1.21.0"), install: "sudo snap install --classic go" },
  pip: { find: () => onPath("pip3") ?? onPath("pip"), install: apt("python3-pip") },
  iproute2: { find: () => onPath("ip"), install: apt("iproute2") },
  "util-linux": { find: () => onPath("unshare") && onPath("nsenter"), install: apt("util-linux") },
  procps: { find: () => onPath("pkill"), install: apt("procps") },
};

export type Prerequisite = keyof typeof PREREQUISITES;

export function pathOfPrerequisite(name: Prerequisite): string {
  return PREREQUISITES[name].find()!;
}

/** Throws one error that names all that is missing, each with the command that installs it. */
export function requirePrerequisites(names: Prerequisite[]) {
  const missing = [...new Set(names)].filter((name) => !PREREQUISITES[name].find());
  if (missing.length === 0) return;
  const lines = missing.map((name) => `  ${name.padEnd(18)}${PREREQUISITES[name].install}`);
  throw new MissingPrerequisite(
    ["The sandbox needs these programs. Install them, and run this again:", ...lines].join("\n"),
  );
}

/** The Pulumi CLI or its language host, where a CLI that the package supports is installed. */
export function installedPulumi(name: "pulumi" | "pulumi-language-nodejs"): string | undefined {
  const cli = atLeast("pulumi", OLDEST_CLI);
  const path = cli && join(dirname(realpathSync(cli)), name);
  return path && existsSync(path) ? path : undefined;
}

/** Ends a script. What the machine lacks is said without a stack trace. */
export function exitWithError(error: unknown): never {
  console.error(error instanceof MissingPrerequisite ? error.message : error);
  process.exit(1);
}
