// An application's object as our last write left it. A later difference on the cluster is someone else's edit.
//
// `managedFields` alone cannot tell. It has one owner for the whole list `containers`, and no trace of a removal. Pulumi's
// state has the object only until a refresh. So a component keeps its main object in a secret output, `lastWrite`.
import { type Data, jsonObject } from "../../core/data";
import { ourEntries } from "../../core/managed-fields";
import type { Labels, ManagedFields } from "../../core/objects";

/** What is needed of an object, whether it comes from the cluster or from the state. */
interface Stored {
  metadata: { labels?: Labels; annotations?: Labels; managedFields?: ManagedFields[] };
  spec?: unknown;
}

export interface LastWrite {
  /** When we wrote the object, by the API server's clock. */
  time: string;
  content: Data;
  /** The other tools that had edited the object by then. What they own in `content` is not what we wrote. */
  editors: ManagedFields[];
}

/** The provider's field managers, and this package's. */
const OF_PULUMI = /^(pulumi-(resource-)?kubernetes|(pulumi-)?knative-stack)/;

/** The entries of `managedFields` that Knative has left: the SinkBindings' `webhook`, and whatever keeps the status. */
export function controllersOf({ metadata: { managedFields = [] } }: Stored): ManagedFields[] {
  const ofStatus = managedFields.filter(({ subresource }) => subresource === "status").map(({ manager }) => manager);
  const names = ["controller", "webhook", ...ofStatus.filter((name) => !name.startsWith("kubectl"))];
  return managedFields.filter(({ manager, subresource }) => names.includes(manager) || subresource === "status");
}

/** The entries that a person or another tool has left, such as `kubectl-edit` or `kn`. */
export function editorsOf(object: Stored): ManagedFields[] {
  const controllers = controllersOf(object);
  const { managedFields = [] } = object.metadata;
  return managedFields.filter((entry) => !controllers.includes(entry) && !OF_PULUMI.test(entry.manager));
}

export function asLastWrite(object: Stored): LastWrite {
  const { labels, annotations } = object.metadata;
  const content = { metadata: { labels: withoutToolKeys(labels), annotations: withoutToolKeys(annotations) } };
  return { time: timeOfOurWrite(object), content: { ...content, spec: object.spec }, editors: editorsOf(object) };
}

/** The keys that tell the provider, kubectl or this package how to treat an object, and are nobody's setting. */
const TOOL_KEY = /^(pulumi\.com\/|knative-stack\/|kubectl\.kubernetes\.io\/last-applied-configuration$)/;

export function withoutToolKeys(map: Labels = {}): Labels {
  return Object.fromEntries(Object.entries(map).filter(([key]) => !TOOL_KEY.test(key)));
}

/** Gives `lastWrite` unless we have written the object since. An update that fails writes objects, and keeps its old outputs. */
export function ifCurrent(lastWrite: Partial<LastWrite> | undefined, live: Stored): LastWrite | undefined {
  return lastWrite?.time && lastWrite.time === timeOfOurWrite(live) ? (lastWrite as LastWrite) : undefined;
}

export function parseLastWrite(output: string | undefined): Partial<LastWrite> {
  return jsonObject(output ?? "{}");
}

function timeOfOurWrite({ metadata }: Stored): string {
  const times = ourEntries(metadata).map(({ time = "" }) => time);
  return times.sort().at(-1) ?? "";
}
