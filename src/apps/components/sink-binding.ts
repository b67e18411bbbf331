import * as pulumi from "@pulumi/pulumi";
import { typeToken } from "../../core/component";
import { untilFinished, untilReady } from "../../engine/completion";
import { type KnativeSinkBindingArgs, SINK_BINDING } from "../eventing/sink-binding";
import { deploy } from "./deploy";
import { optionsFor } from "./links";

/**
 * A Knative SinkBinding, which tells a workload of yours where to send its events, in the environment variable
 * `K_SINK`.
 *
 * A mistake in the args fails the preview. `up`, the outputs and a `dependsOn` wait until the SinkBinding is ready.
 */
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
