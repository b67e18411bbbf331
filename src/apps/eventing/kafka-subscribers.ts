// The checks of a Trigger or a Subscription whose Broker or channel keeps its events in Kafka.
//
// Each has a consumer group, in which Kafka notes how far it has read. The group is deleted with its object, and a new object's
// group starts at the topic's end. So the events that still wait for the old object never arrive. No order of writes helps, as
// nothing on the cluster tells whether any event waits.
import { type Data, pick, sameData } from "../../core/data";
import { describeObject, isSameObject, type ObjectRef, refOf } from "../../core/objects";
import type { Dependency } from "../../core/owned-objects";
import { ANNOTATIONS } from "../../core/ownership";
import { problem, type Problem } from "../../core/problems";
import { hasUnknown } from "../../core/unknown";
import { apiPath, type ClusterClient } from "../../kube/client";
import type { AppObject } from "../shared/app";
import type { AppOnCluster, Inspection } from "../shared/kind";
import type { LiveApp } from "../shared/readiness";
import { referencesIn } from "../shared/references";
import type { SubscriptionSpec, TriggerSpec } from "../shared/specs";
import { withNamespaces } from "../shared/stored";
import { checkKafkaDelivery, isOnKafka, listOnce } from "./shared/kafka";

type Spec = Pick<TriggerSpec, "broker" | "delivery"> & Pick<SubscriptionSpec, "channel"> & Data;

export async function inspectKafkaSubscriber(
  app: AppOnCluster<unknown, Spec>,
  client: ClusterClient,
): Promise<Inspection> {
  const { main, facts } = app;
  const moves = await checkMoves(app, client);
  const ignored = [...checkKafkaDelivery(main.spec.delivery, "delivery", main.kind)];
  const isNew = !main.live && !facts.previous;
  const source = sourceOf(main);
  if (!source || (ignored.length === 0 && !isNew)) return { problems: moves };

  const found = await isOnKafka(client, source)
    .then(async (isKafka) => isKafka && { dependencies: isNew ? await findLookalikes(main, source, client) : [] })
    .catch(client.unlessForbidden("whether a new Trigger or Subscription takes the place of one on Kafka"));
  return typeof found === "object" ? { ...found, problems: [...moves, ...ignored] } : { problems: moves };
}

/** The Broker or channel that an object takes its events from. Undefined while that is not known. */
function sourceOf({ metadata, spec = {} }: { metadata: { namespace?: string }; spec?: Spec }): ObjectRef | undefined {
  const channel = spec.channel ?? { apiVersion: "eventing.knative.dev/v1", kind: "Broker", name: spec.broker };
  const [found] = referencesIn({ channel }, "", String(metadata.namespace));
  return found && !hasUnknown(found.ref) ? found.ref : undefined;
}

async function checkMoves(
  { main, previousObjects }: AppOnCluster<unknown, Spec>,
  client: ClusterClient,
): Promise<Problem[]> {
  const field = main.spec.channel ? "channel" : "broker";
  const [before, after] = [main.live && sourceOf(main.live), sourceOf(main)];
  const problems: Problem[] = [];
  // Even another spelling of the same channel replaces a Subscription.
  const isReplaced = before && after && !sameData(main.live?.spec?.[field], asStored(main, before)[field]);
  if (isReplaced && (await isOnKafka(client, before)))
    problems.push(lostBacklog(refOf(main), field, `another ${field} replaces`, "Leave it as it is."));

  for (const ref of previousObjects.filter(({ kind }) => kind === main.kind)) {
    const previous = await client.find<LiveApp<Spec>>(ref);
    const source = previous && !previous.metadata.annotations?.[ANNOTATIONS.retained] && sourceOf(previous);
    if (!source || !(await isOnKafka(client, source))) continue;
    const path = ref.name === main.metadata.name ? "namespace" : "name";
    problems.push(lostBacklog(ref, path, `another ${path} deletes`, `Keep its ${path}, with ${path}: "${ref[path]}".`));
  }
  return problems;
}

/** The planned spec as the plan will write it. A channel's namespace is left out there, unless the running object has it. */
function asStored({ spec, live }: AppObject<Spec>, before: ObjectRef): Spec {
  const { namespace, ...channel } = spec.channel ?? {};
  return namespace === before.namespace && !live?.spec?.channel?.namespace ? { ...spec, channel } : spec;
}

/**
 * A resource that is renamed with no alias looks like a new one, and only the program's end shows that the old one is gone.
 * So a new object depends on each that does the same job.
 */
async function findLookalikes(main: AppObject<Spec>, source: ObjectRef, client: ClusterClient): Promise<Dependency[]> {
  const { apiVersion, kind, metadata } = main;
  const namespace = String(metadata.namespace);
  const others = await listOnce<LiveApp<Spec>>(client, apiPath(apiVersion, `${kind.toLowerCase()}s`, namespace));
  return others.flatMap((other) => {
    const otherSource = sourceOf(other);
    const owner = other.metadata.annotations?.[ANNOTATIONS.owner];
    if (!owner || !otherSource || !isSameObject(otherSource, source)) return [];
    const agreeIn = (...fields: string[]): boolean =>
      sameData(
        withNamespaces(pick(main.spec, fields), namespace),
        withNamespaces(pick(other.spec ?? {}, fields), namespace),
      );
    const hasFilter = !sameData(pick(main.spec, ["filter", "filters"]), {});
    const isRenamed = agreeIn("filter", "filters") && (hasFilter || agreeIn("subscriber"));
    if (!isRenamed && !agreeIn("subscriber")) return [];

    const ref = refOf({ apiVersion, kind, metadata: other.metadata });
    const keep = `If you renamed the component, give it name: "${ref.name}" and the resource option aliases: [${JSON.stringify(owner)}].`;
    const refusal = lostBacklog(ref, "name", `this ${kind} is new, and the same update deletes`, keep);
    return {
      ref,
      path: "name",
      required: false,
      ifDeleted: { ...refusal, circumstances: isRenamed ? [] : ["likeness"] },
    };
  });
}

function lostBacklog(ref: ObjectRef, path: string, edit: string, keep: string): Problem {
  const cause = `${edit} ${describeObject(ref)} with its consumer group, so the events that wait for it in Kafka would never arrive`;
  const fix = [
    keep,
    `Or add the new ${ref.kind} as a second component, and remove the old one in a later update, once its consumer group has no lag.`,
    `If no event waits and none is sent, waive "unsafe-move:${ref.name}" for one update.`,
  ];
  return problem("unsafe-move", { path, cause, fix: fix.join("\n"), subject: ref.name });
}
