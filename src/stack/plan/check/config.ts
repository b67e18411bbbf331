// Mistakes in Knative's ConfigMaps, section by section.
import { knownEntries, tidy } from "../../../core/data";
import { LIMITS } from "../../../core/limits";
import { problem, type Problems } from "../../../core/problems";
import { pathTo } from "../../../core/text";
import { hasUnknown } from "../../../core/unknown";
import { canonicalConfig, type Config, type Spec } from "../../model/spec";
import { type Target, whereSet } from "../../model/target";
import { shorthandSpec } from "../render";
import { checkBrokerDefaults } from "./brokers";
import { checkKeys } from "./config-keys";
import { checkValues, type PathOf } from "./config-values";

const MAX_SECTION_BYTES = LIMITS.configSection.bytes;

export function* checkSpellings(config: Config | undefined, path: string): Problems {
  for (const [subject] of knownEntries(config).filter(([name]) => Object.hasOwn(config ?? {}, `config-${name}`))) {
    const cause = `this section is also set as "config-${subject}", and the Operator would drop this one whole`;
    const fix = "Put all its keys under one of the two.";
    yield problem("config-spelling", { path: pathTo(path, subject), cause, fix, subject });
  }
}

export function* checkConfig(target: Target, spec: Spec): Problems {
  const typed = canonicalConfig(target.own.config);
  const keyPath = keyPaths(target, typed);
  const fitting: Config = { ...spec.config };
  const shorthand = tidy(shorthandSpec(target)).config ?? {};
  for (const [section, keys] of knownEntries(spec.config)) {
    const written = knownEntries({ ...typed[section], ...target.raw.config?.[section] }).map(([key]) => key);
    yield* checkKeys(target, section, written, keyPath);
    if ("_example" in keys) {
      const cause = "Knative reads nothing under _example, and its webhook refuses a change to it";
      const fix = "Move your keys out of it, to the section itself.";
      yield problem("config-example", { path: keyPath(section, "_example"), cause, fix });
    }
    const bytes = Buffer.byteLength(JSON.stringify(keys));
    if (bytes > MAX_SECTION_BYTES) {
      const cause = `this section takes ${Math.ceil(bytes / 1024)} KiB, and the Operator can apply 256 KiB to one ConfigMap`;
      const path = whereSet(target, "config", section);
      yield problem("too-large", { path, cause, fix: "Make it smaller.", subject: section });
      delete fitting[section];
    }
    for (const [key, value] of knownEntries(shorthand[section])) {
      const given = typed[section]?.[key] ?? value;
      if (key === "ingress-class" || given === value || hasUnknown([value, given])) continue;
      const cause = "a typed arg sets this key to another value";
      yield problem("invalid-value", { path: keyPath(section, key), cause, fix: "Keep one of the two." });
    }
  }
  yield* checkValues(target, { ...spec, config: fitting }, keyPath);
  yield* checkBrokerDefaults(target, spec, keyPath("br-defaults", "default-br-config"));
}

/** The raw spec wins over the typed config, and that over the arg that is shorthand for a key. */
function keyPaths(target: Target, typed: Config): PathOf {
  return (section, key, arg) => {
    const setIn = (config: Config = {}): boolean => Object.hasOwn(config[section] ?? {}, key);
    const raw = pathTo(target.part, "spec", "config", section, key);
    if (setIn(target.raw.config)) return raw;
    return setIn(typed) ? pathTo(whereSet(target, "config", section), key) : (arg ?? raw);
  };
}
