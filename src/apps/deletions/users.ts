// Finds the objects on a cluster that point at one which is about to be deleted, such as another team's Trigger.
import * as pulumi from "@pulumi/pulumi";
import { at } from "../../core/data";
import { isSameObject, type ObjectRef, refOf } from "../../core/objects";
import { listed } from "../../core/text";
import { plannedSpecOf, type Program } from "../../engine/program";
import { noteMissingRight } from "../../engine/report";
import type { StoredObject } from "../../engine/state";
import type { ClusterClient } from "../../kube/client";
import { BROKER } from "../eventing/broker";
import { losesTopicWith, SINK_TYPE } from "../eventing/kafka-topics";
import { pinnedRevisions } from "../serving/sink-dependencies";
import { isDerived, listApplications, type ListedApp } from "../shared/listing";
import { destinationUrlsIn, leadsTo } from "../shared/addresses";
import { referencesIn } from "../shared/references";
import type { KafkaSinkSpec, ServiceSpec } from "../shared/specs";
import { TEMPORARY } from "../shared/transition";
import { classOf, type Doomed } from "./doomed";

/** An object that stays, with what it points at once the update is done. */
export interface User {
  ref: ObjectRef;
  references: ObjectRef[];
  urls: string[];
  spec: unknown;
  /** Whether it is part of something like a Helm chart, so that we cannot see whether the update edits or deletes it. */
  isHidden: boolean;
}

/** These send and take no events, or only repeat a Service. A cluster may have very many of them. */
const NEVER_USERS = ["Revision", "Configuration", "Route", "EventType", "EventPolicy"];

export function uses({ ref, references, urls, spec }: User, doomed: Doomed): boolean {
  return (
    references.some((each) => isSameObject(each, doomed)) ||
    (doomed.kind === SINK_TYPE.kind && losesTopicWith(doomed.spec as KafkaSinkSpec, spec ?? {})) ||
    urls.some((url) => doomed.addresses.some((address) => leadsTo(url, address, ref.namespace)))
  );
}

/**
 * It takes one list for each kind, however many objects are deleted. `program` is undefined in a plugin, which cannot tell
 * what becomes of the stack's other objects, and so leaves those out.
 */
export async function readUsers(
  client: ClusterClient,
  doomed: Doomed[],
  stored: StoredObject[],
  program: Program | undefined,
): Promise<User[]> {
  const objects = await listAsFarAsAllowed(client, doomed);
  const storedByUid = new Map(stored.map((each) => [each.uid, each]));
  const bindings = objects.filter(({ kind, metadata }) => kind === "SinkBinding" && storedByUid.has(metadata.uid));

  const asUser = async (object: ListedApp): Promise<User[]> => {
    const { uid, namespace, labels, deletionTimestamp, ownerReferences = [] } = object.metadata;
    // An object that Knative derives from another follows its owner, and the owner is judged by itself.
    if (deletionTimestamp || labels?.[TEMPORARY] || isDerived(object)) return [];
    for (const owner of ownerReferences.flatMap((each) => storedByUid.get(each.uid) ?? []))
      if (!program || (await program.deletes(owner))) return [];

    const own = storedByUid.get(uid);
    if (own && (!program || (await program.deletes(own)))) return [];
    const keeper = own && (await program?.keeperOf(own));
    // An application of the program checks what it uses by itself.
    if (own && keeper && classOf(own)) return [];
    const spec = keeper && pulumi.runtime.isDryRun() ? await plannedSpecOf(keeper) : object.spec;
    const broker = object.kind === "Trigger" && !at(spec, "brokerRef") ? at(spec, "broker") : undefined;
    const references = [
      ...referencesIn(spec, "spec", String(namespace)).map(({ ref }) => ref),
      ...(typeof broker === "string"
        ? [{ apiVersion: BROKER.apiVersion, kind: BROKER.kind, name: broker, namespace }]
        : []),
    ];
    // Eventing writes a SinkBinding's sink into the Service that it binds.
    const isBound = object.kind === "Service" && bindings.some((binding) => mayBind(binding, object));
    const revisions = object.kind === "Service" ? await readPinned(client, object, spec) : [];
    const urls = destinationUrlsIn(isBound ? revisions : [spec, ...revisions], "spec").map(({ url }) => url);
    return [
      { ref: refOf(object), references, urls, spec, isHidden: Boolean(own && !keeper && program?.hides(own.urn)) },
    ];
  };
  return (await Promise.all(objects.map(asUser))).flat();
}

/** The specs of the revisions that a Service's traffic names. Each keeps the `K_SINK` that it was made with. */
function readPinned(client: ClusterClient, service: ListedApp, spec: unknown): Promise<unknown[]> {
  const reads = pinnedRevisions(spec as ServiceSpec | undefined).map(async (name) => {
    const revision = await client
      .find({ ...refOf(service), kind: "Revision", name })
      .catch(client.unlessForbidden("where the revisions that get traffic send their events"));
    return at(revision, "spec");
  });
  return Promise.all(reads);
}

function mayBind({ metadata, spec }: ListedApp, service: ListedApp): boolean {
  const { name, namespace } = service.metadata;
  return metadata.namespace === namespace && (at(spec, "subject", "name") ?? name) === name;
}

/** A kind that may not be listed in all namespaces is listed in those of the deleted objects. */
async function listAsFarAsAllowed(client: ClusterClient, doomed: Doomed[]): Promise<ListedApp[]> {
  const { objects, forbidden } = await listApplications(client, {
    isWanted: ({ kind, resource }) => !NEVER_USERS.includes(kind) && !resource.includes(".internal."),
  });
  if (forbidden.length === 0) return objects;
  const namespaces = [...new Set(doomed.map(({ namespace }) => String(namespace)))];
  const nearby = await Promise.all(
    namespaces.map((namespace) =>
      listApplications(client, { namespace, isWanted: ({ resource }) => forbidden.includes(resource) }),
    ),
  );
  const nowhere = [...new Set(nearby.flatMap((each) => each.forbidden))];
  const onlyNearby = forbidden.filter((each) => !nowhere.includes(each));
  const unchecked = "use what this update deletes";
  if (nowhere.length > 0) noteMissingRight(`whether any of those ${unchecked}`, `list ${listed(nowhere)}`);
  if (onlyNearby.length > 0)
    noteMissingRight(
      `whether those outside ${listed(namespaces)} ${unchecked}`,
      `list ${listed(onlyNearby)} in all namespaces`,
    );
  return [...objects, ...nearby.flatMap((each) => each.objects)];
}
