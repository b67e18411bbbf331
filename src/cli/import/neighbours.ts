// The objects beside a KnativeServing or a KnativeEventing that hold settings of it: Knative's ConfigMaps, and its Namespace.
import type { Shipped } from "../../catalog/bundles";
import { tidy } from "../../core/data";
import { merge } from "../../core/merge";
import type { Labels } from "../../core/objects";
import { pathTo } from "../../core/text";
import { enabledAddons } from "../../stack/addons";
import { sectionName, type Spec } from "../../stack/model/spec";
import { bundlesOf } from "../../stack/model/target";
import { inspect, type Objects, refuseRepeat, type Resource } from "./install";

/** The Operator writes these on its namespaces by itself. */
const OPERATORS_LABELS = /^(app\.kubernetes\.io\/(name|version)|(serving|eventing|operator)\.knative\.dev\/release)$/;

export function namespaceSettings(objects: Objects, namespace: string): { labels?: Labels; annotations?: Labels } {
  const found = objects.take("Namespace", (name) => name === namespace);
  const labels = found.flatMap((each) => Object.entries(each.metadata("labels")));
  return tidy({
    labels: Object.fromEntries(labels.filter(([key]) => !OPERATORS_LABELS.test(key))),
    annotations: merge<Labels>(...found.map((each) => each.metadata("annotations"))),
  });
}

export interface Neighbourhood {
  objects: Objects;
  shipped: Shipped;
  /** Whether a ConfigMap that names no namespace can only be this resource's. */
  alone: boolean;
  notes: string[];
}

/**
 * The spec with the settings of its ConfigMaps and its Namespace added. The spec wins, as the Operator writes it over
 * those.
 */
export function withNeighbours(
  resource: Resource,
  spec: Spec,
  { objects, shipped, alone, notes }: Neighbourhood,
): Spec {
  const bundles = bundlesOf({ shipped, addons: enabledAddons(resource.part, spec) });
  const names = new Set(bundles.flatMap(({ configMaps }) => Object.keys(configMaps)));
  const unplaced = alone || resource.found.get("metadata", "namespace") === undefined;
  const sections = [...names].flatMap((configMap) => {
    const all = objects.take(
      "ConfigMap",
      (name, namespace) => name === configMap && (namespace ? namespace === resource.namespace : unplaced),
    );
    refuseRepeat(all);
    return all.map((found) => {
      const section = sectionName(configMap);
      const { _example: example, ...keys } = found.texts("data");
      inspect(found, keys, "data", notes);
      notes.push(`${found.where()}: ConfigMap ${configMap} is folded into ${resource.part}.config.`);
      if (example) notes.push(found.remark("data._example", "Knative reads nothing under this key. Left out."));
      for (const [key, value] of Object.entries(spec.config?.[section] ?? {})) {
        if (!Object.hasOwn(keys, key) || keys[key] === value) continue;
        notes.push(found.remark(pathTo("data", key), "the Operator writes the resource's value over this. Left out."));
      }
      return [section, keys] as const;
    });
  });
  const beside = { config: Object.fromEntries(sections), namespace: namespaceSettings(objects, resource.namespace) };
  return tidy(merge<Spec>(beside, spec));
}
