import * as pulumi from "@pulumi/pulumi";
import { typeToken } from "../../core/component";
import { untilFinished, untilReady } from "../../engine/completion";
import { CONTAINER_SOURCE, type KnativeContainerSourceArgs } from "../eventing/container-source";
import { deploy } from "./deploy";
import { optionsFor } from "./links";

/**
 * A Knative ContainerSource, which runs a container of yours, which sends its events to the URL in the environment
 * variable `K_SINK`.
 *
 * A mistake in the args fails the preview. `up`, the outputs and a `dependsOn` wait until the ContainerSource is ready.
 */
export class KnativeContainerSource extends pulumi.ComponentResource {
  /** The ContainerSource's name on the cluster. */
  readonly name: pulumi.Output<string>;
  /** The ContainerSource's namespace. */
  readonly namespace: pulumi.Output<string>;

  constructor(name: string, args: KnativeContainerSourceArgs, opts: pulumi.ComponentResourceOptions = {}) {
    super(typeToken(CONTAINER_SOURCE.className), name, {}, optionsFor(CONTAINER_SOURCE, args, opts));
    const outputs = deploy(this, CONTAINER_SOURCE, name, args, opts);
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
