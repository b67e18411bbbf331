import * as pulumi from "@pulumi/pulumi";
import { settle } from "../resources/runtime";
import type { KnativeServiceArgs, Reference } from "./args";
import { deploy, type Outcome, untilFinished, untilReady } from "./deploy";
import { fromStatus, identity } from "./outputs";
import { planService, VISIBILITY_LABEL } from "./plan/service";
import type { LiveApp } from "./readiness";

/**
 * A Knative Service, with its custom domains.
 *
 * Mistakes fail the preview. `up`, the outputs and a `dependsOn` wait until the newest revision serves. One that cannot
 * start fails the update, while the one before it goes on serving.
 */
export class KnativeService extends pulumi.ComponentResource {
  /** The Service's name on the cluster. */
  readonly name: pulumi.Output<string>;
  /** The Service's namespace. */
  readonly namespace: pulumi.Output<string>;
  /** What a `sink` or another destination takes as its `ref`. */
  readonly ref: pulumi.Output<Reference>;
  /** The URL that Serving gives it, which is none of `domains`. For a cluster-local Service it is the internal one. */
  readonly url: pulumi.Output<string>;
  /** The URL inside the cluster. */
  readonly internalUrl: pulumi.Output<string>;
  /** The name of the newest revision that is ready. */
  readonly revision: pulumi.Output<string>;

  constructor(name: string, args: KnativeServiceArgs, opts: pulumi.ComponentResourceOptions = {}) {
    // The args stay out of the component's own state: they may hold credentials.
    super("knative-stack:index:KnativeService", name, {}, opts);
    const service = deploy(this, { className: "KnativeService", name, planner: planService, args, opts });
    const keepsRevision = (_: Outcome, live: LiveApp): Promise<boolean> =>
      keepsSpec(service.resource.metadata.generation, live);
    const own = identity(service);
    this.registerOutputs({
      name: (this.name = own.name),
      namespace: (this.namespace = own.namespace),
      ref: (this.ref = own.ref),
      url: (this.url = fromStatus(service, ({ url }) => url, keepsUrl)),
      internalUrl: (this.internalUrl = fromStatus(
        service,
        ({ address }) => address?.url,
        ({ movesUrls }) => !movesUrls,
      )),
      revision: (this.revision = fromStatus(service, (status) => status.latestReadyRevisionName, keepsRevision)),
    });
  }

  /** For unit tests: resolves when the component is done, or rejects with its refusal. In TypeScript and JavaScript only. */
  get finished(): Promise<void> {
    return untilFinished(this);
  }

  /** Pulumi makes `dependsOn: [service]` wait for this. */
  protected override initialize(): Promise<void> {
    return untilReady(this);
  }
}

/** Serving chooses the domain by the Service's labels, of which its visibility is one. */
function keepsUrl({ plan, movesUrls }: Outcome, live: LiveApp): boolean {
  const [planned = {}, now = {}] = [plan.objects[0].metadata.labels, live.metadata.labels];
  return !movesUrls && [VISIBILITY_LABEL, ...Object.keys(planned)].every((key) => planned[key] === now[key]);
}

/** In a preview the generation is the stored one where nothing changes, and otherwise comes from the provider's dry run. */
async function keepsSpec(generation: pulumi.Output<number>, { metadata, status = {} }: LiveApp): Promise<boolean> {
  const { known, value } = await settle(generation);
  const isSettled = status.latestCreatedRevisionName === status.latestReadyRevisionName;
  return isSettled && known && Number(value) <= Number(metadata.generation);
}
