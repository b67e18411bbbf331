// A setting of the whole stack, such as `scheduling`, changes every workload alike. The summary has one line for it.
import { groupsOf } from "../../core/data";
import { counted, listed } from "../../core/text";
import { code, item, type Section } from "./markdown";

const MOST_NAMED = 3;

/**
 * Takes the sections for Serving, Eventing and the Operator, and adds a section for the changes that several of them
 * share.
 */
export function withSharedSettings(parts: Section[]): Section[] {
  const all = parts.flatMap(({ heading, entries }) => entries.map((entry) => ({ heading, entry })));
  const several = "Several parts";
  const told = groupsOf(all, ({ entry }) => entry.workload?.change ?? entry).map((group) => {
    const [{ heading, entry }] = group;
    if (!entry.workload || group.length === 1) return { heading, entry };
    const names = group.map((each) => String(each.entry.workload?.name));
    const headings = [...new Set(group.map((each) => each.heading))];
    const few = names.length <= MOST_NAMED && !names.includes("");
    const where = few ? listed(names.map(code)) : counted(names.length, "workload");
    const line = `${entry.workload.change}, on ${where}`;
    return headings.length > 1
      ? { heading: several, entry: item("setting", `${line} (${headings.join(", ")})`) }
      : { heading, entry: item("setting", line) };
  });
  return [...parts.map(({ heading }) => heading), several].map((heading) => ({
    heading,
    entries: told.filter((each) => each.heading === heading).map(({ entry }) => entry),
  }));
}
