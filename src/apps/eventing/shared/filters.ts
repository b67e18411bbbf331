// The filters that Eventing's webhook refuses, and those that it admits but that cannot match what they seem to.
import { knownEntries, sameData } from "../../../core/data";
import type { Labels } from "../../../core/objects";
import { invalid, type Problem, problem, type Problems } from "../../../core/problems";
import { listed, pathTo, quote } from "../../../core/text";
import { ignored, isSet, known } from "../../shared/field-checks";
import type { Filter } from "../../shared/specs";
import { readExpression } from "./cesql";
import { checkMeaning } from "./cesql-meaning";

const MATCHERS = ["exact", "prefix", "suffix"] as const;

export const CORE_ATTRIBUTES = "id source specversion type datacontenttype dataschema subject time".split(" ");

const ONLY_ATTRIBUTES =
  "A filter sees only an event's attributes. Have the sender copy the value into an extension attribute.";

/** For a setting that Eventing admits, and with which no event is ever delivered. */
export function noEvents(path: string, cause: string, fix: string): Problem {
  return problem("no-events", { path, cause, fix });
}

/** Checks one filter. `validateFields` calls this again for each filter under `all`, `any` and `not`. */
export function* checkFilter(filter: Filter, path: string): Problems {
  const given = (Object.keys(filter) as (keyof Filter)[]).filter(
    (key) => isSet(filter[key]) && (key === "not" || Object.keys(filter[key] ?? {}).length > 0),
  );
  if (given.length > 1)
    yield invalid(path, `this has ${listed(given)}, and a filter takes one`, "Make each an entry of its own.");
  if (Object.values(filter).every((value) => sameData(value, undefined)))
    yield ignored(path, "this filter is empty", "Give it a condition, or remove it.");
  for (const matcher of MATCHERS) {
    yield* checkAttributes(filter[matcher], pathTo(path, matcher));
    for (const [name] of knownEntries(filter[matcher]).filter(([, value]) => value === ""))
      yield ignored(
        pathTo(path, matcher, name),
        "Eventing drops a filter that has an empty value, and so lets more events through",
        "Give it a value, or remove it.",
      );
  }
  if (isSet(filter.cesql)) yield* checkExpression(filter.cesql, pathTo(path, "cesql"));
}

type Condition = [matcher: (typeof MATCHERS)[number], value: string];

/**
 * Finds entries of a list that no event can all match, such as `[{ exact: { type: "a" } }, { exact: { type: "b" } }]`. People often
 * take such a list for a choice.
 */
export function* checkConjunction(filters: Filter[], path: string): Problems {
  const conditionsSoFar = new Map<string, Condition[]>();
  for (const [filter, at] of known(filters, path)) {
    for (const matcher of MATCHERS) {
      for (const [name, value] of knownEntries(filter[matcher]).filter(([, each]) => isSet(each))) {
        const others = conditionsSoFar.get(name) ?? [];
        if (others.some((other) => contradict(other, [matcher, value])))
          yield noEvents(
            pathTo(at, matcher, name),
            `no ${name} can match both this and an earlier entry, and an event must match all`,
            "To take the events that match one of them, put them into { any: [...] }.",
          );
        conditionsSoFar.set(name, [...others, [matcher, value]]);
      }
    }
  }
}

/** Whether no value of an attribute can meet both conditions. */
function contradict(first: Condition, second: Condition): boolean {
  const implies = ([matcher, value]: Condition, [other, part]: Condition): boolean =>
    (matcher === "exact" || matcher === other) &&
    (other === "prefix" ? value.startsWith(part) : other === "suffix" ? value.endsWith(part) : value === part);
  const arePrefixAndSuffix = first[0] !== second[0] && first[0] !== "exact" && second[0] !== "exact";
  return !arePrefixAndSuffix && !implies(first, second) && !implies(second, first);
}

export function* checkAttributes(attributes: Labels | undefined, path: string): Problems {
  for (const [name, value] of knownEntries(attributes)) {
    yield* checkOccurs(name, pathTo(path, name));
    if (!/^[a-z][a-z0-9]*$/.test(name))
      yield invalid(
        pathTo(path, name),
        "the key is not valid",
        name.startsWith("data.") ? ONLY_ATTRIBUTES : "Use an attribute's name, of lower-case letters and digits.",
      );
    else if (value.includes("*"))
      yield noEvents(
        pathTo(path, name),
        "a * is matched as it is, and stands for nothing else",
        'Use prefix or suffix in filters, with no *, such as { prefix: { type: "order." } }.',
      );
    else if (name === "type" && /[,|]/.test(value))
      yield noEvents(
        pathTo(path, name),
        "this is matched as one type, and not as a choice of several",
        "Use filters: [{ any: [...] }], with an entry for each.",
      );
  }
}

/** Finds a name that is valid for an attribute, and that an event does not have when a filter sees it. */
function* checkOccurs(name: string, path: string): Problems {
  const meant = name === "contenttype" ? "datacontenttype" : CORE_ATTRIBUTES.find((each) => name === `ce${each}`);
  if (name === "data") yield noEvents(path, "data is the event's payload, and no attribute", ONLY_ATTRIBUTES);
  else if (name === "knativebrokerttl")
    yield noEvents(path, "a Broker removes knativebrokerttl before it filters", "Filter by another attribute.");
  else if (meant) yield noEvents(path, `${name} is named after an HTTP header, and not an attribute`, `Use ${meant}.`);
}

function* checkExpression(text: string, path: string): Problems {
  const { tree, error, dropped, unknownFunctions, patterns } = readExpression(text);
  if (!tree) {
    const fix =
      "Compare attributes with = and LIKE, join conditions with AND and OR, and put text into quotes. The event's data cannot be reached.";
    return yield invalid(path, `this is not CloudEvents SQL: ${error}`, fix);
  }
  yield* checkMeaning(tree, path);
  const outsideTexts = text.toLowerCase().replace(/"(\\[^]|[^"\\])*"|'(\\[^]|[^'\\])*'/g, " ");
  // `ce-type` is read as `ce` minus `type`.
  for (const name of new Set(outsideTexts.match(/\bce-[a-z]+|[a-z\d]+/g)))
    yield* checkOccurs(name.replace("-", ""), path);
  if (dropped.length > 0)
    yield ignored(
      path,
      `Eventing drops ${quote(dropped[0])} from this expression`,
      "Remove it. A negation is written NOT.",
    );
  if (patterns.some((pattern) => pattern.includes("*")))
    yield noEvents(path, "after LIKE a * is matched as it is", "Write % for any text, and _ for one character.");
  for (const name of unknownFunctions)
    yield noEvents(
      path,
      `there is no function ${name}, so no event matches`,
      "Use one of CloudEvents SQL's own, such as LOWER.",
    );
}
