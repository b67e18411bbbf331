import * as pulumi from "@pulumi/pulumi";
import { typeToken } from "../../core/component";
import { untilFinished, untilReady } from "../../engine/completion";
import { API_SERVER_SOURCE, type KnativeApiServerSourceArgs } from "../eventing/api-server-source";
import { deploy } from "./deploy";
import { optionsFor } from "./links";

/**
 * A Knative ApiServerSource, which sends an event whenever a Kubernetes object that it watches changes. Unless you name
 * a ServiceAccount, it gets one that may only read what it watches.
 *
 * A mistake in the args fails the preview. `up`, the outputs and a `dependsOn` wait until the ApiServerSource is ready.
 */
export class KnativeApiServerSource extends pulumi.ComponentResource {
  /** The ApiServerSource's name on the cluster. */
  readonly name: pulumi.Output<string>;
  /** The ApiServerSource's namespace. */
  readonly namespace: pulumi.Output<string>;

  constructor(name: string, args: KnativeApiServerSourceArgs, opts: pulumi.ComponentResourceOptions = {}) {
    super(typeToken(API_SERVER_SOURCE.className), name, {}, optionsFor(API_SERVER_SOURCE, args, opts));
    const outputs = deploy(this, API_SERVER_SOURCE, name, args, opts);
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
