// The pure steps in a row, for `import`, which has no program and no state.
import type { AppFacts } from "../shared/app";
import type { Kind } from "../shared/kind";
import type { LiveApp } from "../shared/readiness";
import { type Adapted, adaptToCluster } from "./adapt";
import { keyOf, NOTHING_OBSERVED, onCluster } from "./observed";
import { parse } from "./parse";
import { render } from "./render";

/** The objects of these args, with the problems of all three steps. `live` is the main object as it runs, where it does. */
export function planOffline(kind: Kind, args: unknown, facts: AppFacts, live?: LiveApp): Adapted {
  const rendered = render(kind, parse(kind, args), facts);
  const app = onCluster(rendered, new Map([[keyOf(rendered.main), { live }]]), NOTHING_OBSERVED);
  const adapted = adaptToCluster(kind, app, undefined);
  return { ...adapted, problems: [...rendered.problems, ...adapted.problems] };
}
