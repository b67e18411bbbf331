// Retries and the dead-letter sink, which every kind sets in the same way.
import type * as pulumi from "@pulumi/pulumi";
import { z } from "zod";
import type { Retries } from "../../../catalog/config/tables/brokers";
import { type Data, isData, isPartOf, pick } from "../../../core/data";
import type { ObjectRef } from "../../../core/objects";
import { problem, type Problem } from "../../../core/problems";
import * as is from "../../../core/shapes";
import { fields, input, inputObject, type Of } from "../../../core/shapes";
import { isUnknown, UNKNOWN } from "../../../core/unknown";
import type { ClusterClient } from "../../../kube/client";
import { FORBIDDEN } from "../../../kube/errors";
import type { AppObject } from "../../shared/app";
import { destination, type Destination } from "../../shared/destination";
import type { AppOnCluster, StoredApp } from "../../shared/kind";
import type { LiveApp } from "../../shared/readiness";
import { isStoredIn } from "../../shared/stored";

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
  /** The unit of that pause, as an ISO 8601 duration such as `PT0.5S`. */
  readonly backoffDelay?: pulumi.Input<string>;
  /** Where the event goes after the last try. Without this it is dropped. */
  readonly deadLetter?: Destination;
  /** How long each try may take, as an ISO 8601 duration. It needs the feature flag `delivery-timeout`, which is on by default. */
  readonly timeout?: pulumi.Input<string>;
  /** The longest pause that a subscriber's `Retry-After` header may ask for. It needs the feature flag `delivery-retryafter`. */
  readonly retryAfterMax?: pulumi.Input<string>;
  /** How the subscriber gets the event. */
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

export function retriesIn(delivery: unknown): Retries {
  if (isUnknown(delivery)) return { retry: UNKNOWN as never };
  return isData(delivery) ? (pick(delivery, ["retry", "backoffPolicy", "backoffDelay"]) as Retries) : {};
}

/**
 * To Eventing, any `delivery` replaces the whole of the default one, so a dead-letter sink alone would turn retries off.
 * This gives a `delivery` without `retry` the `retries` that the object would have had without any `delivery`.
 */
export function planRetries(main: AppObject, retries: Retries): { main: AppObject; problems: Problem[] } {
  const { delivery: given } = main.spec;
  const stored = main.live?.spec?.delivery;
  const withDelivery = (planned: Data): AppObject => ({ ...main, spec: { ...main.spec, delivery: planned } });
  if (!isData(given) || isUnknown(given)) return { main, problems: [] };

  const runsWithoutRetries = isData(stored) && stored.retry === undefined;
  const { retry, ...rest } = given;
  // What runs without retries is not edited only to say so.
  if (retry === 0 && runsWithoutRetries) return { main: withDelivery(rest), problems: [] };
  if (retry !== undefined) return { main, problems: [] };
  const filled = withDelivery({ ...retries, ...given });
  if (!runsWithoutRetries || !retries.retry) return { main: filled, problems: [] };

  // Eventing makes Subscriptions anew for any change of a delivery, and events can get lost meanwhile. So an object that
  // runs without retries gets them only with the next edit of its delivery.
  const isUnedited = isPartOf(given, stored);
  const mayBeUnedited = isUnedited || isStoredIn(given, stored) === undefined;
  const cause = "this has no retries, so an event that fails once is given up";
  const fix = `Set it to ${retries.retry}, which a new one would get, or to 0.`;
  const problems = mayBeUnedited ? [problem("no-retries", { path: "delivery.retry", cause, fix })] : [];
  return { main: isUnedited ? main : filled, problems };
}

/** The retries of the Broker or Channel that `ref` names, where the args give only its name and so it passes nothing on. */
export async function readRetries(
  { main, facts }: AppOnCluster<unknown>,
  client: ClusterClient,
  ref: ObjectRef,
): Promise<Retries | undefined> {
  if (!main.spec.delivery || facts.inheritedRetries) return undefined;
  const found = await client
    .find<LiveApp>(ref)
    .catch(client.unlessForbidden("which retries a Broker or a Channel has, so the shipped ones are assumed"));
  return found && found !== FORBIDDEN ? retriesIn(found.spec?.delivery) : undefined;
}

/** For `import`: a manifest's delivery without `retry` has none, while ours would keep the default ones. */
export function withoutRetriesSaid(stored: StoredApp): StoredApp {
  const { delivery: given } = stored.spec;
  return isData(given) && given.retry === undefined
    ? { ...stored, spec: { ...stored.spec, delivery: { ...given, retry: 0 } } }
    : stored;
}
