// A KafkaSink that has `partitions` and `replicationFactor` deletes its topic when it is deleted, whoever else uses that topic.
// Neither field can be removed first. So each other sink and each source of the topic depends on that sink.
import { describeObject, isSameObject, type ObjectRef, refOf } from "../../core/objects";
import type { Dependency } from "../../core/owned-objects";
import { problem, type Problem } from "../../core/problems";
import { hasUnknown } from "../../core/unknown";
import { apiPath, type ClusterClient } from "../../kube/client";
import { asForbidden, FORBIDDEN } from "../../kube/errors";
import type { AppObject } from "../shared/app";
import { ignored } from "../shared/field-checks";
import type { AppOnCluster, Inspection } from "../shared/kind";
import type { LiveApp } from "../shared/readiness";
import type { KafkaSinkSpec, KafkaSourceSpec } from "../shared/specs";
import { listOnce, topicSizeNote } from "./shared/kafka";

export const SINK_TYPE = { apiVersion: "eventing.knative.dev/v1alpha1", kind: "KafkaSink" };

/** A KafkaSink on the cluster that has one of an application's topics. */
interface OtherSink {
  ref: ObjectRef;
  live: LiveApp<KafkaSinkSpec>;
  /** Whether the two name the same server. Otherwise they may still reach the same Kafka cluster. */
  sharesServer: boolean;
}

export async function inspectSource(
  { main }: AppOnCluster<unknown, KafkaSourceSpec>,
  client: ClusterClient,
): Promise<Inspection> {
  return { dependencies: topicOwners(await findOtherSinks(main, main.spec.topics ?? [], client), "topics") };
}

export async function inspectSink(
  { main }: AppOnCluster<unknown, KafkaSinkSpec>,
  client: ClusterClient,
): Promise<Inspection> {
  const others = await findOtherSinks(main, [main.spec.topic], client);
  const problems = others.flatMap((other) => checkSize(main, other)).slice(0, 1);
  const mayFindTopic = !main.live && makesTopic(main.spec) && problems.length === 0;
  return {
    dependencies: topicOwners(others, "topic"),
    problems,
    note: mayFindTopic ? topicSizeNote(main.kind) : undefined,
  };
}

/** For a sink or a source that is not in the program: whether deleting `sink` deletes its topic. */
export function losesTopicWith(
  sink: KafkaSinkSpec,
  { topic, topics, bootstrapServers }: KafkaSinkSpec & KafkaSourceSpec,
): boolean {
  const hasTopic = [topic, topics].flat().includes(sink.topic);
  return makesTopic(sink) && hasTopic && shareServer(sink.bootstrapServers, bootstrapServers);
}

function makesTopic({ numPartitions, replicationFactor }: KafkaSinkSpec = {}): boolean {
  return numPartitions !== undefined && replicationFactor !== undefined;
}

/** In all namespaces, or else in the application's own. */
async function findOtherSinks(
  main: AppObject<Pick<KafkaSinkSpec, "bootstrapServers">>,
  topics: (string | undefined)[],
  client: ClusterClient,
): Promise<OtherSink[]> {
  const list = (namespace?: string): Promise<LiveApp<KafkaSinkSpec>[]> =>
    listOnce(client, apiPath(SINK_TYPE.apiVersion, "kafkasinks", namespace));
  const all = await list()
    .catch((error: unknown) => asForbidden(error) && list(main.metadata.namespace))
    .catch(client.unlessForbidden("whether the update deletes a topic that is in use"));
  if (all === FORBIDDEN) return [];
  return all
    .filter(({ spec }) => topics.includes(spec?.topic))
    .map((live) => ({
      ref: refOf({ ...SINK_TYPE, metadata: live.metadata }),
      live,
      sharesServer: shareServer(live.spec?.bootstrapServers, main.spec.bootstrapServers),
    }))
    .filter(({ ref }) => !isSameObject(ref, refOf(main)));
}

function shareServer(some: string[] | undefined, others: string[] | undefined): boolean {
  return hostsOf(some).some((host) => hostsOf(others).includes(host));
}

/** `PLAINTEXT://kafka.data.svc.cluster.local:9092` gives `kafka.data`, as `kafka.data:9093` does. */
function hostsOf(servers: string[] = []): string[] {
  return servers
    .flatMap((each) => each.split(","))
    .map((each) => each.trim().replace(/^\w+:\/\/|(\.svc(\..*)?)?:\d+$/g, ""));
}

function topicOwners(others: OtherSink[], path: string): Dependency[] {
  return others
    .filter(({ live }) => makesTopic(live.spec))
    .map(({ ref, sharesServer }) => {
      const unless = sharesServer ? "" : ", unless its servers are those of another Kafka cluster";
      const cause = `this update deletes ${describeObject(ref)}, and that sink deletes this topic with all its records${unless}`;
      const fix = [
        "Keep that sink in the program for as long as the topic is in use. A sink that gets no events runs no pod of its own.",
        `To take it out of the program and leave it on the cluster, first run one update with the resource option retainOnDelete: true. To delete the topic, waive "in-use:${ref.name}".`,
      ];
      const circumstances = sharesServer ? [] : ["likeness" as const];
      const ifDeleted = problem("in-use", { path, cause, fix: fix.join("\n"), subject: ref.name, circumstances });
      return { ref, path, required: false, ifDeleted };
    });
}

/** Kafka's controller takes a topic that exists as it is. An older sink is the only sign on the cluster that one does. */
function checkSize({ spec, live }: AppObject<KafkaSinkSpec>, { ref, live: other, sharesServer }: OtherSink): Problem[] {
  const isOlder = !live || String(other.metadata.creationTimestamp) <= String(live.metadata.creationTimestamp);
  if (!makesTopic(spec) || hasUnknown(spec) || !sharesServer || !isOlder) return [];
  const { numPartitions, replicationFactor } = other.spec ?? {};
  const isSame = numPartitions === spec.numPartitions && replicationFactor === spec.replicationFactor;
  // A sink that only uses the topic may have waited for this one to make it.
  if (makesTopic(other.spec) ? isSame : live) return [];
  const cause = `${describeObject(ref)} has this topic too, and a topic that exists keeps its partitions and its replication factor`;
  return [ignored("partitions", cause, "Remove partitions and replicationFactor, or use another topic.")];
}
