import * as pulumi from "@pulumi/pulumi";
import { typeToken } from "../../core/component";
import { untilFinished, untilReady } from "../../engine/completion";
import { type KnativeSinkBindingArgs, SINK_BINDING } from "../eventing/sink-binding";
import { deploy } from "./deploy";
import { optionsFor } from "../pipeline/links";

/** A Knative SinkBinding. `up`, the outputs and a `dependsOn` wait until it is ready. */
export class KnativeSinkBinding extends pulumi.ComponentResource {
  /** The SinkBinding's name on the cluster. */
  readonly name: pulumi.Output<string>;
  /** The SinkBinding's namespace. */
  readonly namespace: pulumi.Output<string>;

  constructor(name: string, args: KnativeSinkBindingArgs, opts: pulumi.ComponentResourceOptions = {}) {
    super(typeToken(SINK_BINDING.className), name, {}, optionsFor(SINK_BINDING, args, opts));
    const outputs = deploy(this, SINK_BINDING, name, args, opts);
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
