import * as pulumi from "@pulumi/pulumi";
import { typeToken } from "../../core/component";
import { untilFinished, untilReady } from "../../engine/completion";
import type { Reference } from "../shared/destination";
import { BROKER, type KnativeBrokerArgs } from "../eventing/broker";
import { deploy } from "./deploy";
import { optionsFor } from "./links";

/**
 * A Knative Broker, which is an address that takes CloudEvents, and hands them to its Triggers.
 *
 * A mistake in the args fails the preview. `up`, the outputs and a `dependsOn` wait until the Broker is ready.
 */
export class KnativeBroker extends pulumi.ComponentResource {
  /** The Broker's name on the cluster. */
  readonly name: pulumi.Output<string>;
  /** The Broker's namespace. */
  readonly namespace: pulumi.Output<string>;
  /** Names this object, for the `ref` of a `sink`, a `subscriber` or another destination. */
  readonly ref: pulumi.Output<Reference>;
  /** The URL inside the cluster that takes events, each as an HTTP POST. */
  readonly url: pulumi.Output<string>;

  constructor(name: string, args: KnativeBrokerArgs = {}, opts: pulumi.ComponentResourceOptions = {}) {
    super(typeToken(BROKER.className), name, {}, optionsFor(BROKER, args, opts));
    const outputs = deploy(this, BROKER, name, args, opts);
    this.name = outputs.name;
    this.namespace = outputs.namespace;
    this.ref = outputs.ref;
    this.url = outputs.url;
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
