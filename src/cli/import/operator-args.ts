// The `operator` arg: which Operator runs the install, and its own settings.
import { operatorBundle } from "../../catalog/bundles";
import {
  bundledVersions,
  minorNumber,
  minorOf,
  NEWEST_OPERATOR,
  newestMatch,
  OPERATOR_VERSIONS,
  releaseRecord,
} from "../../catalog/releases";
import { PARTS } from "../../catalog/types";
import { type Data, pick, sameData, tidy } from "../../core/data";
import { entryName } from "../../core/merge";
import { type Labels, VERSION_LABEL } from "../../core/objects";
import { ANNOTATIONS } from "../../core/ownership";
import { listed } from "../../core/text";
import { Numeral } from "../../core/yaml";
import type { Deployment } from "../../kube/types";
import { ADDON_NAMES, ADDONS } from "../../stack/addons";
import { OPENSHIFT_INGRESS } from "../../stack/addons/registry";
import { POD_FIELDS } from "../../stack/args/shape";
import { OPERATOR, TITLES } from "../../stack/model/spec";
import { type Draft, without } from "./draft";
import type { Found } from "./found";
import { type Objects, type Resource, takeOperator } from "./install";

export interface OperatorChoice extends Data {
  enabled?: false;
  version?: string;
  namespace?: string;
}

const UPSTREAM_IMAGES = /^(gcr\.io\/knative-releases\/|ko:)/;

/** The variables that a release sets by itself. */
const SHIPPED_ENV = /^(POD_NAME|SYSTEM_NAMESPACE|METRICS_DOMAIN|CONFIG_\w+_NAME|WEBHOOK_\w+)$/;

const LEFT_ALONE = "so the program leaves the Operator to whoever runs it (operator.enabled is false)";

export function chooseOperator(
  objects: Objects,
  resources: Resource[],
  live: boolean,
  notes: string[],
): OperatorChoice {
  const deployments = takeOperator(objects);
  const [main] = deployments;
  const [subscription] = objects.take("Subscription", (_name, _namespace, found) =>
    /^(serverless|knative)-operator$/.test(String(found.get("spec", "name"))),
  );
  const olm = subscription ?? (main?.get("metadata", "labels", "olm.owner") ? main : undefined);
  if (olm ?? (live && !main)) {
    const cause = olm ? `${olm.where()}: OLM installs the Operator` : `The cluster has no Deployment ${OPERATOR}`;
    notes.push(`${cause}, ${LEFT_ALONE}.`);
    if (resources.some(({ part, found }) => part === "serving" && !found.get("spec", "ingress"))) {
      const { title } = ADDONS[OPENSHIFT_INGRESS];
      notes.push(
        `On OpenShift Serverless an absent ingress means ${title}: there, set serving.ingress to "${OPENSHIFT_INGRESS}".`,
      );
    }
    return { enabled: false };
  }
  if (!main) return operatorFor(resources, notes);

  const stated = /^v?(1\.\d+\.\d+)/.exec(main.text("metadata", "labels", VERSION_LABEL) ?? "")?.[1];
  if (stated ? minorNumber(stated) < minorNumber(String(OPERATOR_VERSIONS[0])) : live) {
    const cause = stated ? `Operator ${stated} is older than the catalog` : "this Operator does not state its version";
    notes.push(`${main.where()}: ${cause}, ${LEFT_ALONE}.`);
    return { enabled: false };
  }
  const choice: OperatorChoice = stated ? { version: stated } : operatorFor(resources, notes);
  if (choice.enabled === false) return choice;
  const version = choice.version ?? NEWEST_OPERATOR;
  const namespace = main.text("metadata", "namespace");
  const workloads = deployments.map(
    (found) => [String(found.text("metadata", "name")), workloadArgs(found, version, notes)] as const,
  );
  return {
    ...choice,
    namespace: namespace === OPERATOR ? undefined : namespace,
    ...tidy({ workloads: Object.fromEntries(workloads) }),
  };
}

/**
 * Chooses the Operator for an input that names none: the default if it bundles the input's versions, else one of their
 * minor.
 */
function operatorFor(resources: Resource[], notes: string[]): OperatorChoice {
  const versioned = resources.flatMap(({ part, version, found }) => (version ? [{ part, version, found }] : []));
  const carriers = OPERATOR_VERSIONS.filter((operator) =>
    versioned.every(
      ({ part, version, found }) =>
        newestMatch(bundledVersions(operator, part), version) &&
        ADDON_NAMES.serving.every(
          (name) =>
            found.get("spec", "ingress", name, "enabled") !== true ||
            releaseRecord(operator)?.addons[minorOf(version)]?.[name],
        ),
    ),
  );
  if (carriers.includes(NEWEST_OPERATOR)) return {};
  const wanted = listed(versioned.map(({ part, version }) => `${TITLES[part]} ${version}`));
  const where = versioned[0]?.found.where("spec.version");
  const minor = `1.${Math.max(...versioned.map(({ version }) => minorNumber(version)))}`;
  const beyond = minorNumber(minor) > minorNumber(NEWEST_OPERATOR);
  const version = beyond ? minor : (newestMatch(carriers, minor) ?? newestMatch(carriers, minorOf(carriers[0] ?? "")));
  if (version) {
    notes.push(`${where}: the default Operator does not bundle ${wanted}, so operator.version is "${version}".`);
    return { version };
  }
  const fix = 'To have it installed, remove that line and set a version that "knative-stack versions" lists.';
  notes.push(`${where}: no Operator in the catalog bundles ${wanted}, ${LEFT_ALONE}. ${fix}`);
  return { enabled: false };
}

/** What differs between a Deployment and the one that the release ships. */
function workloadArgs(found: Found, version: string, notes: string[]): Data {
  const asJson = JSON.stringify(found.get("spec") ?? {}, (_key, value: unknown) =>
    value instanceof Numeral ? value.value : (value ?? undefined),
  );
  // The type checks the names of the fields. Their values are not validated yet, and may have any shape.
  const { replicas, template } = JSON.parse(asJson) as NonNullable<Deployment["spec"]>;
  const pod = template?.spec ?? {};
  const { image, env, resources } = pod.containers?.[0] ?? {};
  const name = found.text("metadata", "name");
  const workload = operatorBundle(version).workloads.find((each) => each.name === name);
  const changed = (side: "requests" | "limits"): Labels =>
    Object.fromEntries(
      Object.entries(resources?.[side] ?? {})
        .map(([resource, amount]) => [resource, String(amount)] as const)
        // The API server writes 1000m as 1.
        .filter(([resource, amount]) => {
          const shipped = workload?.containers[0]?.[side][resource];
          return amount !== shipped && amount !== shipped?.replace(/000m$/, "");
        }),
    );
  const isOurs = found.get("metadata", "annotations", ANNOTATIONS.owner) !== undefined;
  const added = (Array.isArray(env) ? env.filter(Boolean) : []).filter(
    ({ name: key = "", value, valueFrom }) =>
      (value || valueFrom) && !SHIPPED_ENV.test(key) && !(isOurs && key.startsWith("KUBE_API_")),
  );
  const own = image !== undefined && !UPSTREAM_IMAGES.test(image);
  if (own) {
    const fix = "Change it with operator.version, or set registry.mirror in its place.";
    notes.push(`${found.where()}: the image of ${name} is not upstream's, so the program names it. ${fix}`);
  }
  const hasShippedAffinity =
    Boolean(workload?.keepApart.length) && sameData(Object.keys(pod.affinity ?? {}), ["podAntiAffinity"]);
  return {
    replicas: replicas === 1 ? undefined : replicas,
    image: own ? image : undefined,
    env: added,
    resources: { requests: changed("requests"), limits: changed("limits") },
    ...pick(pod, POD_FIELDS),
    affinity: hasShippedAffinity ? undefined : pod.affinity,
  };
}

/** The Operator's pull secrets can be set only for the whole stack, so Knative must have the same. */
export function withOperatorPullSecrets(draft: Draft, objects: Objects, notes: string[]): Draft {
  const [main] = takeOperator(objects);
  const secrets = main?.get("spec", "template", "spec", "imagePullSecrets");
  const pullSecrets = Array.isArray(secrets) ? secrets.map(entryName) : [];
  if (!main || pullSecrets.length === 0 || (draft.operator as OperatorChoice).enabled === false) return draft;
  const parts = PARTS.filter((part) => draft[part]?.enabled !== false);
  if (parts.every((part) => sameData(draft[part]?.spec?.registry?.imagePullSecrets?.map(entryName), pullSecrets))) {
    const paths = parts.map((part) => `${part}.spec.registry.imagePullSecrets`);
    return { ...without(draft, paths), registry: { pullSecrets } };
  }
  const fix = "If it needs them, set registry.pullSecrets, which restarts Knative's pods to give them the same.";
  notes.push(`${main.where()}: the Operator's pull secrets differ from Knative's. Left out. ${fix}`);
  return draft;
}
