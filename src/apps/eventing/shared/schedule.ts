// Checks a PingSource's schedule and time zone, as Eventing reads them.
import { invalid, type Problems } from "../../../core/problems";
import { nearest, quote } from "../../../core/text";
import { checkChoice, isSet } from "../../shared/field-checks";
import { noEvents } from "./filters";

/** Few programs have a schedule, so the parser is loaded on first use. */
// eslint-disable-next-line @typescript-eslint/no-require-imports -- Args are checked in a constructor, which cannot await.
const croner = (): typeof import("croner") => require("croner");

const DESCRIPTORS = ["@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly"];

const FIX =
  'Write it like "0 3 * * 1-5": the minute, the hour, the day, the month, and the weekday from 0 for Sunday to 6.';

/** The names of three letters in the IANA database of time zones. JavaScript accepts others too, such as PST, but Eventing does not. */
const SHORT_ZONES = "CET EET EST GMT HST MET MST PRC ROC ROK UCT UTC WET".split(" ");

export function* checkSchedule(schedule: string | undefined, timezone: string | undefined): Problems {
  if (isSet(timezone)) yield* checkZone(timezone, "spec.timezone");
  if (!isSet(schedule)) return;
  // Without `timezone`, a schedule can name its zone itself: `CRON_TZ=Europe/Paris 0 3 * * *`.
  const [, zone, rest = schedule] = (timezone ? undefined : /^(?:CRON_)?TZ=(\S*) \s*(.*?)\s*$/.exec(schedule)) ?? [];
  if (zone) yield* checkZone(zone, "spec.schedule");
  const text = timezone ? rest.trim() : rest;
  if (text.startsWith("@")) return yield* checkChoice(text, "spec.schedule", DESCRIPTORS);
  const pattern = plainPattern(text);
  const next = pattern && nextRun(pattern);
  if (next === undefined)
    yield invalid("spec.schedule", `${quote(schedule)} is no schedule that Eventing can read`, FIX);
  else if (next === null) yield noEvents("spec.schedule", "that day never comes", "Correct the day or the month.");
}

/**
 * The schedule for croner to read. Steps such as `/90` are removed, as Eventing takes a step of any size. Undefined for what
 * only other dialects of cron have: years, `L`, `W`, `#`, and 7 for Sunday.
 */
function plainPattern(text: string): string | undefined {
  const fields = text.trim().split(/\s+/);
  const month = fields.length - 2;
  const weekday = fields.length - 1;
  const plain = fields.map((field, index) => {
    const value =
      index === weekday ? "0*[0-6]|sun|mon|tue|wed|thu|fri|sat" : `\\d+${index === month ? "|[a-z]{3}" : ""}`;
    const range = new RegExp(`^(?:([*?])(?:-[^/]*)?|((?:${value})(-(?:${value}))?))(/0*[1-9]\\d*)?$`, "i");
    const ranges = field
      .split(",")
      .filter(Boolean)
      .map((each) => range.exec(each));
    if (ranges.includes(null) || /-sun/i.test(field.replace(/(sun|0)-sun/gi, ""))) return undefined;
    // Only what stands before a step is kept. The month `2/3` is every third from February on, so it is widened to `2-12`.
    const withoutStep = ([, , values = "*", end, step]: string[]): string =>
      index === month && values !== "*" && step && !end ? `${values}-12` : values;
    return ranges.map((match) => withoutStep(match ?? [])).join(",") || "*";
  });
  return [5, 6].includes(fields.length) && !plain.includes(undefined) ? plain.join(" ") : undefined;
}

/** Null for a schedule that never runs, such as one for February 30. Undefined where a value is out of range. */
function nextRun(pattern: string): Date | null | undefined {
  try {
    return new (croner().Cron)(pattern, { utcOffset: 0 }).nextRun();
  } catch {
    return undefined;
  }
}

function* checkZone(zone: string, path: string): Problems {
  const known = canonicalZone(zone);
  // Eventing looks the name up as a file, so its case counts. For an alias, JavaScript returns the zone that it stands for, and
  // so only the capitals at the start of the alias's words can be checked.
  const hasRightCase =
    known?.toLowerCase() === zone.toLowerCase() ? known === zone : /^[A-Z][\w+-]*(\/[A-Z][\w+-]*)*$/.test(zone);
  const isOffset = /^[+-]/.test(zone);
  const isOnlyInJavaScript = zone.length === 3 && !SHORT_ZONES.includes(zone);
  if (zone === "Local" || (known && hasRightCase && !isOffset && !isOnlyInJavaScript)) return;
  const guess = known?.includes("/") ? known : nearest(zone, Intl.supportedValuesOf("timeZone"));
  yield invalid(
    path,
    `there is no time zone ${quote(zone)}`,
    guess ? `Did you mean "${guess}"?` : 'Use a name such as "Europe/Paris".',
  );
}

function canonicalZone(timeZone: string): string | undefined {
  try {
    return new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone;
  } catch {
    return undefined;
  }
}
