// Notes which arg each field of a rendered object came from, so that a problem can name what the user wrote.
// For example, a problem at `spec.template.spec.containers[1].image` is reported at `sidecars.proxy.image`.
import { isData } from "../../core/data";
import type { Problem, Problems } from "../../core/problems";
import { pathTo } from "../../core/text";

interface Origin {
  /** A path in the rendered object, such as `spec.traffic[0]`. */
  place: string;
  /** A path in the args, such as `sidecars.proxy`. */
  arg: string;
  /** What the arg put at `place`. Absent where the arg has other fields than the rendered object has there. */
  value?: unknown;
}

/** Where two args set the same field, the one that is noted later wins, as it does in the rendered object. */
export class Origins {
  private readonly origins: Origin[] = [];

  /**
   * Notes that `value` was copied from `arg` to `place` with its field names, so `<place>.image` came from `<arg>.image`.
   * An empty `arg` stands for the args themselves.
   */
  copied(place: string, arg: string, value: unknown): void {
    if (value !== undefined) this.origins.push({ place, arg, value });
  }

  /** Notes that everything under `place` was made from `arg`, as a container's `ports` are made from `port`. */
  derived(place: string, arg: string): void {
    this.origins.push({ place, arg });
  }

  /** The problems of the rendered object, with the paths of their args. */
  inArgs(problems: Problems = []): Problem[] {
    return [...problems].map((found) => ({ ...found, path: this.argAt(found.path) }));
  }

  /** The arg that the field at `path` came from. For an absent field, the arg in which the user would add it. */
  argAt(path: string): string {
    let best = { arg: path, reach: -1, placeLength: -1 };
    for (const { place, arg, value } of this.origins.filter((origin) => isWithin(path, origin.place))) {
      // The origin whose value has the most of the path wins.
      const reach = deepestOf(value, place, path).length;
      // In a tie, the later origin wins if it has the field itself, or if its place is nearer to the field.
      const winsTie = reach >= path.length || place.length > best.placeLength;
      if (reach < best.reach || (reach === best.reach && !winsTie)) continue;
      const inArgs = value === undefined ? arg : (arg + path.slice(place.length)).replace(/^\./, "");
      best = { arg: inArgs, reach, placeLength: place.length };
    }
    return best.arg;
  }
}

function isWithin(path: string, outer: string): boolean {
  return path === outer || path.startsWith(`${outer}.`) || path.startsWith(`${outer}[`);
}

/** The longest start of `path` that exists in `value`, which stands at `place`. */
function deepestOf(value: unknown, place: string, path: string): string {
  const entries = Array.isArray(value) ? [...value.entries()] : Object.entries(isData(value) ? value : {});
  const next = entries.find(([key, inner]) => inner !== undefined && isWithin(path, pathTo(place, key)));
  return next ? deepestOf(next[1], pathTo(place, next[0]), path) : place;
}
