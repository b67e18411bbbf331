// Finds owners for the ConfigMaps and Secrets that an application's object stops using, so that each stays for as long as a
// revision needs it, and no longer. contents.ts describes their life.
//
// Not every revision comes from an update of its Service. A SinkBinding makes one whenever it is added, edited or removed, and
// may be another stack's. Such a revision relies on the Service being an owner, until the Service gets other contents.
import type * as pulumi from "@pulumi/pulumi";
import { type ObjectRef, refOf } from "../../../core/objects";
import { keysOf } from "../../../core/shapes";
import { type KubernetesResource, uidOf } from "../../../engine/register";
import type { Update } from "../../../engine/update";
import { FORBIDDEN } from "../../../kube/errors";
import type { OwnerReference } from "../../../kube/types";
import type { Write } from "../plan";
import { APP_LABEL, type ContentObject, SUBJECTS } from "./contents";
import type { Patcher } from "./patches";

/** Gives the contents that the running object uses, and that are not among `contents`, to each revision that uses them. */
export async function leaveToRevisions(
  { cluster, report }: Update,
  patch: Patcher,
  write: Write,
  contents: ContentObject[],
): Promise<void> {
  const { apiVersion, kind, live, readRevisions } = write;
  if (!cluster || !live || write.child.role !== "object" || write.replacingPaths.length > 0) return;
  const { client } = cluster;
  const { name: appName, uid } = live.metadata;
  const former = contentsIn(live.spec, write).filter((ref) => !contents.some(({ name }) => name === ref.name));

  const handOver = async (ref: ObjectRef): Promise<void> => {
    const found = await client
      .find(ref, true)
      .catch(client.unlessForbidden("whether each revision owns its files and secrets"))
      .catch(report.unreadable);
    if (!found || found === FORBIDDEN || found.metadata.labels?.[APP_LABEL] !== appName) return;
    const revisions = readRevisions ? await readRevisions(client).catch(report.unreadable) : [];
    if (!revisions) return;
    const owners = found.metadata.ownerReferences ?? [];
    const users = (revisions === FORBIDDEN ? [] : revisions)
      .filter(({ pod }) => contentsIn(pod, write).some(({ name }) => name === ref.name))
      .map(({ asOwner }) => asOwner);
    const staysWithObject = revisions === FORBIDDEN || owners.length + users.length === 0;
    if (staysWithObject) await patch(ref, ownedBy({ apiVersion, kind, name: appName, uid }));
    else if (users.some((user) => !owners.some((owner) => owner.uid === user.uid))) await patch(ref, ownedBy(...users));
  };
  await Promise.all(former.map(handOver));
}

/** Gives the contents that a killed update has left without an owner to the application's object, whose resource is `user`. */
export async function adoptOwnerless(
  patch: Patcher,
  write: Write,
  user: KubernetesResource,
  contents: ContentObject[],
): Promise<void> {
  const { apiVersion, kind, name, namespace } = refOf(write);
  const refs = contents.flatMap(({ kind: contentKind, ownerless }) =>
    ownerless.map((each) => ({ apiVersion: "v1", kind: contentKind, name: each, namespace })),
  );
  await Promise.all(refs.map((ref) => patch(ref, ownedBy({ apiVersion, kind, name, uid: uidOf(user) }))));
}

function ownedBy(...owners: (Omit<OwnerReference, "uid"> & { uid: pulumi.Input<string> })[]): Parameters<Patcher>[1] {
  return { metadata: { ownerReferences: owners as OwnerReference[] } };
}

/** The objects that a spec names as we name this application's contents. Only its label tells that such an object is ours. */
function contentsIn(spec: unknown, { metadata: { name: appName, namespace } }: Write): ObjectRef[] {
  const named = new Set(JSON.stringify(spec ?? {}).match(/(?<=")[a-z\d-]+-[\da-f]{8}(?=")/g));
  return keysOf(SUBJECTS).flatMap((kind) =>
    [...named]
      .filter((name) => name.slice(0, -8) === `${appName}-${SUBJECTS[kind]}-`)
      .map((name) => ({ apiVersion: "v1", kind, name, namespace })),
  );
}
