// Child processes that cannot outlive this one.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { getPriority } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";

// Each child leads its own session, beside a watcher that reads a pipe from us. However we end, even by
// SIGKILL, the pipe closes and the watcher kills the session: Pulumi's plugins leave the process group.
const TETHER = 'exec 3<&0; (read _ <&3; pkill -9 -s 0; kill -9 0) >/dev/null 2>&1 & exec "$@" 3<&- </dev/null';
// Linux gives each session an equal share of the cores, whatever its processes' nice value, unless it is told this.
const AS_NICE_AS_WE_ARE = getPriority() > 0 ? "nice 2>/dev/null >/proc/self/autogroup; " : "";
const KEPT_CHARACTERS = 64 * 1024 * 1024;

export interface Options {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  onOutput?: (text: string) => void;
}

export interface Result {
  code: number | null;
  stdout: string;
  /** Both streams, as they came. */
  output: string;
}

export interface Child {
  ended: Promise<Result>;
  output(): string;
  /** As Ctrl-C in a terminal does: to the whole group. */
  interrupt(): void;
  stop(): Promise<Result>;
}

export function start(command: string, args: string[], { cwd, env, onOutput }: Options = {}): Child {
  const child = spawn("/bin/sh", ["-c", AS_NICE_AS_WE_ARE + TETHER, "sh", command, ...args], {
    cwd,
    env: env && { GOMAXPROCS: process.env.GOMAXPROCS, ...env },
    detached: true,
  });
  let [stdout, output] = ["", ""];
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text: string) => {
      if (output.length < KEPT_CHARACTERS) output += text;
      if (stream === child.stdout && stdout.length < KEPT_CHARACTERS) stdout += text;
      onOutput?.(text);
    });
  }
  child.on("exit", () => child.stdin.destroy());
  const ended = once(child, "close").then(([code]) => ({ code, stdout, output }));
  return {
    ended,
    output: () => output,
    interrupt: () => process.kill(-child.pid!, "SIGINT"),
    stop: () => (child.stdin.destroy(), ended),
  };
}

/** Removes a folder just after we end, when the children that write to it are gone too. */
export function removeAfterExit(folder: string) {
  const cleaner = spawn("/bin/sh", ["-c", 'read _; sleep 1; rm -rf "$0"', folder], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  cleaner.unref();
  (cleaner.stdin as Socket).unref();
}

export function succeeded(what: string, result: Result): Result {
  if (result.code !== 0) throw new Error(`${what} failed (exit ${result.code}):\n${result.output.slice(-4000)}`);
  return result;
}

export async function run(command: string, args: string[], options: Options = {}): Promise<Result> {
  return succeeded([command, ...args].join(" "), await start(command, args, options).ended);
}

export async function freePorts(count: number): Promise<number[]> {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

/** Polls until `probe` gives something truthy. */
export async function until<T>(what: string, probe: () => Promise<T> | T, seconds = 90): Promise<NonNullable<T>> {
  const deadline = Date.now() + 1000 * seconds;
  for (;;) {
    const value = await probe();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`Gave up after ${seconds} s waiting for ${what}`);
    await sleep(150);
  }
}
