// Every check of Serving or Eventing that needs no cluster.
import { checkResources } from "../../../core/container";
import { tidy } from "../../../core/data";
import { LIMITS } from "../../../core/limits";
import { problem, type Problems } from "../../../core/problems";
import { listed, pathTo, quote } from "../../../core/text";
import { hasUnknown, isUnknown } from "../../../core/unknown";
import { ADDONS, dataPlaneAt, switchPath } from "../../addons";
import { ENCRYPTION_PATH, servesTls } from "../../model/certificates";
import { isUrl } from "../../model/manifests";
import { isRestricted } from "../../model/pod-security";
import type { Spec } from "../../model/spec";
import { overrideName, productName, type Target, whereSet, workloadsOf } from "../../model/target";
import { replicasOf } from "../render/budgets";
import { mirrors } from "../render/registry";
import { checkConfig } from "./config";
import { checkNames } from "./names";
import { checkMaxReplicas, checkPatches } from "./patches";
import { checkServing } from "./serving";
import { checkUnread, checkWorkload } from "./workloads";

const MAX_SPEC_BYTES = LIMITS.spec.bytes;
const MAX_ANNOTATION_BYTES = LIMITS.annotations.bytes;

export function* checkPart(target: Target, spec: Spec): Problems {
  yield* checkAddons(target, spec);
  yield* checkFixedNamespace(target, spec);
  yield* checkNames(target, spec);
  for (const override of (spec.workloads ?? []).filter((each) => !isUnknown(each))) {
    const shipped = workloadsOf(target).find((workload) => overrideName(workload) === override.name);
    const path = whereSet(target, "workloads", override.name);
    yield* checkWorkload({ override, shipped, typed: target.own.workloads?.[override.name], path });
  }
  yield* checkPatches({ ...target, workloads: workloadsOf(target), overrides: spec.workloads ?? [] });
  yield* checkMaxReplicas(target, spec);
  yield* checkBudgets(target, spec);
  yield* checkConfig(target, spec);
  if (target.part === "serving") yield* checkServing(target, spec);
  yield* checkRaw(target);
  yield* checkMirror(target);
  yield* checkUnseenWorkloads(target, spec);
  yield* checkSize(target, spec);
}

function* checkAddons(target: Target, spec: Spec): Problems {
  for (const subject of target.addons) {
    const path = switchPath(subject);
    if (!target.shipped.addons[subject]) {
      const cause = `this Operator does not bundle ${subject} for ${productName(target)}`;
      yield problem("version-not-bundled", { path, cause, fix: "Set operator.version to 1.22 or later.", subject });
    } else if (ADDONS[subject].reconcilesForEver) {
      const cause =
        "this source ships a second copy of Eventing's config-logging, so the Operator reconciles without end";
      const fix = `Expect steady load on the API server. To accept it, add "endless-reconcile:${subject}" to skipChecks.`;
      yield problem("endless-reconcile", { path, cause, fix, subject });
    }
    yield* ADDONS[subject].check?.(target, spec) ?? [];
  }
}

/** Some objects name the default namespace, and the Operator does not rewrite that when it moves them. */
function* checkFixedNamespace({ part, namespace, addons }: Target, spec: Spec): Problems {
  const usual = `knative-${part}`;
  if (namespace === usual) return;
  const fixed = addons.map((name) => ({
    subject: String(name),
    path: switchPath(name),
    why: ADDONS[name].fixedNamespace,
  }));
  if (part === "eventing" && servesTls(part, spec))
    fixed.push({
      subject: "transport-encryption",
      path: ENCRYPTION_PATH,
      why: `its certificates are for names in ${usual}`,
    });
  const fix = `Leave ${part}.namespace at "${usual}", or remove this setting.`;
  for (const { subject, path, why } of fixed)
    if (why)
      yield problem("fixed-namespace", { path, cause: `${why}, so it cannot work in ${namespace}`, fix, subject });
}

function* checkBudgets(target: Target, spec: Spec): Problems {
  for (const budget of (spec.podDisruptionBudgets ?? []).filter((each) => !isUnknown(each))) {
    const { name, minAvailable, maxUnavailable } = budget;
    const path = whereSet(target, "disruptionBudgets", name);
    if ((minAvailable === undefined) === (maxUnavailable === undefined)) {
      const cause = "this needs exactly one of minAvailable and maxUnavailable";
      yield problem("invalid-value", { path, cause, fix: "Keep or add one." });
      continue;
    }
    yield* checkUnread(budget, ["selector", "unhealthyPodEvictionPolicy"], path);
    const workload = workloadsOf(target).find((each) => each.budget === name);
    const replicas = replicasOf(spec, workload?.name ?? "");
    if (!workload || hasUnknown(budget) || isUnknown(replicas)) continue;
    const pods = (bound: number | string): number =>
      String(bound).endsWith("%") ? Math.ceil((parseInt(String(bound)) * replicas) / 100) : Number(bound);
    if ((maxUnavailable === undefined ? replicas - pods(minAvailable ?? 0) : pods(maxUnavailable)) > 0) continue;
    const cause = `with ${replicas} of ${workload.name} running this lets no pod be evicted, which blocks node drains`;
    const fix = "Use maxUnavailable: 1, or more replicas.";
    yield problem("budget-blocks-drain", { path, cause, fix, subject: name });
  }
}

function* checkRaw({ part, raw }: Target): Problems {
  const at = (...keys: PropertyKey[]): string => pathTo(part, "spec", ...keys);
  for (const [index, entry] of (raw.resources ?? []).entries())
    yield* checkResources(entry, undefined, at("resources", index));
  if (raw.manifests) {
    const cause = "this replaces the whole of the bundled Knative";
    const fix =
      'Use additionalManifests to add to it. If you mean to replace it, add "custom-manifests" to skipChecks.';
    yield problem("custom-manifests", { path: at("manifests"), cause, fix });
  }
  if (raw.security?.securityGuard?.enabled === true) {
    const cause =
      "the guard ships a second config-deployment, so the Operator reconciles without end, and turning it off removes nothing";
    const fix = "Expect steady load on the API server.";
    yield problem("endless-reconcile", { path: at("security"), cause, fix, subject: "security-guard" });
  }
  const value = raw.sinkBindingSelectionMode;
  if (value && !["inclusion", "exclusion"].includes(value) && !isUnknown(value)) {
    const cause = `${quote(value)} would act as "exclusion"`;
    const fix = 'Use "inclusion" or "exclusion".';
    yield problem("invalid-value", { path: at("sinkBindingSelectionMode"), cause, fix, value });
  }
}

function* checkMirror(target: Target): Problems {
  const { part, settings, shipped, own, raw } = target;
  if (!mirrors(settings.registry)) return;
  if (!shipped.imagesKnown) {
    const cause = `the catalog lacks the images of this release of ${productName(target)}, so only some would be mirrored`;
    const fix =
      settings.operator?.enabled === false
        ? "Set version, and set operator.version to the exact release of the Operator that runs."
        : "Use a version that the catalog has, or update knative-stack.";
    yield problem("mirror-incomplete", { path: "registry", cause, fix, subject: part });
  } else if (raw.manifests || raw.security?.securityGuard?.enabled === true || raw.registry?.default) {
    const cause = `${part}.spec brings or renames images that the catalog does not know`;
    const fix = "Remove its manifests, security guard and registry.default, or the mirror.";
    yield problem("mirror-incomplete", { path: "registry", cause, fix, subject: part });
  } else {
    const cause = "the images in this manifest are not mirrored";
    const fix = "Download it and name the local file, whose images are mirrored.";
    for (const [index, entry] of (own.additionalManifests ?? []).entries())
      if (isUrl(entry))
        yield problem("unmirrored-manifest", { path: `${part}.additionalManifests[${index}]`, cause, fix });
  }
}

/** The settings of the whole stack are written for each workload by name, and the names behind a URL are not known. */
function* checkUnseenWorkloads({ part, settings, own }: Target, spec: Spec): Problems {
  const missed = [
    ...(Object.keys(tidy(settings.scheduling ?? {})).length > 0 ? ["scheduling does not reach its workloads"] : []),
    ...((spec["high-availability"]?.replicas ?? 1) !== 1 ? ["replicas does not reach its StatefulSets"] : []),
    ...(isRestricted(settings, part) ? ["its pods get nothing that they lack for restricted Pod Security"] : []),
  ];
  const cause = `what is behind this URL cannot be seen, so ${listed(missed)}`;
  for (const [index, entry] of (own.additionalManifests ?? []).entries()) {
    if (!isUrl(entry) || missed.length === 0) continue;
    const plane = dataPlaneAt(entry);
    const fix = plane ? `Set ${switchPath(plane)} in its place.` : "Download it and name the local file.";
    yield problem("unreached-manifest", { path: `${part}.additionalManifests[${index}]`, cause, fix });
  }
}

function* checkSize({ part, own }: Target, spec: Spec): Problems {
  function* limit(path: string, value: unknown, most = MAX_ANNOTATION_BYTES): Problems {
    const bytes = Buffer.byteLength(JSON.stringify(value ?? {}));
    const cause = `this takes ${Math.ceil(bytes / 1024)} KiB, and Kubernetes stores ${most / 1024} KiB of it`;
    if (bytes > most) yield problem("too-large", { path, cause, fix: "Make it smaller." });
  }
  yield* limit(`${part}.annotations`, own.annotations);
  yield* limit(`${part}.namespaceAnnotations`, own.namespaceAnnotations);
  for (const arg of ["workloads", "services", "serviceAccounts"] as const)
    for (const [name, entry] of Object.entries(own[arg] ?? {}))
      yield* limit(pathTo(part, arg, name, "annotations"), entry.annotations);
  yield* limit(part, spec, MAX_SPEC_BYTES);
}
