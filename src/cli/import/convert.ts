// From an install's objects to args that mean the same and pass their own checks.
import { shippedFor } from "../../catalog/bundles";
import { NEWEST_OPERATOR, newestMatch, OPERATOR_VERSIONS } from "../../catalog/releases";
import { PARTS } from "../../catalog/types";
import { type Data, tidy } from "../../core/data";
import { ANNOTATIONS } from "../../core/ownership";
import { keysOf } from "../../core/shapes";
import { listed, pathTo } from "../../core/text";
import { enabledAddons } from "../../stack/addons";
import { isUrl } from "../../stack/model/manifests";
import { OPERATOR, type Spec } from "../../stack/model/spec";
import { bundlesOf } from "../../stack/model/target";
import type { Draft } from "./draft";
import type { Found } from "./found";
import { otherImageVersions } from "./images";
import { describe, type Objects, type Resource, takeResources } from "./install";
import { namespaceSettings, withNeighbours } from "./neighbours";
import { chooseOperator, type OperatorChoice, withOperatorPullSecrets } from "./operator-args";
import { refuseFaults, withoutInertSettings, withStockBudgets, withWaivers } from "./review";
import { annotatedSecrets } from "./secrets";
import { readSpec } from "./spec";
import { withSwitches } from "./switches";
import { withTypedArgs } from "./typed";

export interface Input {
  objects: Objects;
  /** Whether the objects are those of a running install, which is to be adopted as it is. */
  live: boolean;
}

/** So many skipped objects get a note each. Further ones share one. */
const MOST_SKIPPED = 20;
const MOST_NAMED = 200;

/** A variable that a shell or a pipeline was to fill in. The Operator fills in NAME and VERSION itself. */
const PLACEHOLDER = /\$\{(?!(?:NAME|VERSION)\})\w+\}/g;

/**
 * Adds to `notes` whatever is left out, changed or doubtful, and to `knownSecrets` the texts that our annotation marks
 * as secret.
 */
export function convert({ objects, live }: Input, notes: string[], knownSecrets: string[] = []): Draft {
  const resources = takeResources(objects, notes);
  for (const { found } of resources)
    knownSecrets.push(...annotatedSecrets((found.get("spec") ?? {}) as Spec, found.texts("metadata", "annotations")));
  const operator = chooseOperator(objects, resources, live, notes);

  // A namespace with a name of its own may hold other things, which a destroy would delete with it.
  const createNamespace = (namespace: string, standard: string): false | undefined => {
    const [found] = objects.take("Namespace", (name) => name === namespace);
    return live && namespace !== standard && !found?.get("metadata", "annotations", ANNOTATIONS.owner)
      ? false
      : undefined;
  };
  const raw: Draft = {
    operator: operatorArgs(operator, objects, createNamespace(operator.namespace ?? OPERATOR, OPERATOR)),
  };
  for (const part of PARTS) {
    const resource = resources.find((each) => each.part === part);
    raw[part] = resource
      ? {
          ...identityOf(resource),
          createNamespace: createNamespace(resource.namespace, `knative-${part}`),
          ...settingsOf(resource, { objects, operator, live, alone: resources.length === 1, notes }),
        }
      : { enabled: false };
  }
  noteSkipped(objects.skipped(), "is no setting of this install", notes);

  const review = { resources, live, notes };
  const whole = withOperatorPullSecrets(raw, objects, notes);
  const effective = withStockBudgets(withoutInertSettings(whole, review), review);
  refuseFaults(effective, review);
  const args = withWaivers(withTypedArgs(effective, !live), review);
  for (const part of PARTS) {
    // A section is left in the raw spec only if the typed arg refuses one of its keys.
    for (const section of Object.keys(args[part]?.spec?.config ?? {})) {
      const cause = "a ConfigMap's keys may hold only letters, digits, - . and _, so the Operator cannot apply this";
      notes.push(`${pathTo(part, "spec", "config", section)}: ${cause}. Kept. Mend the key.`);
    }
  }
  const placeholders = new Set(JSON.stringify(args).match(PLACEHOLDER));
  if (placeholders.size > 0) {
    notes.push(
      `${[...placeholders].join(", ")}: kept as text. If a shell was to fill these in, do that in the program.`,
    );
  }
  return live ? { ...args, adopt: true } : args;
}

function operatorArgs(operator: OperatorChoice, objects: Objects, createNamespace: false | undefined): Data {
  if (operator.enabled === false || createNamespace === false) return { ...operator, createNamespace };
  const { labels, annotations } = namespaceSettings(objects, operator.namespace ?? OPERATOR);
  return { ...operator, namespaceLabels: labels, namespaceAnnotations: annotations };
}

function identityOf({ part, name, namespace, version, found }: Resource): Data {
  const unlessDefault = (value: string): string | undefined => (value === `knative-${part}` ? undefined : value);
  return {
    version,
    name: unlessDefault(name),
    namespace: unlessDefault(namespace),
    ...tidy({ labels: found.metadata("labels"), annotations: found.metadata("annotations") }),
  };
}

interface Context {
  objects: Objects;
  operator: OperatorChoice;
  live: boolean;
  alone: boolean;
  notes: string[];
}

function settingsOf(resource: Resource, { objects, operator: choice, live, alone, notes }: Context): Data {
  const { part, version, found } = resource;
  const operator = newestMatch(OPERATOR_VERSIONS, choice.version ?? NEWEST_OPERATOR);
  const shipped = shippedFor(operator, part, version);
  const own = readSpec(resource, { operator, shipped, keepUnknown: live || operator === undefined, notes });
  const spec = withNeighbours(resource, own, { objects, shipped, alone, notes });
  const takeUrls = !live && choice.enabled !== false;
  const settings = withSwitches(part, spec, takeUrls, (path, text) => void notes.push(found.remark(path, text)));
  const fixes = {
    additionalManifests: `Name your copy of the file in ${part}.additionalManifests, and take the path out of ${part}.spec.`,
    manifests: "Use a URL that the Operator can reach.",
  };
  for (const field of keysOf(fixes).filter((each) => settings.spec[each]?.some(({ URL }) => !isUrl(URL)))) {
    notes.push(found.remark(`spec.${field}`, `a path here is a file in the Operator's pod. ${fixes[field]}`));
  }
  // The version is not known where someone else's Operator chooses it, or where the spec brings its own manifests.
  const installed = version ?? (choice.enabled === false || spec.manifests ? undefined : operator);
  const bundles = bundlesOf({ shipped, addons: enabledAddons(part, spec) });
  const mismatch = installed && otherImageVersions(spec, bundles, installed);
  if (mismatch) {
    notes.push(found.remark("spec.registry", `${mismatch}. Kept. Make ${part}.version and the tags agree.`));
  }
  return settings;
}

export function noteSkipped(skipped: Found[], why: string, notes: string[]): void {
  for (const found of skipped.slice(0, MOST_SKIPPED)) {
    notes.push(`${found.where()}: ${describe(found)} ${why}. Skipped.`);
  }
  if (skipped.length > MOST_SKIPPED)
    notes.push(
      `${skipped.length - MOST_SKIPPED} more objects are skipped: ${listed(skipped.slice(MOST_SKIPPED).map(describe), MOST_NAMED)}.`,
    );
}
