// Helpers for the wording of messages.
import { distance } from "fastest-levenshtein";

const MOST_CHOICES = 20;

/** Appends keys to a path, much as JavaScript writes them: `serving.config["a.b"][0]`. */
export function pathTo(base: string, ...keys: PropertyKey[]): string {
  return keys.reduce<string>((path, key) => {
    if (typeof key === "number") return `${path}[${key}]`;
    const name = String(key);
    if (!/^[\w-]+$/.test(name)) return `${path}[${quote(name)}]`;
    return path ? `${path}.${name}` : name;
  }, base);
}

/** A user's value in quotes, on one line, and cut to a length that fits a message. */
export function quote(value: unknown): string {
  const shown = JSON.stringify(value) ?? String(value);
  return shown.length > 80 ? `${shown.slice(0, 77)}...` : shown;
}

/** `a, b and c`. Past `most` items, it ends in `and 3 more`. */
export function listed(items: readonly string[], most = MOST_CHOICES): string {
  const shown = items.length > most ? [...items.slice(0, most), `${items.length - most} more`] : items;
  return shown.length < 2 ? shown.join("") : `${shown.slice(0, -1).join(", ")} and ${shown.at(-1)}`;
}

/** The choice that a name is most likely a misspelling of. */
export function nearest(name: string, choices: readonly string[]): string | undefined {
  const plain = (text: string): string => text.toLowerCase().replace(/[-_.]/g, "");
  const typed = plain(name.slice(0, 256));
  const [best] = choices
    .map((choice) => ({ choice, edits: distance(typed, plain(choice)) }))
    .sort((a, b) => a.edits - b.edits);
  if (best && best.edits <= Math.max(2, typed.length / 3)) return best.choice;
  return typed.length > 3 ? choices.find((choice) => plain(choice).includes(typed)) : undefined;
}

/** The advice for a name that is not among the choices: the likely spelling, the list of choices, or both. */
export function didYouMean(name: string, choices: readonly string[]): { fix: string; guess?: string } {
  if (choices.length === 0) return { fix: "Remove it." };
  const guess = nearest(name, choices);
  const all =
    choices.length > 1 ? `The choices are ${listed([...choices].sort())}.` : `The only choice is ${choices[0]}.`;
  return { guess, fix: guess ? `Did you mean "${guess}"?${choices.length > MOST_CHOICES ? "" : ` ${all}`}` : all };
}

/** Quotes a word for a shell command that we print. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** `name` if it is not taken, or else the first of `name-2`, `name-3` and so on that is free. */
export function unusedName(name: string, taken: readonly string[]): string {
  let free = name;
  for (let number = 2; taken.includes(free); number++) free = `${name}-${number}`;
  return free;
}

/** `1 problem`, or `2 problems`. */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
