// The revision that a release is about: finds a pod to ask, and wakes one where the revision has none.
import type { Labels, ObjectRef } from "../../../core/objects";
import { RELEASE_MANAGER } from "../../../core/ownership";
import { poll } from "../../../core/poll";
import { asClusterError } from "../../../kube/errors";
import type { Pod } from "../../../kube/types";
import type { ReleaseTools } from "../../shared/release";
import { AUTOSCALING } from "../scale";
import type { LiveService, Revision } from "../types";
import { NotJudged } from "./outcome";
import { isServing, podsOf } from "./pods";

const MIN_SCALE = `${AUTOSCALING}/min-scale`;

export class Candidate {
  readonly ref: ObjectRef;
  /** The spec of the revision's pods. */
  readonly spec: Revision["spec"];
  private isWoken = false;

  constructor(
    readonly name: string,
    private readonly service: LiveService,
    readonly tools: ReleaseTools,
  ) {
    this.ref = { apiVersion: "serving.knative.dev/v1", kind: "Revision", name, namespace: service.metadata.namespace };
    this.spec = service.spec?.template?.spec;
  }

  /** No request through the proxy wakes a revision. Its `min-scale` does, as long as the Service's traffic lists it. */
  async readyPod(): Promise<Pod> {
    const { client, timeoutSeconds, progress } = this.tools;
    const read = async (): Promise<Pod | undefined> => {
      const pods = await podsOf(client, this.ref);
      if (!this.isWoken && pods.every(({ metadata }) => metadata.deletionTimestamp)) {
        this.isWoken = true;
        progress(`Starting a pod of ${this.name}`);
        await this.setMinScale("wake", "1");
      }
      return pods.find(isServing);
    };
    const pod = await poll(read, {
      until: (found) => found !== undefined,
      timeoutMs: 1000 * timeoutSeconds,
      pauseMs: () => 500,
    });
    if (!pod) throw new NotJudged(`no pod of it turned ready within ${timeoutSeconds} s`);
    return pod;
  }

  /** Gives the revision its own `min-scale` back, also where it was an update that has been killed which woke the revision. */
  async letSleep(): Promise<void> {
    const own = this.service.spec?.template?.metadata?.annotations?.[MIN_SCALE];
    // A user who may not read the revision has not woken it either. After any other failure, the next release tries again.
    const found = await this.tools.client.find(this.ref, true).catch(asClusterError);
    const metadata = found instanceof Error ? undefined : found?.metadata;
    const wasPatched = metadata?.managedFields?.some(({ manager }) => manager === RELEASE_MANAGER);
    if (wasPatched && metadata?.annotations?.[MIN_SCALE] !== own) await this.setMinScale("sleep", own);
  }

  /** The time in the name makes Pulumi write a patch again that it has in its state from the last update. */
  private setMinScale(name: string, value: string | undefined): Promise<void> {
    const annotations: Labels = value === undefined ? {} : { [MIN_SCALE]: value };
    return this.tools.patch({
      name: `${name}-${Date.now()}`,
      ref: this.ref,
      fieldManager: RELEASE_MANAGER,
      annotations,
    });
  }
}
