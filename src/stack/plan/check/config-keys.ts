// Config keys that this version does not read.
import { shippedFor } from "../../../catalog/bundles";
import { findKey } from "../../../catalog/config/section";
import { CATALOG_MINORS, minorNumber, NEWEST_OPERATOR } from "../../../catalog/releases";
import { problem, type Problems } from "../../../core/problems";
import { nearest } from "../../../core/text";
import { productName, type Target, whereSet } from "../../model/target";
import { isRead, type ShippedSection, shippedSection } from "./config-sections";
import type { PathOf } from "./config-values";

/** How many unknown keys of one section get a warning each. */
const MOST_KEY_WARNINGS = 20;

export function* checkKeys(target: Target, section: string, keys: string[], pathOf: PathOf): Problems {
  const shipped = shippedSection(target, section);
  if (!shipped) return;
  const minor = minorNumber(target.version ?? NEWEST_OPERATOR);
  const unknown = keys.filter((key) => key !== "_example" && !isRead(shipped, key, minor));
  for (const key of unknown.slice(0, MOST_KEY_WARNINGS)) {
    const advice = adviceFor(target, section, shipped, key, minor);
    yield problem("unknown-config-key", { path: pathOf(section, key), ...advice, subject: key });
  }
  if (unknown.length > MOST_KEY_WARNINGS) {
    const cause = `${unknown.length - MOST_KEY_WARNINGS} more keys are not documented`;
    const path = whereSet(target, "config", section);
    yield problem("unknown-config-key", { path, cause, fix: "Mend those above to see them." });
  }
}

function adviceFor(
  target: Target,
  section: string,
  shipped: ShippedSection,
  key: string,
  minor: number,
): { cause: string; fix: string } {
  const { configMap, documented, table } = shipped;
  const readIn = CATALOG_MINORS.filter((version) => {
    const then = shippedSection({ ...target, shipped: shippedFor(undefined, target.part, version) }, section);
    return then && isRead(then, key, minorNumber(version));
  });
  const first = readIn.find((each) => minorNumber(each) > minor);
  const last = readIn.findLast((each) => minorNumber(each) < minor);
  if (last) {
    const { replacedBy } = findKey(table, key)?.[1] ?? {};
    const fix = replacedBy ? `Use ${replacedBy}, and look up the values that it takes.` : "Remove it.";
    return { cause: `this key was retired from ${configMap} after ${last}`, fix };
  }
  if (first)
    return {
      cause: `${productName(target)} does not read this key, which came with ${first}`,
      fix: "Upgrade, or remove it.",
    };
  const known = [...documented, ...Object.keys(table?.keys ?? {}).filter((name) => isRead(shipped, name, minor))];
  const guess = nearest(key, known);
  const fix = guess ? `Did you mean "${guess}"?` : `Look it up under _example in ${configMap}, or remove it.`;
  return { cause: `${productName(target)} documents no such key in ${configMap}`, fix };
}
