import * as pulumi from "@pulumi/pulumi";
import { typeToken } from "../../core/component";
import { untilFinished, untilReady } from "../../engine/completion";
import { type KnativePingSourceArgs, PING_SOURCE } from "../eventing/ping-source";
import { deploy } from "./deploy";
import { optionsFor } from "./links";

/**
 * A Knative PingSource, which sends the same event on a cron schedule.
 *
 * A mistake in the args fails the preview. `up`, the outputs and a `dependsOn` wait until the PingSource is ready.
 */
export class KnativePingSource extends pulumi.ComponentResource {
  /** The PingSource's name on the cluster. */
  readonly name: pulumi.Output<string>;
  /** The PingSource's namespace. */
  readonly namespace: pulumi.Output<string>;

  constructor(name: string, args: KnativePingSourceArgs, opts: pulumi.ComponentResourceOptions = {}) {
    super(typeToken(PING_SOURCE.className), name, {}, optionsFor(PING_SOURCE, args, opts));
    const outputs = deploy(this, PING_SOURCE, name, args, opts);
    this.name = outputs.name;
    this.namespace = outputs.namespace;
  }

  /**
   * For unit tests: resolves once the component has registered all its resources, or rejects with the error that
   * refused its args. Only TypeScript and JavaScript have it.
   */
  get finished(): Promise<void> {
    return untilFinished(this);
  }

  /** Pulumi makes each resource that has this component in its `dependsOn` wait for this promise. */
  protected override initialize(): Promise<void> {
    return untilReady(this);
  }
}
