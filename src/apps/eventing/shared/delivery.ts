// The arg `delivery`, with the retries and the dead-letter sink, and how a `delivery` that names no retries gets the default ones.
import type * as pulumi from "@pulumi/pulumi";
import { z } from "zod";
import { isData, isPartOf, pick, sameData } from "../../../core/data";
import { afterOurWrite } from "../../../core/managed-fields";
import type { ObjectRef } from "../../../core/objects";
import { problem, type Problem } from "../../../core/problems";
import * as is from "../../../core/shapes";
import { fields, input, inputObject, type Of } from "../../../core/shapes";
import { isUnknown, type Unknown, UNKNOWN } from "../../../core/unknown";
import type { ClusterClient } from "../../../kube/client";
import { FORBIDDEN } from "../../../kube/errors";
import type { AppFacts, AppObject, RetrySettings } from "../../shared/app";
import { destination, type Destination } from "../../shared/destination";
import type { AppOnCluster, StoredApp } from "../../shared/kind";
import type { LiveApp } from "../../shared/readiness";
import type { Delivery } from "../../shared/specs";

/** How the pause between retries grows. */
export const BackoffPolicy = {
  /** By the delay each time. */
  Linear: "linear",
  /** To twice as long each time. */
  Exponential: "exponential",
} as const;
export type BackoffPolicy = (typeof BackoffPolicy)[keyof typeof BackoffPolicy];

/** How an event is written into its request. */
export const DeliveryFormat = {
  /** The attributes are headers, and the data is the body. */
  Binary: "binary",
  /** The whole event is a JSON body. */
  Json: "json",
} as const;
export type DeliveryFormat = (typeof DeliveryFormat)[keyof typeof DeliveryFormat];

/** What becomes of an event that its subscriber does not take. */
export interface DeliveryArgs {
  /**
   * How often to try again. Default: a Broker's comes from Eventing's defaults, and a Trigger's or a Subscription's from what it
   * subscribes to, along with the backoff.
   */
  readonly retry?: pulumi.Input<number>;
  /** How the pause between retries grows. */
  readonly backoffPolicy?: pulumi.Input<BackoffPolicy>;
  /** The unit of that pause, as an ISO 8601 duration such as `PT0.5S`. Except on Kafka, there is a pause only with both this and `backoffPolicy`. */
  readonly backoffDelay?: pulumi.Input<string>;
  /** Where the event goes after the last try. Without this it is dropped. */
  readonly deadLetter?: Destination;
  /** How long each try may take, as an ISO 8601 duration. It needs the feature flag `delivery-timeout`, which is on by default. */
  readonly timeout?: pulumi.Input<string>;
  /** The longest pause that a subscriber's `Retry-After` header may ask for. It needs the feature flag `delivery-retryafter`. */
  readonly retryAfterMax?: pulumi.Input<string>;
  /** How the subscriber gets the event. Eventing reads this only from a Trigger's `delivery`, and not on Kafka. */
  readonly format?: pulumi.Input<DeliveryFormat>;
}

export const delivery = inputObject(
  fields({
    retry: input(is.whole(0)),
    backoffPolicy: input(z.enum(BackoffPolicy)),
    backoffDelay: is.text,
    deadLetter: destination,
    timeout: is.text,
    retryAfterMax: is.text,
    format: input(z.enum(DeliveryFormat)),
  } satisfies Of<DeliveryArgs>),
);

/** The spec of a kind that has a `delivery` at its top. */
export type WithDelivery = { delivery?: Delivery };

export function retriesIn(delivery: Delivery | Unknown | undefined): RetrySettings {
  if (isUnknown(delivery)) return { retry: UNKNOWN };
  return pick(delivery ?? {}, ["retry", "backoffPolicy", "backoffDelay"]);
}

/**
 * Keeps a dead-letter sink from turning the retries off. With no `delivery`, a Broker retries ten times as Eventing is shipped.
 * With `delivery: { deadLetterSink }` it would not retry at all, as any `delivery` replaces the whole of the default one.
 * So a `delivery` without `retry` gets `defaultRetries`, which are those that the object would have had with no `delivery`.
 *
 * An object that already runs without retries is not edited for this alone, as its subscriber may not expect any.
 */
export function planRetries<Spec extends WithDelivery>(
  main: AppObject<Spec>,
  defaultRetries: RetrySettings,
  { isMasked }: AppFacts,
): { main: AppObject<Spec>; problems: Problem[] } {
  const given = main.spec.delivery;
  if (!given || isUnknown(given)) return { main, problems: [] };
  const stored = main.live?.spec?.delivery;
  const runsWithoutRetries = isData(stored) && stored.retry === undefined;
  const withDelivery = (planned: Delivery): AppObject<Spec> => ({ ...main, spec: { ...main.spec, delivery: planned } });

  const { retry, ...withoutRetry } = given;
  // To Eventing, `retry: 0` means the same as the absent `retry` that is stored.
  if (retry === 0 && runsWithoutRetries) return { main: withDelivery(withoutRetry), problems: [] };
  if (retry !== undefined) return { main, problems: [] };
  const withDefaultRetries = withDelivery({ ...defaultRetries, ...given });
  if (!runsWithoutRetries || !defaultRetries.retry) return { main: withDefaultRetries, problems: [] };

  // The running object gets the retries with the next edit of its delivery. Until then, the user is warned.
  const isUnedited = isPartOf(given, stored);
  const cause = "this has no retries, so an event that fails once is given up";
  const fix = `Set it to ${defaultRetries.retry}, which a new ${main.kind} would get, or to 0 to go on without retries.`;
  const problems = isUnedited || isMasked ? [problem("no-retries", { path: "delivery.retry", cause, fix })] : [];
  return { main: isUnedited ? main : withDefaultRetries, problems };
}

/**
 * The delivery that an object will have once it is written. The fields that others have set in it stay.
 * `defaultDelivery` is what Eventing gives the object if it has none.
 */
export function deliveryAfterWrite(
  { spec: planned, live }: AppObject<WithDelivery>,
  defaultDelivery?: Delivery | Unknown,
): Delivery | undefined {
  if (!live || isUnknown(planned.delivery)) return planned.delivery;
  const merged: Delivery = afterOurWrite(live, ["spec", "delivery"], planned.delivery);
  if (planned.delivery) return merged;
  const removesOurDelivery = !sameData(merged, live.spec?.delivery);
  return removesOurDelivery ? (defaultDelivery as Delivery | undefined) : live.spec?.delivery;
}

/**
 * Reads the default retries of a Trigger or a Subscription from its Broker or Channel on the cluster. That is needed only where
 * the object has a `delivery`, and its args have no KnativeBroker or KnativeChannel that passes the retries on.
 */
export async function readInheritedRetries(
  { main, facts }: AppOnCluster<unknown, WithDelivery>,
  client: ClusterClient,
  brokerOrChannel: ObjectRef,
): Promise<RetrySettings | undefined> {
  if (!main.spec.delivery || facts.inheritedRetries) return undefined;
  const found = await client
    .find<LiveApp<WithDelivery>>(brokerOrChannel)
    .catch(client.unlessForbidden("which retries a Broker or a Channel has, so the shipped ones are assumed"));
  return found && found !== FORBIDDEN ? retriesIn(found.spec?.delivery) : undefined;
}

/** For `import`: a stored `delivery` without `retry` makes no retries. The program must say `retry: 0`, or `planRetries` adds some. */
export function withExplicitRetry<Spec extends WithDelivery>(stored: StoredApp<Spec>): StoredApp<Spec> {
  const given = stored.spec.delivery;
  if (!isData(given) || given.retry !== undefined) return stored;
  return { ...stored, spec: { ...stored.spec, delivery: { ...given, retry: 0 } } };
}
