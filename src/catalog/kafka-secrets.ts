// Kafka's controller puts a finalizer on the Secret that a Broker logs in with. It removes that finalizer only when the Broker
// is deleted, and only from the Secret that the Broker has then. Pulumi replaces a Secret whose data change, and so would wait
// for the old Secret in vain.
//
// No patch can help. A server-side apply removes only what no other field manager owns, and a finalizer has no value by whose
// change a patch could become its only owner. So such an update is refused in the preview.
import { describeObject, type ObjectRef } from "../core/objects";
import type { Dependency } from "../core/owned-objects";
import { problem, type Problem } from "../core/problems";
import { shellWord } from "../core/text";

/** The Broker's uid follows. */
const FINALIZER = "kafka.eventing/";

export const HELD_SECRETS_CHECK = "whether the update deletes a Secret that Kafka's controller holds";

interface SecretMetadata {
  name: string;
  namespace?: string;
  finalizers?: string[];
  deletionTimestamp?: string;
}

/** The Secrets that are held for the Broker with this uid, or else for any Broker. */
export function heldSecrets(secrets: SecretMetadata[], brokerUid = ""): SecretMetadata[] {
  return secrets.filter(({ finalizers }) => finalizers?.some((each) => each.startsWith(FINALIZER + brokerUid)));
}

export function heldSecretDependency(secret: SecretMetadata, path: string): Dependency {
  const ref = refTo(secret);
  const cause = `this update deletes or replaces ${describeObject(ref)}, and would hang, as Kafka's controller holds that Secret by a finalizer`;
  const fix = [
    "To change the login, let the provider edit the Secret in place. Give your provider enableSecretMutable: true, or for the default provider run: pulumi config set kubernetes:enableSecretMutable true",
    "To change to another Secret, keep this one as it is for one more update, in which authSecret names the other. Then release this one:",
    releaseCommand(secret),
  ];
  const ifDeleted = problem("held-secret", { path, cause, fix: fix.join("\n"), subject: secret.name });
  return { ref, path, required: false, ifDeleted, isIrreplaceable: true };
}

export function staleFinalizer(secret: SecretMetadata, path: string): Problem {
  const cause = `Kafka's controller leaves its finalizer on the former ${describeObject(refTo(secret))}, so deleting that Secret or its namespace would hang`;
  const fix = `Once no Broker logs in with that Secret, release it:\n${releaseCommand(secret)}`;
  return problem("stale-finalizer", { path, cause, fix, subject: secret.name });
}

function refTo({ name, namespace }: SecretMetadata): ObjectRef {
  return { apiVersion: "v1", kind: "Secret", name, namespace };
}

function releaseCommand({ name, namespace, finalizers = [] }: SecretMetadata): string {
  const patch = { metadata: { finalizers: finalizers.filter((each) => !each.startsWith(FINALIZER)) } };
  return `kubectl patch secret ${name} -n ${namespace} --type=merge -p ${shellWord(JSON.stringify(patch))}`;
}
