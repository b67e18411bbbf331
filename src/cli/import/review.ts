// Puts a draft through the component's own checks, and for each problem drops the setting, refuses the input, or waives the check.
import { CHECKS } from "../../core/checks";
import { isError } from "../../core/judge";
import { type Problem, UserError } from "../../core/problems";
import { listed, pathTo } from "../../core/text";
import { specDifferences } from "../../stack/model/differences";
import { CONTAINER_LISTS } from "../../stack/model/spec";
import { plan } from "../../stack/plan";
import { type Draft, setAt, without } from "./draft";
import type { Resource } from "./install";

export interface Review {
  resources: Resource[];
  live: boolean;
  notes: string[];
}

/** The bound that Knative ships on each of its disruption budgets. */
const STOCK_BUDGET = { minAvailable: "80%" };

/** The place in the input that a problem is about. */
function placeOf({ path }: Problem, { resources }: Review): string {
  const found = resources.find(({ part }) => path.startsWith(`${part}.`))?.found;
  const inner = path.replace(/^\w+\./, "").replace(/^(name|namespace|labels|annotations)\b/, "metadata.$1");
  return found && /^(spec|metadata)\b/.test(inner) ? found.place(inner) : path;
}

export function withoutInertSettings(draft: Draft, review: Review): Draft {
  const inert = plan(draft).problems.filter(
    (found) =>
      found.path.includes(".spec.") &&
      (found.id === "no-effect" || (isError(found) && CHECKS[found.id].onImport === "inert")),
  );
  const paths = inert.flatMap((found) => {
    const { id, path, cause, guess, subject = "" } = found;
    const hint = guess ? ` Did you mean "${guess}"?` : "";
    review.notes.push(`${placeOf(found, review)}: ${cause}. Left out, as it has no effect.${hint}`);
    return id === "unknown-container"
      ? Object.values(CONTAINER_LISTS).map((list) => pathTo(path, list, subject))
      : [path];
  });
  return without(draft, paths);
}

/**
 * Keeps Knative's own disruption budgets. The component would loosen those of replicated workloads, which the input did
 * not ask for.
 */
export function withStockBudgets(draft: Draft, { notes }: Review): Draft {
  const kept = without(draft, []);
  for (const { part, spec } of plan(draft).parts) {
    const given = draft[part]?.spec ?? {};
    const own = new Set(given.podDisruptionBudgets?.map(({ name }) => name));
    const loosened = (spec.podDisruptionBudgets ?? []).map(({ name }) => name).filter((name) => !own.has(name));
    for (const name of loosened) setAt(kept, [part, "disruptionBudgets", name], STOCK_BUDGET);
    if (loosened.length > 0) {
      notes.push(
        `${part}.disruptionBudgets: keeps Knative's own bound on ${listed(loosened)}. Remove it to allow one pod down.`,
      );
    }
    for (const { path } of specDifferences({ config: given.config }, { config: spec.config })) {
      if (path.endsWith(".ingress-class")) continue;
      const why = draft[part]?.namespace ? `names knative-${part}` : "has no config for the other classes of Brokers";
      notes.push(
        `${draft[part]?.namespace ? `${part}.namespace` : part}: the program also sets ${path}, as the shipped one ${why}.`,
      );
    }
  }
  return kept;
}

/** Refuses files that cannot have worked. A running install is never refused, as it must be adopted as it is. */
export function refuseFaults(draft: Draft, review: Review): void {
  const faults = review.live ? [] : plan(draft).problems.filter(({ id }) => CHECKS[id].onImport === "fault");
  const shown = faults.slice(0, 20).map((found) => {
    const fix = String(found.value).includes("${") ? "Fill in the placeholder first, as with envsubst." : found.fix;
    return { path: placeOf(found, review), cause: found.cause, fix };
  });
  if (shown.length > 0) throw new UserError(...shown);
}

/** A setting that the checks still refuse does have an effect on the install. So it stays, and its check is waived. */
export function withWaivers(draft: Draft, { notes }: Review): Draft {
  const { problems } = plan(draft);
  const waivers = new Set<string>();
  for (const found of problems) {
    const { id, path, cause, fix } = found;
    if (isError(found)) {
      waivers.add(`${id}:${path}`);
      notes.push(`${path}: ${cause}. Kept, with the check "${id}" waived in skipChecks.`);
    } else if (CHECKS[id].onImport === "inert") {
      notes.push(`${path}: ${cause}. Kept, as the Operator may install more than the catalog knows of.`);
    } else if (id !== "budget-blocks-drain") notes.push(`${path}: ${cause}. Kept. ${fix}`);
  }
  return waivers.size > 0 ? { ...draft, skipChecks: [...waivers] } : draft;
}
