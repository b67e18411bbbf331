import * as pulumi from "@pulumi/pulumi";
import { typeToken } from "../../core/component";
import { untilFinished, untilReady } from "../../engine/completion";
import { KAFKA_SOURCE, type KnativeKafkaSourceArgs } from "../eventing/kafka-source";
import { deploy } from "./deploy";
import { optionsFor } from "./links";

/**
 * A Knative KafkaSource, which sends an event for each record in the Kafka topics that it reads.
 *
 * A mistake in the args fails the preview. `up`, the outputs and a `dependsOn` wait until the KafkaSource is ready.
 */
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
