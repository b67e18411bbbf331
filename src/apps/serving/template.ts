// Whether an update makes a new revision, and what that revision will be called.
// Serving makes a revision whenever `spec.template` changes. It also adds defaults to the template that it stores, so a
// planned template cannot simply be compared with the stored one.
import { createHash } from "node:crypto";
import { isData, sortedEntries } from "../../core/data";
import { ANNOTATIONS } from "../../core/ownership";
import { problem, type Problems } from "../../core/problems";
import { hasUnknown, isUnknown, UNKNOWN } from "../../core/unknown";
import { ownSinkOf, withoutBinding } from "../pod/binding";
import { nameOfTemplate } from "../pod/contents";
import { isSet } from "../shared/field-checks";
import type { RevisionTemplate, ServiceSpec } from "../shared/specs";
import { isStoredIn, isZero } from "../shared/stored";
import type { LiveService, Service } from "./types";

/** Whether an update makes a revision. Undefined where that is not known, as in a preview with an image still to be built. */
export type MakesRevision = boolean | undefined;

/**
 * A digest of which fields a template sets. No value goes into it, as a value may be a secret.
 *
 * If the stored template has a field that the planned template lacks, either Serving has added a default or the program
 * has removed the field. Only a removal changes this digest, so we keep it in an annotation for the next update.
 */
export function digestOfFields(template: RevisionTemplate | undefined): string {
  const text = JSON.stringify(withoutValues(template));
  return isUnknown(text) ? UNKNOWN : createHash("sha256").update(text).digest("hex").slice(0, 12);
}

/** The keys at every depth. Of each value there remains only whether it is empty. */
function withoutValues(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutValues);
  if (!isData(value)) return isZero(value);
  return sortedEntries(value)
    .filter(([, inner]) => inner !== undefined)
    .map(([key, inner]) => [key, withoutValues(inner)]);
}

/** An edit that only removes fields is noticed only if the running Service has an annotation with `digestOfFields`. */
export function changesTemplate({ template }: ServiceSpec, live: LiveService): MakesRevision {
  const dropsSink =
    ownSinkOf(live.spec?.template) && !ownSinkOf(template) && !hasUnknown(template?.metadata) && !isUnknown(template);
  if (dropsSink && template) return true;
  const hasSameValues = isStoredIn(withoutBinding(template), withoutBinding(live.spec?.template));
  if (hasSameValues === false) return true;

  const { annotations = {} } = live.metadata;
  const storedDigest = annotations[ANNOTATIONS.defaults] ?? annotations[ANNOTATIONS.template];
  const plannedDigest = digestOfFields(template);
  if (storedDigest && !isUnknown(plannedDigest) && storedDigest !== plannedDigest) return true;
  return hasSameValues === undefined ? undefined : false;
}

/**
 * The name that the next revision will have: the name in the template, or else hello-00003 after hello-00002.
 * Undefined after a revision that was named by hand, as Serving's count is then not known.
 */
export function nextRevisionName({ spec }: Service, { status }: LiveService): string | undefined {
  const [, prefix, number] = /^(.*-)(\d{5,})$/.exec(status?.latestCreatedRevisionName ?? "") ?? [];
  return nameOfTemplate(spec) ?? (number && `${prefix}${String(Number(number) + 1).padStart(5, "0")}`);
}

/** For an update that changes the template. Serving refuses such a change unless a name in the template changes too. */
export function* checkRevisionName(service: Service): Problems {
  if (!keepsRevisionName(service)) return;
  const name = nameOfTemplate(service.spec);
  const cause = `this edit changes the revision ${name}, which exists and cannot change`;
  const fix =
    "Give the revision a new name. Or remove the name, so that Serving numbers the revisions, and release with canary.";
  yield problem("revision-name", { path: "spec.template.metadata.name", cause, fix, subject: name });
}

/** Whether the program names its revision by hand, and the running template has that name already. */
export function keepsRevisionName({ spec, live }: Service): boolean {
  const name = nameOfTemplate(spec);
  return isSet(name) && name === nameOfTemplate(live?.spec);
}
