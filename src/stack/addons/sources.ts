// The event sources beside Kafka. The kinds of each are those of the CRDs that the Operator bundles for it.
import type { Addon, Prerequisite } from "./addon";

/** For a source that receives its webhooks in a Knative Service. */
const needsServing = (): Prerequisite[] => [
  { what: "Serving", part: "serving", otherwise: "set serving.enabled to true" },
];

export const ceph: Addon = { title: "Ceph", userKinds: ["CephSource"], reconcilesForEver: true };

export const github: Addon = {
  title: "GitHub",
  userKinds: ["GitHubSource", "GitHubBinding"],
  prerequisites: needsServing,
  reconcilesForEver: true,
  ownElection: { section: "leader-election-github", readers: ["github-controller-manager"] },
};

export const gitlab: Addon = {
  title: "GitLab",
  userKinds: ["GitLabSource", "GitLabBinding"],
  prerequisites: needsServing,
};

export const rabbitmq: Addon = {
  title: "RabbitMQ",
  userKinds: ["RabbitmqSource"],
  prerequisites: () => [{ what: "RabbitMQ's Messaging Topology Operator", groups: ["rabbitmq.com"] }],
  reconcilesForEver: true,
};

export const redis: Addon = {
  title: "Redis",
  userKinds: ["RedisStreamSource"],
  reconcilesForEver: true,
  ownElection: { section: "leader-election-redis", readers: ["redis-controller-manager"] },
};
