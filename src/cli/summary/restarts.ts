// Which workloads get new pods: those whose pod template the Operator renders differently from the new spec.
import { shippedFor } from "../../catalog/bundles";
import type { Bundle, Part, ShippedWorkload } from "../../catalog/types";
import { type Data, entriesOf, isData, sameData } from "../../core/data";
import { merge } from "../../core/merge";
import { pathTo } from "../../core/text";
import { ALL_ADDONS, enabledAddons } from "../../stack/addons";
import { isOwnManifest } from "../../stack/model/manifests";
import { ADDON_FIELD } from "../../stack/model/spec";
import { bundlesOf } from "../../stack/model/target";
import { START_SETTINGS } from "../../stack/plan/render/start-settings";
import { at, isHidden } from "./preview";

/** Serving or Eventing, either before the update or after it. */
export interface Side {
  spec: Data;
  /** The Operator's version, where the preview shows it. */
  operator: string | undefined;
}

export interface Restarts {
  restarted: string[];
  started: string[];
  stopped: string[];
  /** The fields whose change may restart more workloads than can be told from the preview. */
  unclear: string[];
}

/** The fields outside `workloads` and `registry` that the Operator writes into one workload's pods. */
const SPEC_FIELDS_IN_PODS: Record<string, string[]> = {
  controller: ["controller-custom-certs"],

  "eventing-webhook": ["sinkBindingSelectionMode"],
  ...merge({}, ...ALL_ADDONS.map(({ podFields }) => podFields)),
};

export function restartsOf(part: Part, before: Side, after: Side): Restarts {
  const old = templatesOf(part, before);
  const next = templatesOf(part, after);
  const unclear = unclearFields(part, before.spec, after.spec);
  // An override that is hidden on one side would look as if it were added or removed.
  const certain = (template: Data | undefined): Data =>
    Object.fromEntries(Object.entries(template ?? {}).filter(([field]) => !unclear.includes(field)));
  const absentFrom = (other: Map<string, Data>, names: Iterable<string>): string[] =>
    unclear.includes(ADDON_FIELD[part]) ? [] : [...names].filter((name) => !other.has(name)).sort();
  return {
    restarted: [...next.keys()]
      .filter((name) => old.has(name) && !sameData(certain(old.get(name)), certain(next.get(name))))
      .sort(),
    started: absentFrom(old, next.keys()),
    stopped: absentFrom(next, old.keys()),
    unclear,
  };
}

/** The paths of the changed config keys that some workload reads only at start. */
export function changedStartSettings(before: Data, after: Data): string[] {
  const paths = START_SETTINGS.flatMap(({ section, keys }) => {
    const sectionOf = (spec: Data): Data => {
      const entries = at(spec.config, section);
      return isData(entries) ? entries : {};
    };
    const from = sectionOf(before);
    const to = sectionOf(after);
    return Object.keys({ ...from, ...to })
      .filter((key) => keys.test(key) && !sameData(from[key], to[key]))
      .map((key) => pathTo("config", section, key));
  });
  return [...new Set(paths)];
}

/** For each workload, all that decides its pod template, by the field of the spec that it comes from. */
function templatesOf(part: Part, { spec, operator }: Side): Map<string, Data> {
  const version = typeof spec.version === "string" ? spec.version : undefined;
  const shipped = shippedFor(operator, part, version);
  const bundles = bundlesOf({ shipped, addons: enabledAddons(part, spec) });
  const template = (bundle: Bundle, { name, containers }: ShippedWorkload): Data => {
    const override: Data = entriesOf(spec.workloads).find((entry) => entry.name === name) ?? {};
    const { name: matched, replicas, ...pod } = override;
    return {
      // An ingress or source is released apart from Serving and Eventing, so only its images tell that it is new.
      version:
        bundle === shipped.core
          ? version
          : (bundle.release ?? containers.map((container) => shippedImage(bundle, name, container.name))),
      workloads: pod,
      resources: entriesOf(pod.resources ? [] : spec.resources).filter((entry) =>
        containers.some((container) => container.name === entry.container),
      ),
      registry: {
        pullSecrets: at(spec.registry, "imagePullSecrets"),
        images: containers.map(
          (container) =>
            at(spec.registry, "override", `${name}/${container.name}`) ??
            at(spec.registry, "override", container.name) ??
            at(spec.registry, "default"),
        ),
      },
      own: SPEC_FIELDS_IN_PODS[name] && at(spec, ...SPEC_FIELDS_IN_PODS[name]),
    };
  };
  return new Map(
    bundles.flatMap((bundle) =>
      bundle.workloads.filter(({ kind }) => kind !== "Job").map((each) => [each.name, template(bundle, each)]),
    ),
  );
}

function shippedImage({ images }: Bundle, workload: string, container: string): string | undefined {
  return images.overrides[`${workload}/${container}`];
}

/** Whether a secret or a computed value stands where the spec says which ingresses or sources are on. */
export function hidesAddons(part: Part, spec: Data): boolean {
  const addons = spec[ADDON_FIELD[part]];
  return isHidden(addons) || Object.values(addons ?? {}).some((each) => isHidden(at(each, "enabled")));
}

function unclearFields(part: Part, before: Data, after: Data): string[] {
  const changed = (field: string): boolean => !sameData(before[field], after[field]);
  const hidden = (field: string): boolean => isHidden(before[field]) || isHidden(after[field]);
  // The catalog does not say which workload has an image in an env var.
  const envImages = ({ registry }: Data): unknown =>
    Object.entries(at(registry, "override") ?? {}).filter(([key]) => /^[A-Z][A-Z_]+$/.test(key));
  const usersManifests = ({ additionalManifests = [] }: Data): unknown =>
    [additionalManifests].flat().filter((entry) => !isOwnManifest(String(at(entry, "URL"))));
  return [
    ...["workloads", "resources", "registry"].filter((field) => changed(field) && hidden(field)),
    ...[ADDON_FIELD[part]].filter((field) => changed(field) && [before, after].some((spec) => hidesAddons(part, spec))),
    ...(sameData(usersManifests(before), usersManifests(after)) ? [] : ["additionalManifests"]),
    ...["manifests", "security"].filter(changed),
    ...(before.version === after.version && !sameData(envImages(before), envImages(after))
      ? ["registry.override"]
      : []),
  ];
}
