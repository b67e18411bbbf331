// Real pods run only in user, network and mount namespaces of their own: they need no root there, and have no route
// out, which matters because Serving's controller would dial image registries.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { networkInterfaces } from "node:os";
import { MissingPrerequisite } from "../machine";
import { REAL_TOOLS } from "../tool-list";
import { tools } from "../tools";

const MARK = "KNATIVE_STACK_ISOLATED";
const UNSHARE = ["--user", "--map-root-user", "--net", "--mount"];

export function isIsolated(): boolean {
  return process.env[MARK] === "true";
}

/** Installs what real pods need, which takes the network. */
export async function installForRealPods() {
  await tools(REAL_TOOLS, ["iproute2", "util-linux"]);
}

/** Why this machine's kernel lets no real pods run, and how to change that. Call it after the install. */
export function whyNoNamespaces(): string | undefined {
  const { status, stderr } = spawnSync("unshare", [...UNSHARE, "ip", "link", "add", "name", "trial", "type", "bridge"]);
  if (status === 0) return undefined;
  return [
    `Unprivileged user namespaces are not allowed (${String(stderr).trim()}). Allow them with`,
    "`sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0` on Ubuntu, or else with",
    "`sudo sysctl user.max_user_namespaces=15000`.",
  ].join(" ");
}

/** Installs the tools, which takes the network, and then runs a command in new namespaces. Gives its exit code. */
export async function runIsolated(command: string[]): Promise<number> {
  await installForRealPods();
  const reason = whyNoNamespaces();
  if (reason) throw new MissingPrerequisite(`Real pods cannot run here. ${reason}`);
  const child = spawn("unshare", [...UNSHARE, ...command], {
    stdio: "inherit",
    env: { ...process.env, [MARK]: "true" },
  });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(signal, () => child.kill(signal));
  const [code] = await once(child, "exit");
  return code ?? 1;
}

/** Starts this script again in new namespaces, and exits as that does. Inside them it just returns. */
export async function continueIsolated(): Promise<void> {
  if (isIsolated()) return;
  process.exit(await runIsolated([process.execPath, ...process.execArgv, ...process.argv.slice(1)]));
}

/** The guard before any interface, route or mount is touched. */
export function assertIsolated(ownInterfaces: RegExp) {
  const foreign = Object.keys(networkInterfaces()).filter((name) => name !== "lo" && !ownInterfaces.test(name));
  if (!isIsolated() || foreign.length > 0)
    throw new Error("Real pods need namespaces of their own. Start their tests with `npm run test:real`.");
}

/** A command that runs a program inside this process's namespaces. */
export function joinCommand(): string {
  return `nsenter --preserve-credentials --user --net --mount --target ${process.pid}`;
}
