// Every check of one component that needs no cluster.
import { hasUnknown, isUnknown } from "../../args/unknown";
import { certificateUses } from "../certificates";
import { isUrl } from "../manifests";
import { pathTo, problem, type Problem, quote } from "../problems";
import { replicasOf } from "../render";
import { mirrors } from "../render/registry";
import type { Spec } from "../spec";
import { overrideName, type Target, workloadsOf } from "../target";
import { checkConfig } from "./config";
import { checkNames, productName, whereSet } from "./names";
import { checkServing } from "./serving";
import { checkResources, checkWorkload } from "./workloads";

/** etcd stores 1.5 MiB an object, and the API server adds a record of every field's owner. */
const MAX_SPEC_BYTES = 1024 * 1024;
const MAX_ANNOTATION_BYTES = 256 * 1024;

const EVENTING_NAMESPACE = "knative-eventing";

/** Each ships its own copy of a core ConfigMap, and the Operator applies the two in turn for ever. */
export const RESTLESS_SOURCES = ["ceph", "github", "rabbitmq", "redis"];

export function checkComponent(target: Target, spec: Spec): Problem[] {
  const shipped = workloadsOf(target);
  const workloads = (spec.workloads ?? []).filter((override) => !isUnknown(override));
  return [
    ...checkPlugins(target),
    ...checkFixedNamespace(target, spec),
    ...checkNames(target, spec),
    ...workloads.flatMap((override) =>
      checkWorkload({
        override,
        facts: shipped.find((workload) => overrideName(workload) === override.name),
        typed: target.own.workloads?.[override.name],
        path: whereSet(target, "workloads", override.name),
      }),
    ),
    ...checkBudgets(target, spec),
    ...checkConfig(target, spec),
    ...(target.part === "serving" ? checkServing(target, spec) : []),
    ...checkRaw(target),
    ...checkMirror(target),
    ...checkSize(target, spec),
  ];
}

function checkPlugins(target: Target): Problem[] {
  const { part, plugins, facts } = target;
  return plugins.flatMap((name) => {
    const path = part === "serving" ? "serving.ingress" : `eventing.sources.${name}`;
    if (!facts.plugins[name]) {
      const cause = `this Operator does not bundle ${name} for ${productName(target)}`;
      return [problem("version-not-bundled", path, cause, "Set operator.version to 1.22 or later.", name)];
    }
    if (!RESTLESS_SOURCES.includes(name)) return [];
    const cause =
      "this source ships a second copy of Eventing's config-logging, so the Operator reconciles without end";
    const fix = `Expect steady load on the API server. To accept it, add "endless-reconcile:${name}" to skipChecks.`;
    return [problem("endless-reconcile", path, cause, fix, name)];
  });
}

/** What the Operator does not move when it moves Eventing into another namespace. */
function checkFixedNamespace({ part, namespace, plugins }: Target, spec: Spec): Problem[] {
  if (part !== "eventing" || namespace === EVENTING_NAMESPACE) return [];
  const refuse = (path: string, cause: string, subject: string): Problem[] => {
    const fix = `Leave eventing.namespace at "${EVENTING_NAMESPACE}", or remove this setting.`;
    return [problem("fixed-namespace", path, `${cause}, so it cannot work in ${namespace}`, fix, subject)];
  };
  return [
    ...(plugins.includes("kafka")
      ? refuse("eventing.sources.kafka", `Kafka's pod webhook selects ${EVENTING_NAMESPACE} by name`, "kafka")
      : []),
    ...(certificateUses(part, spec).length > 0
      ? refuse(
          "eventing.config.features.transport-encryption",
          `its certificates are for names in ${EVENTING_NAMESPACE}`,
          "transport-encryption",
        )
      : []),
  ];
}

function checkBudgets(target: Target, spec: Spec): Problem[] {
  return (spec.podDisruptionBudgets ?? []).flatMap((budget) => {
    if (isUnknown(budget)) return [];
    const { name, minAvailable, maxUnavailable } = budget;
    const path = whereSet(target, "disruptionBudgets", name);
    if ((minAvailable === undefined) === (maxUnavailable === undefined)) {
      return [
        problem("invalid-value", path, "this needs exactly one of minAvailable and maxUnavailable", "Keep or add one."),
      ];
    }
    const inert = ["selector", "unhealthyPodEvictionPolicy"]
      .filter((field) => field in budget)
      .map((field) => problem("no-effect", pathTo(path, field), "the Operator never reads this field", "Remove it."));
    const workload = workloadsOf(target).find((facts) => facts.budget === name);
    const replicas = replicasOf(spec, workload?.name ?? "");
    if (!workload || hasUnknown([budget, replicas])) return inert;
    const pods = (bound: number | string): number =>
      String(bound).endsWith("%") ? Math.ceil((parseInt(String(bound)) * replicas) / 100) : Number(bound);
    const evictable = maxUnavailable === undefined ? replicas - pods(minAvailable ?? 0) : pods(maxUnavailable);
    if (evictable > 0) return inert;
    const cause = `with ${replicas} of ${workload.name} running this lets no pod be evicted, which blocks node drains`;
    return [...inert, problem("budget-blocks-drain", path, cause, "Use maxUnavailable: 1, or more replicas.", name)];
  });
}

function checkRaw({ part, raw }: Target): Problem[] {
  const at = (...keys: PropertyKey[]): string => pathTo(part, "spec", ...keys);
  const problems = (raw.resources ?? []).flatMap((entry, index) =>
    checkResources(entry, undefined, at("resources", index)),
  );
  if (raw.manifests) {
    const fix =
      'Use additionalManifests to add to it. If you mean to replace it, add "custom-manifests" to skipChecks.';
    problems.push(problem("custom-manifests", at("manifests"), "this replaces the whole of the bundled Knative", fix));
  }
  if (raw.security?.securityGuard?.enabled === true) {
    const cause =
      "the guard ships a second config-deployment, so the Operator reconciles without end, and turning it off removes nothing";
    problems.push(
      problem("endless-reconcile", at("security"), cause, "Expect steady load on the API server.", "security-guard"),
    );
  }
  const mode = raw.sinkBindingSelectionMode;
  if (mode && !["inclusion", "exclusion"].includes(mode) && !isUnknown(mode)) {
    const cause = `${quote(mode)} would act as "exclusion"`;
    problems.push(problem("invalid-value", at("sinkBindingSelectionMode"), cause, 'Use "inclusion" or "exclusion".'));
  }
  return problems;
}

function checkMirror(target: Target): Problem[] {
  const { part, settings, facts, own, raw } = target;
  if (!mirrors(settings.registry)) return [];
  const refuse = (cause: string, fix: string): Problem[] => [
    problem("mirror-incomplete", "registry", cause, fix, part),
  ];
  if (!facts.imagesKnown) {
    const fix =
      settings.operator?.enabled === false
        ? "Set version, and set operator.version to the exact release of the Operator that runs."
        : "Use a version that the catalog has, or update knative-stack.";
    return refuse(
      `the catalog lacks the images of this release of ${productName(target)}, so only some would be mirrored`,
      fix,
    );
  }
  if (raw.manifests || raw.security?.securityGuard?.enabled === true || raw.registry?.default) {
    const cause = `${part}.spec brings or renames images that the catalog does not know`;
    return refuse(cause, "Remove its manifests, security guard and registry.default, or the mirror.");
  }
  return (own.additionalManifests ?? []).flatMap((entry, index) => {
    const fix = "Download it and name the local file, whose images are mirrored.";
    const path = `${part}.additionalManifests[${index}]`;
    return isUrl(entry)
      ? [problem("unmirrored-manifest", path, "the images in this manifest are not mirrored", fix)]
      : [];
  });
}

function checkSize({ part, own }: Target, spec: Spec): Problem[] {
  const annotations: [string, unknown][] = [
    [`${part}.annotations`, own.annotations],
    [`${part}.namespaceAnnotations`, own.namespaceAnnotations],
    ...(["workloads", "services", "serviceAccounts"] as const).flatMap((arg) =>
      Object.entries(own[arg] ?? {}).map(([name, entry]): [string, unknown] => [
        pathTo(part, arg, name, "annotations"),
        entry.annotations,
      ]),
    ),
  ];
  const sized = [
    ...annotations.map(([path, value]) => ({ path, value, most: MAX_ANNOTATION_BYTES })),
    { path: part, value: spec, most: MAX_SPEC_BYTES },
  ];
  return sized.flatMap(({ path, value, most }) => {
    const bytes = Buffer.byteLength(JSON.stringify(value ?? {}));
    const cause = `this takes ${Math.ceil(bytes / 1024)} KiB, and Kubernetes stores ${most / 1024} KiB of it`;
    return bytes > most ? [problem("too-large", path, cause, "Make it smaller.")] : [];
  });
}
