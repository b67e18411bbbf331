// What an update does to the Operator: one line for all its objects, and the settings of its Deployments.
import { RESOURCES } from "../../core/container";
import { isData, mapValues, sameData, tidy } from "../../core/data";
import { VERSION_LABEL } from "../../core/objects";
import { canonicalQuantity } from "../../core/quantity";
import { counted, listed } from "../../core/text";
import type { Difference } from "../../stack/model/differences";
import { OPERATOR } from "../../stack/model/spec";
import { type Child, nameOf, type StackChanges } from "./children";
import { code, type Entry, item, version } from "./markdown";
import { at } from "./preview";
import { differencesOf, inWorkload, metadataDifferences, type Setting, settingEntries } from "./settings";
import { supportLines, unexplained } from "./support";

function deploymentsOf({ children }: StackChanges): Child[] {
  return children.filter(({ role, kind }) => role === "released" && kind === "Deployment");
}

function mainDeployment(stack: StackChanges): Child | undefined {
  return deploymentsOf(stack).find((child) => nameOf(child) === OPERATOR);
}

/**
 * The Operator's version before and after. Both are undefined where its Deployment does not change, as a preview then
 * lacks it.
 */
export function operatorVersions(stack: StackChanges): (string | undefined)[] {
  const { before, after } = mainDeployment(stack) ?? {};
  return [before, after].map((inputs) => at(inputs, "metadata", "labels", VERSION_LABEL)?.toString().replace(/^v/, ""));
}

export function operatorLines(stack: StackChanges): Entry[] {
  const children = stack.children.filter(({ part }) => part === "operator");
  const objects = children.filter(({ role, action }) => role === "released" && action !== "forget");
  const count = counted(objects.length, "object");
  const [from, to] = operatorVersions(stack);
  const main = mainDeployment(stack);
  if (main?.action === "delete") return [item("change", `Removes ${version(from)} (${count})`)];
  if (main?.action === "forget")
    return [item("change", `Leaves ${version(from)} running, no longer managed by Pulumi`)];
  if (main?.action === "create") {
    const namespace = code(String(at(main.after, "metadata", "namespace")));
    return [
      item("change", `${main.retained ? "Installs or adopts" : "Installs"} ${version(to)} in ${namespace} (${count})`),
    ];
  }

  const deployments = deploymentsOf(stack).filter(({ action }) => action === "update" || action === "replace");
  const restarted = deployments
    .filter(({ action, before, after }) => action === "replace" || !sameData(templateOf(before), templateOf(after)))
    .map((child) => code(nameOf(child)))
    .sort();
  const what = from === to ? `Changes ${count}` : `Version: ${version(from)} → ${version(to)} (${count})`;
  const restarts = restarted.length > 0 ? `Restarts ${listed(restarted)}` : "No workload restarts";
  const lines = [...(objects.length > 0 ? [`${what}. ${restarts}`] : []), ...supportLines(children)];
  const settings = settingEntries(
    [
      ...deployments
        .flatMap(deploymentDifferences)
        .filter((difference) => from === to || !comesWithRelease(difference)),
      ...children
        .filter(({ role, action }) => role === "namespace" && action === "update")
        .flatMap((namespace) => metadataDifferences(namespace, "namespace")),
    ],
    false,
  );
  const entries = [...lines.map((line) => item("change", line)), ...settings];
  return entries.length > 0 ? entries : unexplained(children);
}

function templateOf(inputs: unknown): unknown {
  return asStored(at(inputs, "spec", "template"));
}

/**
 * The provider drops an empty value and writes 1000m as 1, but a preview with an unknown kubeconfig does not ask it.
 * The Operator's release has both, and they would show as changes.
 */
function asStored(value: unknown, key = ""): unknown {
  if (Array.isArray(value)) return value.map((each) => asStored(each));
  if (isData(value)) return tidy(mapValues(value, asStored));
  if (RESOURCES.includes(key) && typeof value === "string") return canonicalQuantity(value);
  return key === "value" && value === "" ? undefined : value;
}

function deploymentDifferences(deployment: Child): Setting[] {
  return differencesOf(asStored(deployment.before.spec), asStored(deployment.after.spec)).map((difference) =>
    inWorkload(nameOf(deployment), {
      ...difference,
      path: difference.path.replace(/^template\.(spec|metadata)\./, ""),
    }),
  );
}

function comesWithRelease({ path }: Difference): boolean {
  return path.includes(VERSION_LABEL) || path.endsWith(".image");
}
