import * as pulumi from "@pulumi/pulumi";
import { typeToken } from "../../core/component";
import { untilFinished, untilReady } from "../../engine/completion";
import { KAFKA_SOURCE, type KnativeKafkaSourceArgs } from "../eventing/kafka-source";
import { deploy } from "./deploy";
import { optionsFor } from "../pipeline/links";

/** A Knative KafkaSource. `up`, the outputs and a `dependsOn` wait until it is ready. */
export class KnativeKafkaSource extends pulumi.ComponentResource {
  /** The KafkaSource's name on the cluster. */
  readonly name: pulumi.Output<string>;
  /** The KafkaSource's namespace. */
  readonly namespace: pulumi.Output<string>;

  constructor(name: string, args: KnativeKafkaSourceArgs, opts: pulumi.ComponentResourceOptions = {}) {
    super(typeToken(KAFKA_SOURCE.className), name, {}, optionsFor(KAFKA_SOURCE, args, opts));
    const outputs = deploy(this, KAFKA_SOURCE, name, args, opts);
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
