// A resource's `spec` as the API server and the Operator would read it, in today's spelling.
import { type Shipped, specFields } from "../../catalog/bundles";
import { fieldAt, type FieldType } from "../../core/conform";
import { type Data, mapValues, tidy } from "../../core/data";
import { merge } from "../../core/merge";
import { type Problem, UserError } from "../../core/problems";
import { nearest, pathTo } from "../../core/text";
import { isMapping, Numeral } from "../../core/yaml";
import { ALL_ADDONS, enabledAddons } from "../../stack/addons";
import { conform } from "../../stack/model/conform";
import { canonicalConfig, CONTAINER_LISTS, type Spec, type WorkloadOverride } from "../../stack/model/spec";
import { bundlesOf } from "../../stack/model/target";
import type { Resource } from "./install";

export interface Reading {
  operator: string | undefined;
  shipped: Shipped;
  /**
   * Whether a field that the catalog lacks may be real, because a cluster has stored it, or the Operator is newer than
   * the catalog.
   */
  keepUnknown: boolean;
  notes: string[];
}

type Note = (path: string, text: string) => void;

export function readSpec({ part, found }: Resource, { operator, shipped, keepUnknown, notes }: Reading): Spec {
  const note: Note = (path, text) => void notes.push(found.remark(path, text));
  const alpha = found.text("apiVersion")?.endsWith("alpha1");
  const { version, ...given } = (found.get("spec") ?? {}) as Data;
  const { resources: byContainer, ...rest } = ALL_ADDONS.reduce(
    (fields, addon) => (alpha && addon.fromAlpha?.(fields)) || fields,
    given,
  );
  const problems: Problem[] = [];
  const read = (value: Data, type: FieldType): Spec =>
    conform(withoutZeroValues(tidy(typed(value, type, "spec", keepUnknown, note)) as Spec), type, "spec", problems);

  // v1alpha1 set resources by container alone. Only the newest CRD can still say what that may hold.
  const { resources } = alpha ? read(tidy({ resources: byContainer }), specFields(undefined, part)) : { resources: [] };
  const { deployments = [], workloads = [], ...spec } = read(alpha ? rest : given, specFields(operator, part));
  const wrong = problems
    .filter(({ id }) => id === "invalid-value")
    .slice(0, 20)
    .map(({ path, cause, fix, expected }) => {
      const block =
        path.startsWith("spec.config.") && expected === "string" ? " For YAML, start the value with |." : "";
      return { path: found.place(path), cause, fix: fix + block };
    });
  if (wrong.length > 0) throw new UserError(...wrong);

  const bundles = bundlesOf({ shipped, addons: enabledAddons(part, spec) });
  const converted = (resources ?? []).flatMap((entry, index) => {
    const owners = bundles
      .flatMap((bundle) => bundle.workloads)
      .filter(
        ({ kind, containers }) => kind === "Deployment" && containers.some(({ name }) => name === entry.container),
      );
    if (owners.length === 0) note(`spec.resources[${index}]`, "no Deployment has this container. Left out.");
    return owners.map(({ name }) => ({ name, resources: [entry] }));
  });
  for (const name of Object.keys(spec.config ?? {}).filter((short) => `config-${short}` in (spec.config ?? {}))) {
    note(
      pathTo("spec.config", name),
      `the Operator reads only "config-${name}", so this never had an effect. Left out.`,
    );
  }
  return tidy({
    ...withoutInert(spec, note),
    config: canonicalConfig(spec.config),
    workloads: foldWorkloads([...converted, ...deployments, ...workloads], note),
  });
}

/** Gives each scalar the type of its field, and drops what the API server drops: nulls and unknown fields. */
function typed(value: unknown, type: FieldType, path: string, keepUnknown: boolean, note: Note): unknown {
  if (Array.isArray(value)) {
    const inner = typeof type === "object" && "list" in type ? type.list : "any";
    return value
      .filter((entry) => entry !== null)
      .map((entry, index) => typed(entry, inner, pathTo(path, index), keepUnknown, note));
  }
  if (!isMapping(value)) {
    const number = value instanceof Numeral ? value.value : value;
    if (type === "string" || (type === "int-or-string" && !Number.isInteger(number))) return String(value);
    // The args take a quantity as text.
    return type === "int-or-string" && /\.(requests|limits)\b/.test(path) ? String(number) : number;
  }
  return mapValues(value, (inner, key) => {
    const at = pathTo(path, key);
    const isMap = typeof type === "object" && "map" in type;
    if (inner === null || inner === undefined) {
      if (isMap && type.map === "string")
        note(at, 'Kubernetes drops a key with no value. Left out. Write "" to set it.');
      return undefined;
    }
    if (typeof type === "object" && "fields" in type && !Object.hasOwn(type.fields, key)) {
      if (keepUnknown) return typed(inner, "any", at, keepUnknown, note);
      const guess = nearest(key, Object.keys(type.fields));
      const cause = "the Operator's CRD has no such field, so it has no effect";
      return void note(at, `${cause}. Left out.${guess ? ` Did you mean "${guess}"?` : ""}`);
    }
    return typed(inner, isMap ? type.map : fieldAt(type, key), at, keepUnknown, note);
  });
}

/** Clients written in Go spell an absent field as its zero value. */
function withoutZeroValues(spec: Spec): Spec {
  const set = <T>(fields: T): T =>
    (isMapping(fields) ? mapValues(fields, (value) => (value === "" || value === 0 ? undefined : value)) : fields) as T;
  return tidy({
    ...set(spec),
    registry: set(spec.registry),
    "controller-custom-certs": set(spec["controller-custom-certs"]),
    ingress: isMapping(spec.ingress) ? mapValues(spec.ingress, set) : spec.ingress,
    security: spec.security?.securityGuard?.enabled === false ? undefined : spec.security,
  });
}

/** Drops what the Operator accepts without effect, and the args refuse. */
function withoutInert(spec: Spec, note: Note): Spec {
  const podDisruptionBudgets = spec.podDisruptionBudgets?.filter(({ name, minAvailable, maxUnavailable }) => {
    const bounded = (minAvailable ?? maxUnavailable) !== undefined;
    if (!bounded) note(pathTo("spec.podDisruptionBudgets", name), "this sets no bound, so it has no effect. Left out.");
    return bounded;
  });
  const mode = spec.sinkBindingSelectionMode;
  const unknownMode = mode !== undefined && mode !== "inclusion" && mode !== "exclusion";
  if (unknownMode) note("spec.sinkBindingSelectionMode", 'this acts as "exclusion", which the program says instead.');
  return { ...spec, podDisruptionBudgets, sinkBindingSelectionMode: unknownMode ? "exclusion" : mode };
}

/**
 * Merges the entries of each workload into one. The Operator applies entries in order, and in an entry only the first
 * item for a container.
 */
function foldWorkloads(entries: WorkloadOverride[], note: Note): WorkloadOverride[] {
  const byName = new Map<string, WorkloadOverride>();
  for (const entry of entries) {
    const lists = Object.values(CONTAINER_LISTS).map((list) => {
      const seen = new Set<string>();
      const first = entry[list]?.filter(({ container }) => !seen.has(container) && seen.add(container));
      if (first?.length !== entry[list]?.length) {
        note(
          pathTo("spec.workloads", entry.name, list),
          "only a container's first item has an effect. The rest is left out.",
        );
      }
      return [list, first];
    });
    const previous = byName.get(entry.name);
    byName.set(entry.name, {
      ...merge<WorkloadOverride>(previous, { ...entry, ...Object.fromEntries(lists) }),
      nodeSelector: entry.nodeSelector ?? previous?.nodeSelector,
      affinity: entry.affinity ?? previous?.affinity,
    });
  }
  return [...byName.values()].filter((entry) => Object.keys(tidy(entry)).length > 1);
}
