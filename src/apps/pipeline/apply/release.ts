// Runs the release that follows an object's own write. Each of its writes is a retained patch.
import * as pulumi from "@pulumi/pulumi";
import { type Data, isPartOf, mapValues } from "../../../core/data";
import { ourPartOf } from "../../../core/managed-fields";
import { withoutSecrets } from "../../../core/masked";
import type { ObjectRef } from "../../../core/objects";
import { UNKNOWN } from "../../../core/unknown";
import { asWork, untilOthersRest } from "../../../engine/others";
import { FORCED, FOREGROUND, MANAGED, NO_WAIT, registerPatch } from "../../../engine/register";
import type { Update } from "../../../engine/update";
import type { ClusterClient } from "../../../kube/client";
import { asClusterError } from "../../../kube/errors";
import { inputOf } from "../../../pulumi/inputs";
import { urnOf } from "../../../pulumi/resources";
import type { LiveApp } from "../../shared/readiness";
import type { Release, ReleasePatch } from "../../shared/release";
import { RETAINED_PATCH } from "./patches";

/** What the object's own write tells the provider. */
const AS_OWN_WRITE = { ...MANAGED, ...FOREGROUND, ...NO_WAIT };

/** `ready` is the object after its readiness wait. It throws where the release fails. */
export async function runRelease(
  update: Update,
  { release, ref }: { release: Release; ref: ObjectRef },
  ready: LiveApp | undefined,
  ownSecret: string | undefined,
): Promise<void> {
  const { cluster, plan, report } = update;
  const patch = (each: ReleasePatch): Promise<void> => registerReleasePatch(update, each);
  if (pulumi.runtime.isDryRun()) {
    for (const each of release.patches) await patch(each);
    if (release.patches.length > 0)
      await registerRestoring(update, ref, { labels: UNKNOWN, annotations: UNKNOWN }, UNKNOWN);
    return;
  }
  if (!cluster || !ready) return;

  const failure = await asWork(
    release.run(ready, {
      client: cluster.client,
      timeoutSeconds: plan.timeoutSeconds,
      ownSecret,
      patch,
      progress: (message) => report.progress(message),
      note: (message) => report.note(message),
      warn: (message) => report.warn(message),
      redacted: (text) => report.redacted(text),
    }),
  );
  await restoreFieldManager(update, cluster.client, ref);
  if (!failure) return;
  // An error ends the whole program, which would leave the releases of other Services at their present steps.
  report.progress(`${failure.split("\n")[0]} Waiting for the rest of the update`);
  await untilOthersRest({});
  throw report.fail(failure);
}

/**
 * A patch names its field manager in an annotation, which stays on the object. A refresh would copy that name into the inputs of the
 * object's own resource, and the provider would then remove all that the patch has written. Only our own field manager can put its
 * name back, and it must write all its other fields along with that, or lose them.
 */
async function restoreFieldManager(update: Update, client: ClusterClient, ref: ObjectRef): Promise<void> {
  // Where the cluster cannot be read, the release or the readiness wait after it fails for that reason.
  const live = await client.find<LiveApp>(ref).catch(asClusterError);
  if (!live || live instanceof Error || live.metadata.deletionTimestamp) return;
  if (isPartOf(AS_OWN_WRITE, live.metadata.annotations)) return;
  const { metadata, spec } = ourPartOf(live) as Partial<LiveApp>;
  const annotations = { ...metadata?.annotations, ...AS_OWN_WRITE };
  await registerRestoring(update, ref, { ...metadata, annotations }, spec);
}

function registerRestoring(update: Update, ref: ObjectRef, metadata: Data, spec: unknown): Promise<void> {
  // Pulumi would take unknown annotations for another field manager, and plan a replacement that `up` then does not make.
  const options = metadata.annotations === UNKNOWN ? { ...RETAINED_PATCH, replaceOnChanges: [] } : RETAINED_PATCH;
  return register(update, "restore", ref, { metadata: mapValues(metadata, asSecret), spec }, options);
}

function registerReleasePatch(
  update: Update,
  { name, ref, fieldManager, annotations, spec }: ReleasePatch,
): Promise<void> {
  const ofProvider = { ...FORCED, ...NO_WAIT, "pulumi.com/patchFieldManager": fieldManager };
  const metadata = { annotations: { ...ofProvider, ...mapValues(annotations, asSecret) } };
  return register(update, name, ref, { metadata, spec }, RETAINED_PATCH);
}

async function register(
  update: Update,
  subject: string,
  ref: ObjectRef,
  { metadata, spec }: { metadata: Data; spec: unknown },
  options: pulumi.CustomResourceOptions,
): Promise<void> {
  const { apiVersion, kind, name, namespace } = ref;
  const fields = { metadata: { ...metadata, name, namespace }, ...(spec !== undefined && { spec: asSecret(spec) }) };
  await urnOf(
    registerPatch(update, {
      child: { role: "release", subject },
      patch: { apiVersion, kind, ...fields },
      options,
    }),
  );
}

/** A tag in the traffic may be a secret, and so may any value that was read from the cluster. */
function asSecret(value: unknown): pulumi.Output<unknown> {
  return pulumi.secret(inputOf(withoutSecrets(value)));
}
