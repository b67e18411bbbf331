// What Eventing's webhook refuses of the objects that its kinds share, such as a destination, wherever they stand in a spec.
import { selectorFlaw } from "../../../catalog/config/kubernetes";
import { FIELDS } from "../../../catalog/spec-fields";
import { fieldAt, type FieldType } from "../../../core/conform";
import { knownEntries, sameData } from "../../../core/data";
import { invalid, type Problems } from "../../../core/problems";
import { keysOf } from "../../../core/shapes";
import { pathTo, quote } from "../../../core/text";
import { hasUnknown, isUnknown } from "../../../core/unknown";
import { checkDestination } from "../../shared/destination-checks";
import { checkChoice, checkGiven, checkRange, ignored } from "../../shared/field-checks";
import type { KnativeConfig } from "../../shared/knative-config";
import type { ChannelTemplate, CloudEventOverrides, Delivery, Destination, LabelSelector } from "../../shared/specs";
import { BackoffPolicy, DeliveryFormat } from "./delivery";
import { checkConjunction, checkFilter, CORE_ATTRIBUTES } from "./filters";

/** `kind` is that of the object whose spec has the value. */
type Check = (value: never, path: string, config: KnativeConfig, kind: string) => Problems;

/** A field is checked by the entry for its type. The types are compared by identity. */
const CHECKS_BY_TYPE = new Map<FieldType, Check>([
  [FIELDS.Destination, checkDestination],
  [FIELDS.ExtendedDestination, checkDestination],
  [FIELDS.Step, checkDestination],
  [FIELDS.SubscriptionReply, checkSubscriptionReply],
  [FIELDS.Delivery, checkDelivery],
  [FIELDS.KafkaSourceDelivery, checkDelivery],
  [FIELDS.BranchDelivery, checkBranchDelivery],
  [FIELDS.CloudEventOverrides, checkOverrides],
  [FIELDS.ChannelTemplate, checkChannelTemplate],
  [FIELDS.Filter, checkFilter],
  // An event must pass every filter in these lists.
  [fieldAt(FIELDS.Filter, "all"), checkConjunction],
  [fieldAt(FIELDS.TriggerSpec, "filters"), checkConjunction],
  [fieldAt(FIELDS.ApiServerSourceSpec, "filters"), checkConjunction],
]);

/** Checks each destination, delivery and filter inside `value`, which must already conform to `type`. */
export function* validateFields(
  value: unknown,
  type: FieldType | undefined,
  path: string,
  config: KnativeConfig,
  kind: string,
): Problems {
  if (value === undefined || isUnknown(value) || typeof type !== "object" || "map" in type) return;
  yield* CHECKS_BY_TYPE.get(type)?.(value as never, path, config, kind) ?? [];
  // The check of a branch's delivery has already covered the fields inside.
  if (type === FIELDS.BranchDelivery) return;
  const entries = Array.isArray(value) ? [...value.entries()] : Object.entries(value as object);
  for (const [key, inner] of entries)
    yield* validateFields(inner, "list" in type ? type.list : type.fields[key], pathTo(path, key), config, kind);
}

/** A Subscription takes an empty `reply` for no reply. */
function checkSubscriptionReply(reply: Destination, path: string, config: KnativeConfig, kind: string): Problems {
  return sameData(reply, undefined) ? [] : checkDestination(reply, path, config, kind);
}

function checkChannelTemplate(template: ChannelTemplate, path: string): Problems {
  return checkGiven(template, path, ["apiVersion", "kind"]);
}

const AMOUNT = String.raw`(?:[+-]?(?:\d+[.,]?\d*|[.,]\d*)|[+-])`;
const amountsOf = (units: string): string => [...units].map((unit) => `(?:${AMOUNT}${unit})?`).join("");

/** An ISO 8601 duration, such as `PT0.5S`, as leniently as Eventing reads it. */
const DURATION = new RegExp(`^(P0|[+-]?P(?=.*[^T])${amountsOf("YMWD")}(T${amountsOf("HMS")})?)$`);

/** The durations of a delivery, each with the feature flag that it needs. */
const DURATION_FLAGS = { backoffDelay: undefined, timeout: "delivery-timeout", retryAfterMax: "delivery-retryafter" };

function* checkDelivery(delivery: Delivery, path: string, config: KnativeConfig, kind: string): Problems {
  // Only a Broker's filter reads the format, and only from the Trigger. A KafkaSource refuses the field.
  if (delivery.format === DeliveryFormat.Json && kind !== "Trigger" && kind !== "KafkaSource")
    yield ignored(
      pathTo(path, "format"),
      "Eventing reads this only from the delivery of a Trigger",
      kind === "Broker" ? "Remove it. Unless the Broker is on Kafka, set it on each Trigger." : "Remove it.",
    );
  yield* checkRange(delivery.retry, pathTo(path, "retry"), 0);
  for (const [field, choices] of [
    ["backoffPolicy", BackoffPolicy],
    ["format", DeliveryFormat],
  ] as const) {
    // Eventing refuses an empty text here, which checkChoice would take for an absent value.
    const value = delivery[field] === "" ? " " : delivery[field];
    yield* checkChoice(value, pathTo(path, field), Object.values(choices));
  }
  for (const field of keysOf(DURATION_FLAGS)) {
    const text = delivery[field];
    const flag = DURATION_FLAGS[field];
    const at = pathTo(path, field);
    if (text === undefined || isUnknown(text)) continue;
    // Eventing reads only the first decimal, so PT0.05S is zero.
    const isZero = !/[1-9]/.test(text.replace(/([.,]\d)\d+/g, "$1"));
    const isNegative = text.includes("-") && !isZero;
    if (flag && !config.mayBe(flag, "enabled")) yield config.needsFlag(at, flag);
    else if (!DURATION.test(text))
      yield invalid(
        at,
        `${quote(text)} is not a duration`,
        'Use an ISO 8601 duration, such as "PT0.5S" for half a second or "PT2M" for two minutes.',
      );
    else if ((field === "timeout" && isZero) || (field === "retryAfterMax" && isNegative))
      yield invalid(at, `Eventing refuses ${quote(text)} here`, 'Use "PT0.1S" or more.');
    else if (/[.,]\d0*[1-9]/.test(text))
      yield ignored(at, "Eventing reads only one decimal of a duration", 'Round it to tenths, such as "PT0.1S".');
  }
}

/** Eventing admits any delivery in a Parallel's branch, and then refuses the Subscription that it makes for the branch. */
function* checkBranchDelivery(delivery: Delivery, path: string, config: KnativeConfig, kind: string): Problems {
  for (const found of validateFields(delivery, FIELDS.Delivery, path, config, kind))
    yield found.id === "invalid-value" ? { ...found, id: "never-ready" } : found;
}

function* checkOverrides({ extensions }: CloudEventOverrides, path: string): Problems {
  for (const [name] of knownEntries(extensions).filter(([each]) => !/^[a-z\d]+$/i.test(each)))
    yield invalid(pathTo(path, "extensions", name), "the key is not valid", "Use only letters and digits.");
  for (const [name] of knownEntries(extensions).filter(([each]) => CORE_ATTRIBUTES.includes(each.toLowerCase())))
    yield ignored(
      pathTo(path, "extensions", name),
      "CloudEvents has an attribute of this name, which an extension cannot replace",
      "Use another name. To change that attribute, send the events through an EventTransform.",
    );
}

export function* checkSelector(selector: LabelSelector | undefined, path: string, refuse = invalid): Problems {
  const flaw = selector && !hasUnknown(selector) ? selectorFlaw(selector) : undefined;
  if (flaw) yield refuse(path, flaw.details.reason ?? "this selects nothing", flaw.details.fix ?? "Correct it.");
}
