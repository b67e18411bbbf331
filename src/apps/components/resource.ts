import * as pulumi from "@pulumi/pulumi";
import { typeToken } from "../../core/component";
import { untilFinished, untilReady } from "../../engine/completion";
import type { Reference } from "../shared/destination";
import { APP_KINDS } from "../kinds";
import { type KnativeResourceArgs, resourceKind } from "../resource";
import { deploy } from "./deploy";
import { optionsFor } from "../pipeline/links";

/** Any other object of Knative's, with the same guards. `up`, the outputs and a `dependsOn` wait until it is ready. */
export class KnativeResource extends pulumi.ComponentResource {
  /** The object's name on the cluster. */
  readonly name: pulumi.Output<string>;
  /** The object's namespace. */
  readonly namespace: pulumi.Output<string>;
  /** What a `sink` or another destination takes as its `ref`. */
  readonly ref: pulumi.Output<Reference>;

  constructor(name: string, args: KnativeResourceArgs, opts: pulumi.ComponentResourceOptions = {}) {
    const kind = resourceKind(args, APP_KINDS);
    super(typeToken(kind.className), name, {}, optionsFor(kind, args, opts));
    const outputs = deploy(this, kind, name, args, opts);
    this.name = outputs.name;
    this.namespace = outputs.namespace;
    this.ref = outputs.ref;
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
