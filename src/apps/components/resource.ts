import * as pulumi from "@pulumi/pulumi";
import { typeToken } from "../../core/component";
import { untilFinished, untilReady } from "../../engine/completion";
import type { Reference } from "../shared/destination";
import { APP_KINDS } from "../kinds";
import { type KnativeResourceArgs, resourceKind } from "../resource";
import { deploy } from "./deploy";
import { optionsFor } from "./links";

/**
 * A Knative object of a kind that has no class of its own, such as an EventPolicy. It has the same guards as the other
 * classes, but only its CRD checks its `spec`.
 *
 * `up`, the outputs and a `dependsOn` wait until the object is ready.
 */
export class KnativeResource extends pulumi.ComponentResource {
  /** The object's name on the cluster. */
  readonly name: pulumi.Output<string>;
  /** The object's namespace. */
  readonly namespace: pulumi.Output<string>;
  /** Names this object, for the `ref` of a `sink`, a `subscriber` or another destination. */
  readonly ref: pulumi.Output<Reference>;

  constructor(name: string, args: KnativeResourceArgs, opts: pulumi.ComponentResourceOptions = {}) {
    const kind = resourceKind(args, APP_KINDS);
    super(typeToken(kind.className), name, {}, optionsFor(kind, args, opts));
    const outputs = deploy(this, kind, name, args, opts);
    this.name = outputs.name;
    this.namespace = outputs.namespace;
    this.ref = outputs.ref;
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
