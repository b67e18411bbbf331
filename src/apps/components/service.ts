import * as pulumi from "@pulumi/pulumi";
import { typeToken } from "../../core/component";
import { untilFinished, untilReady } from "../../engine/completion";
import type { Reference } from "../shared/destination";
import { SERVICE } from "../serving";
import type { KnativeServiceArgs } from "../serving/args";
import type { ServedTraffic } from "../serving/outputs";
import { deploy } from "./deploy";
import { optionsFor } from "../pipeline/links";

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
  /** The revisions that are routed to, each with its share and its tag. */
  readonly traffic: pulumi.Output<ServedTraffic[]>;
  /** The URL of each tag, which leads to that tag's revision alone. */
  readonly tagUrls: pulumi.Output<Record<string, string>>;

  constructor(name: string, args: KnativeServiceArgs, opts: pulumi.ComponentResourceOptions = {}) {
    super(typeToken(SERVICE.className), name, {}, optionsFor(SERVICE, args, opts));
    const outputs = deploy(this, SERVICE, name, args, opts);
    this.name = outputs.name;
    this.namespace = outputs.namespace;
    this.ref = outputs.ref;
    this.url = outputs.url;
    this.internalUrl = outputs.internalUrl;
    this.revision = outputs.revision;
    this.traffic = outputs.traffic;
    this.tagUrls = outputs.tagUrls;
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
