// The args that every kind has.
import type * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import * as is from "../../core/shapes";
import { type fields, input, type Of } from "../../core/shapes";
import type { SkipChecks } from "../../core/skip-checks";

/** What all applications have in common. */
export interface AppArgs {
  /**
   * The object's name on the cluster. After a change, the old object goes only once the new one is ready. Default: the resource's
   * name.
   */
  readonly name?: string;
  /**
   * The namespace, which must exist or be made by the program. A change moves the object. Default: that of a Trigger's
   * KnativeBroker, the provider's `namespace`, that of the kubeconfig's context, or "default".
   */
  readonly namespace?: pulumi.Input<string>;
  /** The object's labels. */
  readonly labels?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /** The object's annotations. */
  readonly annotations?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /** The object's raw spec, merged last. Objects merge deeply, and lists are replaced, except a Service's `containers`. */
  readonly spec?: pulumi.Input<Record<string, any>>;
  /** How long `up` waits for the object to be ready, and `destroy` for it to go. Default: `600`. */
  readonly readyTimeoutSeconds?: number;
  /**
   * Takes over objects that exist already. While this is set, Pulumi leaves them on the cluster when it would delete them, so
   * remove it after the first successful `up`. Default: `false`.
   */
  readonly adopt?: boolean;
  /** Checks to waive, each as `id` or `id:subject`. KNATIVE_STACK_SKIP_CHECKS adds more. */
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
