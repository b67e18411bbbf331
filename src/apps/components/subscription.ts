import * as pulumi from "@pulumi/pulumi";
import { typeToken } from "../../core/component";
import { untilFinished, untilReady } from "../../engine/completion";
import { type KnativeSubscriptionArgs, SUBSCRIPTION } from "../eventing/subscription";
import { deploy } from "./deploy";
import { optionsFor } from "./links";

/**
 * A Knative Subscription, which sends each event of a Channel to a subscriber. It uses its KnativeChannel's namespace
 * and provider.
 *
 * A mistake in the args fails the preview. `up`, the outputs and a `dependsOn` wait until the Subscription is ready.
 */
export class KnativeSubscription extends pulumi.ComponentResource {
  /** The Subscription's name on the cluster. */
  readonly name: pulumi.Output<string>;
  /** The Subscription's namespace. */
  readonly namespace: pulumi.Output<string>;

  constructor(name: string, args: KnativeSubscriptionArgs, opts: pulumi.ComponentResourceOptions = {}) {
    super(typeToken(SUBSCRIPTION.className), name, {}, optionsFor(SUBSCRIPTION, args, opts));
    const outputs = deploy(this, SUBSCRIPTION, name, args, opts);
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
