// Mistakes in the keys and values of Knative's ConfigMaps.
import { hasUnknown, isUnknown } from "../../args/unknown";
import { lastMinorWithKey } from "../../catalog/bundles";
import { isData, knownEntries } from "../data";
import { nearest, pathTo, problem, type Problem } from "../problems";
import { featureSpec } from "../render";
import { canonicalConfig, type Config, configYaml, sectionName, type Spec } from "../spec";
import { bundlesOf, type Target } from "../target";
import { productName, whereSet } from "./names";

/** The Operator copies a ConfigMap into one of its annotations, and Kubernetes stores 256 KiB of those. */
const MAX_SECTION_BYTES = 256 * 1024;

/** How many unknown keys of one section get a warning each. */
const MOST_KEY_WARNINGS = 20;

/** Keys that users make up, by section. */
const FREE_KEYS: [section: RegExp, key: RegExp][] = [
  [/^(domain|kreference-mapping)$/, /./],
  [/^istio$/, /^(local-)?gateway\./],
  [/^logging$/, /^loglevel\./],
  [/leader-election/, /^map-lease-prefix\./],
];

export function checkSpellings(config: Config | undefined, path: string): Problem[] {
  return knownEntries(config)
    .filter(([name]) => Object.hasOwn(config ?? {}, `config-${name}`))
    .map(([name]) => {
      const cause = `this section is also set as "config-${name}", and the Operator would drop this one whole`;
      return problem("config-spelling", pathTo(path, name), cause, "Put all its keys under one of the two.", name);
    });
}

export function checkConfig(target: Target, spec: Spec): Problem[] {
  const typed = canonicalConfig(target.own.config);
  const features = featureSpec(target).config ?? {};
  const keyPath = (section: string, key: string): string =>
    Object.hasOwn(typed[section] ?? {}, key)
      ? pathTo(whereSet(target, "config", section), key)
      : pathTo(target.part, "spec", "config", section, key);

  const perSection = knownEntries(spec.config).flatMap(([section, keys]) => {
    const written = knownEntries({ ...typed[section], ...target.raw.config?.[section] }).map(([key]) => key);
    const path = (key: string): string => keyPath(section, key);
    const problems = checkKeys(target, section, written, path);
    if ("_example" in keys) {
      const cause = "Knative reads nothing under _example, and its webhook refuses a change to it";
      problems.push(
        problem("config-example", path("_example"), cause, "Move your keys out of it, to the section itself."),
      );
    }
    const bytes = Buffer.byteLength(JSON.stringify(keys));
    if (bytes > MAX_SECTION_BYTES) {
      const cause = `this section takes ${Math.ceil(bytes / 1024)} KiB, and the Operator can apply 256 KiB to one ConfigMap`;
      problems.push(problem("too-large", whereSet(target, "config", section), cause, "Make it smaller.", section));
    }
    for (const [key, value] of knownEntries(features[section])) {
      const given = typed[section]?.[key];
      if (key === "ingress-class" || [value, given].some((text) => text === undefined || isUnknown(text))) continue;
      if (given !== value) {
        problems.push(
          problem("invalid-value", path(key), "a typed arg sets this key to another value", "Keep one of the two."),
        );
      }
    }
    return problems;
  });
  return [...perSection, ...checkBrokerDefaults(spec, keyPath("br-defaults", "default-br-config"))];
}

function checkKeys(target: Target, section: string, keys: string[], path: (key: string) => string): Problem[] {
  const maps = bundlesOf(target)
    .flatMap(({ configMaps }) => Object.entries(configMaps))
    .filter(([name]) => sectionName(name) === section);
  const [configMap] = maps[0] ?? [];
  if (configMap === undefined) return [];
  const documented = maps.flatMap(([, known]) => known);
  const free = FREE_KEYS.find(([name]) => name.test(section))?.[1];
  const unknown = keys.filter((key) => key !== "_example" && !documented.includes(key) && !free?.test(key));
  const problems = unknown.slice(0, MOST_KEY_WARNINGS).map((key) => {
    const last = target.version && lastMinorWithKey(target.part, target.version, configMap, key);
    const guess = nearest(key, documented);
    const cause = last
      ? `this key was retired from ${configMap} after ${last}`
      : `${productName(target)} documents no such key in ${configMap}`;
    const fix = guess ? `Did you mean "${guess}"?` : `Look it up under _example in ${configMap}, or remove it.`;
    return problem("unknown-config-key", path(key), cause, fix, key);
  });
  if (unknown.length > MOST_KEY_WARNINGS) {
    const cause = `${unknown.length - MOST_KEY_WARNINGS} more keys are not documented`;
    problems.push(
      problem("unknown-config-key", whereSet(target, "config", section), cause, "Mend those above to see them."),
    );
  }
  return problems;
}

function checkBrokerDefaults(spec: Spec, path: string): Problem[] {
  const text = spec.config?.["br-defaults"]?.["default-br-config"];
  if (text === undefined || hasUnknown(text) || text.includes("brokerClass:")) return [];
  const defaults = configYaml(text);
  if (isData(defaults) && isData(defaults.clusterDefault)) return [];
  const fix = "Add a clusterDefault, with its brokerClass, apiVersion, kind, name and namespace.";
  return [problem("operator-crash", path, "without a clusterDefault this crashes the Operator", fix)];
}
