// The ConfigMap and the Secret that hold the files and the secret variables of an application's pods.
//
// A revision must be able to start for as long as it exists. So each change makes a new object, Pulumi never deletes one,
// and Kubernetes does that once its owners are gone. Those are the revisions that use it, and the Service while it is in use.
// A kind without revisions stays the owner, as a Job that was made before a change may still have to start.
import { createHash, randomUUID } from "node:crypto";
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { at, pick } from "../../../core/data";
import { refOf } from "../../../core/objects";
import { ANNOTATIONS } from "../../../core/ownership";
import { poll } from "../../../core/poll";
import { hasUnknown, UNKNOWN } from "../../../core/unknown";
import { FORCED, type KubernetesResource, MANAGED, uidOf } from "../../../engine/register";
import { awaitOutput } from "../../../pulumi/await-output";
import { hasId, urnOf } from "../../../pulumi/resources";
import { underMocks } from "../../../pulumi/run";
import { FORBIDDEN } from "../../../kube/errors";
import type { KubeObject } from "../../../kube/objects";
import { CONTENT_KINDS, type ContentKind, type Kind } from "../../shared/kind";
import type { LiveApp } from "../../shared/readiness";
import { previewedChange } from "./previewed";
import type { AppUpdate } from "..";

export interface Holder {
  kind: ContentKind;
  /** The end of its resource's name. */
  suffix: string;
  name: string;
  resource: KubernetesResource;
}

const SUFFIXES = { ConfigMap: "files", Secret: "secrets" };

/** It says whose they are, and has a renamed application get new ones. */
const APP_LABEL = "knative-stack/app";

/** Serving makes a revision within moments of the write, unless its controller is down. */
const REVISION_MS = 60_000;

/** Registers the holders, and gives the update whose plan has their names. */
export async function writeContents(update: AppUpdate): Promise<{ update: AppUpdate; holders: Holder[] }> {
  const kinds = CONTENT_KINDS.filter((kind) => update.plan.objects[0].contents?.[kind]);
  if (kinds.length === 0) return { update, holders: [] };
  const holders = await Promise.all(kinds.map((kind) => writeHolder(update, kind)));
  const contentNames = Object.fromEntries(holders.map(({ kind, name }) => [kind, name]));
  return { update: update.revised((plan) => plan.withContext({ contentNames })), holders };
}

async function writeHolder(update: AppUpdate, kind: ContentKind): Promise<Holder> {
  const suffix = SUFFIXES[kind];
  const free = await freeName(update, kind);
  const args = update.input(({ objects: [{ metadata, contents }] }) => ({
    metadata: {
      name: free,
      namespace: metadata.namespace,
      labels: { [APP_LABEL]: metadata.name },
      annotations: { ...MANAGED, [ANNOTATIONS.retained]: "true" },
    },
    immutable: true,
    [kind === "Secret" ? "stringData" : "data"]: contents?.[kind],
  }));
  const resource = new k8s.core.v1[kind](`${update.name}-${suffix}`, args, {
    ...update.options(),
    // The engine keeps the name that the object has, and takes the new one only for a replacement.
    ignoreChanges: ["metadata.name"],
    replaceOnChanges: ["data", "stringData", "metadata.labels"],
    ...REPLACEABLE,
  });
  const { value } = await awaitOutput(resource.metadata);
  // A preview knows nothing of a holder whose contents it does not know. That one is new.
  const name = typeof at(value, "name") === "string" ? String(at(value, "name")) : free;
  const ref = { apiVersion: "v1", kind, name, namespace: update.plan.objects[0].metadata.namespace };
  if (!hasUnknown(ref)) update.children.track(kind === "Secret" ? "env" : "files", ref, resource);
  return { kind, suffix, name, resource };
}

/**
 * A name that no holder has had. It does not come from the contents, as a hash would let anyone who sees it test guesses of a
 * secret. Where the cluster is read it is not random either, so that a preview and its update agree.
 */
async function freeName({ plan, cluster, report }: AppUpdate, kind: ContentKind): Promise<string> {
  const [{ kind: owner, metadata }] = plan.objects;
  const { uid, generation } = cluster?.before[0]?.metadata ?? {};
  const salt = cluster || underMocks() || pulumi.runtime.isDryRun() ? "" : randomUUID();
  for (let attempt = 0; ; attempt++) {
    const digest = createHash("sha256").update([owner, uid, generation, attempt, salt].join()).digest("hex");
    const ref = {
      apiVersion: "v1",
      kind,
      namespace: metadata.namespace,
      name: `${metadata.name}-${SUFFIXES[kind]}-${digest.slice(0, 8)}`,
    };
    const found = await cluster?.client
      .find(ref, true)
      .catch(cluster.client.unlessForbidden("whether the name for new files or secrets is free"))
      .catch(report.unreadable);
    if (!found || found === FORBIDDEN) return ref.name;
  }
}

/** Their replacement harms nothing, so `protect` must not stop an edit of a file. */
const REPLACEABLE = { retainOnDelete: true, deleteBeforeReplace: false, protect: false };

/** `service` is the resource of the object that uses the holders. */
export async function giveOwners(
  update: AppUpdate,
  { hasRevisions }: Kind,
  holders: Holder[],
  service: KubernetesResource,
): Promise<void> {
  // Objects that are rendered to files have no uid by which to own others.
  if (holders.length === 0 || update.rendersToFiles) return;
  const [own] = update.plan.objects;
  const { apiVersion, kind, metadata } = own;
  const revision = hasRevisions ? await newestRevision(update, service) : undefined;
  const patch = (
    holder: Holder,
    role: string,
    owner: object,
    annotations: object,
    options: pulumi.CustomResourceOptions,
  ): pulumi.Resource =>
    new k8s.core.v1[`${holder.kind}Patch`](
      `${update.name}-${holder.suffix}-${role}`,
      {
        metadata: {
          ...update.input(({ objects }) => ({
            name: holder.name,
            namespace: objects[0].metadata.namespace,
            annotations: { ...FORCED, ...annotations },
          })),
          ownerReferences: [owner],
        },
      },
      // A refresh finds the other owners in the list too.
      {
        ...update.options([service, holder.resource]),
        ...REPLACEABLE,
        ignoreChanges: ["metadata.ownerReferences"],
        ...options,
      },
    );
  const patches = holders.flatMap((holder) => [
    // The next change takes this owner off again, and leaves the object to its revisions. Where those are not known, it stays.
    patch(
      holder,
      "in-use",
      { apiVersion, kind, name: metadata.name, uid: uidOf(service) },
      {},
      { retainOnDelete: !revision || update.options().retainOnDelete },
    ),
    // Each revision gets a patch, and so a field manager, of its own, which leaves the earlier ones among the owners.
    ...(revision
      ? [
          patch(
            holder,
            "of-revision",
            update.input(() => ({ apiVersion, kind: "Revision", ...revision })),
            { [ANNOTATIONS.revision]: revision.name },
            { replaceOnChanges: ["metadata.annotations"] },
          ),
        ]
      : []),
  ]);
  await Promise.all(patches.map(urnOf));
}

/** Undefined where it cannot be read. */
async function newestRevision(
  { cluster, plan, waitsForReadiness, report }: AppUpdate,
  service: KubernetesResource,
): Promise<{ name: string; uid: string } | undefined> {
  const [preview, toCome] = [pulumi.runtime.isDryRun(), { name: UNKNOWN, uid: UNKNOWN }];
  if (!cluster) return preview && waitsForReadiness ? toCome : undefined;
  const [
    {
      client,
      before: [live],
    },
    ref,
  ] = [cluster, refOf(plan.objects[0])];
  if (!(await hasId(service))) return toCome;
  if (preview && (!live || (await previewedChange(service, plan.objects[0], live)).changesTemplate)) return toCome;
  const read = async (): Promise<KubeObject | undefined | typeof FORBIDDEN> => {
    const { metadata, status } = (await client.find<LiveApp>(ref)) ?? {};
    const name = status?.latestCreatedRevisionName;
    // The Service has seen a write before its Configuration has, and until then names the revision before.
    const isBehind = status?.conditions?.some(
      ({ type, reason }) => type === "ConfigurationsReady" && reason === "OutOfDate",
    );
    if (!name || isBehind || status.observedGeneration !== metadata?.generation) return undefined;
    return client
      .find({ ...ref, kind: "Revision", name }, true)
      .catch(
        client.unlessForbidden("which revision uses the files and secrets, so these stay for as long as their Service"),
      );
  };
  const found = await poll(read, { until: (each) => each !== undefined, timeoutMs: preview ? 0 : REVISION_MS }).catch(
    report.unreadable,
  );
  return found && found !== FORBIDDEN ? pick(found.metadata, ["name", "uid"]) : undefined;
}
