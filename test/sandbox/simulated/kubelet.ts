// Stands in for the scheduler, the kubelet and the load balancer. No container runs.
import { type Api, idOf, timestamp } from "../api";
import type { OperatorPods } from "./operator-pods";

/** An image with this in its name cannot be pulled. */
export const UNPULLABLE = "unpullable";

/** No node has this label. Every other selector fits. */
export const NOWHERE = { "sandbox/node": "nowhere" };

export class Kubelet {
  /** How long a pod takes to turn ready, or a Job's pod to succeed. */
  podDelayMs = 0;
  /** Pods for which this is true stay pending until it no longer is. */
  hold: (pod: any) => boolean = () => false;
  /** What a LoadBalancer Service is given. With undefined, it waits. */
  address: { ip?: string; hostname?: string } | undefined = { ip: "127.0.0.80" };

  private readonly waiting = new Map<string, { pod: any; since: number }>();
  private readonly seen = new Set<string>();
  private readonly balancers = new Set<string>();
  private readonly stops: (() => void)[];

  constructor(
    private readonly api: Api,
    private readonly operators: OperatorPods,
  ) {
    const ticker = setInterval(() => this.tick(), 50);
    this.stops = [
      () => clearInterval(ticker),
      api.watch("Pod", (type, pod) => this.onPod(type, pod)),
      api.watch("Service", (type, service) => this.onService(type, service)),
    ];
  }

  stop() {
    for (const stop of this.stops) stop();
  }

  private onPod(type: string, pod: any) {
    const { uid, deletionTimestamp } = pod.metadata;
    if (type === "DELETED" || deletionTimestamp) {
      this.waiting.delete(uid);
      this.operators.remove(uid);
    } else if (!this.seen.has(uid)) {
      this.seen.add(uid);
      const fault = faultOf(pod);
      if (fault) this.api.setStatus("Pod", idOf(pod), fault);
      else this.waiting.set(uid, { pod, since: Date.now() });
    }
  }

  private onService(type: string, service: any) {
    if (type === "ADDED" && service.spec.selector) this.addEndpoints(service);
    const awaited = type !== "DELETED" && service.spec.type === "LoadBalancer" && !service.status.loadBalancer?.ingress;
    this.balancers[awaited ? "add" : "delete"](idOf(service));
  }

  /**
   * Kubernetes refuses Endpoints that name a pod without a node, so a Service that comes after its pods would get none,
   * and the provider would wait for them until its timeout. Most often Kubernetes has made them already, and this fails.
   */
  private addEndpoints({ metadata: { name, namespace } }: any) {
    this.api.call("POST", `/api/v1/namespaces/${namespace}/endpoints`, { metadata: { name } }).catch(() => undefined);
  }

  private tick() {
    for (const [uid, { pod, since }] of this.waiting) {
      if (Date.now() - since < this.podDelayMs || this.hold(pod)) continue;
      this.waiting.delete(uid);
      this.operators.add(pod);
      this.api.setStatus("Pod", idOf(pod), startedStatus(pod, this.seen.size));
    }
    for (const id of this.address ? this.balancers : []) {
      this.balancers.delete(id);
      this.api.setStatus("Service", id, { loadBalancer: { ingress: [this.address] } });
    }
  }
}

function conditions(values: Record<string, boolean>) {
  const lastTransitionTime = timestamp();
  return Object.entries(values).map(([type, value]) => ({
    type,
    status: value ? "True" : "False",
    lastTransitionTime,
  }));
}

function containerStatuses(pod: any, ready: boolean, state: (image: string) => object) {
  return pod.spec.containers.map(({ name, image }) => ({
    name,
    image,
    imageID: "",
    ready,
    restartCount: 0,
    state: state(image),
  }));
}

function faultOf(pod: any): object | undefined {
  if (Object.entries(NOWHERE).every(([key, value]) => pod.spec.nodeSelector?.[key] === value)) {
    const message = "0/1 nodes are available: 1 node(s) didn't match Pod's node affinity/selector.";
    return { conditions: [{ type: "PodScheduled", status: "False", reason: "Unschedulable", message }] };
  }
  if (!pod.spec.containers.some(({ image }) => image.includes(UNPULLABLE))) return undefined;
  return {
    conditions: conditions({ PodScheduled: true, Initialized: true, Ready: false }),
    containerStatuses: containerStatuses(pod, false, (image) => ({
      waiting: { reason: "ImagePullBackOff", message: `Back-off pulling image "${image}"` },
    })),
  };
}

function startedStatus(pod: any, serial: number): object {
  if (pod.spec.restartPolicy !== "Always") {
    const terminated = { exitCode: 0, reason: "Completed" };
    return { phase: "Succeeded", containerStatuses: containerStatuses(pod, false, () => ({ terminated })) };
  }
  // Endpoints refuse loopback addresses. This one is from a range kept for documentation, and nothing dials it.
  const podIP = `192.0.2.${1 + (serial % 250)}`;
  return {
    phase: "Running",
    podIP,
    podIPs: [{ ip: podIP }],
    conditions: conditions({ PodScheduled: true, Initialized: true, ContainersReady: true, Ready: true }),
    containerStatuses: containerStatuses(pod, true, () => ({ running: {} })),
  };
}
