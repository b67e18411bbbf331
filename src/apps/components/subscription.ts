import * as pulumi from "@pulumi/pulumi";
import { typeToken } from "../../core/component";
import { untilFinished, untilReady } from "../../engine/completion";
import { type KnativeSubscriptionArgs, SUBSCRIPTION } from "../eventing/subscription";
import { deploy } from "./deploy";
import { optionsFor } from "../pipeline/links";

/** A Knative Subscription. `up`, the outputs and a `dependsOn` wait until it is ready. */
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

  /** For unit tests: resolves when the component is done, or rejects with its refusal. In TypeScript and JavaScript only. */
  get finished(): Promise<void> {
    return untilFinished(this);
  }

  /** Pulumi makes a `dependsOn` wait for this. */
  protected override initialize(): Promise<void> {
    return untilReady(this);
  }
}
