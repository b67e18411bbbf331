// From 4.29 on, the provider creates a custom resource under a field manager of its own. Only the resource's first
// update takes those fields over, so until then a step cannot remove one by leaving it out. It overwrites it instead.
import { isUnknown } from "../../args/unknown";
import { type Data, isData, merge } from "../data";
import { canonicalConfig, type Spec } from "../spec";
import { bundlesOf, type Target } from "../target";
import type { LiveResource } from "./facts";

/** A step's spec, with the value that stands for "not set" in each such field that it leaves out and that has one. */
export function withCreatedFieldsUnset(spec: Spec, target: Target, live: LiveResource): Spec {
  if (!live.createdFields) return spec;
  const shipped = merge<Spec>(
    { registry: { default: "" } },
    ...bundlesOf(target).map(({ images }) => ({
      registry: { override: images.overrides },
      config: canonicalConfig(images.config),
    })),
  );
  return unset(spec, live.spec, live.createdFields, shipped) as Spec;
}

function unset(wanted: unknown, live: unknown, fields: Data, shipped: unknown): unknown {
  if (isUnknown(wanted)) return wanted;
  if (!isData(live)) return wanted ?? (Array.isArray(live) ? [] : live === true ? false : shipped);
  const result = new Map(Object.entries(wanted ?? {}));
  for (const [key, value] of Object.entries(live)) {
    const owned = fields[`f:${key}`];
    const inner = isData(owned) ? unset(result.get(key), value, owned, (shipped as Data)?.[key]) : undefined;
    if (inner !== undefined) result.set(key, inner);
  }
  return result.size > 0 ? Object.fromEntries(result) : wanted;
}
