// Moves the traffic of a Service during its release, and notices when someone else does.
import { type ObjectRef, refOf } from "../../../core/objects";
import { ANNOTATIONS, RELEASE_MANAGER } from "../../../core/ownership";
import { poll } from "../../../core/poll";
import { UNKNOWN } from "../../../core/unknown";
import { asClusterError } from "../../../kube/errors";
import { hasCondition } from "../../../kube/objects";
import type { ReleasePatch, ReleaseTools } from "../../shared/release";
import type { TrafficTarget } from "../../shared/specs";
import { describeTraffic, isHeld, noteIn, trafficIn, withTrafficNoted } from "../held";
import type { LiveService, Service } from "../types";
import { Overtaken } from "./outcome";

export function trafficPatch(
  name: string,
  ref: ObjectRef,
  note: string = UNKNOWN,
  traffic: unknown = UNKNOWN,
): ReleasePatch {
  return {
    name,
    ref,
    fieldManager: RELEASE_MANAGER,
    annotations: { [ANNOTATIONS.releaseTraffic]: note },
    spec: { traffic },
  };
}

export class Traffic {
  constructor(
    private readonly service: Service,
    /** The Service as it was last read. */
    public live: LiveService,
    private readonly releaseId: string,
    private readonly tools: ReleaseTools,
  ) {}

  /** `name` is that of the patch. */
  async write(name: string, traffic: TrafficTarget[]): Promise<void> {
    await this.read();
    const noted = withTrafficNoted({ ...this.service, spec: { traffic }, live: this.live });
    const note = JSON.stringify({ release: this.releaseId, traffic: noteIn(noted) });
    await this.tools.patch(trafficPatch(name, refOf(this.service), note, noted.spec.traffic));
    if ((await this.read()) && this.live.metadata.annotations?.[ANNOTATIONS.releaseTraffic] !== note)
      throw new Overtaken(
        "Pulumi has skipped one of the release's patches. With --target, name the component and add --target-dependents",
      );
  }

  /** Whether the ingress has the traffic that was last written. */
  async isServed(): Promise<boolean> {
    if (!(await this.read())) return false;
    const { metadata, status } = this.live;
    return status?.observedGeneration === metadata.generation && hasCondition(status, "RoutesReady");
  }

  untilServed(): Promise<boolean> {
    return poll(() => this.isServed(), {
      until: (isServed) => isServed,
      timeoutMs: 1000 * this.tools.timeoutSeconds,
      pauseMs: () => 300,
    });
  }

  /** Gives false where the cluster cannot be read just now. That must not keep the traffic from going back. */
  private async read(): Promise<boolean> {
    const found = await this.tools.client.find<LiveService>(refOf(this.service)).catch(asClusterError);
    if (found instanceof Error) return false;
    if (!found || found.metadata.deletionTimestamp) throw new Overtaken("the Service has been deleted");
    this.live = found;
    if (isHeld(found))
      throw new Overtaken(`someone has set the traffic to ${describeTraffic(trafficIn(found.spec))}, where it is held`);
    if (found.metadata.annotations?.[ANNOTATIONS.release] !== this.releaseId)
      throw new Overtaken("another update has written the Service");
    return true;
  }
}
