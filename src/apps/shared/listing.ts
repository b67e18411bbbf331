// Lists the applications on a cluster, of whatever kinds its Knative has.
import { groupsOf } from "../../core/data";
import { groupOf, type ObjectRef } from "../../core/objects";
import { apiPath, type ClusterClient } from "../../kube/client";
import { asForbidden, FORBIDDEN } from "../../kube/errors";
import type { KubeObject } from "../../kube/objects";
import type { LiveApp } from "./readiness";

export type ListedApp = LiveApp & { apiVersion: string; kind: string };

export interface Listing {
  objects: ListedApp[];
  /** The resources that may not be listed, such as `triggers.eventing.knative.dev`. */
  forbidden: string[];
}

interface ApiGroup {
  versions: { groupVersion: string }[];
}

/** The API versions of Knative's groups, except the Operator's and the internal ones. */
const OF_APPLICATIONS = /^(?!operator\.)(?!.*\.internal\.knative)([\w-]+\.)+knative\.dev\//;

export function isApplication({ apiVersion }: { apiVersion?: unknown }): boolean {
  return typeof apiVersion === "string" && OF_APPLICATIONS.test(apiVersion);
}

/** Whether Knative has made the object for one of its own, as it makes a Revision for a Service. */
export function isDerived({ metadata }: Pick<KubeObject, "metadata">): boolean {
  return metadata.ownerReferences?.some(isApplication) ?? false;
}

interface Selection {
  /** Left out, all namespaces are listed. */
  namespace?: string;
  /** The version in which to read each of these kinds. Any other kind is read in the one that its API group prefers. */
  preferred?: Pick<ObjectRef, "apiVersion" | "kind">[];
  isWanted?(type: { kind: string; resource: string }): boolean;
}

export async function listApplications(
  client: ClusterClient,
  { namespace, preferred = [], isWanted = () => true }: Selection,
): Promise<Listing> {
  const { groups = [] } = (await client.get<{ groups?: ApiGroup[] }>("/apis")) ?? {};
  const versions = groups
    .flatMap(({ versions: all = [] }) => all.map(({ groupVersion }) => groupVersion))
    .filter((apiVersion) => isApplication({ apiVersion }));
  const served = await Promise.all(
    versions.map(async (apiVersion) => (await client.discover(apiVersion)).map((each) => ({ ...each, apiVersion }))),
  );
  const kinds = groupsOf(
    served.flat().filter((each) => each.namespaced && isWanted({ kind: each.kind, resource: resourceName(each) })),
    (each) => `${groupOf(each)} ${each.kind}`,
  ).map(
    (all) =>
      all.find(({ apiVersion, kind }) =>
        preferred.some((typed) => typed.apiVersion === apiVersion && typed.kind === kind),
      ) ?? all[0],
  );
  const forbidden: string[] = [];
  const lists = kinds.map(async ({ apiVersion, kind, name }) => {
    const items = await client.list<LiveApp>(apiPath(apiVersion, name, namespace)).catch(asForbidden);
    if (items === FORBIDDEN) forbidden.push(resourceName({ name, apiVersion }));
    return (items === FORBIDDEN ? [] : items).map((item) => ({ ...item, apiVersion, kind }));
  });
  return { objects: (await Promise.all(lists)).flat(), forbidden: forbidden.sort() };
}

function resourceName(resource: { name: string; apiVersion: string }): string {
  return `${resource.name}.${groupOf(resource)}`;
}
