// Writes the ConfigMap and the Secret with a pod's contents: its files and its secret variables.
//
// A revision must be able to start for as long as it exists. So each change of the contents makes a new object, which Pulumi
// never deletes. Kubernetes deletes it once its owners are gone: the revisions that use it, and the Service for as long as its
// template does. In a kind without revisions the main object stays the owner, as a Job from before a change may still start.
// former-contents.ts finds owners for the contents that an update leaves behind.
import { createHash, randomUUID } from "node:crypto";
import * as pulumi from "@pulumi/pulumi";
import { at } from "../../../core/data";
import { isWaived } from "../../../core/judge";
import { mapBoth, type WithMasked, withoutSecrets } from "../../../core/masked";
import type { Labels } from "../../../core/objects";
import { ANNOTATIONS } from "../../../core/ownership";
import type { Role } from "../../../core/roles";
import { keysOf } from "../../../core/shapes";
import { hasUnknown, UNKNOWN } from "../../../core/unknown";
import { checkAdmitted } from "../../../engine/guards/dry-runs";
import {
  FORCED,
  type KubernetesResource,
  MANAGED,
  registerChild,
  registerPatch,
  uidOf,
} from "../../../engine/register";
import type { Update } from "../../../engine/update";
import { FORBIDDEN } from "../../../kube/errors";
import type { OwnerReference } from "../../../kube/types";
import { awaitOutput } from "../../../pulumi/await-output";
import { inputOf } from "../../../pulumi/inputs";
import { hasId, urnOf } from "../../../pulumi/resources";
import { underMocks } from "../../../pulumi/run";
import { withContentNames } from "../../pod/contents";
import type { ContentKind, ContentNames } from "../../shared/app";
import type { RevisionReader } from "../../shared/kind";
import { type AppPlan, versionFor, type Write } from "../plan";
import { checkByDryRun, manifestOf } from "./object";
import { previewedChange } from "./previewed";

/** The ConfigMap or the Secret, once it is registered. */
export interface ContentObject {
  kind: ContentKind;
  name: string;
  resource: KubernetesResource;
  /** The names of objects of this kind that were found without an owner, as after a first deploy that was killed. */
  ownerless: string[];
}

/** The word for each kind of contents in the names of the objects and of their resources. */
export const SUBJECTS = { ConfigMap: "files", Secret: "secrets" };

/** This label says whose contents they are. As a change of it replaces them, a renamed application gets new ones. */
export const APP_LABEL = "knative-stack/app";

/** Serving makes a revision within moments of the write, unless its controller is down. */
const REVISION_MS = 60_000;

/** Replacing the contents harms nothing, so `protect` must not stop an edit of a file. */
const REPLACEABLE = { retainOnDelete: true, deleteBeforeReplace: false, protect: false };

export async function dryRunBeforeContents(update: Update, write: Write): Promise<void> {
  if (!write.contents?.needsDryRunFirst || pulumi.runtime.isDryRun()) return;
  const spec = withContentNames(write.spec, { ConfigMap: "dry-run", Secret: "dry-run" });
  await checkByDryRun(update, manifestOf(update, { ...write, spec }), checkAdmitted);
}

export function registerContents(update: Update<AppPlan>, write: WithMasked<Write>): Promise<ContentObject[]> {
  const kinds = keysOf(SUBJECTS).filter((kind) => write.real.contents?.data[kind]);
  return Promise.all(kinds.map((kind) => registerContent(update, write, kind)));
}

/** The write for the names that the contents have got. It throws where that version of the object is refused. */
export function withContentsNamed(
  { report }: Update,
  planned: WithMasked<Write>,
  contents: ContentObject[],
): WithMasked<Write> {
  if (contents.length === 0) return planned;
  const names: ContentNames = Object.fromEntries(contents.map(({ kind, name }) => [kind, name]));
  const chosen = mapBoth(planned, (write) => versionFor(write, names));
  report.problemsWithMasked(mapBoth(chosen, ({ problems }) => problems));
  return mapBoth(chosen, ({ write }) => write);
}

async function registerContent(
  update: Update<AppPlan>,
  write: WithMasked<Write>,
  kind: ContentKind,
): Promise<ContentObject> {
  const { newName, ownerless } = await unusedName(update, write.real, kind);
  const owner = firstOwner(update.plan, write.real);
  const manifest = mapBoth(write, ({ metadata, contents }) => ({
    apiVersion: "v1",
    kind,
    metadata: {
      name: newName,
      namespace: metadata.namespace,
      labels: { [APP_LABEL]: metadata.name },
      annotations: { ...MANAGED, [ANNOTATIONS.retained]: "true" },
      ...(owner && { ownerReferences: [owner] }),
    },
    immutable: true,
    [kind === "Secret" ? "stringData" : "data"]: contents?.data[kind],
  }));
  const resource = registerChild(update, {
    child: { role: "contents", subject: SUBJECTS[kind] },
    object: inputOf(manifest),
    options: {
      ...REPLACEABLE,
      // Pulumi keeps the name that the object has, and takes the new name only for a replacement. An application's object
      // that is itself replaced takes its contents along, so its successor needs new ones.
      ignoreChanges: write.real.replacingPaths.length > 0 ? [] : ["metadata.name", "metadata.ownerReferences"],
      replaceOnChanges: ["data", "stringData", "metadata.labels"],
    },
  });
  // A preview that does not know the contents knows no metadata either. Such an object is new.
  const registeredName = at((await awaitOutput(resource.metadata)).value, "name");
  const name = typeof registeredName === "string" ? registeredName : newName;
  const ref = { apiVersion: "v1", kind, name, namespace: write.real.metadata.namespace };
  if (!hasUnknown(ref)) update.children.track(kind === "Secret" ? "env" : "files", ref, resource);
  return { kind, name, resource, ownerless: ownerless.filter((each) => each !== name) };
}

/**
 * New contents belong to the running object from the start, so that an update which is killed leaves none without an owner.
 * An object that the update may delete would take them along, and so is no owner.
 */
function firstOwner({ facts, waivers }: AppPlan, write: Write): OwnerReference | undefined {
  const { apiVersion, kind, live, replacingPaths } = write;
  if (!live || live.metadata.deletionTimestamp || !facts.previous || replacingPaths.length > 0) return undefined;
  const { name, uid } = live.metadata;
  // The patch in `giveOwners` has this entry without `controller`. By that difference the patch becomes the entry's only
  // manager, and so removes the entry when the patch is deleted.
  return isWaived(waivers, "provider-change", "provider", name)
    ? undefined
    : { apiVersion, kind, name, uid, controller: false };
}

/**
 * A name that no earlier contents have had. It is not a hash of the contents, as anyone who saw that could test guesses of a
 * secret. Where the cluster is read it is not random either, so that a preview and its update agree. An update
 * therefore tries the same names as a killed one before it, and comes across what that one has left.
 */
async function unusedName(
  { cluster, report }: Update,
  write: Write,
  kind: ContentKind,
): Promise<{ newName: string; ownerless: string[] }> {
  const { name: appName, namespace } = write.metadata;
  const { uid, generation } = write.live?.metadata ?? {};
  const salt = cluster || underMocks() || pulumi.runtime.isDryRun() ? "" : randomUUID();
  const ownerless: string[] = [];
  for (let attempt = 0; ; attempt++) {
    const digest = createHash("sha256").update([write.kind, uid, generation, attempt, salt].join()).digest("hex");
    const name = `${appName}-${SUBJECTS[kind]}-${digest.slice(0, 8)}`;
    const found = await cluster?.client
      .find({ apiVersion: "v1", kind, namespace, name }, true)
      .catch(cluster.client.unlessForbidden("whether the name for new files or secrets is free"))
      .catch(report.unreadable);
    if (!found || found === FORBIDDEN) return { newName: name, ownerless };
    if (!found.metadata.ownerReferences?.length) ownerless.push(name);
  }
}

/** Makes the object that uses the contents, and its newest revision, their owners. `user` is that object's resource. */
export async function giveOwners(
  update: Update,
  write: WithMasked<Write>,
  user: KubernetesResource,
  contents: ContentObject[],
): Promise<void> {
  // Objects that are rendered to files have no uid by which to own others.
  if (contents.length === 0 || update.rendersToFiles) return;
  const { apiVersion, kind, metadata } = write.real;
  const revision = await newestRevision(update, write.real, user);

  const patches = contents.flatMap((content) => {
    const addOwner = (
      role: Role,
      owner: object,
      annotations: Labels,
      options: pulumi.CustomResourceOptions,
    ): pulumi.Resource => {
      const ofContent = mapBoth(write, ({ metadata: { namespace } }) => ({
        name: content.name,
        namespace,
        annotations: { ...FORCED, ...annotations },
      }));
      return registerPatch(update, {
        child: { role, subject: SUBJECTS[content.kind] },
        patch: { apiVersion: "v1", kind: content.kind, metadata: { ...inputOf(ofContent), ownerReferences: [owner] } },
        dependsOn: [user, content.resource],
        // A refresh finds the other owners in the list too.
        options: { ...REPLACEABLE, ignoreChanges: ["metadata.ownerReferences"], ...options },
      });
    };
    // The next change deletes this patch, which leaves the contents to their revisions. Where those are not known, it stays.
    const inUse = addOwner(
      "contentsInUse",
      { apiVersion, kind, name: metadata.name, uid: uidOf(user) },
      {},
      { retainOnDelete: !revision || update.options().retainOnDelete },
    );
    if (!revision) return [inUse];
    // Each revision gets a new patch, and with that a field manager of its own, so the earlier revisions stay owners.
    const ofRevision = addOwner(
      "contentsOfRevision",
      inputOf(withoutSecrets(revision)),
      { [ANNOTATIONS.revision]: revision.name },
      { replaceOnChanges: ["metadata.annotations"] },
    );
    return [inUse, ofRevision];
  });
  await Promise.all(patches.map(urnOf));
}

/** Undefined for a kind that has no revisions, and where the revision cannot be read. */
async function newestRevision(
  { cluster, waitsForReadiness, report }: Update,
  write: Write,
  user: KubernetesResource,
): ReturnType<RevisionReader> {
  const read = write.contents?.readNewestRevision;
  if (!read) return undefined;
  const isPreview = pulumi.runtime.isDryRun();
  const toCome = { apiVersion: write.apiVersion, kind: "Revision", name: UNKNOWN, uid: UNKNOWN };
  if (!cluster) return isPreview && waitsForReadiness ? toCome : undefined;
  if (!(await hasId(user))) return toCome;
  if (isPreview && (!write.live || (await previewedChange(user, write, write.live)).changesTemplate)) return toCome;
  return (await read(cluster.client, isPreview ? 0 : REVISION_MS).catch(report.unreadable)) ?? undefined;
}
