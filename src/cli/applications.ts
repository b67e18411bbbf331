// Lists the applications on a cluster, of whatever kinds its Knative has.
import { APP_KINDS } from "../apps/kinds";
import type { LiveApp } from "../apps/shared/readiness";
import { groupsOf } from "../core/data";
import { groupOf } from "../core/objects";
import { apiPath, type ClusterClient } from "../kube/client";
import { asForbidden, FORBIDDEN } from "../kube/errors";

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

/** Lists the applications of one namespace, or without `namespace` those of all namespaces. */
export async function listApplications(client: ClusterClient, namespace?: string): Promise<Listing> {
  const { groups = [] } = (await client.get<{ groups?: ApiGroup[] }>("/apis")) ?? {};
  const versions = groups
    .flatMap(({ versions: all = [] }) => all.map(({ groupVersion }) => groupVersion))
    .filter((apiVersion) => isApplication({ apiVersion }));
  const served = await Promise.all(
    versions.map(async (apiVersion) => (await client.discover(apiVersion)).map((each) => ({ ...each, apiVersion }))),
  );
  // Each kind is read in the version that its class uses. For any other kind that is the first, which its API group prefers.
  const kinds = groupsOf(
    served.flat().filter(({ namespaced }) => namespaced),
    (each) => `${groupOf(each)} ${each.kind}`,
  ).map(
    (all) =>
      all.find(({ apiVersion, kind }) =>
        APP_KINDS.some((typed) => typed.apiVersion === apiVersion && typed.kind === kind),
      ) ?? all[0],
  );
  const forbidden: string[] = [];
  const lists = kinds.map(async ({ apiVersion, kind, name }) => {
    const items = await client.list<LiveApp>(apiPath(apiVersion, name, namespace)).catch(asForbidden);
    if (items === FORBIDDEN) forbidden.push(`${name}.${groupOf({ apiVersion })}`);
    return (items === FORBIDDEN ? [] : items).map((item) => ({ ...item, apiVersion, kind }));
  });
  return { objects: (await Promise.all(lists)).flat(), forbidden: forbidden.sort() };
}
