import * as pulumi from "@pulumi/pulumi";
import { typeToken } from "../../core/component";
import { untilFinished, untilReady } from "../../engine/completion";
import { API_SERVER_SOURCE, type KnativeApiServerSourceArgs } from "../eventing/api-server-source";
import { deploy } from "./deploy";
import { optionsFor } from "../pipeline/links";

/** A Knative ApiServerSource, with a ServiceAccount and the smallest role that it needs. `up`, the outputs and a `dependsOn` wait until it is ready. */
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

  /** For unit tests: resolves when the component is done, or rejects with its refusal. In TypeScript and JavaScript only. */
  get finished(): Promise<void> {
    return untilFinished(this);
  }

  /** Pulumi makes a `dependsOn` wait for this. */
  protected override initialize(): Promise<void> {
    return untilReady(this);
  }
}
