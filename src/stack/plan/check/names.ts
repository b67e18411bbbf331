// Names that match nothing: the Operator accepts them, does nothing and reports Ready.
import type { Bundle } from "../../../catalog/types";
import type { CheckId } from "../../../core/checks";
import { pick } from "../../../core/data";
import { under } from "../../../core/judge";
import { type Problem, problem, type Problems } from "../../../core/problems";
import { didYouMean, pathTo, quote } from "../../../core/text";
import { isUnknown } from "../../../core/unknown";
import { ADDON_NAMES, SWITCHED, switchPath } from "../../addons";
import { INGRESSES } from "../../addons/registry";
import { isUrl } from "../../model/manifests";
import { sectionName, type Spec } from "../../model/spec";
import {
  bundlesOf,
  type Listed,
  overrideName,
  productName,
  type Target,
  whereSet,
  workloadsOf,
} from "../../model/target";

export function checkNames(target: Target, spec: Spec): Problems {
  const { own, raw, part, settings } = target;
  const names = (entries: { name: string }[] = []): string[] => entries.map(({ name }) => name);
  const keys = (object: object = {}): string[] => Object.keys(object);
  const unseen =
    own.additionalManifests?.some(isUrl) ||
    raw.additionalManifests ||
    raw.manifests ||
    raw.security?.securityGuard?.enabled;
  // A data plane that is off may be what a URL brings.
  const owners = unseen ? SWITCHED[part] : ADDON_NAMES[part];

  function* check(
    id: CheckId,
    noun: string,
    arg: Listed | undefined,
    used: string[],
    namesIn: (bundle: Bundle) => string[],
  ): Problems {
    const known = new Set(bundlesOf(target).flatMap(namesIn));
    for (const subject of new Set(used)) {
      if (subject === undefined || known.has(subject) || isUnknown(subject)) continue;
      const path = arg ? whereSet(target, arg, subject) : pathTo(part, "spec", "registry", "override", subject);
      const [owner] =
        Object.entries(pick(target.shipped.addons, owners)).find(([, bundle]) => namesIn(bundle).includes(subject)) ??
        [];
      const cause = `${productName(target)} has no ${noun} ${quote(subject)}`;
      yield owner
        ? notEnabled(owner, { path, subject, cause: `this ${noun} belongs to ${owner}, which is off` })
        : problem(id, { path, subject, cause, ...didYouMean(subject, [...known].filter(Boolean)) });
    }
  }

  const sections = [...keys(own.config), ...keys(raw.config)].map(sectionName);
  const budgets = ({ workloads }: Bundle): string[] => workloads.flatMap(({ budget }) => budget ?? []);
  // A bare container name matches in every workload.
  const images = (bundle: Bundle): string[] => [
    ...keys(bundle.images.overrides),
    ...bundle.workloads.flatMap(({ name, containers }) =>
      containers.flatMap((each) => [`${name}/${each.name}`, each.name]),
    ),
  ];
  return under("unseen-objects", Boolean(unseen) || isUnknown(raw) || settings.operator?.enabled === false, [
    ...check("unknown-workload", "workload", "workloads", names(spec.workloads), (b) => b.workloads.map(overrideName)),
    ...check("unknown-service", "Service", "services", names(spec.services), (b) => b.services),
    ...check("unknown-budget", "disruption budget", "disruptionBudgets", names(spec.podDisruptionBudgets), budgets),
    ...check(
      "unknown-service-account",
      "ServiceAccount",
      "serviceAccounts",
      keys(own.serviceAccounts),
      (b) => b.serviceAccounts,
    ),
    ...check("unknown-config-section", "config section", "config", sections, (b) =>
      keys(b.configMaps).map(sectionName),
    ),
    ...check("unknown-image-key", "container or image variable", undefined, keys(raw.registry?.override), images),
    ...checkResourceContainers(target),
  ]);
}

/** `spec.resources` goes by the container's name alone, which is often not its Deployment's. */
function* checkResourceContainers(target: Target): Problems {
  const deployments = workloadsOf(target).filter(({ kind }) => kind === "Deployment");
  const known = [...new Set(deployments.flatMap(({ containers }) => containers.map(({ name }) => name)))];
  for (const [index, { container: subject }] of (target.raw.resources ?? []).entries()) {
    if (subject === undefined || known.includes(subject) || isUnknown(subject)) continue;
    const fix = deployments.some(({ name }) => name === subject)
      ? `That is the name of a Deployment: set ${pathTo(target.part, "workloads", subject, "resources")}.`
      : didYouMean(subject, known).fix;
    const path = pathTo(target.part, "spec", "resources", index, "container");
    yield problem("unmatched-container", { path, cause: `no container is called ${quote(subject)}`, fix, subject });
  }
}

export function notEnabled(addon: string, fields: Pick<Problem, "path" | "cause" | "subject">): Problem {
  const fix = `Remove it, or set ${switchPath(addon)} to ${addon in INGRESSES ? `"${addon}"` : "true"}.`;
  return problem("not-enabled", { ...fields, fix });
}
