// Names that match nothing: the Operator accepts them, does nothing and reports Ready.
import { isUnknown } from "../../args/unknown";
import { minorOf } from "../../catalog/releases";
import type { Bundle } from "../../catalog/types";
import type { CheckId } from "../checks";
import { knownEntries } from "../data";
import { isUrl } from "../manifests";
import { asWarning, didYouMean, pathTo, problem, type Problem, quote } from "../problems";
import { sectionName, type Spec, TITLES } from "../spec";
import { bundlesOf, overrideName, type Target } from "../target";

type Listed = "workloads" | "services" | "disruptionBudgets" | "serviceAccounts" | "config";

const RAW_FIELDS: Partial<Record<Listed, string>> = { disruptionBudgets: "podDisruptionBudgets" };

/** Where the user set something of a name: in the typed arg, or else in the raw spec. */
export function whereSet({ part, own }: Target, arg: Listed, name: string): string {
  const spellings = arg === "config" ? [`config-${name}`, name] : [name];
  const typed = spellings.find((spelling) => Object.hasOwn(own[arg] ?? {}, spelling));
  return typed === undefined ? pathTo(part, "spec", RAW_FIELDS[arg] ?? arg, name) : pathTo(part, arg, typed);
}

export function productName({ part, version }: Target): string {
  return version ? `${TITLES[part]} ${minorOf(version)}` : TITLES[part];
}

/** Whether the Operator applies objects that cannot be seen from here, so that any name could be right. */
function hasHiddenObjects({ own, raw }: Target): boolean {
  const guard = raw.security?.securityGuard?.enabled;
  return Boolean(
    own.additionalManifests?.some(isUrl) || raw.additionalManifests || raw.manifests || guard || isUnknown(raw),
  );
}

export function howToEnable({ part }: Target, plugin: string): string {
  return part === "serving" ? `serving.ingress to "${plugin}"` : `eventing.sources.${plugin} to true`;
}

interface NameKind {
  id: CheckId;
  noun: string;
  inBundle: (bundle: Bundle) => string[];
  used: string[];
  path: (name: string) => string;
}

export function checkNames(target: Target, spec: Spec): Problem[] {
  const { own, raw, part } = target;
  const names = (entries: { name: string }[] = []): string[] => entries.map(({ name }) => name);
  const keys = (object: object = {}): string[] => knownEntries(object as Record<string, unknown>).map(([key]) => key);
  const at = (arg: Listed) => (name: string) => whereSet(target, arg, name);
  const kinds: NameKind[] = [
    {
      id: "unknown-workload",
      noun: "workload",
      inBundle: ({ workloads }) => workloads.map(overrideName),
      used: names(spec.workloads),
      path: at("workloads"),
    },
    {
      id: "unknown-service",
      noun: "Service",
      inBundle: (b) => b.services,
      used: names(spec.services),
      path: at("services"),
    },
    {
      id: "unknown-budget",
      noun: "disruption budget",
      inBundle: ({ workloads }) => workloads.flatMap(({ budget }) => budget ?? []),
      used: names(spec.podDisruptionBudgets),
      path: at("disruptionBudgets"),
    },
    {
      id: "unknown-service-account",
      noun: "ServiceAccount",
      inBundle: (bundle) => bundle.serviceAccounts,
      used: keys(own.serviceAccounts),
      path: at("serviceAccounts"),
    },
    {
      id: "unknown-config-section",
      noun: "config section",
      inBundle: ({ configMaps }) => Object.keys(configMaps).map(sectionName),
      used: [...new Set([...keys(own.config), ...keys(raw.config)].map(sectionName))],
      path: at("config"),
    },
    {
      id: "unknown-image-key",
      noun: "container or image variable",
      // A bare container name matches in every workload.
      inBundle: ({ images }) => Object.keys(images.overrides).flatMap((key) => [key, ...key.split("/").slice(1)]),
      used: keys(raw.registry?.override),
      path: (key) => pathTo(part, "spec", "registry", "override", key),
    },
  ];
  const problems = kinds.flatMap((kind) => checkKind(target, kind));
  return hasHiddenObjects(target) ? problems.map(asWarning) : problems;
}

function checkKind(target: Target, { id, noun, inBundle, used, path }: NameKind): Problem[] {
  const known = new Set(bundlesOf(target).flatMap(inBundle));
  return used
    .filter((name) => name !== undefined && !known.has(name) && !isUnknown(name))
    .map((name) => {
      const owner = Object.entries(target.facts.plugins).find(([, bundle]) => inBundle(bundle).includes(name))?.[0];
      if (owner) {
        const fix = `Remove it, or set ${howToEnable(target, owner)}.`;
        const off = problem("not-enabled", path(name), `this ${noun} belongs to ${owner}, which is off`, fix, name);
        return target.settings.operator?.enabled === false ? asWarning(off) : off;
      }
      const fix = didYouMean(name, [...known].filter(Boolean));
      return problem(id, path(name), `${productName(target)} has no ${noun} ${quote(name)}`, fix, name);
    });
}
