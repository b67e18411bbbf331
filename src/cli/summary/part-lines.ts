// What an update does to Serving or Eventing.
import { coerce, lt, type SemVer } from "semver";
import type { Part } from "../../catalog/types";
import { type Data, isData } from "../../core/data";
import { ANNOTATIONS } from "../../core/ownership";
import { listed, pathTo } from "../../core/text";
import { ALL_ADDONS, enabledAddons } from "../../stack/addons";
import { lostSenders } from "../../stack/model/authentication";
import type { Difference } from "../../stack/model/differences";
import { isOwnManifest } from "../../stack/model/manifests";
import { ADDON_FIELD, ingressClassOf } from "../../stack/model/spec";
import { PING_ADAPTER_VARIABLE } from "../../stack/plan/render";
import { isQuickProbe } from "../../stack/plan/render/probes";
import { RESTART_ANNOTATIONS } from "../../stack/plan/render/restarts";
import { type Child, nameOf, type StackChanges } from "./children";
import { fieldDifferences, maxReplicasDifferences, patchedWorkloads } from "./fields";
import { code, type Entry, item, version } from "./markdown";
import { operatorVersions } from "./operator-lines";
import { at, isHidden } from "./preview";
import { changedStartSettings, hidesAddons, restartsOf } from "./restarts";
import { differencesOf, metadataDifferences, type Setting, settingEntries } from "./settings";
import { supportLines, unexplained } from "./support";

const ADDON_TITLES = { serving: "Ingress", eventing: "Sources" };

const ROLLBACK = "Rollback";

export function isRollback({ text }: Entry): boolean {
  return text.startsWith(`- ${ROLLBACK}: `);
}

export function partLines(stack: StackChanges, part: Part): Entry[] {
  const children = stack.children.filter((child) => child.part === part);
  const resource = children.find(({ role }) => role === "resource");
  const running = version(at(resource?.before, "spec", "version"));
  if (resource?.action === "delete") return [item("change", `Removes ${running}`)];
  if (resource?.action === "forget") return [item("change", `Leaves ${running} running, no longer managed by Pulumi`)];

  const fresh = resource?.action === "create";
  const steps = children.filter(({ role, action }) => role === "step" && action !== "delete");
  const patches = children.filter(({ role }) => role === "fields");
  const updated = resource ? !fresh && resource.action !== "replace" : patches.length > 0;
  const restarts = updated ? restartLines(stack, part, resource, patchedWorkloads(patches)) : undefined;
  const changes = [
    ...(resource && updated && part === "eventing" ? senderLines(resource) : []),
    ...(resource ? [...versionLines(resource), ...addonLines(part, resource)] : []),
    ...stepLines(part, steps),
    ...(restarts ?? []),
    ...(fresh ? [] : [...supportLines(children), ...jobAndBudgetLines(children)]),
  ];
  const accounts = children
    .filter(({ role, action }) => role === "account" && action !== "forget")
    .flatMap((account) => metadataDifferences(account, pathTo("serviceAccounts", nameOf(account))));
  const settings = settingEntries(
    [
      ...(resource ? [...resourceDifferences(part, resource), ...maxReplicasDifferences(stack, resource)] : []),
      ...accounts,
      ...fieldDifferences(patches),
    ],
    fresh,
  );
  if (changes.length + settings.length === 0) return unexplained(children);
  if (restarts?.length === 0) changes.push("No workload restarts");
  return [...changes.map((line) => item("change", line)), ...settings];
}

function senderLines({ before, after }: Child): string[] {
  const isReadable = !isHidden(at(before, "spec", "config", "features", "authentication-oidc"));
  const lost = isReadable && isData(before.spec) && isData(after.spec) && lostSenders(before.spec, after.spec);
  return lost ? [`**May cut off senders** by ${code(lost.key)}: ${lost.cause}`] : [];
}

function versionLines({ action, before, after, retained }: Child): string[] {
  const from = at(before, "spec", "version");
  const to = at(after, "spec", "version");
  if (action === "create") {
    // A preview shows an adoption as the creation of a retained resource.
    const verb = retained ? "Installs or adopts" : "Installs";
    return [`${verb} ${version(to)} in ${code(String(at(after, "metadata", "namespace")))}`];
  }
  if (from === to) return action === "replace" ? [`Installs ${version(to)} anew`] : [];
  const parsed = (text: unknown): SemVer | null => (isHidden(text) ? null : coerce(String(text)));
  const old = parsed(from);
  const next = parsed(to);
  const word = !old || !next ? "Version" : lt(next, old) ? ROLLBACK : "Upgrade";
  return [`${word}: ${version(from)} → ${version(to)}`];
}

/**
 * The ingresses or the sources that are on, in words. Undefined where a secret or a computed value hides which they
 * are.
 */
function addonNames(part: Part, { spec }: Data): string | undefined {
  if (!isData(spec) || hidesAddons(part, spec)) return undefined;
  return listed(enabledAddons(part, spec)) || (part === "serving" ? "external" : "none");
}

function addonLines(part: Part, { action, before, after }: Child): string[] {
  const from = addonNames(part, before);
  const to = addonNames(part, after);
  if (action === "create") return to && to !== "none" ? [`${ADDON_TITLES[part]}: ${to}`] : [];
  return from && to && from !== to ? [`${ADDON_TITLES[part]}: ${from} → ${to}`] : [];
}

function stepLines(part: Part, steps: Child[]): string[] {
  const described = steps.map(({ after }) => {
    const addons = addonNames(part, after) ?? "the old and the new";
    // The closing step has no step annotation, so it falls to the default.
    switch (String(at(after, "metadata", "annotations", ANNOTATIONS.step)).split("-")[0]) {
      case "hop":
        return `through ${version(at(after, "spec", "version"))}`;
      case "jobs":
        return "new settings for the migration Jobs";
      case "drop":
        return `turn off the broken ${ADDON_FIELD[part]}`;
      case "overlap":
        return `run with ${addons} until all is ready`;
      case "prune":
        return `remove ${listed(ALL_ADDONS.flatMap(({ title, removedByConfig }) => (removedByConfig ? title : [])))}'s objects`;
      case "certificates":
        return "issue the certificates before traffic needs them";
      default:
        return "bring the cluster back to the program's spec, which may restart workloads";
    }
  });
  return described.length > 0 ? [`Steps: ${described.join(", then ")}`] : [];
}

function jobAndBudgetLines(children: Child[]): string[] {
  const line = (title: string, role: Child["role"], action: Child["action"]): string[] =>
    namesLine(title, children.filter((child) => child.role === role && child.action === action).map(nameOf));
  return [
    ...line("Runs these Jobs again, as Kubernetes cannot change one:", "job", "create"),
    ...line("Adds the disruption budgets", "budget", "create"),
    ...line("Deletes the disruption budgets", "budget", "delete"),
  ];
}

function namesLine(title: string, names: string[]): string[] {
  return names.length > 0 ? [`${title} ${listed(names.map(code))}`] : [];
}

/** `patched` names the workloads that a patch changes. They restart even where the custom resource stays as it is. */
function restartLines(stack: StackChanges, part: Part, resource: Child | undefined, patched: string[]): string[] {
  if (!resource) return namesLine("Restarts", patched.sort());
  const { before, after } = resource;
  const [from, to] = operatorVersions(stack);
  if (!isData(before.spec) || !isData(after.spec)) return ["May restart any workload: the spec is hidden"];
  const found = restartsOf(part, { spec: before.spec, operator: from }, { spec: after.spec, operator: to });
  const restarted = new Set([...found.restarted, ...patched.filter((name) => !found.started.includes(name))]);
  return [
    ...namesLine("Restarts", [...restarted].sort()),
    ...namesLine(
      "These need a restart, as Knative reads them only at start:",
      found.restarted.length > 0 ? changedStartSettings(before.spec, after.spec) : [],
    ),
    ...namesLine("Starts", found.started),
    ...namesLine("Stops", found.stopped),
    ...namesLine(`May restart ${restarted.size > 0 ? "other " : ""}workloads, for the change to`, found.unclear),
  ];
}

/** The changed settings of the custom resource, except those that the lines on versions, add-ons and restarts cover. */
function resourceDifferences(part: Part, resource: Child): Setting[] {
  const { before, after } = resource;
  const ownClass = addonLines(part, resource).length > 0 && ingressClassOf(String(addonNames(part, after)));
  const isTold = ({ path, from, to }: Difference): boolean =>
    (/^(version|(ingress|source)\.[\w-]+\.enabled)$/.test(path) && !isHidden(to)) ||
    Object.values(RESTART_ANNOTATIONS).some((name) => path.endsWith(pathTo(".annotations", name))) ||
    (path.startsWith("additionalManifests") && isOwnManifest(String(to ?? from))) ||
    path.endsWith(`.envVars.${PING_ADAPTER_VARIABLE}`) ||
    (!before.spec && isQuickProbe(path, to)) ||
    (path === "config.network.ingress-class" && to === ownClass);
  return [
    ...differencesOf(before.spec, after.spec)
      .filter((difference) => !isTold(difference))
      .map(withWorkload),
    ...metadataDifferences(resource, "metadata"),
  ];
}

/** The name of a workload is in brackets where it is empty, as it is for the Jobs that have a fixed name. */
function withWorkload(difference: Difference): Setting {
  const [, name = "", field] = /^workloads(?:\.([\w-]+)|\[""\])\.(.+)$/s.exec(difference.path) ?? [];
  return field ? { ...difference, workload: { name, field } } : difference;
}
