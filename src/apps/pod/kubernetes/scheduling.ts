// What Kubernetes refuses in the fields that choose a pod's node.
import { SELECTOR_OPERATORS } from "../../../catalog/config/kubernetes";
import type { Problems } from "../../../core/problems";
import { pathTo } from "../../../core/text";
import { hasUnknown, isUnknown } from "../../../core/unknown";
import { checkUnique, isSet, known, neverReady } from "../../shared/field-checks";
import type { LabelSelector, Pod } from "../../shared/specs";
import {
  all,
  choice,
  fields,
  labelKey,
  labels,
  labelValue,
  objectName,
  range,
  refuse,
  required,
  type Rule,
  shortName,
  unlessEmpty,
} from "./rules";

type Toleration = NonNullable<Pod["tolerations"]>[number];
type Spread = NonNullable<Pod["topologySpreadConstraints"]>[number];

/** The least and the most values that an operator takes, and those bounds in words. */
type Count = [least: number, most: number, inWords: string];
const SOME: Count = [1, Infinity, "at least one value"];
const ONE: Count = [1, 1, "exactly one value"];
const NONE: Count = [0, 0, "no values"];
const OF_LABELS = Object.fromEntries(SELECTOR_OPERATORS.map((each) => [each, each.endsWith("In") ? SOME : NONE]));

/** An entry of `matchExpressions` or `matchFields`. */
function requirement(operators: Record<string, Count>, key: Rule<string>): Rule {
  function* count({ operator, values = [] }: { operator?: string; values?: string[] }, path: string): Problems {
    const [, [least, most, inWords] = SOME] = Object.entries(operators).find(([each]) => each === operator) ?? [];
    if (
      Object.hasOwn(operators, String(operator)) &&
      !hasUnknown(values) &&
      (values.length < least || values.length > most)
    )
      yield neverReady(
        pathTo(path, "values"),
        `the operator ${operator} takes ${inWords}`,
        "Change the values, or the operator.",
      );
  }
  return all(
    required("key", "operator"),
    fields({ key: unlessEmpty(key), operator: choice(...Object.keys(operators)) }),
    count,
  );
}

const selector = fields({
  matchLabels: labels,
  "matchExpressions.*": requirement(OF_LABELS, labelKey),
  "matchExpressions.*.values.*": labelValue,
});

const nodeTerm = fields({
  "matchExpressions.*": requirement({ ...OF_LABELS, Gt: ONE, Lt: ONE }, labelKey),
  "matchFields.*": requirement({ In: ONE, NotIn: ONE }, choice("metadata.name")),
  "matchFields.*.values.*": objectName,
});

interface PodChoice {
  labelSelector?: LabelSelector;
  matchLabelKeys?: string[];
  mismatchLabelKeys?: string[];
}

/** The fields by which an affinity and a spread constraint choose other pods. */
const otherPods = all(
  fields({ labelSelector: selector, "matchLabelKeys|mismatchLabelKeys.*": labelKey }),
  refuse<PodChoice>(
    (term) => !term.labelSelector && (isSet(term.matchLabelKeys) || isSet(term.mismatchLabelKeys)),
    "keys of labels only add to a selector, and there is none",
    "Add one. An empty one selects all pods.",
    "labelSelector",
  ),
  refuse<PodChoice>(
    (term) => term.matchLabelKeys?.some((key) => isSet(key) && term.mismatchLabelKeys?.includes(key)),
    "a key is in mismatchLabelKeys too",
    "Keep it in one of the two.",
    "matchLabelKeys",
  ),
);

const podTerm = all(
  required("topologyKey"),
  otherPods,
  fields({ topologyKey: unlessEmpty(labelKey), namespaceSelector: selector, "namespaces.*": shortName("namespace") }),
);

const REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution";
const PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution";

const affinity = fields({
  [`nodeAffinity.${REQUIRED}`]: refuse<{ nodeSelectorTerms?: unknown[] }>(
    ({ nodeSelectorTerms }) => !nodeSelectorTerms?.length,
    "this needs at least one term",
    "Add one.",
    "nodeSelectorTerms",
  ),
  [`nodeAffinity.${REQUIRED}.nodeSelectorTerms.*`]: all(
    nodeTerm,
    fields({ "matchExpressions.*.values.*": labelValue }),
  ),
  [`nodeAffinity.${PREFERRED}.*.preference`]: nodeTerm,
  [`nodeAffinity|podAffinity|podAntiAffinity.${PREFERRED}.*`]: all(
    required("weight"),
    fields({ weight: range(0, 100) }),
  ),
  [`podAffinity|podAntiAffinity.${REQUIRED}.*`]: podTerm,
  [`podAffinity|podAntiAffinity.${PREFERRED}.*`]: all(
    required("podAffinityTerm"),
    fields({ podAffinityTerm: podTerm }),
  ),
});

const toleration = all(
  fields({
    key: unlessEmpty(labelKey),
    operator: choice("Equal", "Exists", "Gt", "Lt"),
    effect: choice("NoSchedule", "PreferNoSchedule", "NoExecute"),
  }),
  refuse<Toleration>(
    ({ operator, value }) => operator === "Exists" && isSet(value),
    "the operator Exists takes no value",
    "Remove it.",
    "value",
  ),
  refuse<Toleration>(
    ({ key, operator }) => !key && (operator || "Equal") === "Equal",
    "this has no key",
    'Add one, or set operator to "Exists".',
  ),
  refuse<Toleration>(
    ({ tolerationSeconds, effect }) =>
      tolerationSeconds !== undefined && !isUnknown(tolerationSeconds) && effect !== "NoExecute" && !isUnknown(effect),
    "only the effect NoExecute has a time",
    'Remove it, or set effect to "NoExecute".',
    "tolerationSeconds",
  ),
  ({ operator, value }: Toleration, path) =>
    (operator || "Equal") === "Equal" && isSet(value) ? labelValue(value, pathTo(path, "value")) : [],
);

const spread = all(
  required("maxSkew", "topologyKey", "whenUnsatisfiable"),
  otherPods,
  fields({
    maxSkew: range(0),
    minDomains: range(1),
    whenUnsatisfiable: choice("DoNotSchedule", "ScheduleAnyway"),
    "nodeAffinityPolicy|nodeTaintsPolicy": choice("Honor", "Ignore"),
  }),
  refuse<Spread>(
    ({ minDomains, whenUnsatisfiable }) => isSet(minDomains) && whenUnsatisfiable === "ScheduleAnyway",
    "this counts only with DoNotSchedule",
    'Remove it, or set whenUnsatisfiable to "DoNotSchedule".',
    "minDomains",
  ),
);

function distinctSpreads(list: Spread[], path: string): Problems {
  const pairs = known(list, path).map(([{ topologyKey, whenUnsatisfiable }, at]): [string, string] => [
    `${topologyKey}, ${whenUnsatisfiable}`,
    at,
  ]);
  return checkUnique(pairs, "constraint with", neverReady);
}

export const checkScheduling = fields({
  nodeSelector: labels,
  affinity,
  "tolerations.*": toleration,
  topologySpreadConstraints: distinctSpreads,
  "topologySpreadConstraints.*": spread,
  "priorityClassName|runtimeClassName": objectName,
  runtimeClassName: refuse((name) => name === "", "Kubernetes refuses an empty name here", "Remove it."),
});
