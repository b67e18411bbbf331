import * as pulumi from "@pulumi/pulumi";
import { typeToken } from "../../core/component";
import { untilFinished, untilReady } from "../../engine/completion";
import { type KnativeTriggerArgs, TRIGGER } from "../eventing/trigger";
import { deploy } from "./deploy";
import { optionsFor } from "../pipeline/links";

/**
 * A Knative Trigger. It is made after the Broker and the subscriber that it is given, is removed before them, and takes
 * the Broker's namespace and provider. `up`, the outputs and a `dependsOn` wait until it is ready.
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

  /** For unit tests: resolves when the component is done, or rejects with its refusal. In TypeScript and JavaScript only. */
  get finished(): Promise<void> {
    return untilFinished(this);
  }

  /** Pulumi makes `dependsOn: [trigger]` wait for this. */
  protected override initialize(): Promise<void> {
    return untilReady(this);
  }
}
