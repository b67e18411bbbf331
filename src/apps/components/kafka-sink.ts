import * as pulumi from "@pulumi/pulumi";
import { typeToken } from "../../core/component";
import { untilFinished, untilReady } from "../../engine/completion";
import type { Reference } from "../shared/destination";
import { KAFKA_SINK, type KnativeKafkaSinkArgs } from "../eventing/kafka-sink";
import { deploy } from "./deploy";
import { optionsFor } from "./links";

/**
 * A Knative KafkaSink, which is an address that writes each event into a Kafka topic.
 *
 * A mistake in the args fails the preview. `up`, the outputs and a `dependsOn` wait until the KafkaSink is ready.
 */
export class KnativeKafkaSink extends pulumi.ComponentResource {
  /** The KafkaSink's name on the cluster. */
  readonly name: pulumi.Output<string>;
  /** The KafkaSink's namespace. */
  readonly namespace: pulumi.Output<string>;
  /** Names this object, for the `ref` of a `sink`, a `subscriber` or another destination. */
  readonly ref: pulumi.Output<Reference>;
  /** The URL inside the cluster that takes events, each as an HTTP POST. */
  readonly url: pulumi.Output<string>;

  constructor(name: string, args: KnativeKafkaSinkArgs, opts: pulumi.ComponentResourceOptions = {}) {
    super(typeToken(KAFKA_SINK.className), name, {}, optionsFor(KAFKA_SINK, args, opts));
    const outputs = deploy(this, KAFKA_SINK, name, args, opts);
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
