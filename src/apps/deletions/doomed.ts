// Finds the objects that take events, and that this update deletes, on their clusters.
import { STACK_CLASS, typeToken } from "../../core/component";
import { parseUrn } from "../../core/ownership";
import { clientFor, clientsOfRun } from "../../engine/preflight";
import { clustersInState, type StoredObject } from "../../engine/state";
import type { ClusterClient } from "../../kube/client";
import { asClusterError, type ClusterError, FORBIDDEN } from "../../kube/errors";
import { isApplication } from "../shared/listing";
import { addressesOf } from "../shared/addresses";

/** An object that is on a cluster, and that Pulumi deletes once the program has ended. */
export interface Doomed extends StoredObject {
  client: ClusterClient;
  addresses: string[];
  spec: unknown;
}

/** The class of the application that has written the object. Undefined for a resource that the program constructs itself. */
export function classOf({ urn }: StoredObject): string | undefined {
  const parentType = parseUrn(urn).types.at(-2) ?? "";
  const className = parentType.slice(typeToken("").length);
  return parentType === typeToken(className) && className !== STACK_CLASS ? className : undefined;
}

/** Any other of Knative's kinds may have an address, even one that has no class of ours. */
const WITHOUT_ADDRESS = /(Source|Binding)$|^(Trigger|Subscription|DomainMapping|EventPolicy|EventType)$/;

export function mayTakeEvents(object: StoredObject): boolean {
  if (object.apiVersion === "v1") return object.kind === "Service";
  return isApplication(object) && !WITHOUT_ADDRESS.test(object.kind);
}

/**
 * The uid tells which cluster has an object. Those of the program's components are asked first. The last application on a
 * cluster leaves no component behind, so the providers in the state come next. `failure` is set where an application's
 * object was found nowhere, and some cluster could not be asked.
 */
export async function findOnClusters(objects: StoredObject[]): Promise<{ doomed: Doomed[]; failure?: ClusterError }> {
  const doomed: Doomed[] = [];
  const answered = new Set<string>();
  let missing = objects;
  let failure: ClusterError | undefined;

  const ask = async (connect: () => ClusterClient): Promise<void> => {
    if (missing.length === 0) return;
    try {
      const client = connect();
      if (answered.has(client.server)) return;
      const found = await Promise.all(missing.map((each) => findOn(client, each)));
      answered.add(client.server);
      doomed.push(...found.filter((each) => each !== undefined));
      missing = missing.filter((_, index) => !found[index]);
    } catch (error) {
      failure = asClusterError(error);
    }
  };
  for (const client of clientsOfRun()) await ask(() => client);
  missing = missing.filter(classOf);
  for (const choice of await clustersInState()) await ask(() => clientFor({ choice }));
  return { doomed, failure: missing.length > 0 ? failure : undefined };
}

async function findOn(client: ClusterClient, object: StoredObject): Promise<Doomed | undefined> {
  const live = await client
    .find(object)
    .catch(client.unlessForbidden(`whether a ${object.kind} that is deleted is in use`));
  if (live === FORBIDDEN || !live || live.metadata.uid !== object.uid) return undefined;
  return { ...object, client, addresses: addressesOf(object, live.status), spec: live.spec };
}
