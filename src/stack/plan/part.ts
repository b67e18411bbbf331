// Plans Serving or Eventing.
import { shippedFor, specFields } from "../../catalog/bundles";
import { CATALOG_MINORS, minorOf } from "../../catalog/releases";
import type { AggregatedRole, Part } from "../../catalog/types";
import type { FieldType } from "../../core/conform";
import { type Data, mapValues } from "../../core/data";
import { under } from "../../core/judge";
import { merge } from "../../core/merge";
import { type Problem, problem } from "../../core/problems";
import { isUnknown, UNKNOWN_OBJECT } from "../../core/unknown";
import { ADDON_NAMES, ADDONS, chosenDataPlanes, chosenIngress, enabledAddons } from "../addons";
import { DATA_PLANES_SOURCE } from "../addons/registry";
import type { PartSettings, Settings } from "../args/shape";
import { config } from "../args/values";
import { conform, conformWorkloads } from "../model/conform";
import { ADDON_FIELD, type AddonName, canonicalConfig, type Spec } from "../model/spec";
import { bundlesOf, type Target } from "../model/target";
import { checkPart } from "./check";
import { checkSpellings } from "./check/config";
import { type ManifestContext, planManifests } from "./manifests";
import { planNamespace } from "./namespaces";
import { renderSpec } from "./render";
import { type Pinned, pinPart } from "./versions";

export interface PartPlan extends Target {
  /** The name of the custom resource. */
  name: string;
  /** Whether no arg names the version. */
  implicitVersion: boolean;
  spec: Spec;
  /** Knative's aggregated ClusterRoles, which we create so that they are deleted after the custom resource. */
  roles: AggregatedRole[];
}

/** Adds what it finds to `problems`. */
export function planPart(
  settings: Settings,
  part: Part,
  pinned: Pinned,
  { readFile, bundleIn }: Pick<ManifestContext, "readFile"> & Pick<Target, "bundleIn">,
  problems: Problem[],
): PartPlan {
  const operator = pinned.version;
  const ownOperator = settings.operator?.enabled !== false;
  const { version, implicit } = pinPart(settings, part, pinned, problems);
  const found: Problem[] = [];
  const fields = specFields(operator, part);
  const workloads = conformWorkloads(settings[part]?.workloads, fields, `${part}.workloads`, found);
  let own: PartSettings = { ...settings[part], workloads };
  for (const name of ADDON_NAMES[part]) own = ADDONS[name].conform?.(own, fields, found) ?? own;
  const raw = readRaw(own.spec ?? {}, fields, part, found);
  const localManifests = planManifests(own.additionalManifests ?? [], { part, version, ownOperator, readFile }, found);
  const namespace = planNamespace(settings, part).name;
  const shipped = shippedFor(operator, part, version);
  const addons = chosenAddons(part, own, raw);

  const target: Target = {
    part,
    settings,
    own,
    raw,
    namespace,
    operator,
    version,
    shipped,
    addons,
    localManifests,
    bundleIn,
  };
  const spec = renderSpec(target);
  found.push(...checkSpellings(own.config, `${part}.config`), ...checkPart(target, spec));
  // The names of another minor are good enough to render with, but not to judge by.
  const unknownMinor = pinned.unknownMinor || (version !== undefined && !CATALOG_MINORS.includes(minorOf(version)));
  problems.push(...under("unknown-minor", unknownMinor, found));

  const roles = ownOperator ? bundlesOf({ shipped, addons }).flatMap((bundle) => bundle.roles) : [];
  return { ...target, name: own.name ?? `knative-${part}`, implicitVersion: implicit, spec, roles };
}

/** The same settings at another version, or with other add-ons, as a step of an update needs them. */
export function retarget(target: Target, version: string | undefined, addons: AddonName[]): Target {
  return { ...target, version, addons, shipped: shippedFor(target.operator, target.part, version) };
}

/** Renders a plan again with the spec that runs on the cluster, because that decides which pods must restart. */
export function onRunning(planned: PartPlan, running: Spec): PartPlan {
  return { ...planned, running, spec: renderSpec({ ...planned, running }) };
}

/** The same where the cluster is known to lack the part. */
export function asNew(planned: PartPlan): PartPlan {
  return { ...planned, isNew: true, spec: renderSpec({ ...planned, isNew: true }) };
}

function chosenAddons(part: Part, own: PartSettings, raw: Spec): AddonName[] {
  const dataPlanes = chosenDataPlanes(own);
  const controller = dataPlanes.length > 0 && { [DATA_PLANES_SOURCE]: true };
  const chosen = part === "serving" ? { [chosenIngress(own)]: true } : { ...own.sources, ...controller };
  const field = ADDON_FIELD[part];
  const switches = merge(
    mapValues(chosen, (enabled) => ({ enabled })),
    raw[field],
  );
  return [...enabledAddons(part, { [field]: switches }), ...dataPlanes];
}

function readRaw(
  { config: sections, version, ...given }: Data,
  fields: FieldType,
  part: Part,
  problems: Problem[],
): Spec {
  const path = `${part}.spec`;
  if (isUnknown(given)) return UNKNOWN_OBJECT;
  if (version !== undefined) {
    const cause = "the version decides what is checked and in which steps Knative is upgraded";
    problems.push(problem("invalid-value", { path: `${path}.version`, cause, fix: `Set ${part}.version.` }));
  }
  // Config takes the same values here as in the typed arg. Where that shape refuses it, `conform` names the mistake.
  const asText = config.safeParse(sections).data ?? sections;
  const { deployments, ...raw } = conform({ ...(given as Data), config: asText } as Spec, fields, path, problems);
  problems.push(...checkSpellings(raw.config, `${path}.config`));
  for (const [name, value] of Object.entries(raw[ADDON_FIELD[part]] ?? {})) {
    const cause = "this decides which resources exist, so it cannot be an Output";
    const fix = "Pass true or false.";
    const at = `${path}.${ADDON_FIELD[part]}.${name}.enabled`;
    if (isUnknown(value?.enabled)) problems.push(problem("invalid-value", { path: at, cause, fix }));
  }
  return { ...raw, config: canonicalConfig(raw.config), workloads: merge([], deployments, raw.workloads) };
}
