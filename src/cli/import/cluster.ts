// Imports a running install, and tries the result against the adoption's own preflight.
import { type ClusterClient, type KubeObject, objectPath } from "../../cluster/client";
import { readFacts, readKubernetesVersion } from "../../cluster/facts";
import { readOperators, readResources, readUnmanaged } from "../../cluster/installs";
import { plan } from "../../plan";
import { specDifferences } from "../../plan/live/differences";
import { describeObject, type LiveResource, type ObjectRef, STAMPS } from "../../plan/live/facts";
import { preflight } from "../../plan/live/preflight";
import { PLAIN_PROVIDER } from "../../plan/live/provider";
import { OPERATOR, OPERATOR_WEBHOOK } from "../../plan/operator";
import { formatProblem, isError, UserError } from "../../plan/problems";
import { API_VERSION, TITLES } from "../../plan/spec";
import { readAddedKeys } from "../live";
import { convert } from "./convert";
import type { Draft } from "./draft";
import { Found } from "./found";

export async function importCluster(client: ClusterClient, notes: string[]): Promise<Draft> {
  await readKubernetesVersion(client);
  const [operators, resources, unmanaged] = await Promise.all([
    readOperators(client),
    readResources(client),
    readUnmanaged(client),
  ]);
  const plain = unmanaged.map(({ part, namespace }) => `${TITLES[part]} runs in ${namespace} without the Operator`);
  if (operators.length + resources.length === 0) {
    const fix = plain[0] ? "Only an install that the Operator made can be adopted." : "Check --context, or name files.";
    throw new UserError(`${client.server}: ${plain[0] ?? "Knative is not installed"}.\n  ${fix}`);
  }
  notes.push(...plain.map((cause) => `${cause}, so it cannot be adopted. Skipped.`));
  const owner = [...resources, ...operators].map(({ annotations }) => annotations[STAMPS.owner]).find(Boolean);
  if (owner) notes.push(`This install is managed by ${owner} already. Let only one stack manage it.`);

  const namespaces = new Set([...operators, ...resources].map(({ namespace }) => String(namespace)));
  const refs = [
    ...[...namespaces].map((name) => ({ apiVersion: "v1", kind: "Namespace", name })),
    ...operators.flatMap(({ namespace }) =>
      [OPERATOR, OPERATOR_WEBHOOK].map((name) => ({ apiVersion: "apps/v1", kind: "Deployment", namespace, name })),
    ),
  ];
  const objects = await Promise.all([
    ...refs.map((ref) => readObject(client, ref)),
    ...resources.map((resource) => objectsOf(client, resource)),
  ]);
  const args = withDropsWaived(
    convert({ objects: objects.flat(), live: true, sources: [client.server] }, notes),
    resources,
  );

  const planned = plan(args);
  const facts = await readFacts(client, planned, []);
  for (const found of preflight({ plan: planned, facts, urn: "", aliases: [], provider: PLAIN_PROVIDER }).filter(
    isError,
  )) {
    notes.push(`The preview will refuse this until it is mended: ${formatProblem(found)}`);
  }
  notes.push('After the first successful "pulumi up", remove adopt and any "adopt-change" waivers.');
  return args;
}

async function readObject(client: ClusterClient, ref: ObjectRef): Promise<Found[]> {
  const object = await client.get<KubeObject>(objectPath(ref));
  return object ? [new Found({ ...object, kind: ref.kind }, describeObject(ref))] : [];
}

/** The resource at the version that runs, and what was added to its ConfigMaps. */
async function objectsOf(client: ClusterClient, resource: LiveResource): Promise<Found[]> {
  const { kind, name, namespace, labels, annotations, spec, version = spec.version } = resource;
  const configMaps = Object.entries(await readAddedKeys(client, resource)).map(([configMap, data]) => {
    const ref = { kind: "ConfigMap", name: configMap, namespace };
    return new Found({ kind: ref.kind, metadata: { name: configMap, namespace }, data }, describeObject(ref));
  });
  const data = {
    apiVersion: API_VERSION,
    kind,
    metadata: { name, namespace, labels, annotations },
    spec: { ...spec, version },
  };
  return [new Found(data, describeObject(resource)), ...configMaps];
}

/** An adoption refuses to drop a setting, even one that was left out because it has no effect. */
function withDropsWaived(args: Draft, resources: LiveResource[]): Draft {
  const waivers = plan(args).components.flatMap(({ part, spec }) =>
    specDifferences(resources.find((resource) => resource.part === part)?.spec ?? {}, spec)
      .filter(({ path, to }) => (to === undefined || to === false) && path !== "spec.version")
      .map(({ path }) => `adopt-change:${path}`),
  );
  const skipChecks = [...new Set([...((args.skipChecks ?? []) as string[]), ...waivers])];
  return skipChecks.length > 0 ? { ...args, skipChecks } : args;
}
