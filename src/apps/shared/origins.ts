// Which arg each part of a rendered object came from, so that a check of the object can speak of what the user wrote.
import { isData } from "../../core/data";
import type { Problem, Problems } from "../../core/problems";
import { pathTo } from "../../core/text";

interface Origin {
  /** A path in the rendered object, such as `spec.traffic[0]`. */
  place: string;
  arg: string;
  /** Where the arg has the same form as the object, what it put there. */
  value?: unknown;
}

/** A later origin wins over an earlier one that put the same field, as its value does. */
export class Origins {
  private readonly origins: Origin[] = [];

  /** `value` stands at `place` in the form that it has under `arg`. An empty `arg` is the top of the args. */
  copied(place: string, arg: string, value: unknown): void {
    if (value !== undefined) this.origins.push({ place, arg, value });
  }

  /** All that is at `place` was made from `arg`, which has another form. */
  derived(place: string, arg: string): void {
    this.origins.push({ place, arg });
  }

  /** The problems of the rendered object, with the paths of their args. */
  inArgs(problems: Problems = []): Problem[] {
    return [...problems].map((found) => ({ ...found, path: this.argAt(found.path) }));
  }

  /** For a field that is absent, it is where the user would add it. */
  argAt(path: string): string {
    let [best, reach, closest] = [path, -1, -1];
    for (const { place, arg, value } of this.origins.filter((origin) => isWithin(path, origin.place))) {
      const reached = deepestOf(value, place, path).length;
      // Of two that reach as far without having the field, the earlier one counts, unless this one is closer to it.
      if (reached < reach || (reached === reach && reached < path.length && place.length <= closest)) continue;
      closest = place.length;
      reach = reached;
      best = value === undefined ? arg : (arg + path.slice(place.length)).replace(/^\./, "");
    }
    return best;
  }
}

function isWithin(path: string, outer: string): boolean {
  return path === outer || path.startsWith(`${outer}.`) || path.startsWith(`${outer}[`);
}

/** How far along `path` the value at `place` goes. */
function deepestOf(value: unknown, place: string, path: string): string {
  const entries = Array.isArray(value) ? [...value.entries()] : Object.entries(isData(value) ? value : {});
  const next = entries.find(([key, inner]) => inner !== undefined && isWithin(path, pathTo(place, key)));
  return next ? deepestOf(next[1], pathTo(place, next[0]), path) : place;
}
