// Eventing's verdict on the parts that its kinds share, wherever they stand in a spec.
import { selectorFlaw } from "../../../catalog/config/kubernetes";
import type { FieldType } from "../../../core/conform";
import { type Data, knownEntries, sameData } from "../../../core/data";
import { groupOf, type Labels } from "../../../core/objects";
import { invalid, type Problems } from "../../../core/problems";
import { keysOf } from "../../../core/shapes";
import { pathTo, quote } from "../../../core/text";
import { hasUnknown, isUnknown } from "../../../core/unknown";
import { BackoffPolicy, DeliveryFormat } from "./delivery";
import { checkChoice, checkGiven, checkRange, ignored, isSet, neverReady } from "../../shared/field-checks";
import type { KnativeConfig } from "../../shared/knative-config";
import {
  ALL_FILTERS,
  BRANCH_DELIVERY,
  CHANNEL_TEMPLATE,
  DELIVERY,
  DESTINATION,
  FILTER,
  OPTIONAL_REPLY,
  OVERRIDES,
  STEP,
  SUBSCRIBER,
} from "./fields";
import { checkConjunction, checkFilter } from "./filters";

export interface GivenDestination {
  ref?: { apiVersion?: string; kind?: string; name?: string; namespace?: string; group?: string };
  uri?: string;
  CACerts?: string;
}

interface Delivery {
  retry?: number;
  backoffPolicy?: string;
  format?: string;
  backoffDelay?: string;
  timeout?: string;
  retryAfterMax?: string;
}

type Check = (value: never, path: string, rules: KnativeConfig) => Problems;

const CHECKS_BY_TYPE = new Map<FieldType, Check>([
  [DESTINATION, checkDestination],
  [SUBSCRIBER, checkDestination],
  [STEP, checkDestination],
  [
    OPTIONAL_REPLY,
    (reply: GivenDestination, path, rules) => (sameData(reply, undefined) ? [] : checkDestination(reply, path, rules)),
  ],
  [DELIVERY, checkDelivery],
  [BRANCH_DELIVERY, checkBranchDelivery],
  [FILTER, checkFilter],
  [ALL_FILTERS, checkConjunction],
  [OVERRIDES, checkOverrides],
  [CHANNEL_TEMPLATE, (template: Data, path) => checkGiven(template, path, ["apiVersion", "kind"])],
]);

/** `value` conforms to `type`. */
export function* validateFields(
  value: unknown,
  type: FieldType | undefined,
  path: string,
  rules: KnativeConfig,
): Problems {
  if (value === undefined || isUnknown(value) || typeof type !== "object" || "map" in type) return;
  yield* CHECKS_BY_TYPE.get(type)?.(value as never, path, rules) ?? [];
  if (type === BRANCH_DELIVERY) return;
  const entries = Array.isArray(value) ? [...value.entries()] : Object.entries(value as Data);
  for (const [key, inner] of entries)
    yield* validateFields(inner, "list" in type ? type.list : type.fields[key], pathTo(path, key), rules);
}

/** A URL may hold a credential, so no message quotes it. */
function* checkDestination({ ref, uri, CACerts }: GivenDestination, path: string, rules: KnativeConfig): Problems {
  if (isUnknown(ref) || isUnknown(uri)) return;
  const isWhole = /^[a-z][a-z\d+.-]*:/i.test(uri ?? "");
  if (!ref && !/^[a-z][a-z\d+.-]*:\/\/[^/?#]/i.test(uri ?? "")) {
    const fix = "Give a KnativeService, another resource, a ref, or a URL that starts with http:// or https://.";
    yield invalid(path, "this is neither an object nor a whole URL", fix);
  } else if (ref && isWhole)
    yield invalid(path, "this has both a ref and a whole URL", "Keep one, or make uri a path such as /events.");
  else if (
    /\p{Cc}|^[^?]*%(?![\da-f]{2})|^\w+:\/\/([^/?#]*\s|([^/?#]*@)?[^/?#@[\]]*:\d*[^\d/?#@][^/?#@]*([/?#]|$))/iu.test(
      uri ?? "",
    )
  )
    yield invalid(path, "this URL cannot be read", "Check its port, and write a space or a % as %20 or %25.");
  else if (!ref && !/^https?:/i.test(String(uri)))
    yield neverReady(path, "events are sent only over HTTP", "Use a URL that starts with http:// or https://.");
  // Beside a path, Eventing admits a reference that it cannot follow.
  if (ref) yield* checkReference(ref, pathTo(path, "ref"), rules, uri ? neverReady : invalid);
  if (ref && lacksAddress(ref) && !rules.mayBe("kreference-mapping", "enabled"))
    yield neverReady(
      path,
      `the kind ${ref.kind} has no address`,
      "Give a KnativeService, a Broker, a Channel or a sink. For a Deployment, give the Kubernetes Service in front of it.",
    );
  if (CACerts !== undefined && !isUnknown(CACerts) && !CACerts.includes("-----BEGIN CERTIFICATE-----"))
    yield (ref && !uri ? neverReady : invalid)(
      pathTo(path, "CACerts"),
      "this holds no certificate",
      "Give it in the PEM format.",
    );
}

/** The kinds that are taken for a destination, and never have an address. Eventing reads a kind in any case. */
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

function lacksAddress({ apiVersion, kind }: NonNullable<GivenDestination["ref"]>): boolean {
  if (!isSet(apiVersion) || !isSet(kind)) return false;
  const group = groupOf({ apiVersion });
  return Object.hasOwn(WITHOUT_ADDRESS, group) && WITHOUT_ADDRESS[group]?.test(kind) === true;
}

export function* checkReference(
  ref: NonNullable<GivenDestination["ref"]>,
  path: string,
  rules: KnativeConfig,
  refuse = invalid,
): Problems {
  if (isSet(ref.group) && !rules.mayBe("kreference-group", "enabled"))
    yield rules.needsFlag(pathTo(path, "group"), "kreference-group");
  else if (isSet(ref.group) && isSet(ref.apiVersion) && !ref.apiVersion.startsWith(`${ref.group}/`))
    yield invalid(pathTo(path, "group"), "apiVersion names another group", "Keep one of the two.");
  yield* checkGiven(ref, path, ref.group ? ["kind", "name"] : ["apiVersion", "kind", "name"], refuse);
}

const AMOUNT = String.raw`(?:[+-]?(?:\d+[.,]?\d*|[.,]\d*)|[+-])`;
const parts = (units: string): string => [...units].map((unit) => `(?:${AMOUNT}${unit})?`).join("");
const DURATION = new RegExp(`^(P0|[+-]?P(?=.*[^T])${parts("YMWD")}(T${parts("HMS")})?)$`);

const DURATION_FLAGS = { backoffDelay: undefined, timeout: "delivery-timeout", retryAfterMax: "delivery-retryafter" };

function* checkDelivery(delivery: Delivery, path: string, rules: KnativeConfig): Problems {
  yield* checkRange(delivery.retry, pathTo(path, "retry"), 0);
  for (const [field, choices] of [
    ["backoffPolicy", BackoffPolicy],
    ["format", DeliveryFormat],
  ] as const)
    yield* checkChoice(delivery[field] === "" ? " " : delivery[field], pathTo(path, field), Object.values(choices));
  for (const field of keysOf(DURATION_FLAGS)) {
    const [text, flag, at] = [delivery[field], DURATION_FLAGS[field], pathTo(path, field)];
    if (text === undefined || isUnknown(text)) continue;
    // Eventing reads one decimal, and drops the rest.
    const isZero = !/[1-9]/.test(text.replace(/([.,]\d)\d+/g, "$1"));
    if (flag && !rules.mayBe(flag, "enabled")) yield rules.needsFlag(at, flag);
    else if (!DURATION.test(text))
      yield invalid(
        at,
        `${quote(text)} is not a duration`,
        'Use an ISO 8601 duration, such as "PT0.5S" for half a second or "PT2M" for two minutes.',
      );
    else if (field === "timeout" ? isZero : field === "retryAfterMax" && text.includes("-") && !isZero)
      yield invalid(at, `Eventing refuses ${quote(text)} here`, 'Use "PT0.1S" or more.');
    else if (/[.,]\d0*[1-9]/.test(text))
      yield ignored(at, "Eventing reads only one decimal of a duration", 'Round it to tenths, such as "PT0.1S".');
  }
}

function* checkBranchDelivery(delivery: Delivery, path: string, rules: KnativeConfig): Problems {
  for (const found of validateFields(delivery, DELIVERY, path, rules))
    yield found.id === "invalid-value" ? { ...found, id: "never-ready" } : found;
}

function* checkOverrides({ extensions }: { extensions?: Labels }, path: string): Problems {
  for (const [name] of knownEntries(extensions).filter(([each]) => !/^[a-z\d]+$/i.test(each)))
    yield invalid(pathTo(path, "extensions", name), "the key is not valid", "Use only letters and digits.");
}

export function* checkSelector(selector: unknown, path: string, refuse = invalid): Problems {
  const flaw = selector && !hasUnknown(selector) ? selectorFlaw(selector) : undefined;
  if (flaw) yield refuse(path, flaw.details.reason ?? "this selects nothing", flaw.details.fix ?? "Correct it.");
}
