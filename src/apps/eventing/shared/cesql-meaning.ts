// Expressions of CloudEvents SQL that parse, and do not mean what they would in other SQL.
import { problem, type Problems } from "../../../core/problems";
import { partsOf, type Term, VALUE_FUNCTIONS } from "./cesql";

const COMPARISON = /^([=<>]|!=|<>|<=|>=)$/;
const ARITHMETIC = /^[-+*/%]$/;

export function* checkMeaning(tree: Term, path: string): Problems {
  if (!givesBoolean(tree))
    yield problem("no-events", {
      path,
      cause: "this gives a text or a number in place of true or false, on which a channel-based Broker fails the event",
      fix: "Compare the value with something, as in urgent = 'true'. Every attribute is a text.",
    });
  const terms = [tree];
  for (const term of terms) {
    terms.push(...partsOf(term));
    if (isAndBeforeOr(term))
      yield problem("filter-grouping", {
        path,
        cause: "Eventing reads a AND b OR c as a AND (b OR c), unlike other SQL",
        fix: "Add the parentheses that you mean.",
      });
    if (isNotBeforeComparison(term))
      yield problem("filter-grouping", {
        path,
        cause: "Eventing applies NOT to the next value alone, and reads NOT a = b as (NOT a) = b",
        fix: "Write NOT (a = b).",
      });
  }
}

function givesBoolean(term: Term): boolean {
  if (term.form === "literal") return typeof term.value === "boolean";
  if (term.form === "binary") return !ARITHMETIC.test(term.operator);
  if (term.form === "call") return !VALUE_FUNCTIONS.includes(term.name);
  return term.form !== "attribute" && term.form !== "negate";
}

/** A term's text has the parentheses around it, so without any it starts as its left side does. */
function isAndBeforeOr(term: Term): boolean {
  if (term.form !== "binary" || term.operator !== "AND") return false;
  const { right } = term;
  return right.form === "binary" && /^X?OR$/.test(right.operator) && right.text.startsWith(right.left.text);
}

/** Beside TRUE or FALSE, both readings give the same. */
function isNotBeforeComparison(term: Term): boolean {
  const compares =
    term.form === "like" ||
    term.form === "in" ||
    (term.form === "binary" && COMPARISON.test(term.operator) && !givesBoolean(term.right));
  const [first] = partsOf(term);
  return compares && first?.form === "not" && /^NOT\b/i.test(first.text);
}
