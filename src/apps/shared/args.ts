// The args that every kind has.
import type * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import * as is from "../../core/shapes";
import { type fields, input, type Of } from "../../core/shapes";
import type { SkipChecks } from "../../core/skip-checks";

/** The args that every application has: a Service, a Broker, a Trigger, a source or any other kind. */
export interface AppArgs {
  /**
   * The object's name on the cluster. Default: the Pulumi resource's name.
   *
   * A change creates the new object, waits until it is ready, and then deletes the old object. It is refused for a kind
   * that holds events, such as a Broker, as those would be lost.
   */
  readonly name?: string;
  /**
   * The object's namespace, which must exist or be made by the program. Default: a Trigger takes the namespace of its
   * KnativeBroker, a Subscription that of its KnativeChannel, and a SinkBinding that of its KnativeService. Otherwise
   * it is the provider's `namespace`, then that of the kubeconfig's context, then `"default"`.
   *
   * A change moves the object, as a change of `name` does.
   */
  readonly namespace?: pulumi.Input<string>;
  /** Labels for the Knative object itself. For its pods, use `podLabels`. Updates in place. */
  readonly labels?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /** Annotations for the Knative object itself. For its pods, use `podAnnotations`. Updates in place. */
  readonly annotations?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /**
   * The object's raw `spec`, for any field that has no arg. It is merged last, so it wins over the other args, and the
   * preview checks it as it checks them.
   *
   * Objects merge deeply, and a list replaces the list that the args made. In a pod, the entries of `containers`,
   * `initContainers`, `volumes`, `env` and `volumeMounts` are merged with those of the args instead.
   */
  readonly spec?: pulumi.Input<Record<string, any>>;
  /**
   * How long `up` waits for the object to be ready, and `destroy` for it to be gone, before failing. Default: `600`.
   */
  readonly readyTimeoutSeconds?: number;
  /**
   * Takes over an object of this name that exists already, which is otherwise refused. While this is set, Pulumi leaves
   * the object on the cluster when it would delete it, so remove the arg after the first successful `up`. Default:
   * `false`.
   */
  readonly adopt?: boolean;
  /**
   * Checks to waive. `"prerequisite"` waives that check as a whole, and `"prerequisite:<subject>"` for one subject or
   * one arg's path. Each refusal and warning names its id. The environment variable KNATIVE_STACK_SKIP_CHECKS adds
   * more, separated by commas. Default: none.
   */
  readonly skipChecks?: SkipChecks;
}

export const appFields = {
  name: is.plainText,
  namespace: input(is.namespaceName),
  labels: is.labels,
  annotations: is.annotations,
  spec: is.crdObject,
  readyTimeoutSeconds: is.whole(1, 86_400),
  adopt: is.flag,
  skipChecks: is.plainTexts,
} satisfies Of<AppArgs>;

export type AppSettings = z.output<ReturnType<typeof fields<typeof appFields>>>;
