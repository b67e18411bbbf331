import * as pulumi from "@pulumi/pulumi";
import { typeToken } from "../../core/component";
import { untilFinished, untilReady } from "../../engine/completion";
import type { Reference } from "../shared/destination";
import { KAFKA_SINK, type KnativeKafkaSinkArgs } from "../eventing/kafka-sink";
import { deploy } from "./deploy";
import { optionsFor } from "../pipeline/links";

/** A Knative KafkaSink. `up`, the outputs and a `dependsOn` wait until it is ready. */
export class KnativeKafkaSink extends pulumi.ComponentResource {
  /** The KafkaSink's name on the cluster. */
  readonly name: pulumi.Output<string>;
  /** The KafkaSink's namespace. */
  readonly namespace: pulumi.Output<string>;
  /** What a `sink` or another destination takes as its `ref`. */
  readonly ref: pulumi.Output<Reference>;
  /** The URL inside the cluster that events are posted to. */
  readonly url: pulumi.Output<string>;

  constructor(name: string, args: KnativeKafkaSinkArgs, opts: pulumi.ComponentResourceOptions = {}) {
    super(typeToken(KAFKA_SINK.className), name, {}, optionsFor(KAFKA_SINK, args, opts));
    const outputs = deploy(this, KAFKA_SINK, name, args, opts);
    this.name = outputs.name;
    this.namespace = outputs.namespace;
    this.ref = outputs.ref;
    this.url = outputs.url;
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
