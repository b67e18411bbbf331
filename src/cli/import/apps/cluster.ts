// Reads the applications of one namespace, of whatever kinds the cluster's Knative has.
import { APP_KINDS } from "../../../apps/kinds";
import { inputsOf } from "../../../apps/kinds/service/revisions";
import { referencesIn } from "../../../apps/needs";
import { groupsOf } from "../../../core/data";
import { describeObject, groupOf } from "../../../core/objects";
import { STAMPS } from "../../../core/ownership";
import { listed } from "../../../core/text";
import { apiPath, type ClusterClient } from "../../../kube/client";
import { asForbidden, FORBIDDEN } from "../../../kube/errors";
import type { KubeObject } from "../../../kube/objects";
import { at } from "../../summary/preview";
import { Found } from "../found";
import { type App, isApplication } from "./read";

interface ApiGroup {
  versions: { groupVersion: string }[];
}

export async function readNamespace(client: ClusterClient, namespace: string, notes: string[]): Promise<Found[]> {
  const { groups = [] } = (await client.get<{ groups?: ApiGroup[] }>("/apis")) ?? {};
  const versions = groups
    .flatMap((group) => group.versions.map(({ groupVersion }) => groupVersion))
    .filter((apiVersion) => isApplication({ apiVersion }));
  const served = await Promise.all(
    versions.map(async (apiVersion) => (await client.discover(apiVersion)).map((each) => ({ ...each, apiVersion }))),
  );
  // A group lists its preferred version first.
  const kinds = groupsOf(
    served.flat().filter(({ namespaced }) => namespaced),
    (each) => `${groupOf(each)} ${each.kind}`,
  ).map(
    (all) =>
      all.find(({ apiVersion, kind }) =>
        APP_KINDS.some((typed) => typed.apiVersion === apiVersion && typed.kind === kind),
      ) ?? all[0],
  );
  const lists = kinds.map(async ({ apiVersion, kind, name }) => {
    const items = await client.list<KubeObject>(apiPath(apiVersion, name, namespace)).catch(asForbidden);
    if (items === FORBIDDEN)
      notes.push(`You may not list ${name}.${groupOf({ apiVersion })}, so any that ${namespace} has are missing here.`);
    return (items === FORBIDDEN ? [] : items)
      .filter(({ metadata }) => !metadata.deletionTimestamp)
      .map(
        (item) =>
          new Found({ ...item, apiVersion, kind }, describeObject({ kind, namespace, name: item.metadata.name })),
      );
  });
  return (await Promise.all(lists)).flat();
}

/** A cluster's namespace holds much that is no concern of its applications, so only what they use is named. */
export function noteUsed(apps: App[], notes: string[]): void {
  const used = apps.flatMap(({ spec, namespace = "" }) => [
    ...referencesIn(spec, "", namespace)
      .map(({ ref }) => ref)
      .filter((ref) => !isApplication({ ...ref })),
    ...[at(spec, "template", "spec"), at(spec, "job", "spec", "template", "spec"), spec]
      .flatMap(inputsOf)
      .map((each) => ({ ...each, namespace })),
  ]);
  const names = new Set(
    used.filter(({ kind, name }) => kind !== "ServiceAccount" || name !== "default").map(describeObject),
  );
  if (names.size > 0)
    notes.push(
      `These are used and are not Knative's, so the program leaves them as they are: ${listed([...names], 100)}.`,
    );
  for (const owner of new Set(apps.flatMap(({ found }) => found.text("metadata", "annotations", STAMPS.owner) ?? [])))
    notes.push(`An application here is managed by ${owner} already. Let only one stack manage it.`);
}
