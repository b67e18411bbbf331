// One run of a container's program: in its pod's network, and under bubblewrap with a root folder of its own.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { KO_DATA_PATH } from "./container-inputs";

const MAIN = "/ko-app/main";

export interface Launch {
  bwrap: string;
  program: string;
  args: string[];
  env: Record<string, string>;
  root: string;
  koData: string;
  hostname: string;
  /** A process in the pod's network namespace. */
  networkPid: string;
  logFile: string;
}

export interface ContainerProcess {
  exitCode: Promise<number>;
  signal(name: NodeJS.Signals): Promise<void>;
}

export function launch({ bwrap, program, args, env, root, koData, hostname, networkPid, logFile }: Launch) {
  const command = [
    ["--net", "--target", networkPid, bwrap],
    ["--bind", root, "/"],
    ["--ro-bind", program, MAIN],
    ["--ro-bind", koData, KO_DATA_PATH],
    // Traefik from conda-forge is linked against the machine's C library.
    ["--ro-bind-try", "/lib", "/lib", "--ro-bind-try", "/lib64", "/lib64"],
    ["--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp"],
    ["--unshare-uts", "--hostname", hostname.slice(0, 63)],
    // The program is the first process, as in a container. Bubblewrap tells its pid on descriptor 3.
    ["--unshare-pid", "--as-pid-1", "--info-fd", "3", "--die-with-parent"],
    [MAIN, ...args],
  ].flat();
  const log = openSync(logFile, "w");
  // Collecting garbage less often spares the CPU that twenty programs on two cores are short of.
  const child = spawn("nsenter", command, {
    env: { GOGC: "300", GOMAXPROCS: process.env.GOMAXPROCS, ...env, PATH: process.env.PATH },
    stdio: ["ignore", log, log, "pipe"],
    detached: true,
  });
  closeSync(log);
  const info = text(child.stdio[3] as Readable);
  return {
    exitCode: once(child, "exit").then(([code]) => code ?? 137),
    async signal(name) {
      const pid = (await info) && JSON.parse(await info)["child-pid"];
      try {
        if (pid && child.exitCode === null && child.signalCode === null) process.kill(pid, name);
      } catch {
        // It ended just now, and bubblewrap has not yet.
      }
    },
  } satisfies ContainerProcess;
}
