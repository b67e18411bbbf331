// From version 4.29 on, the provider creates a custom resource under a field manager of its own. Only the resource's
// first update moves those fields to our manager. Until then a step cannot remove such a field by leaving it out, so
// the step overwrites the field with a value that has no effect.
import { at, type Data, isData } from "../../../core/data";
import { createdFields } from "../../../core/managed-fields";
import { merge } from "../../../core/merge";
import { isUnknown } from "../../../core/unknown";
import type { LiveResource } from "../../model/facts";
import { canonicalConfig, type Spec } from "../../model/spec";
import { bundlesOf, type Target } from "../../model/target";

/**
 * Fills in each such field that a step leaves out: a list as empty, a boolean as false, and an image as the one that
 * Knative ships.
 */
export function withCreatedFieldsUnset(spec: Spec, target: Target, live: LiveResource): Spec {
  const created = createdFields(live)?.["f:spec"];
  if (!isData(created)) return spec;
  const shipped = merge<Spec>(
    { registry: { default: "" } },
    ...bundlesOf(target).map(({ images }) => ({
      registry: { override: images.overrides },
      config: canonicalConfig(images.config),
    })),
  );
  return unset(spec, live.spec, created, shipped) as Spec;
}

function unset(wanted: unknown, live: unknown, fields: Data, shipped: unknown): unknown {
  if (isUnknown(wanted)) return wanted;
  if (!isData(live)) return wanted ?? (Array.isArray(live) ? [] : live === true ? false : shipped);
  const result = new Map(Object.entries(wanted ?? {}));
  for (const [key, value] of Object.entries(live)) {
    const owned = fields[`f:${key}`];
    const inner = isData(owned) ? unset(result.get(key), value, owned, at(shipped, key)) : undefined;
    if (inner !== undefined) result.set(key, inner);
  }
  return result.size > 0 ? Object.fromEntries(result) : wanted;
}
