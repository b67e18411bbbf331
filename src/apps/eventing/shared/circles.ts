// The flows that feed themselves through several objects, such as two Brokers whose Triggers send to each other.
import { at, type Data, isData } from "../../../core/data";
import { under } from "../../../core/judge";
import { describeObject, type ObjectRef } from "../../../core/objects";
import { type Problem, problem } from "../../../core/problems";
import { hasUnknown } from "../../../core/unknown";
import type { AppObject } from "../../shared/app";
import { mayAnswer } from "./dead-ends";
import { familyOf, originOf } from "./loops";
import { objectsIn } from "./objects-in";

/** A way from one Broker, channel or flow to another. */
interface Link {
  from: string;
  to: string;
  /** The attributes that an event must have to go this way. */
  filter: Data;
  /** Whether a subscriber's answer goes this way, in place of the event. */
  isAnswer: boolean;
  path: string;
}

const PASSES_ON = /^spec\.(subscriber|steps\[0\]|branches\[\d+\]\.(subscriber|filter))$/;

/** The links between the applications that one program has on one cluster. */
export class Circles {
  /** By where they start. */
  private readonly links = new Map<string, Link[]>();

  /** Adds an application's links, and gives a problem for each that closes a circle. */
  add(main: AppObject): Problem[] {
    return linksOf(main).flatMap((link) => {
      const circle = this.closing([link], new Set());
      this.links.set(link.from, [...(this.links.get(link.from) ?? []), link]);
      if (!circle) return [];
      const way = [link.from, ...circle.map(({ to }) => to)].join(" to ");
      const found = problem("event-loop", {
        path: link.path,
        cause: `this closes a circle, in which events may go from ${way} without end`,
        fix: "Send to another destination, or give a Trigger on that way a filter that the returning events fail.",
      });
      return [...under("may-work", true, [found])];
    });
  }

  /** The way continued until it is back at its start, if it can be. */
  private closing(way: [Link, ...Link[]], passed: Set<string>): Link[] | undefined {
    const { to } = way.at(-1) as Link;
    if (!isOpen(way) || passed.has(to)) return undefined;
    if (to === way[0].from) return way;
    passed.add(to);
    for (const next of this.links.get(to) ?? []) {
      const circle = this.closing([...way, next], passed);
      if (circle) return circle;
    }
    return undefined;
  }
}

/** Whether one event can pass all the filters. An answer's attributes are not known, so it counts only where there is no filter. */
function isOpen(way: Link[]): boolean {
  const wanted = way.flatMap(({ filter }) => Object.entries(filter));
  if (way.some(({ isAnswer }) => isAnswer)) return wanted.length === 0;
  return wanted.every(([name, value]) => wanted.every(([other, its]) => other !== name || its === value));
}

function linksOf(main: AppObject): Link[] {
  const { kind, metadata, spec } = main;
  const origin = kind === "SinkBinding" ? undefined : originOf(main);
  const filter = at(spec, "filter", "attributes") ?? {};
  if (!origin || spec.filters || hasUnknown([origin, spec.filter]) || !isData(filter)) return [];
  const from = nameOf(origin);
  return [...objectsIn(spec, "spec")].flatMap(([{ ref }, path, parent]) => {
    const isAnswer = path.endsWith(".reply");
    const followsFilter = path.endsWith("].subscriber") && "filter" in parent;
    if (!(isAnswer || PASSES_ON.test(path)) || followsFilter || !isData(ref) || hasUnknown(ref)) return [];
    if (mayAnswer(String(ref.kind))) return [];
    const to = nameOf({ ...ref, namespace: ref.namespace || metadata.namespace } as ObjectRef);
    // `checkLoops` finds the circles of a single object.
    return to === from ? [] : { from, to, filter, isAnswer, path };
  });
}

function nameOf(ref: ObjectRef): string {
  return describeObject({ ...ref, kind: familyOf(ref.kind) });
}
