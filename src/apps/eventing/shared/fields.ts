// The fields that several of Eventing's kinds have. The verdict knows a destination, a delivery or a filter by its type here.
import { all, NUMBER, object, TEXT, TEXT_MAP } from "../../shared/field-types";

const referenceFields = all(TEXT, "apiVersion kind name namespace");

export const REFERENCE = object(referenceFields);

const destinationFields = all(TEXT, "uri CACerts audience");

export const DESTINATION = object({ ...destinationFields, ref: REFERENCE });

/** Only a Subscription's subscriber may name the group of its object. */
export const SUBSCRIBER = object({
  ...destinationFields,
  ref: object({ ...referenceFields, ...all(TEXT, "group address") }),
});

/** To a Subscription, an empty reply is none. */
export const OPTIONAL_REPLY = object(DESTINATION.fields);

export const DELIVERY = object({
  ...all(TEXT, "backoffDelay backoffPolicy timeout retryAfterMax format"),
  retry: NUMBER,
  deadLetterSink: DESTINATION,
});

/** Eventing admits anything in a branch's delivery, and then refuses the Subscription that it makes of it. */
export const BRANCH_DELIVERY = object(DELIVERY.fields);

export const STEP = object({ ...DESTINATION.fields, delivery: DELIVERY });

export const FILTER = object({ ...all(TEXT_MAP, "exact prefix suffix"), cesql: TEXT });

/** An event must pass each of these. */
export const ALL_FILTERS = { list: FILTER };
Object.assign(FILTER.fields, { all: ALL_FILTERS, any: { list: FILTER }, not: FILTER });

export const OVERRIDES = object({ extensions: TEXT_MAP });

export const CHANNEL_TEMPLATE = object({ ...all(TEXT, "apiVersion kind"), spec: { map: "any" } });

export const SOURCE = { sink: DESTINATION, ceOverrides: OVERRIDES };
