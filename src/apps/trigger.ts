import * as pulumi from "@pulumi/pulumi";
import type { KnativeTriggerArgs } from "./args";
import { KnativeBroker } from "./broker";
import { deploy, untilFinished, untilReady } from "./deploy";
import { referenceTo, withDestinations, withProviderOf } from "./links";
import { identity } from "./outputs";
import { planTrigger } from "./plan/eventing";

/**
 * A Knative Trigger. It is made after the Broker and the subscriber that it is given, is removed before them, and takes
 * their namespace and provider. `up`, the outputs and a `dependsOn` wait until it is ready.
 */
export class KnativeTrigger extends pulumi.ComponentResource {
  /** The Trigger's name on the cluster. */
  readonly name: pulumi.Output<string>;
  /** The Trigger's namespace. */
  readonly namespace: pulumi.Output<string>;

  constructor(name: string, args: KnativeTriggerArgs, opts: pulumi.ComponentResourceOptions = {}) {
    super("knative-stack:index:KnativeTrigger", name, {}, withProviderOf([args?.broker, args?.subscriber], opts));
    const broker = args?.broker instanceof KnativeBroker ? args.broker : undefined;
    const trigger = deploy(this, {
      className: "KnativeTrigger",
      name,
      planner: planTrigger,
      args: withDestinations(broker ? { ...args, broker: broker.name } : args),
      given: {
        namespace: broker?.namespace ?? referenceTo(args?.subscriber)?.namespace,
        brokerNamespace: broker?.namespace,
      },
      opts,
    });
    const own = identity(trigger);
    this.registerOutputs({ name: (this.name = own.name), namespace: (this.namespace = own.namespace) });
  }

  /** For unit tests: resolves when the component is done, or rejects with its refusal. In TypeScript and JavaScript only. */
  get finished(): Promise<void> {
    return untilFinished(this);
  }

  /** Pulumi makes `dependsOn: [trigger]` wait for this. */
  protected override initialize(): Promise<void> {
    return untilReady(this);
  }
}
