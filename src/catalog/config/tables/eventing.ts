// Eventing's ConfigMaps. Its webhook checks few of them, so a wrong value shows only when a program next starts.
import { changedIn, matching, oneOf, orEmpty, text, tolerated, whole } from "../kinds";
import { image, labelSelector } from "../kubernetes";
import { type Key, key, type Kind, type Section, type Sections, UNSET } from "../section";
import { template } from "../template";
import { brokerDefaults, channelDefaults, channelTemplate, ISO_DURATION } from "./brokers";
import { leaderElection, logging } from "./common";
import { eventingObservability, tracing } from "./observability";

/** Up to 1.13, no program starts with a word that it does not know. */
function flagOf(...words: string[]): Kind {
  const strict = oneOf(...words);
  const before = { ...strict, read: oneOf(...words, "enabled", "allowed").read };
  return changedIn(14, before, tolerated(strict, "ignored", "the feature is then off"));
}

const flag = (about: string, fallback = "disabled"): Key =>
  key(flagOf("enabled", "allowed", "disabled"), fallback, about);

const authorizationMode = tolerated(oneOf("allow-same-namespace", "allow-all", "deny-all"), "ignored");
const isoDuration = tolerated(
  matching('an ISO 8601 duration such as "PT30S"', ISO_DURATION),
  "risky",
  "a RequestReply with no timeout of its own is then refused",
);

const features: Section = {
  about: "Feature flags.",
  keys: {
    "transport-encryption": key(
      flagOf("strict", "permissive", "disabled"),
      "disabled",
      "Whether Brokers and Channels take events over HTTPS only, over both, or over HTTP only. It needs cert-manager.",
    ),
    "authentication-oidc": flag("Whether senders of events prove who they are with a token."),
    "default-authorization-mode": key(
      authorizationMode,
      "allow-same-namespace",
      "Who may send to an object that no EventPolicy covers, under `authentication-oidc`.",
    ),
    "oidc-discovery-base-url": key(
      text("a URL"),
      "https://kubernetes.default.svc",
      "Where the keys of those tokens are looked up.",
      { undocumented: { from: 16 } },
    ),
    "cross-namespace-event-links": flag(
      "Whether a Trigger or a Subscription may use a Broker or a Channel of another namespace.",
    ),
    "delivery-retryafter": flag("Whether a delivery may set `retryAfterMax`, and so follow a `Retry-After` header."),
    "delivery-timeout": flag("Whether a delivery may set `timeout`.", "enabled"),
    "eventtype-auto-create": flag("Whether an EventType is made for each type of event that is seen."),
    "kreference-group": flag("Whether a reference may name a `group` in place of an `apiVersion`."),
    "kreference-mapping": flag("Whether the section `kreference-mapping` is used."),
    "new-apiserversource-filters": flag("Whether an ApiServerSource may set `filters`."),
    "new-trigger-filters": flag("Whether a Trigger may set `filters`. From 1.15 it always may.", "enabled"),
    "requestreply-default-timeout": key(isoDuration, "PT30S", "How long a RequestReply waits for its reply.", {
      undocumented: { from: 17 },
    }),
  },
  patterns: [
    [
      /^apiserversources-nodeselector-./,
      key(text("a label value"), UNSET, "A label that the nodes of ApiServerSources must have.", {
        undocumented: { from: 14 },
      }),
    ],
  ],
};

function images(about: string, names: string): Section {
  const rows = names
    .split(" ")
    .map((name) => [name, key(image, UNSET, `The image of ${name}. Left out, it is the release's own.`)]);
  return { about, keys: Object.fromEntries(rows) as Section["keys"] };
}

export const EVENTING_SECTIONS: Sections = {
  "br-defaults": {
    about: "What a Broker gets where its own spec says nothing.",
    keys: {
      "default-br-config": key(
        brokerDefaults,
        UNSET,
        "The class, config and delivery of Brokers, for the cluster and by namespace. Left out, they use in-memory channels and retry ten times.",
      ),
    },
  },
  "br-default-channel": {
    about: "The Channel behind a Broker of the class MTChannelBasedBroker.",
    keys: {
      "channel-template-spec": key(
        channelTemplate,
        UNSET,
        "The kind and spec of that Channel. Left out, it is an InMemoryChannel.",
        { legacy: "channelTemplateSpec", shipped: true },
      ),
    },
  },
  "default-ch-webhook": {
    about: "What stands behind a Channel that names no kind.",
    keys: {
      "default-ch-config": key(
        channelDefaults,
        UNSET,
        "The kind and spec of Channels, for the cluster and by namespace. Left out, they are InMemoryChannels.",
      ),
    },
  },
  "eventing-integrations-images": images(
    "The images of IntegrationSources and IntegrationSinks.",
    "aws-ddb-streams-source aws-eventbridge-sink aws-s3-sink aws-s3-source aws-sns-sink aws-sqs-sink aws-sqs-source jsonata-transformer log-sink timer-source",
  ),
  "eventing-transformations-images": images("The images of EventTransforms.", "transform-jsonata"),
  features,
  "imc-event-dispatcher": {
    about: "The connections of the in-memory channel's dispatcher.",
    keys: {
      MaxIdleConnections: key(whole("int64"), "1000", "How many idle connections it keeps in all."),
      MaxIdleConnectionsPerHost: key(whole("int64"), "100", "How many idle connections it keeps to one subscriber."),
    },
  },
  "kreference-mapping": {
    about: "The addresses of kinds that have none of their own. Each key is `Kind.version.group`.",
    keys: {},
    patterns: [
      [
        /./,
        key(tolerated(template("a Go template of a URL"), "risky"), UNSET, "The address of an object of this kind."),
      ],
    ],
  },
  "leader-election": leaderElection(),
  logging: logging(["controller", "webhook"], {
    "klog-verbosity": key(
      tolerated(orEmpty(whole("int64", { min: 0, max: 9 })), "ignored"),
      "0",
      "How much Kubernetes' client library logs.",
    ),
  }),
  observability: eventingObservability,
  "ping-defaults": {
    about: "Limits for PingSources.",
    keys: {
      "data-max-size": key(
        whole("int64"),
        "-1",
        "The most bytes that a PingSource may send. With -1 there is no bound.",
        { legacy: "dataMaxSize" },
      ),
    },
  },
  sugar: {
    about: "Where Eventing makes a Broker by itself.",
    keys: {
      "namespace-selector": key(labelSelector, "", "The namespaces that get a Broker called `default`."),
      "trigger-selector": key(labelSelector, "", "The Triggers whose Broker is made if it is missing."),
    },
  },
  tracing,
};
