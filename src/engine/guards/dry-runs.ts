// Tries a write in a dry run of our own, where the provider's own failure would do harm or its dry run would mislead.
import { keptByDryRun } from "../../core/managed-fields";
import { describeObject, type LiveObject, type Manifest, refOf } from "../../core/objects";
import { type Problem, problem } from "../../core/problems";
import type { ClusterClient, Refusal } from "../../kube/client";
import { NOT_IN_SCHEMA } from "../../kube/connection";
import type { Reporter } from "../report";

/** A write to try. Each check throws where the API server neither accepts nor refuses it. */
export interface DryRun {
  client: ClusterClient;
  object: Manifest;
  /** The object as it is now. */
  live: LiveObject | undefined;
}

/** A name that is cut to this length has room for the ending that `checkReplacement` gives it. */
const MOST_NAME_LENGTH = 40;

const WEBHOOK = /^admission webhook ".*?" denied the request: /;
const QUOTED = /"(\\.|[^"\\])*"|`[^`]*`/g;

/** In a dry run, and only there, Serving's webhook tries the pod too. */
const POD_REFUSED = /dry run failed/;

/** Kubernetes refuses a pod whose ServiceAccount, PriorityClass or RuntimeClass does not exist yet. */
const POD_LACKS_OBJECT = /dry run failed.*(not|was) found/;

/**
 * Whether the provider's dry run would fail a preview although the update will work. That dry run keeps fields that the
 * update removes. It also comes before the update has made an object that the pod names, such as its ServiceAccount.
 * `lacksPodObject` says that such an object may be absent.
 */
export async function isDryRunMisleading({ client, object, live }: DryRun, lacksPodObject: boolean): Promise<boolean> {
  const keepsFields = live !== undefined && keptByDryRun(live, object).length > 0;
  if (!lacksPodObject && !keepsFields) return false;
  const providerRefusal = await client.tryApply(object);
  if (!providerRefusal) return false;
  const refusal = await client.tryWrite(object, live);
  return !refusal || (lacksPodObject && POD_LACKS_OBJECT.test(refusal.message));
}

/**
 * The provider prints a webhook's refusal as it is, so this reports a refusal that quotes a secret, with the secret
 * hidden. Any other refusal is left to the provider, which also knows whether the object is to be written at all.
 */
export async function checkSecretWrite({ client, object, live }: DryRun, report: Reporter): Promise<Problem[]> {
  const writeRefusal = await client.tryWrite(object, live);
  if (!writeRefusal) return [];
  // In a preview the provider prints the answer to its own dry run, which may differ from the answer to the write.
  const refusals = [writeRefusal, await client.tryApply(object)];
  const quoting = refusals.find((each) => each && report.redacted(each.message) !== each.message);
  return quoting ? [rejected(object, quoting, report, "Correct that field.")] : [];
}

/** For an object that is deleted before it is made again. It is tried under another name, as its own is still taken. */
export async function checkReplacement({ client, object }: DryRun, report: Reporter): Promise<Problem[]> {
  const name = `${object.metadata.name.slice(0, MOST_NAME_LENGTH)}0-trial`;
  const refusal = await client.tryApply({ ...object, metadata: { ...object.metadata, name } });
  return refusal
    ? [rejected(object, refusal, report, "Correct that field. The object that runs was left as it is.")]
    : [];
}

/**
 * For an object that comes to own others which are written before it, such as a Service's files. Were it refused, they
 * would stay.
 */
export async function checkAdmitted({ client, object, live }: DryRun, report: Reporter): Promise<Problem[]> {
  const refusal = await client.tryWrite(object, live);
  // The pod's ServiceAccount or its quota may be still to come.
  if (!refusal || POD_REFUSED.test(refusal.message)) return [];
  return [rejected(object, refusal, report, "Correct that field. Nothing was changed.")];
}

/**
 * From 4.29 on the provider creates an object with a POST, from which the API server silently drops an unknown field.
 */
export async function checkFieldsExist({ client, object }: DryRun, report: Reporter): Promise<Problem[]> {
  const refusal = await client.tryApply(object);
  const fix = `Correct that field. To list the fields, run: kubectl explain ${object.kind}.spec --api-version ${object.apiVersion}`;
  return refusal?.message.includes(NOT_IN_SCHEMA) ? [rejected(object, refusal, report, fix)] : [];
}

function rejected(object: Manifest, { message }: Refusal, report: Reporter, fix: string): Problem {
  // A message that quotes a secret may also quote its previous value, which we do not know. So all quoted text is
  // hidden.
  const holdsSecret = report.redacted(message) !== message;
  const words = holdsSecret ? message.replace(WEBHOOK, "").replace(QUOTED, '"[secret]"') : message;
  const cause = `the API server rejects ${describeObject(refOf(object))}: ${words.replace(/\s+/g, " ").trim()}`;
  return problem("rejected", { path: "spec", cause, fix });
}
