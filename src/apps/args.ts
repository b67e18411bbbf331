// The args that every kind has.
import type * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import * as is from "../core/shapes";
import { type fields, input, type Of } from "../core/shapes";

/** What all applications have in common. */
export interface AppArgs {
  /**
   * The object's name on the cluster. A change deletes the object, and then makes the new one.
   *
   * @default the resource's name
   */
  readonly name?: string;
  /**
   * The namespace, which must exist. A change deletes the object, and then makes the new one.
   *
   * @default a Trigger's is its Broker's; otherwise the provider's `namespace`, and then "default"
   */
  readonly namespace?: pulumi.Input<string>;
  /** The object's labels. */
  readonly labels?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /** The object's annotations. */
  readonly annotations?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /** The object's raw spec, merged last. Objects merge deeply, and lists are replaced, except a Service's `containers`. */
  readonly spec?: pulumi.Input<Record<string, any>>;
  /**
   * How long `up` waits for the object to be ready, and `destroy` for it to go.
   *
   * @default 600
   */
  readonly readyTimeoutSeconds?: number;
  /** Checks to waive, each as `id` or `id:subject`. KNATIVE_STACK_SKIP_CHECKS adds more. */
  readonly skipChecks?: string[];
}

export const appFields = {
  name: is.plainText,
  namespace: input(is.namespaceName),
  labels: is.labels,
  annotations: is.annotations,
  spec: is.crdObject,
  readyTimeoutSeconds: is.whole(1, 86_400),
  skipChecks: is.plainTexts,
} satisfies Of<AppArgs>;

export type AppSettings = z.output<ReturnType<typeof fields<typeof appFields>>>;
