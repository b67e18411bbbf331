// Asks the API server about a write beforehand, where the provider's own failure would do harm.
import { describeObject, type Manifest, refOf } from "../../core/objects";
import { type Problem, problem } from "../../core/problems";
import type { ClusterClient } from "../../kube/client";
import type { Reporter } from "../report";

/** So much of a name leaves room for the ending of its trial. */
const MOST_NAME_LENGTH = 40;

const WEBHOOK = /^admission webhook ".*?" denied the request: /;
const QUOTED = /"(\\.|[^"\\])*"|`[^`]*`/g;

/**
 * The provider prints a webhook's refusal as it is, and that may quote a secret. A refusal that does not is left to the
 * provider, which also knows whether the object is to be written at all.
 */
export async function checkSecretWrite(client: ClusterClient, object: Manifest, report: Reporter): Promise<Problem[]> {
  const { message = "" } = (await client.tryApply(object)) ?? {};
  return report.redacted(message) === message ? [] : [rejected(object, message, report, "Correct that field.")];
}

/** For an object that is deleted before it is made again. It is tried under another name, as its own is still taken. */
export async function checkReplacement(client: ClusterClient, object: Manifest, report: Reporter): Promise<Problem[]> {
  const name = `${object.metadata.name.slice(0, MOST_NAME_LENGTH)}0-trial`;
  const answer = await client.tryApply({ ...object, metadata: { ...object.metadata, name } });
  // A role that may not write, as that of a pull request, learns nothing here.
  if (!answer || (answer.statusCode === 403 && !answer.message.includes("denied"))) return [];
  return [rejected(object, answer.message, report, "Correct that field. The object that runs was left as it is.")];
}

/** For an object that is written after others which nothing would clean up without it. */
export async function checkAdmitted(client: ClusterClient, object: Manifest, report: Reporter): Promise<Problem[]> {
  const { statusCode = 0, message = "" } = (await client.tryApply(object)) ?? {};
  // Serving tries the pod too, but only in a dry run, when its ServiceAccount or its quota may be still to come.
  const isRefusal = (statusCode === 422 || message.includes("denied")) && !message.includes("dry run failed");
  return isRefusal ? [rejected(object, message, report, "Correct that field. Nothing was changed.")] : [];
}

function rejected(object: Manifest, message: string, report: Reporter, fix: string): Problem {
  // Beside a secret, a message may quote the value that it had before, which only its quotation marks give away.
  const holdsSecret = report.redacted(message) !== message;
  const words = holdsSecret ? message.replace(WEBHOOK, "").replace(QUOTED, '"[secret]"') : message;
  const cause = `the API server rejects ${describeObject(refOf(object))}: ${words.replace(/\s+/g, " ").trim()}`;
  return problem("rejected", { path: "spec", cause, fix });
}
