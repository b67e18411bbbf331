// Makes mistakes in valid data as people do: a value is left out, mistyped or repeated, or a field is misspelt or misplaced.
import fc from "fast-check";

interface Oddities {
  texts: string[];
  numbers: number[];
  /** Fields that belong somewhere else, or nowhere. */
  fields: Record<string, unknown>;
}

type Place = [holder: any, key: string | number];

function placesIn(value: unknown): Place[] {
  if (typeof value !== "object" || value === null) return [];
  const entries = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
  return entries.flatMap(([key, inner]) => [[value, key] as Place, ...placesIn(inner)]);
}

function damage([holder, key]: Place, dice: number, { texts, numbers, fields }: Oddities) {
  const value = holder[key];
  const pick = <T>(choices: T[]) => choices[Math.floor(dice / 10) % choices.length];
  const remove = () => (Array.isArray(holder) ? holder.splice(Number(key), 1) : delete holder[key]);
  const way = dice % 10;
  if (way < 2) remove();
  else if (way === 2 && dice % 3 === 0) holder[key] = pick<unknown>(["text", 1.5, true, [], {}]);
  else if (way === 2 && dice % 3 === 1 && !Array.isArray(holder)) {
    remove();
    holder[String(key).slice(0, -1)] = value;
  } else if (typeof value === "string") holder[key] = pick([...texts, "", "Not Valid", "x".repeat(64)]);
  else if (typeof value === "number") holder[key] = pick([...numbers, 0, -1, 1, 2 ** 31]);
  else if (typeof value === "boolean") holder[key] = !value;
  else if (Array.isArray(value)) value.push(structuredClone(value[0] ?? {}));
  else Object.assign(value, Object.fromEntries([structuredClone(pick(Object.entries(fields)))]));
}

/** A quarter stays as it is, and most of the rest gets one mistake. */
export function damaged<T>(valid: fc.Arbitrary<T>, oddities: Oddities): fc.Arbitrary<T> {
  const roll = fc.noBias(fc.nat());
  return fc
    .tuple(valid, fc.constantFrom(0, 1, 1, 2), fc.array(roll, { minLength: 4, maxLength: 4 }))
    .map(([data, count, dice]) => {
      const copy = JSON.parse(JSON.stringify(data));
      for (let round = 0; round < count; round++) {
        const places = placesIn(copy);
        if (places.length > 0) damage(places[dice[2 * round] % places.length], dice[2 * round + 1], oddities);
      }
      return copy;
    });
}
