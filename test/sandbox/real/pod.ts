// One pod on the node: its network, its containers, its status and its graceful deletion.
import { idOf, pathOf, timestamp } from "../api";
import { Container, type Runtime } from "./container";
import { createPodNetwork, NODE_IP, type PodNetwork } from "./network";

const hasSucceeded = ({ state }: any) => state.terminated?.exitCode === 0;

export class Pod {
  readonly containers: Container[];
  readonly initContainers: Container[];
  private network: PodNetwork | undefined;
  private readonly running: Promise<unknown>;
  private reports: Promise<unknown> = Promise.resolve();
  private readiness = { ready: false, since: timestamp() };
  private ended = false;

  /** `onNetwork` may put a stand-in into the pod's network before its containers start. */
  constructor(
    private readonly runtime: Runtime,
    readonly object: any,
    onNetwork: (pod: any, network: PodNetwork) => unknown,
  ) {
    const containerOf = (spec: any, isInit = false) =>
      new Container(runtime, object, spec, () => this.report(), isInit);
    this.containers = object.spec.containers.map((spec) => containerOf(spec));
    this.initContainers = (object.spec.initContainers ?? []).map((spec) => containerOf(spec, true));
    this.running = (async () => {
      const network = (this.network = await createPodNetwork());
      Object.assign(object.status, { podIP: network.ip, hostIP: NODE_IP });
      await onNetwork(object, network);
      for (const container of this.initContainers) {
        await container.keepRunning(network.pid);
        if (!hasSucceeded(container.status)) return;
      }
      await Promise.all(this.containers.map((container) => container.keepRunning(network.pid)));
      this.ended = this.containers.every(({ status }) => status.state.terminated);
      this.report();
    })();
  }

  async stop(graceSeconds: number) {
    await Promise.all(
      [...this.initContainers, ...this.containers].map((container) => container.terminate(graceSeconds)),
    );
    await this.running;
    await this.network?.close();
    await this.reports;
  }

  /** The API server keeps a deleted pod until its kubelet confirms that the containers are gone. */
  async confirmDeletion() {
    const options = { gracePeriodSeconds: 0, preconditions: { uid: this.object.metadata.uid } };
    await this.runtime.api.call("DELETE", pathOf("Pod", idOf(this.object)), options).catch(() => undefined);
  }

  /** One write at a time, so that an older status never lands on a newer one. */
  private report() {
    const { api } = this.runtime;
    this.reports = this.reports.then(() => api.setStatus("Pod", idOf(this.object), this.status()));
  }

  private status() {
    const containerStatuses = this.containers.map(({ status }) => status);
    const initContainerStatuses = this.initContainers.map(({ status }) => status);
    const ready = containerStatuses.every((status) => status.ready);
    if (ready !== this.readiness.ready) this.readiness = { ready, since: timestamp() };
    const { creationTimestamp: created } = this.object.metadata;
    const condition = (type: string, value: boolean, lastTransitionTime: string) => ({
      type,
      status: value ? "True" : "False",
      lastTransitionTime,
    });
    const { podIP, hostIP } = this.object.status;
    return {
      ...{ phase: this.phase(containerStatuses), podIP, podIPs: [{ ip: podIP }], hostIP, startTime: created },
      ...{ containerStatuses, initContainerStatuses },
      conditions: [
        condition("PodScheduled", true, created),
        condition("Initialized", initContainerStatuses.every(hasSucceeded), created),
        ...["ContainersReady", "Ready"].map((type) => condition(type, ready, this.readiness.since)),
      ],
    };
  }

  private phase(statuses: any[]): string {
    if (this.ended) return statuses.every(hasSucceeded) ? "Succeeded" : "Failed";
    return statuses.some(({ state, lastState }) => state.waiting && !lastState) ? "Pending" : "Running";
  }
}
