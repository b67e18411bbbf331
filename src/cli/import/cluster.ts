// Imports a running install, and puts the result through the checks that its adoption will have to pass.
import { isError } from "../../core/judge";
import { DEPLOYMENT, describeObject, NAMESPACE, type ObjectRef } from "../../core/objects";
import { PLAIN_PROVIDER, ANNOTATIONS } from "../../core/ownership";
import { formatProblem, UserError } from "../../core/problems";
import { apiPath, type ClusterClient } from "../../kube/client";
import { asForbidden, FORBIDDEN } from "../../kube/errors";
import type { KubeObject } from "../../kube/objects";
import { readOperators, readResources, readUnmanaged } from "../../stack/cluster/installs";
import { readFacts, readKubernetesVersion } from "../../stack/cluster/read-facts";
import { specDifferences } from "../../stack/model/differences";
import type { LiveResource } from "../../stack/model/facts";
import { API_VERSION, OPERATOR, OPERATOR_WEBHOOK, TITLES } from "../../stack/model/spec";
import { plan } from "../../stack/plan";
import { isDrop } from "../../stack/plan/live/adoption";
import { preflight } from "../../stack/plan/live/preflight";
import { readAddedKeys } from "../live";
import { convert } from "./convert";
import type { Draft } from "./draft";
import { Found } from "./found";
import { Objects } from "./install";

export async function importCluster(
  client: ClusterClient,
  notes: string[],
  knownSecrets: string[] = [],
): Promise<Draft> {
  await readKubernetesVersion(client);
  const [operators, resources, unmanaged] = await Promise.all([
    readOperators(client),
    readResources(client),
    readUnmanaged(client),
  ]);
  const plain = unmanaged.map(({ part, namespace }) => `${TITLES[part]} runs in ${namespace} without the Operator`);
  if (operators.length + resources.length === 0) {
    const fix = plain[0] ? "Only an install that the Operator made can be adopted." : "Check --context, or name files.";
    throw new UserError({ path: client.server, cause: plain[0] ?? "Knative is not installed", fix });
  }
  notes.push(...plain.map((cause) => `${cause}, so it cannot be adopted. Skipped.`));
  const owner = [...resources, ...operators].map(({ annotations }) => annotations[ANNOTATIONS.owner]).find(Boolean);
  if (owner) notes.push(`This install is managed by ${owner} already. Let only one stack manage it.`);

  const namespaces = new Set([...operators, ...resources].map(({ namespace }) => String(namespace)));
  const objects = await Promise.all([
    ...[...namespaces].map((name) => readObject(client, { ...NAMESPACE, name }, "namespaces")),
    ...operators.flatMap(({ namespace }) =>
      [OPERATOR, OPERATOR_WEBHOOK].map((name) => readObject(client, { ...DEPLOYMENT, namespace, name }, "deployments")),
    ),
    ...resources.map((resource) => objectsOf(client, resource)),
  ]);
  const args = withDropsWaived(
    convert({ objects: new Objects(objects.flat()), live: true }, notes, knownSecrets),
    resources,
  );

  const planned = plan(args);
  const facts = await readFacts(client, planned, []);
  const { problems } = preflight(planned, facts, { urn: "", aliases: [], provider: PLAIN_PROVIDER });
  for (const found of problems.filter(isError))
    notes.push(`The preview will refuse this until it is mended: ${formatProblem(found)}`);
  notes.push('After the first successful "pulumi up", remove adopt and any "adopt-change" waivers.');
  return args;
}

/** Whether the cluster has an install that may be read, and that no stack manages yet. */
export async function hasInstallToAdopt(client: ClusterClient, notes: string[]): Promise<boolean> {
  const resources = await readResources(client).catch(asForbidden);
  if (resources === FORBIDDEN) return false;
  const owner = resources.map(({ annotations }) => annotations[ANNOTATIONS.owner]).find(Boolean);
  if (owner) notes.push(`The install is managed by ${owner} already, so it is left out.`);
  return resources.length > 0 && !owner;
}

async function readObject(client: ClusterClient, ref: ObjectRef, resource: string): Promise<Found[]> {
  const object = await client.get<KubeObject>(apiPath(ref.apiVersion, resource, ref.namespace, ref.name));
  return object ? [new Found({ ...object, kind: ref.kind }, describeObject(ref))] : [];
}

/** The resource at the version that runs, and what was added to its ConfigMaps. */
async function objectsOf(client: ClusterClient, resource: LiveResource): Promise<Found[]> {
  const { kind, name, namespace, labels, annotations, spec, version = spec.version } = resource;
  const configMaps = Object.entries(await readAddedKeys(client, resource)).map(([configMap, data]) => {
    const ref = { kind: "ConfigMap", name: configMap, namespace };
    return new Found({ kind: ref.kind, metadata: { name: configMap, namespace }, data }, describeObject(ref));
  });
  const metadata = { name, namespace, labels, annotations };
  const data = { apiVersion: API_VERSION, kind, metadata, spec: { ...spec, version } };
  return [new Found(data, describeObject(resource)), ...configMaps];
}

/**
 * An adoption refuses to drop a setting, even a setting that `import` left out as it has no effect. So those are
 * waived.
 */
function withDropsWaived(args: Draft, resources: LiveResource[]): Draft {
  const waivers = plan(args).parts.flatMap(({ part, spec }) =>
    specDifferences(resources.find((resource) => resource.part === part)?.spec ?? {}, spec)
      .filter((difference) => isDrop(difference) && difference.path !== "spec.version")
      .map(({ path }) => `adopt-change:${path}`),
  );
  const skipChecks = [...new Set([...((args.skipChecks ?? []) as string[]), ...waivers])];
  return skipChecks.length > 0 ? { ...args, skipChecks } : args;
}
