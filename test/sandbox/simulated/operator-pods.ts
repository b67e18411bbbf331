// Runs the real Operator for as long as a pod of it exists, with that pod's env, ServiceAccount and volumes.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Api } from "../api";
import { type Child, start } from "../processes";
import { tool } from "../tools";

export class OperatorPods {
  /** The last words of each process that ended while its pod lived. */
  readonly crashes: string[] = [];

  private readonly pods = new Map<string, any>();
  private leader: { uid: string; child?: Child } | undefined;
  private leading: Promise<void> | undefined;
  private outage: Promise<void> | undefined;

  constructor(
    private readonly api: Api,
    private readonly program: string,
    private readonly folder: string,
  ) {}

  add(pod: any) {
    if (pod.spec.containers[0].name !== "knative-operator") return;
    this.pods.set(pod.metadata.uid, pod);
    this.leading ??= this.lead().finally(() => (this.leading = undefined));
  }

  remove(uid: string) {
    this.pods.delete(uid);
    if (this.leader?.uid === uid) this.leader.child?.stop();
  }

  /** Ends the process in the middle of its work, and starts the next only after that time. Its pod stays ready. */
  stopFor(seconds: number) {
    this.outage = sleep(1000 * seconds).then(() => (this.outage = undefined));
    this.leader?.child?.stop();
  }

  log(): string {
    return this.leader?.child?.output() ?? "";
  }

  async stop() {
    for (const uid of [...this.pods.keys()]) this.remove(uid);
    await this.leading;
  }

  /** One process at a time, for the oldest pod, as leader election would have it. */
  private async lead() {
    for (let [pod] = this.pods.values(); pod; [pod] = this.pods.values()) {
      const { uid } = pod.metadata;
      const command = await this.commandFor(pod).catch((error) => void this.crashes.push(String(error)));
      if (command && this.pods.has(uid)) {
        this.leader = { uid, child: start(command.argv[0], command.argv.slice(1), { env: command.env }) };
        const { output } = await this.leader.child!.ended;
        if (this.pods.has(uid) && !this.outage) this.crashes.push(output.slice(-3000));
      }
      if (this.pods.has(uid)) await (this.outage ?? sleep(1000));
    }
  }

  private async commandFor({ metadata, spec }: any) {
    const home = join(this.folder, metadata.uid);
    const token = await this.api.serviceAccountToken(metadata.namespace, spec.serviceAccountName);
    mkdirSync(home, { recursive: true });
    writeFileSync(join(home, "kubeconfig"), this.api.kubeconfig({ token: token ?? "none" }));

    const [container] = spec.containers;
    const env = { KO_DATA_PATH: join(dirname(this.program), "kodata"), GOGC: "400" };
    for (const { name, value = "", valueFrom } of container.env) {
      env[name] = valueFrom?.fieldRef ? metadata[valueFrom.fieldRef.fieldPath.replace("metadata.", "")] : value;
    }
    const mounts: string[] = [];
    for (const { name, ...volume } of spec.volumes ?? []) {
      const sources = (volume.projected?.sources ?? [volume]).filter(({ configMap, secret }) => configMap ?? secret);
      if (sources.length === 0 || name.startsWith("kube-api-access")) continue;
      mkdirSync(join(home, name), { recursive: true });
      for (const { configMap, secret } of sources) {
        const holder = await this.api.get(
          secret ? "Secret" : "ConfigMap",
          `${metadata.namespace}/${(configMap ?? secret).name}`,
        );
        for (const [key, text] of Object.entries<string>(holder?.data ?? {}))
          writeFileSync(join(home, name, key), Buffer.from(text, secret ? "base64" : "utf8"));
      }
      mounts.push("--ro-bind", join(home, name), container.volumeMounts.find((mount) => mount.name === name).mountPath);
    }
    // Volumes need a file system of their own, which bubblewrap gives without root.
    const visible = [dirname(this.program), home].flatMap((path) => ["--ro-bind", path, path]);
    const wrapper = mounts.length > 0 ? [await tool("bwrap"), ...visible, ...mounts] : [];
    return { argv: [...wrapper, this.program, "--kubeconfig", join(home, "kubeconfig")], env };
  }
}
