// Whether an update makes a new revision. Serving adds defaults to the template that it stores, so the two never look the same.
import { createHash } from "node:crypto";
import { type Data, isData, sortedEntries } from "../../core/data";
import { ANNOTATIONS } from "../../core/ownership";
import { problem, type Problems } from "../../core/problems";
import { isUnknown, UNKNOWN } from "../../core/unknown";
import { withoutBinding } from "../pod/binding";
import { nameOfTemplate } from "../pod/contents";
import type { AppObject } from "../shared/app";
import { isSet } from "../shared/field-checks";
import type { LiveApp } from "../shared/readiness";
import { isStoredIn, isZero } from "../shared/stored";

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
export function changesTemplate(spec: Data, live: LiveApp): boolean | undefined {
  const stored = isStoredIn(withoutBinding(spec.template), withoutBinding(live.spec?.template));
  const { [ANNOTATIONS.template]: ofCanary, [ANNOTATIONS.defaults]: before = ofCanary } =
    live.metadata.annotations ?? {};
  const now = outlineOf(spec.template);
  if (stored === false || (before && !isUnknown(now) && before !== now)) return true;
  return stored && false;
}

/** The name that Serving will give to the next revision. Undefined after one that was named by hand, as the count is then not known. */
export function nextRevision({ spec }: AppObject, { status }: LiveApp): string | undefined {
  const [, start, count] = /^(.*-)(\d{5,})$/.exec(status?.latestCreatedRevisionName ?? "") ?? [];
  return nameOfTemplate(spec) ?? (count && `${start}${String(Number(count) + 1).padStart(5, "0")}`);
}

/** For an update that changes the template. Serving refuses that under the name which the revision has. */
export function* checkRevisionName(own: AppObject): Problems {
  if (!keepsName(own)) return;
  const name = nameOfTemplate(own.spec);
  const cause = `this edit changes the revision ${name}, which exists and cannot change`;
  const fix =
    "Give the revision a new name. Or remove the name, so that Serving numbers them, and release with canary.";
  yield problem("revision-name", { path: "spec.template.metadata.name", cause, fix, subject: name });
}

export function keepsName({ spec, live }: AppObject): boolean {
  const name = nameOfTemplate(spec);
  return isSet(name) && name === nameOfTemplate(live?.spec);
}
