import * as pulumi from "@pulumi/pulumi";
import { typeToken } from "../../core/component";
import { untilFinished, untilReady } from "../../engine/completion";
import { type KnativePingSourceArgs, PING_SOURCE } from "../eventing/ping-source";
import { deploy } from "./deploy";
import { optionsFor } from "../pipeline/links";

/** A Knative PingSource. `up`, the outputs and a `dependsOn` wait until it is ready. */
export class KnativePingSource extends pulumi.ComponentResource {
  /** The PingSource's name on the cluster. */
  readonly name: pulumi.Output<string>;
  /** The PingSource's namespace. */
  readonly namespace: pulumi.Output<string>;

  constructor(name: string, args: KnativePingSourceArgs, opts: pulumi.ComponentResourceOptions = {}) {
    super(typeToken(PING_SOURCE.className), name, {}, optionsFor(PING_SOURCE, args, opts));
    const outputs = deploy(this, PING_SOURCE, name, args, opts);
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
