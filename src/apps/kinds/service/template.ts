// Whether an update makes a new revision. Serving adds defaults to the template that it stores, so the two never look the same.
import { createHash } from "node:crypto";
import { at, type Data, entriesOf, isData, isPartOf, sameData, sortedEntries } from "../../../core/data";
import { STAMPS } from "../../../core/ownership";
import { type Problem, problem, type Problems } from "../../../core/problems";
import { parseQuantity } from "../../../core/quantity";
import { hasUnknown, isUnknown, UNKNOWN } from "../../../core/unknown";
import { afterOurWrite } from "../../../kube/objects";
import type { PlannedObject } from "../../kind";
import type { LiveApp } from "../../readiness";

/** Serving stores none of these, or puts a default in its place. */
function isZero(value: unknown): boolean {
  return !value || (Array.isArray(value) && value.length === 0);
}

/** Whether `stored` has all that `planned` sets. Undefined where that depends on what is not known yet. */
export function isStoredIn(planned: unknown, stored: unknown, path = ""): boolean | undefined {
  if (isUnknown(planned)) return undefined;
  if (isZero(planned)) return true;
  if (typeof planned !== "object") {
    const isQuantity = /\.(requests|limits)\..|\.(sizeLimit|divisor)$/.test(path);
    return isQuantity ? parseQuantity(String(planned)) === parseQuantity(String(stored)) : planned === stored;
  }
  if (
    Array.isArray(planned) &&
    !planned.some(isUnknown) &&
    planned.length !== (stored as unknown[] | undefined)?.length
  )
    return false;
  const parts = Object.entries(planned as Data).map(([key, inner]) =>
    isStoredIn(inner, (stored as Data | undefined)?.[key], `${path}.${key}`),
  );
  return parts.includes(false) ? false : parts.includes(undefined) ? undefined : true;
}

/**
 * A digest of which fields a template sets, which tells a field that was removed from one that Serving has added. It
 * holds no value, as one may be a secret.
 */
export function outlineOf(template: unknown): string {
  const outline = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(outline);
    return isData(value)
      ? sortedEntries(value)
          .filter(([, inner]) => inner !== undefined)
          .map(([key, inner]) => [key, outline(inner)])
      : isZero(value);
  };
  const text = JSON.stringify(outline(template));
  return isUnknown(text) ? UNKNOWN : createHash("sha256").update(text).digest("hex").slice(0, 12);
}

/** Undefined where that is not known yet. Without the stamp, an edit that only removes fields is not noticed. */
export function changesTemplate({ spec }: PlannedObject, live: LiveApp): boolean | undefined {
  const stored = isStoredIn(spec.template, live.spec?.template);
  const [before, now] = [live.metadata.annotations?.[STAMPS.template], outlineOf(spec.template)];
  if (stored === false || (before && !isUnknown(now) && before !== now)) return true;
  return stored && false;
}

export function nameOfTemplate(spec: Data | undefined): string | undefined {
  return (isUnknown(spec?.template) ? UNKNOWN : at(spec, "template", "metadata", "name")) as string | undefined;
}

/** The name that Serving will give to the next revision. Undefined after one that was named by hand, as the count is then not known. */
export function nextRevision({ spec }: PlannedObject, { status }: LiveApp): string | undefined {
  const [, start, count] = /^(.*-)(\d{5,})$/.exec(status?.latestCreatedRevisionName ?? "") ?? [];
  return nameOfTemplate(spec) ?? (count && `${start}${String(Number(count) + 1).padStart(5, "0")}`);
}

/** What Serving refuses of a revision that is named by hand, given the Service as it is. */
export function* checkRevisionName(own: PlannedObject, live: LiveApp | undefined): Problems {
  const name = nameOfTemplate(own.spec);
  if (!live || !name || isUnknown(name) || name !== nameOfTemplate(live.spec)) return;
  const refuse = (cause: string): Problem =>
    problem("revision-name", {
      ...{ path: "spec.template.metadata.name", cause, subject: name },
      fix: "Give the revision a new name. Or remove the name, so that Serving numbers them, and release with canary.",
    });
  if (changesTemplate(own, live))
    return yield refuse(`this edit changes the revision ${name}, which exists and cannot change`);
  // Serving adds no defaults under an unchanged name, and then finds them missing from the containers that we write whole.
  const containers = (spec?: Data): unknown => at(spec, "template", "spec", "containers");
  const repeatsDefaults = isStoredIn(containers(live.spec), containers(own.spec));
  if (!repeatsDefaults && !hasUnknown(own) && changesRest(own, live))
    yield refuse(
      `Serving refuses any edit of a Service, even of its traffic, while its revision keeps the name ${name}`,
    );
}

function changesRest({ spec, metadata }: PlannedObject, live: LiveApp): boolean {
  const shares = (traffic: unknown): unknown =>
    (entriesOf(traffic).length > 0 ? entriesOf(traffic) : [{ percent: 100 }]).map(({ revisionName, percent, tag }) =>
      [revisionName, percent, tag].map((part) => part || ""),
    );
  const labels = afterOurWrite(live, ["metadata", "labels"], metadata.labels);
  return (
    !sameData(shares(spec.traffic), shares(live.spec?.traffic)) ||
    !sameData(labels, live.metadata.labels) ||
    !isPartOf(metadata.annotations, live.metadata.annotations)
  );
}
