// The annotations in which Knative's webhooks note who has created an object and who has last changed it, such as
// `serving.knative.dev/creator`. A webhook overwrites both at the creation, and refuses any later change, even a removal.
import { afterOurWrite } from "../../core/managed-fields";
import { groupOf, type Labels } from "../../core/objects";
import type { Problem } from "../../core/problems";
import { pathTo } from "../../core/text";
import type { AppObject } from "./app";
import { ignored } from "./field-checks";

type Typed = { apiVersion: string };

function keysAmong(type: Typed, annotations: Labels = {}): string[] {
  return ["creator", "lastModifier"].map((name) => `${groupOf(type)}/${name}`).filter((key) => key in annotations);
}

export function withoutUserAnnotations(type: Typed, annotations: Labels | undefined): Labels | undefined {
  const keys = keysAmong(type, annotations);
  if (!annotations || keys.length === 0) return annotations;
  return Object.fromEntries(Object.entries(annotations).filter(([key]) => !keys.includes(key)));
}

export function checkUserAnnotations(type: Typed, annotations: Labels | undefined): Problem[] {
  return keysAmong(type, annotations).map((key) =>
    ignored(pathTo("annotations", key), "Knative sets this annotation itself, so it is left out", "Remove it."),
  );
}

/** Where an earlier write of ours had one of the annotations, leaving it out would remove it. So it keeps its stored value. */
export function withUserAnnotationsKept(object: AppObject): AppObject {
  const { live, metadata } = object;
  const stored = live?.metadata.annotations ?? {};
  const keys = keysAmong(object, stored);
  if (!live || keys.length === 0) return object;
  const remaining = afterOurWrite(live, ["metadata", "annotations"], {});
  const kept = Object.entries(stored).filter(([key]) => keys.includes(key) && !(key in remaining));
  if (kept.length === 0) return object;
  return {
    ...object,
    metadata: { ...metadata, annotations: { ...metadata.annotations, ...Object.fromEntries(kept) } },
  };
}
