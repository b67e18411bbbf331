// The one node: runs the pods that the scheduler binds to it, and serves their logs to the API server.
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { createServer, type Server } from "node:https";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { timestamp } from "../api";
import { logFile, type Runtime } from "./container";
import { NODE_IP, type PodNetwork } from "./network";
import { Pod } from "./pod";

const NODE = "sandbox";

/** What a `nodeSelector` can ask of the node. */
export const NODE_LABELS = { "kubernetes.io/hostname": NODE, "kubernetes.io/os": "linux", pool: "system" };

export class Kubelet {
  longestGraceSeconds = Infinity;
  private readonly pods = new Map<string, Pod>();
  private readonly deleted = new Set<string>();
  private logServer: Server | undefined;
  private stopWatching: (() => void) | undefined;

  constructor(
    private readonly runtime: Runtime,
    private readonly onNetwork: (pod: any, network: PodNetwork) => unknown,
  ) {}

  /** The API server does not verify a kubelet's certificate, so any will do. */
  async start(tls: { cert: Buffer; key: Buffer }) {
    const { api } = this.runtime;
    this.logServer = createServer(tls, ({ url }, response) => response.end(this.logAt(url!))).listen(0, NODE_IP);
    await once(this.logServer, "listening");
    await api.apply({ apiVersion: "v1", kind: "Node", metadata: { name: NODE, labels: NODE_LABELS } });
    // Nothing enforces requests or limits, so the node claims room for any install.
    const room = { cpu: "64", memory: "256Gi", pods: "250", "ephemeral-storage": "1Ti" };
    await api.setStatus("Node", NODE, {
      capacity: room,
      allocatable: room,
      addresses: [{ type: "InternalIP", address: NODE_IP }],
      daemonEndpoints: { kubeletEndpoint: { Port: (this.logServer.address() as AddressInfo).port } },
      conditions: [{ type: "Ready", status: "True", lastHeartbeatTime: timestamp() }],
    });
    // A new node is tainted as not ready, and the controller that would lift that is off.
    await api.patch("Node", NODE, { spec: { taints: null } });
    this.stopWatching = api.watch("Pod", (type, pod) => void this.onPod(type, pod));
  }

  async stop() {
    this.stopWatching?.();
    this.logServer?.close().closeAllConnections();
    await Promise.all([...this.pods.values()].map((pod) => pod.stop(0)));
  }

  private async onPod(type: string, object: any) {
    const { uid, deletionTimestamp, deletionGracePeriodSeconds } = object.metadata;
    if (object.spec.nodeName !== NODE) return;
    if (!this.pods.has(uid)) {
      mkdirSync(join(this.runtime.folder, uid), { recursive: true });
      this.pods.set(uid, new Pod(this.runtime, object, this.onNetwork));
    }
    const pod = this.pods.get(uid)!;
    if (type === "DELETED") await pod.stop(0);
    else if (deletionTimestamp && !this.deleted.has(uid)) {
      this.deleted.add(uid);
      await pod.stop(Math.min(deletionGracePeriodSeconds, this.longestGraceSeconds));
      await pod.confirmDeletion();
    }
  }

  /** Answers `/containerLogs/<namespace>/<pod>/<container>`. */
  private logAt(url: string): string {
    const { pathname, searchParams } = new URL(url, "https://kubelet");
    const [namespace, name, container] = pathname.split("/").slice(2);
    const pod = [...this.pods.values()].findLast(
      ({ object: { metadata } }) => metadata.namespace === namespace && metadata.name === name,
    );
    const status = pod?.containers.concat(pod.initContainers).find((each) => each.status.name === container)?.status;
    if (!pod || !status) return "";
    // While a container backs off, its latest run is also the previous one.
    const run = status.restartCount - (searchParams.get("previous") === "true" && status.state.running ? 1 : 0);
    const file = logFile(this.runtime.folder, pod.object.metadata.uid, container, run);
    const lines = existsSync(file) ? readFileSync(file, "utf8").split(/(?<=\n)/) : [];
    return lines.slice(-Number(searchParams.get("tailLines") ?? 0)).join("");
  }
}
