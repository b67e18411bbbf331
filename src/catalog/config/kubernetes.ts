// The kinds of values that follow Kubernetes' own rules.
import { z } from "zod";
import type { Labels } from "../../core/objects";
import { LABEL, NAME_PART } from "../../core/shapes";
import { quote } from "../../core/text";
import { exactly, kind, text } from "./kinds";
import { type Flaw, type Kind, refused } from "./section";
import { fields, listOf, mapOf, yaml } from "./yaml";

const LONG_LABEL = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
const SUBDOMAIN = new RegExp(`^${LONG_LABEL}(\\.${LONG_LABEL})*$`);
const DNS_LABEL = new RegExp(`^${LABEL}$`);
const LABEL_VALUE = new RegExp(`^(${NAME_PART})?$`);
const IP_ADDRESS = z.union([z.ipv4(), z.ipv6()]);

export const SELECTOR_OPERATORS = ["In", "NotIn", "Exists", "DoesNotExist"];

export function isDnsLabel(name: string): boolean {
  return DNS_LABEL.test(name);
}

export function isSubdomain(name: string): boolean {
  return name.length <= 253 && SUBDOMAIN.test(name);
}

export function isIpAddress(address: unknown): boolean {
  return IP_ADDRESS.safeParse(address).success;
}

/** Whether Serving takes a name as the host of a route. */
export function isHostName(name: string): boolean {
  const host = name.replace(/\.$/, "");
  return isSubdomain(host) && host.includes(".") && host.split(".").every(isDnsLabel);
}

function isLabelKey(name: string): boolean {
  const [last = "", prefix, more] = name.split("/").reverse();
  return last !== "" && LABEL_VALUE.test(last) && more === undefined && (prefix === undefined || isSubdomain(prefix));
}

export function labelsFlaw(labels: Labels = {}): Flaw | undefined {
  const wrong = Object.entries(labels).find(([name, value = ""]) => !isLabelKey(name) || !LABEL_VALUE.test(value));
  return wrong && refused(`${quote(wrong[0])} with its value is not a valid label`);
}

export function isNamespacedName(name: string): boolean {
  return name.split("/").length === 2 && name.split("/").every(isDnsLabel);
}

export const namespacedName = kind('"namespace/name"', (name) => (isNamespacedName(name) ? name : undefined));

export function isServiceHost(host: string): boolean {
  return isSubdomain(host.replace(/\.$/, ""));
}

export const serviceHost = kind("the host name of a Service", (host) => (isServiceHost(host) ? host : undefined));

export const image = text("an image reference");

export interface LabelSelector {
  matchLabels?: Labels;
  matchExpressions?: ({ key?: string; operator?: string; values?: string[] } | undefined)[];
}

export const SELECTOR_SHAPE = fields({
  matchLabels: mapOf("text"),
  matchExpressions: listOf(fields({ key: "text", operator: "text", values: listOf("text") })),
});

/** Why Kubernetes cannot select with a selector that has the right shape. */
export function selectorFlaw({ matchLabels, matchExpressions = [] }: LabelSelector = {}): Flaw | undefined {
  const flaws = matchExpressions.map(({ key = "", operator = "", values = [] } = {}) => {
    if (!SELECTOR_OPERATORS.includes(operator))
      return refused(`${quote(operator)} is no operator`, `Use ${exactly(...SELECTOR_OPERATORS).takes}.`);
    if (operator.endsWith("In") !== values.length > 0)
      return refused(`the operator ${operator} ${values.length > 0 ? "takes no" : "needs"} values`);
    return ["", ...values].map((value) => labelsFlaw({ [key]: value })).find(Boolean);
  });
  return labelsFlaw(matchLabels) ?? flaws.find(Boolean);
}

/**
 * Knative checks only the selector's shape when it loads the config. A wrong selector then fails each time that it is
 * used.
 */
export const labelSelector: Kind = yaml<LabelSelector | undefined>(
  "a label selector, or {} for all",
  SELECTOR_SHAPE,
  (selector) => selectorFlaw(selector)?.as("risky"),
);
