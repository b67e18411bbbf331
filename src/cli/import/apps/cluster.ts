// Reads the applications of one namespace.
import { APP_KINDS } from "../../../apps/kinds";
import { isApplication, listApplications } from "../../../apps/shared/listing";
import { objectsUsedBy } from "../../../apps/pod/used-objects";
import { referencesIn } from "../../../apps/shared/references";
import { at } from "../../../core/data";
import { describeObject } from "../../../core/objects";
import { ANNOTATIONS } from "../../../core/ownership";
import { listed } from "../../../core/text";
import type { ClusterClient } from "../../../kube/client";
import { Found } from "../found";
import type { App } from "./read";

export async function readNamespace(client: ClusterClient, namespace: string, notes: string[]): Promise<Found[]> {
  const { objects, forbidden } = await listApplications(client, { namespace, preferred: APP_KINDS });
  for (const resource of forbidden)
    notes.push(`You may not list ${resource}, so any that ${namespace} has are missing here.`);
  return objects
    .filter(({ metadata }) => !metadata.deletionTimestamp)
    .map((each) => new Found({ ...each }, describeObject({ kind: each.kind, namespace, name: each.metadata.name })));
}

/**
 * Notes the objects that the applications use and that are not Knative's. The namespace's other objects are not worth a
 * note.
 */
export function noteUsed(apps: App[], notes: string[]): void {
  const used = apps.flatMap(({ spec, namespace = "" }) => [
    ...referencesIn(spec, "", namespace)
      .map(({ ref }) => ref)
      .filter((ref) => !isApplication(ref)),
    ...[at(spec, "template", "spec"), at(spec, "job", "spec", "template", "spec"), spec]
      .flatMap(objectsUsedBy)
      .map((each) => ({ ...each, namespace })),
  ]);
  const names = new Set(
    used.filter(({ kind, name }) => kind !== "ServiceAccount" || name !== "default").map(describeObject),
  );
  if (names.size > 0)
    notes.push(
      `These are used and are not Knative's, so the program leaves them as they are: ${listed([...names], 100)}.`,
    );
  for (const owner of new Set(
    apps.flatMap(({ found }) => found.text("metadata", "annotations", ANNOTATIONS.owner) ?? []),
  ))
    notes.push(`An application here is managed by ${owner} already. Let only one stack manage it.`);
}
