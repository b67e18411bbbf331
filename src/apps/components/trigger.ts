import * as pulumi from "@pulumi/pulumi";
import { typeToken } from "../../core/component";
import { untilFinished, untilReady } from "../../engine/completion";
import { type KnativeTriggerArgs, TRIGGER } from "../eventing/trigger";
import { deploy } from "./deploy";
import { optionsFor } from "./links";

/**
 * A Knative Trigger, which takes the events of a Broker that match a filter, and sends them to a subscriber. It is
 * created after the Broker and the subscriber that you give it, and deleted before them. It uses its KnativeBroker's
 * namespace and provider.
 *
 * A mistake in the args fails the preview. `up`, the outputs and a `dependsOn` wait until the Trigger is ready.
 */
export class KnativeTrigger extends pulumi.ComponentResource {
  /** The Trigger's name on the cluster. */
  readonly name: pulumi.Output<string>;
  /** The Trigger's namespace. */
  readonly namespace: pulumi.Output<string>;

  constructor(name: string, args: KnativeTriggerArgs, opts: pulumi.ComponentResourceOptions = {}) {
    super(typeToken(TRIGGER.className), name, {}, optionsFor(TRIGGER, args, opts));
    const outputs = deploy(this, TRIGGER, name, args, opts);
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
