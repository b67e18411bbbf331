// What Eventing's webhook refuses of the objects that its kinds share, such as a destination, wherever they stand in a spec.
import { selectorFlaw } from "../../../catalog/config/kubernetes";
import { FIELDS } from "../../../catalog/spec-fields";
import { fieldAt, type FieldType } from "../../../core/conform";
import { knownEntries, sameData } from "../../../core/data";
import { groupOf } from "../../../core/objects";
import { invalid, type Problems } from "../../../core/problems";
import { keysOf } from "../../../core/shapes";
import { pathTo, quote } from "../../../core/text";
import { hasUnknown, isUnknown } from "../../../core/unknown";
import { checkChoice, checkGiven, checkRange, ignored, isSet, neverReady } from "../../shared/field-checks";
import type { KnativeConfig } from "../../shared/knative-config";
import type {
  ChannelTemplate,
  CloudEventOverrides,
  Delivery,
  Destination,
  ExtendedReference,
  LabelSelector,
  Reference,
} from "../../shared/specs";
import { BackoffPolicy, DeliveryFormat } from "./delivery";
import { checkConjunction, checkFilter } from "./filters";
import { checkLogin, checkPathBesideRef } from "./undeliverable";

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

const HAS_SCHEME = /^[a-z][a-z\d+.-]*:/i;
const HAS_SCHEME_AND_HOST = /^[a-z][a-z\d+.-]*:\/\/[^/?#]/i;

const UNREADABLE_URL = [
  // A control character.
  /\p{Cc}/u,
  // Before the query, a % that two hexadecimal digits do not follow.
  /^[^?]*%(?![\da-f]{2})/iu,
  // A space in the host.
  /^\w+:\/\/[^/?#]*\s/iu,
  // A port that is not a number.
  /^\w+:\/\/([^/?#]*@)?[^/?#@[\]]*:\d*[^\d/?#@][^/?#@]*([/?#]|$)/iu,
];

/** A URL may hold a credential, so no message quotes it. */
function* checkDestination(destination: Destination, path: string, config: KnativeConfig, kind: string): Problems {
  const { ref, uri = "", CACerts } = destination;
  yield* checkLogin(destination, path, kind);
  if (isUnknown(ref) || isUnknown(uri)) return;
  if (!ref && !HAS_SCHEME_AND_HOST.test(uri)) {
    const fix = "Give a KnativeService, another resource, a ref, or a URL that starts with http:// or https://.";
    yield invalid(path, "this is neither an object nor a whole URL", fix);
  } else if (ref && HAS_SCHEME.test(uri))
    yield invalid(path, "this has both a ref and a whole URL", "Keep one, or make uri a path such as /events.");
  else if (UNREADABLE_URL.some((pattern) => pattern.test(uri)))
    yield invalid(path, "this URL cannot be read", "Check its port, and write a space or a % as %20 or %25.");
  else if (!ref && !/^https?:/i.test(uri))
    yield neverReady(path, "events are sent only over HTTP", "Use a URL that starts with http:// or https://.");
  else yield* checkPathBesideRef(destination, path);
  // Where a destination has both `ref` and `uri`, the webhook admits even a reference that Eventing cannot follow.
  if (ref) yield* checkReference(ref, pathTo(path, "ref"), config, uri ? neverReady : invalid);
  if (ref && lacksAddress(ref) && !config.mayBe("kreference-mapping", "enabled"))
    yield neverReady(
      path,
      `the kind ${ref.kind} has no address`,
      "Give a KnativeService, a Broker, a Channel or a sink. For a Deployment, give the Kubernetes Service in front of it.",
    );
  if (CACerts !== undefined && !isUnknown(CACerts) && !CACerts.includes("-----BEGIN CERTIFICATE-----")) {
    const refuse = ref && !uri ? neverReady : invalid;
    yield refuse(pathTo(path, "CACerts"), "this holds no certificate", "Give it in the PEM format.");
  }
}

/** A Subscription takes an empty `reply` for no reply. */
function checkSubscriptionReply(reply: Destination, path: string, config: KnativeConfig, kind: string): Problems {
  return sameData(reply, undefined) ? [] : checkDestination(reply, path, config, kind);
}

function checkChannelTemplate(template: ChannelTemplate, path: string): Problems {
  return checkGiven(template, path, ["apiVersion", "kind"]);
}

/** By API group, the kinds that people mistake for a destination, but that never have an address. Eventing ignores the case of a kind. */
const WITHOUT_ADDRESS: Record<string, RegExp> = {
  "": /^pod$/i,
  apps: /./,
  batch: /./,
  "networking.k8s.io": /./,
  "serving.knative.dev": /^(revision|configuration)$/i,
  "eventing.knative.dev": /^trigger$/i,
  "messaging.knative.dev": /^subscription$/i,
  "sources.knative.dev": /^((ping|apiserver|container|kafka)source|sinkbinding)$/i,
};

function lacksAddress({ apiVersion, kind }: Reference): boolean {
  if (!isSet(apiVersion) || !isSet(kind)) return false;
  const group = groupOf({ apiVersion });
  return Object.hasOwn(WITHOUT_ADDRESS, group) && WITHOUT_ADDRESS[group]?.test(kind) === true;
}

export function* checkReference(
  ref: ExtendedReference,
  path: string,
  config: KnativeConfig,
  refuse = invalid,
): Problems {
  if (isSet(ref.group) && !config.mayBe("kreference-group", "enabled"))
    yield config.needsFlag(pathTo(path, "group"), "kreference-group");
  else if (isSet(ref.group) && isSet(ref.apiVersion) && !ref.apiVersion.startsWith(`${ref.group}/`))
    yield invalid(pathTo(path, "group"), "apiVersion names another group", "Keep one of the two.");
  yield* checkGiven(ref, path, ref.group ? ["kind", "name"] : ["apiVersion", "kind", "name"], refuse);
}

const AMOUNT = String.raw`(?:[+-]?(?:\d+[.,]?\d*|[.,]\d*)|[+-])`;
const amountsOf = (units: string): string => [...units].map((unit) => `(?:${AMOUNT}${unit})?`).join("");

/** An ISO 8601 duration, such as `PT0.5S`, as leniently as Eventing reads it. */
const DURATION = new RegExp(`^(P0|[+-]?P(?=.*[^T])${amountsOf("YMWD")}(T${amountsOf("HMS")})?)$`);

/** The durations of a delivery, each with the feature flag that it needs. */
const DURATION_FLAGS = { backoffDelay: undefined, timeout: "delivery-timeout", retryAfterMax: "delivery-retryafter" };

function* checkDelivery(delivery: Delivery, path: string, config: KnativeConfig): Problems {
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
}

export function* checkSelector(selector: LabelSelector | undefined, path: string, refuse = invalid): Problems {
  const flaw = selector && !hasUnknown(selector) ? selectorFlaw(selector) : undefined;
  if (flaw) yield refuse(path, flaw.details.reason ?? "this selects nothing", flaw.details.fix ?? "Correct it.");
}
