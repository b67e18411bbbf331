import * as pulumi from "@pulumi/pulumi";
import { typeToken } from "../../core/component";
import { untilFinished, untilReady } from "../../engine/completion";
import { CONTAINER_SOURCE, type KnativeContainerSourceArgs } from "../eventing/container-source";
import { deploy } from "./deploy";
import { optionsFor } from "../pipeline/links";

/** A Knative ContainerSource. `up`, the outputs and a `dependsOn` wait until it is ready. */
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

  /** For unit tests: resolves when the component is done, or rejects with its refusal. In TypeScript and JavaScript only. */
  get finished(): Promise<void> {
    return untilFinished(this);
  }

  /** Pulumi makes a `dependsOn` wait for this. */
  protected override initialize(): Promise<void> {
    return untilReady(this);
  }
}
