// The defaults of Brokers: what the Operator makes of them, and whether anything answers to their class.
import { brokerClassesIn, BUILT_IN_BROKER_CLASS } from "../../../catalog/config/tables/brokers";
import { isData } from "../../../core/data";
import { problem, type Problems } from "../../../core/problems";
import { keysOf } from "../../../core/shapes";
import { nearest, quote } from "../../../core/text";
import { hasUnknown, isUnknown } from "../../../core/unknown";
import { ADDON_NAMES, ADDONS, switchPath } from "../../addons";
import { DATA_PLANES } from "../../addons/registry";
import { canonicalConfig, configYaml, type Spec } from "../../model/spec";
import type { Target } from "../../model/target";

/** `path` is that of `default-br-config`. */
export function* checkBrokerDefaults(target: Target, spec: Spec, path: string): Problems {
  const text = spec.config?.["br-defaults"]?.["default-br-config"];
  if (hasUnknown([text, spec.defaultBrokerClass])) return;
  const document = configYaml(text);
  // The Operator looks for these very characters, and otherwise writes defaultBrokerClass into the clusterDefault.
  const namesClass = text?.includes("brokerClass:");
  if (text !== undefined && !namesClass && !(isData(document) && isData(document.clusterDefault))) {
    const fix = "Add a clusterDefault, with its brokerClass, apiVersion, kind, name and namespace.";
    yield problem("operator-crash", { path, cause: "without a clusterDefault this crashes the Operator", fix });
  }

  const classes = brokerClassesIn(text ?? "");
  const chosen = spec.defaultBrokerClass;
  if (chosen) {
    const at = target.raw.defaultBrokerClass ? "eventing.spec.defaultBrokerClass" : "eventing.defaultBrokerClass";
    if (!namesClass || classes.length === 0 || classes.includes(chosen)) yield* checkClass(target, chosen, at);
    else {
      const cause = "the Operator ignores this, because default-br-config names a brokerClass";
      yield problem("ignored-value", { path: at, cause, fix: "Set the class there, and remove this." });
    }
  }
  for (const name of new Set(classes)) if (name !== chosen) yield* checkClass(target, name, path);
}

function* checkClass({ own, raw, addons }: Target, subject: string, path: string): Problems {
  // A source that lists a class has only its controller. The events need the data plane.
  const owner = keysOf(DATA_PLANES).find((name) => DATA_PLANES[name].brokerClasses?.includes(subject));
  const config = addons.flatMap((name) => ADDONS[name].brokerConfig?.[subject] ?? [])[0];
  if (config?.inOwnNamespace && path.endsWith(".defaultBrokerClass") && !hasOwnDefaults({ own, raw })) {
    const cause = `a Broker of this class needs the ConfigMap ${config.name} in its own namespace, and nothing here makes that`;
    const fix = `Use a class with one config for the cluster. Or make that ConfigMap in each namespace that gets a Broker, and waive "broker-config".`;
    yield problem("broker-config", { path, cause, fix, subject });
  }
  if (subject === BUILT_IN_BROKER_CLASS || (owner && addons.includes(owner))) return;
  const known = ADDON_NAMES.eventing.flatMap((name) => ADDONS[name].brokerClasses ?? []);
  const guess = known.includes(subject) ? undefined : nearest(subject, [BUILT_IN_BROKER_CLASS, ...known]);
  // Any manifest may bring a controller, so only a likely typo is worth a word then.
  if (!guess && (own.additionalManifests?.length || raw.additionalManifests || raw.manifests || isUnknown(raw))) return;
  const install = owner ? `Set ${switchPath(owner)} to true.` : "Add its controller to eventing.additionalManifests.";
  yield problem("broker-class", {
    path,
    cause: `nothing that this stack installs answers to the class ${quote(subject)}, so such Brokers would never be ready`,
    fix: `${guess ? `Did you mean "${guess}"?` : install} If you install it in another way, waive this check.`,
    subject,
  });
}

function hasOwnDefaults({ own, raw }: Pick<Target, "own" | "raw">): boolean {
  return [canonicalConfig(own.config), raw.config].some((config) => config?.["br-defaults"]?.["default-br-config"]);
}
