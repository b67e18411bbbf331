import * as pulumi from "@pulumi/pulumi";
import { typeToken } from "../../core/component";
import { untilFinished, untilReady } from "../../engine/completion";
import type { Reference } from "../shared/destination";
import { BROKER, type KnativeBrokerArgs } from "../eventing/broker";
import { deploy } from "./deploy";
import { optionsFor } from "../pipeline/links";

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
    super(typeToken(BROKER.className), name, {}, optionsFor(BROKER, args, opts));
    const outputs = deploy(this, BROKER, name, args, opts);
    this.name = outputs.name;
    this.namespace = outputs.namespace;
    this.ref = outputs.ref;
    this.url = outputs.url;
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
