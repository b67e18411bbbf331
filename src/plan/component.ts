// Plans Serving or Eventing.
import type { ComponentSettings, Settings } from "../args/shape";
import { isUnknown, UNKNOWN_OBJECT } from "../args/unknown";
import { config as configShape } from "../args/values";
import { factsFor, specFields } from "../catalog/bundles";
import { nearestPatch } from "../catalog/releases";
import type { AggregatedRole, FieldType, Part } from "../catalog/types";
import { checkComponent } from "./check";
import { checkSpellings } from "./check/config";
import { conform, conformWorkloads, fieldAt } from "./check/fields";
import { CHECKS } from "./checks";
import { type Data, merge } from "./data";
import { type FileContent, planManifests } from "./manifests";
import { type NamespacePlan, planNamespace } from "./namespace";
import { problem, type Problem } from "./problems";
import { renderSpec } from "./render";
import { chosenIngress } from "./render/ingress";
import { canonicalConfig, enabledPlugins, PLUGIN_FIELD, type Spec } from "./spec";
import { bundlesOf, type Target } from "./target";
import { pinComponent, type Pinned } from "./versions";

export interface ComponentPlan {
  part: Part;
  name: string;
  namespace: NamespacePlan;
  /** The Operator's version, where it is known. */
  operator: string | undefined;
  /** Whether no arg names the version. */
  implicitVersion: boolean;
  target: Target;
  spec: Spec;
  /** Knative's aggregated ClusterRoles, which we create so that they are deleted after the custom resource. */
  roles: AggregatedRole[];
}

export function planComponent(
  settings: Settings,
  part: Part,
  operator: Pinned,
  readFile: (path: string) => FileContent,
): { plan: ComponentPlan; problems: Problem[] } {
  const ownOperator = settings.operator?.enabled !== false;
  const { version, implicit, problems: versionProblems } = pinComponent(settings, part, operator);
  const problems: Problem[] = [];
  const fields = specFields(operator.version, part);
  const own = conformSettings(settings[part] ?? {}, fields, part, problems);
  const raw = readRaw(own.spec ?? {}, fields, part, problems);
  const manifests = planManifests(own.additionalManifests ?? [], { part, version, ownOperator, readFile });
  const namespace = planNamespace(own, `knative-${part}`);
  const target: Target = {
    part,
    settings,
    own,
    raw,
    namespace: namespace.name,
    operator: operator.version,
    version,
    facts: factsFor(operator.version, part, version),
    plugins: pluginsOf(part, own, raw),
    localManifests: manifests.local,
  };
  const spec = renderSpec(target);
  problems.push(
    ...checkSpellings(own.config, `${part}.config`),
    ...manifests.problems,
    ...checkComponent(target, spec),
  );

  // The facts of a neighbouring minor are good enough to render with, but not to refuse by.
  const guessing =
    operator.problems.some(({ id }) => id === "beyond-catalog") && !nearestPatch(String(operator.version));
  const trusted = problems.filter(({ id }) => !guessing || !(CHECKS[id].catalog || id === "unknown-config-key"));
  const roles = ownOperator ? bundlesOf({ ...target, localManifests: [] }).flatMap((bundle) => bundle.roles) : [];
  const name = own.name ?? `knative-${part}`;
  return {
    plan: { part, name, namespace, operator: operator.version, implicitVersion: implicit, target, spec, roles },
    problems: [...versionProblems, ...trusted],
  };
}

/** The same settings at another version, or with other ingresses or sources: a step on the way. */
export function retarget({ target, operator }: ComponentPlan, version: string | undefined, plugins: string[]): Target {
  return { ...target, version, plugins, facts: factsFor(operator, target.part, version) };
}

/** The same plan for an install that runs with another spec, which decides the pods to restart. */
export function onRunning(component: ComponentPlan, running: Spec): ComponentPlan {
  const target = { ...component.target, running };
  return { ...component, target, spec: renderSpec(target) };
}

function pluginsOf(part: Part, own: ComponentSettings, raw: Spec): string[] {
  const chosen = part === "serving" ? { [chosenIngress(own)]: true } : (own.sources ?? {});
  const switches = Object.fromEntries(Object.entries(chosen).map(([name, enabled]) => [name, { enabled }]));
  return enabledPlugins(part, merge<Spec>({ [PLUGIN_FIELD[part]]: switches }, raw));
}

function conformSettings(
  own: ComponentSettings,
  fields: FieldType,
  part: Part,
  problems: Problem[],
): ComponentSettings {
  const gateway = (arg: "externalGateway" | "localGateway"): NonNullable<ComponentSettings["istio"]> => {
    const given = own.istio?.[arg];
    const type = fieldAt(fields, "ingress", "istio", "knative-ingress-gateway", "servers");
    return given
      ? { [arg]: { ...given, servers: conform(given.servers, type, `serving.istio.${arg}.servers`, problems) } }
      : {};
  };
  return {
    ...own,
    workloads: conformWorkloads(own.workloads, fields, `${part}.workloads`, problems),
    istio: own.istio && { ...own.istio, ...gateway("externalGateway"), ...gateway("localGateway") },
  };
}

function readRaw({ config, version, ...given }: Data, fields: FieldType, part: Part, problems: Problem[]): Spec {
  const path = `${part}.spec`;
  if (isUnknown(given)) return UNKNOWN_OBJECT;
  if (version !== undefined) {
    const cause = "the version decides what is checked and in which steps Knative is upgraded";
    problems.push(problem("invalid-value", `${path}.version`, cause, `Set ${part}.version.`));
  }
  // Config takes the same values here as in the typed arg. What that refuses, `conform` names.
  const asText = configShape.safeParse(config).data ?? config;
  const { deployments, ...raw } = conform({ ...given, config: asText } as Spec, fields, path, problems);
  problems.push(...checkSpellings(raw.config, `${path}.config`));
  const switches = Object.entries(raw[PLUGIN_FIELD[part]] ?? {});
  for (const [name] of switches.filter(([, value]) => isUnknown(value?.enabled))) {
    const cause = "this decides which resources exist, so it cannot be an Output";
    problems.push(
      problem("invalid-value", `${path}.${PLUGIN_FIELD[part]}.${name}.enabled`, cause, "Pass true or false."),
    );
  }
  return { ...raw, config: canonicalConfig(raw.config), workloads: merge([], deployments, raw.workloads) };
}
