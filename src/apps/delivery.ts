// Retries and the dead-letter sink, which Brokers and Triggers set in the same way.
import type * as pulumi from "@pulumi/pulumi";
import { z } from "zod";
import type { Data } from "../core/data";
import * as is from "../core/shapes";
import { fields, input, inputObject, type Of } from "../core/shapes";
import { type Destination, destination } from "./destination";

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
  /** How often to try again. */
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
