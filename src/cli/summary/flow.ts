// The diagram of the routes that a preview changes, together with the unchanged routes that touch them.
import { sameData } from "../../core/data";
import { counted } from "../../core/text";
import { diagramOf, type DrawnRoute } from "../flow/diagram";
import { describePlace } from "../flow/routes";
import { objectOf } from "./applications";
import { pairedRoutes } from "./event-facts";
import type { Entry } from "./markdown";
import type { Change } from "./preview";

/** A larger diagram cannot be read in a comment. */
const MOST_ROUTES = 40;

/** `unchanged` has the objects that stay, which a preview lists only under `--show-sames`. */
export function flowEntries(changes: Change[], unchanged: Change[]): Entry[] {
  // What Pulumi only stops managing goes on running.
  const all = [...changes.filter(({ action }) => action !== "forget"), ...unchanged].flatMap(drawnRoutes);
  const changed = all.filter(({ mark }) => mark);
  if (changed.length === 0) return [];
  const endsOf = ({ from, to }: DrawnRoute): string[] => [describePlace(from), describePlace(to)];
  const touched = new Set(changed.flatMap(endsOf));
  const beside = all.filter((route) => !route.mark && endsOf(route).some((end) => touched.has(end)));
  const more = changed.length - MOST_ROUTES;
  const note = more > 0 ? `\n\nThe diagram has no room for ${counted(more, "more change")}.` : "";
  return [
    {
      rank: "diagram",
      text: `\`\`\`mermaid\n${diagramOf([...changed, ...beside].slice(0, MOST_ROUTES))}\n\`\`\`${note}`,
    },
  ];
}

function drawnRoutes(change: Change): DrawnRoute[] {
  return pairedRoutes(change, objectOf(change)).flatMap(([before, after]): DrawnRoute[] => {
    if (before && after && sameData([before.from, before.to], [after.from, after.to]))
      return [{ ...after, mark: before.filter === after.filter ? undefined : "changed" }];
    return [
      ...(before ? [{ ...before, mark: "removed" as const }] : []),
      ...(after ? [{ ...after, mark: "added" as const }] : []),
    ];
  });
}
