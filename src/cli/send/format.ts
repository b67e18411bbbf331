// An event's way as text for people. Each line begins with how it is known.
import { describePlace } from "../flow/routes";
import { coloured, harmless } from "../output";
import type { Delivery } from "./post";
import { firstNotReady, type Hop, reachesAnyone } from "./way";

const SEEN = "seen        ";
const WORKED_OUT = "worked out  ";

const WORDS: Record<Hop["outcome"], string> = {
  gets: "gets the event",
  "may-get": "may get an event",
  matches: "matches",
  "may-match": "may match",
  "does-not-match": "does not match",
  crashes: "cannot deliver the event",
};

export function wayText(way: Hop): string {
  const linesOf = (hop: Hop, branch: string, indent: string): string[] => {
    const { role, outcome, reason, problems, unread, notes, next } = hop;
    const words =
      outcome === "may-get" && reason ? `gets an event ${reason}` : [WORDS[outcome], reason ?? []].flat().join(": ");
    const under = indent + (next.length > 0 ? "│  " : "   ");
    const seen = [
      ...problems.map((each) => `Not ready: ${causeOf(hop, each)}`),
      ...(unread ? [`Not followed: ${unread}`] : []),
    ];
    return [
      `${WORKED_OUT}${branch}${role ? `${role}: ` : ""}${describePlace(hop, way.namespace)} ${words}`,
      ...seen.flatMap((text) => text.split("\n")).map((line) => SEEN + under + line),
      ...notes.map((note) => WORKED_OUT + under + note),
      ...next.flatMap((each, index) =>
        index < next.length - 1
          ? linesOf(each, `${indent}├─ `, `${indent}│  `)
          : linesOf(each, `${indent}└─ `, `${indent}   `),
      ),
    ];
  };
  return harmless(linesOf(way, "", "").join("\n"));
}

/** A problem of `status` begins with the name of an object, which may be the hop's own. */
function causeOf({ kind, name }: Hop, problem: string): string {
  return problem.replace(`${kind} ${name}: `, "");
}

export function deliveryText(way: Hop, { result, status, revision, replyType }: Delivery, id: string): string {
  const target = revision ? `Revision ${revision}` : describePlace(way, way.namespace);
  const reply = replyType ? `, and answered with an event of the type ${replyType}` : "";
  const words = {
    accepted: `${target} accepted the event with HTTP ${status}${reply}. Its id is ${id}.`,
    refused: `${target} answered with HTTP ${status}. The event's id is ${id}.`,
    unknown: `${target} gave no answer. The event's id is ${id}.`,
    "not-sent": "The event was not sent.",
  };
  return SEEN + harmless(words[result]);
}

/** Empty where only the error on standard error has something to say. */
export function conclusion(way: Hop, delivery: Delivery | undefined): string {
  const stop = firstNotReady(way);
  if (stop) {
    const cause = causeOf(stop, stop.problems[0] ?? String(stop.reason));
    return coloured(
      "red",
      harmless(`The first hop that is not ready is ${describePlace(stop, way.namespace)}: ${cause}`),
    );
  }
  if (!reachesAnyone(way)) return coloured("red", "No subscriber gets this event.");
  if (delivery && delivery.result !== "accepted") return "";
  return coloured("green", `${delivery ? "Sent" : "Nothing was sent"}. No hop on the event's way has a problem.`);
}
