// Some settings are read only when a pod starts. Each pod gets an annotation that changes with those, which restarts it.
import { createHash } from "node:crypto";
import { minorNumber } from "../../../catalog/releases";
import { knownEntries, sameData, tidy } from "../../../core/data";
import type { Labels } from "../../../core/objects";
import { hasUnknown, isUnknown, UNKNOWN } from "../../../core/unknown";
import { hasInternalTls, runsCertManager, TLS_KEYS } from "../../model/certificates";
import { canonicalSpec, type Config, type Spec, type WorkloadOverride } from "../../model/spec";
import type { StartSetting } from "../../model/start-settings";
import { bundlesOf, type Target, workloadsOf } from "../../model/target";
import { isReadBy, START_SETTINGS } from "./start-settings";

/** These are on users' pods already, so renaming one would restart them. */
export const RESTART_ANNOTATIONS = {
  config: "knative-stack/config",
  certManager: "knative-stack/cert-manager",
  internalTls: "knative-stack/system-internal-tls",
  serviceAccount: "knative-stack/service-account",
} as const;

/** Restarts pods whose setting went back to Knative's default, where they have no annotation to remove. */
const DEFAULT = "default";

/** An annotation of one workload's pods, whose value changes whenever those pods must restart. */
interface RestartRule {
  workload: string;
  annotation: string;
  /** Undefined where the spec leaves all that this stands for at Knative's defaults. */
  valueFor(spec: Spec): string | undefined;
}

export function restartOverrides(target: Target, spec: Spec): WorkloadOverride[] {
  const running = target.running && canonicalSpec(target.running);
  const forConfig = restartRulesOf(target).flatMap((rule) => {
    const value = running ? valueOnRunning(rule, spec, running) : rule.valueFor(spec);
    return value === undefined ? [] : [{ name: rule.workload, annotations: { [rule.annotation]: value } }];
  });
  return [...forConfig, ...accountRestarts(target)];
}

/** While its settings do not change, a pod keeps what it has. An adopted install has no annotation, and gets none. */
function valueOnRunning(
  { workload, annotation, valueFor }: RestartRule,
  spec: Spec,
  running: Spec,
): string | undefined {
  const present = running.workloads?.find(({ name }) => name === workload)?.annotations?.[annotation];
  const wanted = valueFor(spec);
  if (wanted === valueFor(running)) return present;
  return wanted ?? (present === undefined ? DEFAULT : undefined);
}

function restartRulesOf(target: Target): RestartRule[] {
  // Workloads from a user's own manifest are left out, because what their programs read is not known.
  const bundled = bundlesOf({ ...target, localManifests: [] }).flatMap(({ workloads }) => workloads);
  const minor = target.version ? minorNumber(target.version) : Infinity;
  const settings = START_SETTINGS.filter(({ from = 0 }) => from <= minor);
  const forConfig = bundled
    .filter(({ kind }) => kind !== "Job")
    .map(({ name }): RestartRule => {
      const own = settings.filter((setting) => isReadBy(name, setting));
      return {
        workload: name,
        annotation: RESTART_ANNOTATIONS.config,
        valueFor: (spec) => digest(valuesOf(own, spec)),
      };
    });
  if (target.part === "eventing") return forConfig;
  return [
    ...forConfig,
    { workload: "controller", annotation: RESTART_ANNOTATIONS.certManager, valueFor: whether(runsCertManager) },
    { workload: "activator", annotation: RESTART_ANNOTATIONS.internalTls, valueFor: whether(hasInternalTls) },
  ];
}

function whether(isOn: (spec: Spec) => boolean): RestartRule["valueFor"] {
  return (spec) => {
    if (isOn(spec)) return "on";
    const network = spec.config?.network;
    return [spec.config, network, ...TLS_KEYS.map((key) => network?.[key])].some(isUnknown) ? UNKNOWN : undefined;
  };
}

function valuesOf(settings: StartSetting[], { config = {} }: Spec): Config | string {
  const values: Config = {};
  for (const { section, keys, watched } of settings) {
    if (isUnknown(config) || isUnknown(config[section])) return UNKNOWN;
    for (const [key, value] of knownEntries(config[section]).filter(([name]) => keys.test(name)))
      (values[section] ??= {})[key] = watched ? String(value).replace(watched, "") : value;
  }
  return values;
}

function digest(values: unknown): string | undefined {
  if (sameData(values, {})) return undefined;
  if (hasUnknown(values)) return UNKNOWN;
  return createHash("sha256")
    .update(JSON.stringify(tidy(values)))
    .digest("hex")
    .slice(0, 12);
}

/** A cloud identity is injected when a pod is created, so the pods of a changed ServiceAccount must be new. */
function accountRestarts(target: Target): WorkloadOverride[] {
  return workloadsOf(target).flatMap(({ kind, name, serviceAccount }) => {
    const annotations: Labels = target.own.serviceAccounts?.[serviceAccount]?.annotations ?? {};
    const value = kind === "Job" ? undefined : digest(annotations);
    return value === undefined ? [] : [{ name, annotations: { [RESTART_ANNOTATIONS.serviceAccount]: value } }];
  });
}

/** The ServiceAccounts whose annotations the running pods were started with. */
export function annotatedAccounts(target: Target): string[] {
  const restarted = (target.running?.workloads ?? []).filter(
    ({ annotations }) => annotations?.[RESTART_ANNOTATIONS.serviceAccount],
  );
  return workloadsOf(target).flatMap(({ name, serviceAccount }) =>
    restarted.some((each) => each.name === name) ? serviceAccount : [],
  );
}
