// The ConfigMap and the Secret that hold the files and the secret variables of a Service's revisions.
//
// A revision must be able to start for as long as it exists. So each change makes a new object, Pulumi never deletes one,
// and Kubernetes does that once its owners are gone. Those are the revisions that use it, and the Service while it is in use.
import { randomBytes } from "node:crypto";
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { at, pick } from "../../core/data";
import { refOf } from "../../core/objects";
import { STAMPS } from "../../core/ownership";
import { poll } from "../../core/poll";
import { hasUnknown, UNKNOWN } from "../../core/unknown";
import { FORCED, type KubernetesResource, MANAGED } from "../../engine/register";
import { hasId, settle, underMocks, urnOf } from "../../engine/sdk";
import { asForbidden, FORBIDDEN } from "../../kube/errors";
import type { KubeObject } from "../../kube/objects";
import { CONTENT_KINDS, type ContentKind } from "../kind";
import type { LiveApp } from "../readiness";
import { previewedChange } from "./previewed";
import type { AppUpdate } from "./update";

export interface Holder {
  kind: ContentKind;
  /** The end of its resource's name. */
  suffix: string;
  name: string;
  resource: KubernetesResource;
}

const SUFFIXES = { ConfigMap: "files", Secret: "secrets" };

/** It says whose they are, and has a renamed Service get new ones. */
const SERVICE_LABEL = "knative-stack/service";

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
  // The ending is random, as a hash would let anyone who sees the name test guesses of a secret.
  const ending = underMocks() ? "00000000" : pulumi.runtime.isDryRun() ? UNKNOWN : randomBytes(4).toString("hex");
  const args = update.input(({ objects: [{ metadata, contents }] }) => ({
    metadata: {
      name: `${metadata.name}-${suffix}-${ending}`,
      namespace: metadata.namespace,
      labels: { [SERVICE_LABEL]: metadata.name },
      annotations: { ...MANAGED, [STAMPS.retained]: "true" },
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
  const { known, value } = await settle(resource.metadata);
  const name = known && typeof at(value, "name") === "string" ? String(at(value, "name")) : UNKNOWN;
  const ref = { apiVersion: "v1", kind, name, namespace: update.plan.objects[0].metadata.namespace };
  if (!hasUnknown(ref)) update.children.track(kind === "Secret" ? "env" : "files", ref, resource);
  return { kind, suffix, name, resource };
}

/** Their replacement harms nothing, so `protect` must not stop an edit of a file. */
const REPLACEABLE = { retainOnDelete: true, deleteBeforeReplace: false, protect: false };

/** `service` is the resource of the object that uses the holders. */
export async function giveOwners(update: AppUpdate, holders: Holder[], service: KubernetesResource): Promise<void> {
  if (holders.length === 0) return;
  const [own] = update.plan.objects;
  const { apiVersion, kind, metadata } = own;
  const revision = await newestRevision(update, service);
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
      "of-service",
      { apiVersion, kind, name: metadata.name, uid: service.metadata.uid },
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
            { [STAMPS.revision]: revision.name },
            { replaceOnChanges: ["metadata.annotations"] },
          ),
        ]
      : []),
  ]);
  await Promise.all(patches.map(urnOf));
}

/** Undefined where it cannot be read. */
async function newestRevision(
  { cluster, plan, gated }: AppUpdate,
  service: KubernetesResource,
): Promise<{ name: string; uid: string } | undefined> {
  const [preview, toCome] = [pulumi.runtime.isDryRun(), { name: UNKNOWN, uid: UNKNOWN }];
  if (!cluster) return preview && gated ? toCome : undefined;
  const [
    {
      client,
      before: [live],
    },
    ref,
  ] = [cluster, refOf(plan.objects[0])];
  if (!(await hasId(service))) return toCome;
  if (preview && (!live || (await previewedChange(service, live)).changesTemplate)) return toCome;
  const read = async (): Promise<KubeObject | undefined | typeof FORBIDDEN> => {
    const { metadata, status } = (await client.find<LiveApp>(ref)) ?? {};
    const name = status?.latestCreatedRevisionName;
    // The Service has seen a write before its Configuration has, and until then names the revision before.
    const isBehind = status?.conditions?.some(
      ({ type, reason }) => type === "ConfigurationsReady" && reason === "OutOfDate",
    );
    if (!name || isBehind || status.observedGeneration !== metadata?.generation) return undefined;
    return client.find({ ...ref, kind: "Revision", name }, true).catch(asForbidden);
  };
  const found = await poll(read, { until: (each) => each !== undefined, timeoutMs: preview ? 0 : REVISION_MS });
  return found && found !== FORBIDDEN ? pick(found.metadata, ["name", "uid"]) : undefined;
}
