// Mistakes in the keys and values of Knative's ConfigMaps.
import { ADDON_NAMES, ADDONS } from "../../addons";
import { hasUnknown } from "../../args/unknown";
import { shippedFor } from "../../catalog/bundles";
import { bundledVersions, minorNumber, minorOf, OPERATOR_VERSIONS } from "../../catalog/releases";
import { isData, knownEntries, tidy } from "../../model/data";
import { problem, type Problems } from "../../model/problems";
import { type AddonName, canonicalConfig, type Config, configYaml, sectionName, type Spec } from "../../model/spec";
import { ANY_KEY } from "../../model/start-settings";
import { bundlesOf, productName, type Target, whereSet } from "../../model/target";
import { nearest, pathTo } from "../../model/text";
import { shorthandSpec } from "../render";

/** The Operator copies a ConfigMap into one of its annotations, and Kubernetes stores 256 KiB of those. */
const MAX_SECTION_BYTES = 256 * 1024;

/** How many unknown keys of one section get a warning each. */
const MOST_KEY_WARNINGS = 20;

/** Keys that users make up, by section. */
const FREE_KEYS: [section: RegExp, key: RegExp][] = [
  [/^(domain|kreference-mapping)$/, ANY_KEY],
  [/^logging$/, /^loglevel\./],
  [/leader-election/, /^map-lease-prefix\./],
];

export function* checkSpellings(config: Config | undefined, path: string): Problems {
  for (const [subject] of knownEntries(config).filter(([name]) => Object.hasOwn(config ?? {}, `config-${name}`))) {
    const cause = `this section is also set as "config-${subject}", and the Operator would drop this one whole`;
    const fix = "Put all its keys under one of the two.";
    yield problem("config-spelling", { path: pathTo(path, subject), cause, fix, subject });
  }
}

export function* checkConfig(target: Target, spec: Spec): Problems {
  const typed = canonicalConfig(target.own.config);
  const shorthand = tidy(shorthandSpec(target)).config ?? {};
  for (const [section, keys] of knownEntries(spec.config)) {
    const written = knownEntries({ ...typed[section], ...target.raw.config?.[section] }).map(([key]) => key);
    yield* checkKeys(target, section, written);
    if ("_example" in keys) {
      const cause = "Knative reads nothing under _example, and its webhook refuses a change to it";
      const fix = "Move your keys out of it, to the section itself.";
      yield problem("config-example", { path: keyPath(target, section, "_example"), cause, fix });
    }
    const bytes = Buffer.byteLength(JSON.stringify(keys));
    if (bytes > MAX_SECTION_BYTES) {
      const cause = `this section takes ${Math.ceil(bytes / 1024)} KiB, and the Operator can apply 256 KiB to one ConfigMap`;
      const path = whereSet(target, "config", section);
      yield problem("too-large", { path, cause, fix: "Make it smaller.", subject: section });
    }
    for (const [key, value] of knownEntries(shorthand[section])) {
      const given = typed[section]?.[key] ?? value;
      if (key === "ingress-class" || given === value || hasUnknown([value, given])) continue;
      const cause = "a typed arg sets this key to another value";
      yield problem("invalid-value", { path: keyPath(target, section, key), cause, fix: "Keep one of the two." });
    }
  }
  yield* checkBrokerDefaults(spec, keyPath(target, "br-defaults", "default-br-config"));
}

function keyPath(target: Target, section: string, key: string): string {
  return Object.hasOwn(canonicalConfig(target.own.config)[section] ?? {}, key)
    ? pathTo(whereSet(target, "config", section), key)
    : pathTo(target.part, "spec", "config", section, key);
}

function* checkKeys(target: Target, section: string, keys: string[]): Problems {
  const maps = bundlesOf(target)
    .flatMap(({ configMaps }) => Object.entries(configMaps))
    .filter(([name]) => sectionName(name) === section);
  const [configMap] = maps[0] ?? [];
  if (configMap === undefined) return;
  const documented = maps.flatMap(([, known]) => known);
  const free = ADDONS[section as AddonName]?.freeKeys ?? FREE_KEYS.find(([name]) => name.test(section))?.[1];
  const unknown = keys.filter((key) => key !== "_example" && !documented.includes(key) && !free?.test(key));
  for (const key of unknown.slice(0, MOST_KEY_WARNINGS)) {
    const last = lastMinorWithKey(target, configMap, key);
    const guess = nearest(key, documented);
    const cause = last
      ? `this key was retired from ${configMap} after ${last}`
      : `${productName(target)} documents no such key in ${configMap}`;
    const fix = guess ? `Did you mean "${guess}"?` : `Look it up under _example in ${configMap}, or remove it.`;
    yield problem("unknown-config-key", { path: keyPath(target, section, key), cause, fix, subject: key });
  }
  if (unknown.length > MOST_KEY_WARNINGS) {
    const cause = `${unknown.length - MOST_KEY_WARNINGS} more keys are not documented`;
    const path = whereSet(target, "config", section);
    yield problem("unknown-config-key", { path, cause, fix: "Mend those above to see them." });
  }
}

/** The last minor before the target's in which a ConfigMap documented a key. */
function lastMinorWithKey({ part, version }: Target, configMap: string, key: string): string | undefined {
  const minors = new Set(OPERATOR_VERSIONS.flatMap((operator) => bundledVersions(operator, part).map(minorOf)));
  return [...minors].findLast((minor) => {
    if (!version || minorNumber(minor) >= minorNumber(version)) return false;
    const bundles = bundlesOf({ shipped: shippedFor(undefined, part, minor), addons: ADDON_NAMES[part] });
    return bundles.some(({ configMaps }) => configMaps[configMap]?.includes(key));
  });
}

function* checkBrokerDefaults(spec: Spec, path: string): Problems {
  const text = spec.config?.["br-defaults"]?.["default-br-config"];
  if (text === undefined || hasUnknown(text) || text.includes("brokerClass:")) return;
  const defaults = configYaml(text);
  if (isData(defaults) && isData(defaults.clusterDefault)) return;
  const fix = "Add a clusterDefault, with its brokerClass, apiVersion, kind, name and namespace.";
  yield problem("operator-crash", { path, cause: "without a clusterDefault this crashes the Operator", fix });
}
