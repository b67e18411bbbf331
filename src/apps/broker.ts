import * as pulumi from "@pulumi/pulumi";
import type { KnativeBrokerArgs, Reference } from "./args";
import { deploy, untilFinished, untilReady } from "./deploy";
import { withDestinations, withProviderOf } from "./links";
import { fromStatus, identity } from "./outputs";
import { at } from "./plan/app";
import { planBroker } from "./plan/eventing";

/** A Knative Broker. `up`, the outputs and a `dependsOn` wait until it is ready. */
export class KnativeBroker extends pulumi.ComponentResource {
  /** The Broker's name on the cluster. */
  readonly name: pulumi.Output<string>;
  /** The Broker's namespace. */
  readonly namespace: pulumi.Output<string>;
  /** What a source's `sink` or another destination takes as its `ref`. */
  readonly ref: pulumi.Output<Reference>;
  /** The URL inside the cluster that events are posted to. */
  readonly url: pulumi.Output<string>;

  constructor(name: string, args: KnativeBrokerArgs = {}, opts: pulumi.ComponentResourceOptions = {}) {
    super("knative-stack:index:KnativeBroker", name, {}, withProviderOf([at(args, "delivery", "deadLetter")], opts));
    const broker = deploy(this, {
      className: "KnativeBroker",
      name,
      planner: planBroker,
      args: withDestinations(args),
      opts,
    });
    const own = identity(broker);
    this.registerOutputs({
      name: (this.name = own.name),
      namespace: (this.namespace = own.namespace),
      ref: (this.ref = own.ref),
      url: (this.url = fromStatus(broker, ({ address }) => address?.url)),
    });
  }

  /** For unit tests: resolves when the component is done, or rejects with its refusal. In TypeScript and JavaScript only. */
  get finished(): Promise<void> {
    return untilFinished(this);
  }

  /** Pulumi makes `dependsOn: [broker]` wait for this. */
  protected override initialize(): Promise<void> {
    return untilReady(this);
  }
}
