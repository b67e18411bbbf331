// Puts a draft through the component's own checks, and settles each finding.
import { plan } from "../../plan";
import type { CheckId } from "../../plan/checks";
import { specDifferences } from "../../plan/live/differences";
import { isError, listed, pathTo, type Problem, UserError } from "../../plan/problems";
import { type Draft, setAt, without } from "./draft";
import type { Resource } from "./install";
import { CONTAINER_LISTS } from "./spec";

export interface Review {
  resources: Resource[];
  live: boolean;
  notes: string[];
}

/** As refusals, these name a setting that the Operator passes over in silence. */
const INERT: CheckId[] = [
  "unknown-workload",
  "unknown-container",
  "unknown-service",
  "unknown-budget",
  "unknown-config-section",
  "unknown-image-key",
  "not-enabled",
  "config-example",
];

/** With one of these, the input cannot have worked. */
const FAULTS: CheckId[] = ["invalid-value", "invalid-quantity", "kourier-service", "operator-crash", "too-large"];

/** The bound that Knative ships on each of its disruption budgets. */
const STOCK_BUDGET = { minAvailable: "80%" };

/** A finding's text, under the place in the input that it is about. */
function located({ path }: Problem, text: string, { resources }: Review): string {
  const found = resources.find(({ part }) => path.startsWith(`${part}.`))?.found;
  const inner = path.replace(/^\w+\./, "").replace(/^(name|namespace|labels|annotations)\b/, "metadata.$1");
  return found && /^(spec|metadata)\b/.test(inner) ? found.remark(inner, text) : `${path}: ${text}`;
}

export function withoutInertSettings(draft: Draft, review: Review): Draft {
  const inert = plan(draft).problems.filter(
    (found) =>
      found.path.includes(".spec.") && (found.id === "no-effect" || (isError(found) && INERT.includes(found.id))),
  );
  const paths = inert.flatMap((found) => {
    const { id, path, cause, fix, subject = "" } = found;
    const guess = /^Did you mean "[^"]*"\?/.exec(fix)?.[0];
    review.notes.push(located(found, `${cause}. Left out, as it has no effect.${guess ? ` ${guess}` : ""}`, review));
    return id === "unknown-container" ? CONTAINER_LISTS.map((list) => pathTo(path, list, subject)) : [path];
  });
  return without(draft, paths);
}

/** The component loosens the budgets of replicated workloads, which the input did not ask for. */
export function withStockBudgets(draft: Draft, { notes }: Review): Draft {
  const kept = without(draft, []);
  for (const { part, spec } of plan(draft).components) {
    const given = draft[part]?.spec ?? {};
    const own = new Set(given.podDisruptionBudgets?.map(({ name }) => name));
    const loosened = (spec.podDisruptionBudgets ?? []).map(({ name }) => name).filter((name) => !own.has(name));
    for (const name of loosened) setAt(kept, [part, "disruptionBudgets", name], STOCK_BUDGET);
    if (loosened.length > 0) {
      notes.push(
        `${part}.disruptionBudgets: keeps Knative's own bound on ${listed(loosened)}. Remove it to allow one pod down.`,
      );
    }
    // Outside its usual namespace, a part gets a ConfigMap that names the right one.
    for (const { path } of specDifferences({ config: given.config }, { config: spec.config })) {
      if (path.endsWith(".ingress-class")) continue;
      notes.push(`${part}.namespace: the program also sets ${path}, as the shipped one names knative-${part}.`);
    }
  }
  return kept;
}

/** A running install is taken as it is, faults and all. */
export function refuseFaults(draft: Draft, review: Review): void {
  const faults = review.live ? [] : plan(draft).problems.filter(({ id }) => FAULTS.includes(id));
  const lines = faults.slice(0, 20).map((found) => {
    const fix = found.cause.includes("${") ? "Fill in the placeholder first, as with envsubst." : found.fix;
    return located(found, `${found.cause}.\n  ${fix}`, review);
  });
  if (lines.length > 0) throw new UserError(lines.join("\n"));
}

/** What the checks still refuse has an effect, so it stays and the check is waived. */
export function withWaivers(draft: Draft, { notes }: Review): Draft {
  const { problems } = plan(draft);
  const waivers = new Set<string>();
  for (const found of problems) {
    const { id, path, cause, fix } = found;
    if (isError(found)) {
      waivers.add(`${id}:${path}`);
      notes.push(`${path}: ${cause}. Kept, with the check "${id}" waived in skipChecks.`);
    } else if (INERT.includes(id)) {
      notes.push(`${path}: ${cause}. Kept, as the Operator may install more than the catalog knows of.`);
    } else if (id !== "budget-blocks-drain") notes.push(`${path}: ${cause}. Kept. ${fix}`);
  }
  return waivers.size > 0 ? { ...draft, skipChecks: [...waivers] } : draft;
}
