// One container of a pod: started, probed, restarted and stopped as the kubelet would.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Api, timestamp } from "../api";
import { ContainerInputs, expand } from "./container-inputs";
import { type ContainerProcess, launch } from "./container-process";
import type { Images } from "./images";
import { ask, verdicts } from "./probes";

const VOLUME_REFRESH_MS = 30_000;
const LONGEST_MESSAGE = 2048;
const LONGEST_BACK_OFF_SECONDS = 300;

export interface Runtime {
  api: Api;
  images: Images;
  bwrap: string;
  folder: string;
}

/** Each run has a log of its own, as `kubectl logs --previous` reads the one before. */
export function logFile(folder: string, podUid: string, container: string, run: number): string {
  return join(folder, podUid, `${container}.${run}.log`);
}

export class Container {
  /** Its entry in the pod's `containerStatuses`. */
  readonly status: any;
  private process: ContainerProcess | undefined;
  private readonly deleted = new AbortController();

  constructor(
    private readonly runtime: Runtime,
    private readonly pod: any,
    private readonly spec: any,
    private readonly onChange: () => void,
    private readonly isInit = false,
  ) {
    const state = { waiting: { reason: "ContainerCreating" } };
    this.status = { name: spec.name, image: spec.image, imageID: "", ready: false, restartCount: 0, state };
  }

  /** Resolves when the container has ended for good. */
  async keepRunning(networkPid: string) {
    const { api, images, folder } = this.runtime;
    const { metadata, spec } = this.pod;
    const program = images.programOf(this.spec.image);
    if (!program && this.isInit) return this.set({ ready: true, state: { terminated: { exitCode: 0 } } });
    if (!program) return this.set({ ready: true, state: { running: { startedAt: timestamp() } } });
    const root = join(folder, metadata.uid, this.spec.name);
    const inputs = new ContainerInputs(api, this.pod, this.spec, root);

    for (let run = 0; ; run++) {
      const env = await this.prepare(inputs);
      if (!env) return;
      const startedAt = timestamp();
      this.process = launch({
        ...{ bwrap: this.runtime.bwrap, koData: images.koData, program, root, env, networkPid },
        args: (this.spec.args ?? []).map((arg) => expand(arg, env)),
        hostname: metadata.name,
        logFile: logFile(folder, metadata.uid, this.spec.name, run),
      });
      const ready = !this.isInit && !this.spec.readinessProbe && !this.spec.startupProbe;
      this.set({ ready, started: !this.spec.startupProbe, restartCount: run, state: { running: { startedAt } } });
      const exitCode = await this.supervise(this.process, inputs);
      const reason = exitCode === 0 ? "Completed" : "Error";
      const quotesLog = exitCode !== 0 && this.spec.terminationMessagePolicy === "FallbackToLogsOnError";
      const log = quotesLog ? readFileSync(logFile(folder, metadata.uid, this.spec.name, run), "utf8") : undefined;
      const state = {
        terminated: { exitCode, reason, message: log?.slice(-LONGEST_MESSAGE), startedAt, finishedAt: timestamp() },
      };
      const restarts =
        exitCode === 0 ? spec.restartPolicy === "Always" && !this.isInit : spec.restartPolicy !== "Never";
      if (!restarts || this.deleted.signal.aborted) return this.set({ ready: false, state });

      // The first restart comes at once, and the later ones after 10 s, 20 s and so on.
      const seconds = run === 0 ? 1 : Math.min(5 * 2 ** run, LONGEST_BACK_OFF_SECONDS);
      const message = `back-off ${seconds}s restarting failed container=${this.spec.name} pod=${metadata.name}`;
      const backingOff = { waiting: { reason: "CrashLoopBackOff", message } };
      this.set({ ready: false, state: run === 0 ? state : backingOff, lastState: state });
      await this.pause(seconds);
    }
  }

  /** The hook, then SIGTERM, and SIGKILL when the grace period is over. With none, it kills at once. */
  async terminate(graceSeconds: number) {
    this.deleted.abort();
    await this.stopProcess(graceSeconds);
  }

  private async stopProcess(graceSeconds: number) {
    const { process, spec, pod } = this;
    if (!process) return;
    const killer = setTimeout(() => process.signal("SIGKILL"), 1000 * graceSeconds);
    if (spec.lifecycle?.preStop && graceSeconds > 0)
      await ask(pod.status.podIP, spec, spec.lifecycle.preStop, graceSeconds);
    await process.signal("SIGTERM");
    await process.exitCode;
    clearTimeout(killer);
  }

  /** Waits until all that the container needs exists. Undefined where the pod is deleted first. */
  private async prepare(inputs: ContainerInputs) {
    while (!this.deleted.signal.aborted) {
      let reason = "ContainerCreating";
      try {
        await inputs.writeFiles();
        reason = "CreateContainerConfigError";
        const env = await inputs.environment();
        if (!this.deleted.signal.aborted) return env;
      } catch (error) {
        this.set({ state: { waiting: { reason, message: (error as Error).message } } });
        await this.pause(1);
      }
    }
    return undefined;
  }

  private async supervise(process: ContainerProcess, inputs: ContainerInputs): Promise<number> {
    const exited = new AbortController();
    const refresher = setInterval(() => inputs.writeFiles().catch(() => undefined), VOLUME_REFRESH_MS);
    if (!this.isInit) void this.probe(exited.signal);
    const exitCode = await process.exitCode;
    exited.abort();
    clearInterval(refresher);
    this.process = undefined;
    return exitCode;
  }

  /** The other probes begin once the startup probe has passed. */
  private async probe(exited: AbortSignal) {
    const { spec, pod } = this;
    const alive = AbortSignal.any([exited, this.deleted.signal]);
    const verdictsOf = (probe: object, signal: AbortSignal, eager = false) =>
      verdicts(pod.status.podIP, spec, probe, { signal, eager });
    if (spec.startupProbe) {
      const { value: failure, done } = await verdictsOf(spec.startupProbe, alive).next();
      if (done) return;
      if (failure) return this.stopFor("Startup", failure);
      this.set({ started: true, ready: !spec.readinessProbe });
    }
    const readiness = async () => {
      for await (const failure of verdictsOf(spec.readinessProbe, exited, true))
        if (!failure !== this.status.ready) this.set({ ready: !failure });
    };
    if (spec.readinessProbe) void readiness();
    if (!spec.livenessProbe) return;
    for await (const failure of verdictsOf(spec.livenessProbe, alive))
      if (failure) return this.stopFor("Liveness", failure);
  }

  /** The event has the kubelet's words. It cannot be written once its namespace is being deleted. */
  private async stopFor(probe: string, failure: string) {
    const { name, namespace, uid } = this.pod.metadata;
    const event = {
      ...{ apiVersion: "v1", kind: "Event", metadata: { name: `${name}.${this.spec.name}`, namespace } },
      involvedObject: { kind: "Pod", name, namespace, uid },
      ...{ type: "Warning", reason: "Unhealthy", message: `${probe} probe failed: ${failure}` },
    };
    await this.runtime.api.apply(event).catch(() => undefined);
    await this.stopProcess(this.pod.spec.terminationGracePeriodSeconds);
  }

  private set(change: object) {
    Object.assign(this.status, change);
    this.onChange();
  }

  private pause(seconds: number) {
    return sleep(1000 * seconds, undefined, { signal: this.deleted.signal }).catch(() => undefined);
  }
}
