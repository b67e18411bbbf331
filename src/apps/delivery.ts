// Retries and the dead-letter sink, which Brokers and Triggers set in the same way.
import type * as pulumi from "@pulumi/pulumi";
import { z } from "zod";
import type { Retries } from "../catalog/config/tables/brokers";
import { at, type Data, isData, isPartOf, pick } from "../core/data";
import { problem } from "../core/problems";
import * as is from "../core/shapes";
import { fields, input, inputObject, type Of } from "../core/shapes";
import { isUnknown, UNKNOWN } from "../core/unknown";
import { type Destination, destination } from "./destination";
import type { Inspected, Inspection, PlannedObject } from "./kind";

/** How the pause between retries grows. */
export const BackoffPolicy = {
  /** By the delay each time. */
  Linear: "linear",
  /** To twice as long each time. */
  Exponential: "exponential",
} as const;
export type BackoffPolicy = (typeof BackoffPolicy)[keyof typeof BackoffPolicy];

/** What becomes of an event that its subscriber does not take. */
export interface DeliveryArgs {
  /**
   * How often to try again.
   *
   * @default a Broker's comes from Eventing's defaults, and a Trigger's from its Broker, along with the backoff
   */
  readonly retry?: pulumi.Input<number>;
  /** How the pause between retries grows. */
  readonly backoffPolicy?: pulumi.Input<BackoffPolicy>;
  /** The unit of that pause, as an ISO 8601 duration such as `PT0.5S`. */
  readonly backoffDelay?: pulumi.Input<string>;
  /** Where the event goes after the last try. Without this it is dropped. */
  readonly deadLetter?: Destination;
}

const AMOUNT = "\\d+([.,]\\d+)?";

const duration = is.matching(
  `P(?!$)(${AMOUNT}[YMWD])*(T(${AMOUNT}[HMS])+)?`,
  'an ISO 8601 duration, such as "PT0.5S" for half a second or "PT2M" for two minutes',
);

export const delivery = inputObject(
  fields({
    retry: input(is.whole(0)),
    backoffPolicy: input(z.enum(BackoffPolicy)),
    backoffDelay: input(duration),
    deadLetter: destination,
  } satisfies Of<DeliveryArgs>),
);

export function renderDelivery({ deadLetter, ...rest }: z.output<typeof delivery> = {}): Data {
  return { ...rest, deadLetterSink: deadLetter };
}

export function retriesIn(delivery: unknown): Retries {
  if (isUnknown(delivery)) return { retry: UNKNOWN as never };
  return isData(delivery) ? (pick(delivery, ["retry", "backoffPolicy", "backoffDelay"]) as Retries) : {};
}

/** To Eventing any `delivery` replaces the whole of the default one, so a dead-letter sink alone would turn retries off. */
export function withRetries(own: PlannedObject, retries: Retries): PlannedObject {
  const { delivery: given } = own.spec;
  if (!isData(given) || isUnknown(given) || given.retry !== undefined) return own;
  return { ...own, spec: { ...own.spec, delivery: { ...retries, ...given } } };
}

/**
 * Eventing makes Subscriptions anew for any change of a delivery, and events can get lost meanwhile. So an object that
 * runs without retries gets them only with the next edit of its delivery.
 */
export function keepWithoutRetries({ plan, before: [live] }: Inspection, context: Inspected["context"]): Inspected {
  const deliveryWith = (more = {}): unknown => plan.withContext(more).objects[0].spec.delivery;
  const now = live?.spec?.delivery;
  if (!isData(now) || now.retry !== undefined) return { context };
  const [given, filled] = [deliveryWith({ retries: {} }), deliveryWith(context)];
  if (!given || !isPartOf(given, now) || !at(filled, "retry")) return { context };
  const cause = "this has no retries, so an event that fails once is given up";
  const fix = `Set it to ${String(at(filled, "retry"))}, which a new one would get, or to 0.`;
  return {
    context: { ...context, retries: {} },
    problems: [problem("no-retries", { path: "delivery.retry", cause, fix })],
  };
}
