// Evaluates CloudEvents SQL on an event's attributes as Eventing does, and tells which part of an expression decides.
import { partsOf, type Term, type Value } from "./cesql";
import { asBoolean, asInteger, asTypeOf, functionOf, isLike, SqlError, toBytes } from "./cesql-values";

/** An event's attributes and extensions. Over HTTP each is a text. */
export type Attributes = ReadonlyMap<string, string>;

function divisor(number: number): number {
  if (number === 0) throw new SqlError("it divides by zero");
  return number;
}

/** `| 0` wraps a result around, as Go's int32 does. */
const ON_INTEGERS: Record<string, (left: number, right: number) => Value> = {
  "<": (left, right) => left < right,
  "<=": (left, right) => left <= right,
  ">": (left, right) => left > right,
  ">=": (left, right) => left >= right,
  "+": (left, right) => (left + right) | 0,
  "-": (left, right) => (left - right) | 0,
  "*": Math.imul,
  "/": (left, right) => (left / divisor(right)) | 0,
  "%": (left, right) => (left % divisor(right)) | 0,
};

/** Throws an `SqlError` or an `SqlPanic`. */
export function evaluate(term: Term, event: Attributes): Value {
  const valueOf = (inner: Term): Value => evaluate(inner, event);
  switch (term.form) {
    case "literal":
      return typeof term.value === "string" ? toBytes(term.value) : term.value;
    case "exists":
      return event.has(term.name);
    case "attribute": {
      const value = event.get(term.name);
      if (value === undefined) throw new SqlError(`the event has no attribute ${term.name}`);
      return toBytes(value);
    }
    case "call":
      return functionOf(term.name, term.args.length)(...term.args.map(valueOf));
    case "not":
      return !asBoolean(valueOf(term.operand));
    case "negate":
      return -asInteger(valueOf(term.operand)) | 0;
    case "like":
      return isLike(String(valueOf(term.operand)), toBytes(term.pattern));
    case "in": {
      const value = valueOf(term.operand);
      return term.choices.some((choice) => asTypeOf(value, valueOf(choice)) === value);
    }
    case "binary":
      return operate(term.operator, valueOf(term.left), () => valueOf(term.right));
  }
}

function operate(operator: string, left: Value, evaluateRight: () => Value): Value {
  if (operator === "AND") return asBoolean(left) && asBoolean(evaluateRight());
  if (operator === "OR") return asBoolean(left) || asBoolean(evaluateRight());
  if (operator === "XOR") return asBoolean(left) !== asBoolean(evaluateRight());
  const right = evaluateRight();
  const onIntegers = ON_INTEGERS[operator];
  if (onIntegers) return onIntegers(asInteger(left), asInteger(right));
  return (asTypeOf(right, left) === right) === (operator === "=");
}

/** Of `a AND b` that is false, the side that is false, and of `a OR b` that is true, the side that is true. */
export function decidingPart(term: Term, event: Attributes): Term {
  if (term.form !== "binary" || !["AND", "OR"].includes(term.operator)) return term;
  const decisive = term.operator === "OR";
  const side = [term.left, term.right].find((each) => asBoolean(evaluate(each, event)) === decisive);
  return side ? decidingPart(side, event) : term;
}

export function attributesIn(term: Term): string[] {
  if ("name" in term && term.form !== "call") return [term.name];
  return [...new Set(partsOf(term).flatMap(attributesIn))];
}
