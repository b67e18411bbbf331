// The form of the tables that say how Knative reads its ConfigMaps.

/**
 * What a wrong value does. `refused`: Knative fails on it. `ignored`: Knative takes no notice of it. `risky`: Knative
 * accepts it, and some of the user's objects then fail.
 */
export type Effect = "refused" | "ignored" | "risky";

/** What is wrong with a value. Without a reason and a fix, the message says what its key takes. */
export class Flaw {
  constructor(
    readonly effect: Effect,
    readonly details: { reason?: string; fix?: string; partly?: boolean } = {},
  ) {}

  as(effect: Effect): Flaw {
    return new Flaw(effect, this.details);
  }
}

export function refused(reason?: string, fix?: string): Flaw {
  return new Flaw("refused", { reason, fix });
}

export function risky(reason: string, fix?: string): Flaw {
  return new Flaw("risky", { reason, fix });
}

export interface Reading {
  key: string;
  /** The minor of the Knative that reads it: 23 for 1.23. */
  minor: number;
}

/** The type of a config value, such as a duration or a label selector, with the way in which Knative parses it. */
export interface Kind<Value = unknown> {
  /** The values that are valid, as a phrase that can follow "Use". */
  takes: string;
  read(text: string, reading: Reading): Value | Flaw;
  /** The text for a boolean, a list or an object, where its usual spelling is not what Knative reads. */
  spell?(value: unknown): string | undefined;
  /**
   * Checks the syntax alone, and gives undefined if it is wrong. Knative does this even for a value under a key's
   * legacy name that the value under the current name overrides.
   */
  parse?(text: string): unknown;
}

export interface Key {
  kind: Kind;
  /** Its meaning, for the editor. */
  about: string;
  /** The value in force where none is set. */
  default?: string;
  /** An older name, which Knative reads where this one is not set. */
  legacy?: string;
  /** Whether the shipped ConfigMap sets it, so that the older name never counts. */
  shipped?: boolean;
  /** The minors that read it although their ConfigMap does not show it. Otherwise the catalog says which do. */
  undocumented?: { from?: number; until?: number };
  /** The key that must be set, and not to `disabled`, for this one to be read. */
  onlyWith?: string;
  /** What to set in the minors that no longer read it. */
  replacedBy?: string;
  /** The typed arg that sets it. */
  arg?: string;
}

/** A condition between the values of several keys, whether the user set them or they are the defaults. */
export interface Rule {
  /** The problem is reported on the first of these keys that the user has set. */
  keys: string[];
  says: string;
  holds: (...values: never[]) => boolean;
  effect?: Effect;
}

export interface Section {
  about: string;
  keys: Record<string, Key>;
  /** The keys that users make up. */
  patterns?: [RegExp, Key][];
  rules?: Rule[];
}

/** By the name of the ConfigMap without `config-`. */
export type Sections = Record<string, Section>;

/** One row of a table. */
export function key(kind: Kind, fallback: string | undefined, about: string, more: Partial<Key> = {}): Key {
  return { kind, default: fallback, about, ...more };
}

/** The default of a key that has none. */
export const UNSET = undefined;

/**
 * The row of a key, with the key's current name. `name` may be a legacy name, or match one of the section's patterns.
 */
export function findKey(section: Section | undefined, name: string): [name: string, key: Key] | undefined {
  const { keys = {}, patterns = [] } = section ?? {};
  if (Object.hasOwn(keys, name)) return [name, keys[name] as Key];
  const [, free] = patterns.find(([pattern]) => pattern.test(name)) ?? [];
  return free ? [name, free] : Object.entries(keys).find(([, { legacy }]) => legacy === name);
}

/** A rule that one key is not above another. A key that is not set bounds nothing. */
export function notAbove(lower: string, upper: string, effect?: Effect): Rule {
  const holds = (low: number, high: number): boolean => !(low > high);
  return { keys: [lower, upper], says: `${lower} must not be above ${upper}`, holds, effect };
}
