// The config keys that Knative's programs read only when they start, from the source of 1.16 to 1.23.

export interface StartSetting {
  section: string;
  keys: RegExp;
  /** The workloads that read them at start. */
  readers: (workload: string) => boolean;
  /** The first minor in which they do. */
  from?: number;
  /** A part of the value that the readers do watch. */
  watched?: RegExp;
}

const only =
  (...names: string[]) =>
  (workload: string): boolean =>
    names.includes(workload);

/** The workloads that run a program built on knative.dev/pkg, which is all but Envoy and Kafka's dispatcher. */
const goProgramsBut =
  (...names: string[]) =>
  (workload: string): boolean =>
    ![...names, "3scale-kourier-gateway", "kafka-source-dispatcher"].includes(workload);

/** Before this minor, the keys for metrics and traces had other names, and were watched. */
export const FIRST_WITH_OPENTELEMETRY = 19;

const TELEMETRY = /^(metrics-(protocol|endpoint|export-interval)|tracing-(protocol|endpoint|sampling-rate))$/;
const LEADER_ELECTION = /^(lease-?duration|renew-?deadline|retry-?period|buckets|map-lease-prefix\..*)$/i;
const ANY = /./;

/** They elect no leader, or are told how by the controller that scales them. */
const LEADERLESS = [
  "activator",
  "job-sink",
  "mt-broker-filter",
  "mt-broker-ingress",
  "pingsource-mt-adapter",
  "request-reply",
];

/** The workloads that have a leader-election ConfigMap of their own, by its section. */
const OWN_ELECTION = {
  "kafka-leader-election": ["kafka-controller", "kafka-webhook-eventing"],
  "leader-election-github": ["github-controller-manager"],
  "leader-election-redis": ["redis-controller-manager"],
};

/** The TLS switches of `config-network` are not here: each restarts a pod only when it flips, in `render/restarts.ts`. */
export const START_SETTINGS: StartSetting[] = [
  {
    section: "observability",
    keys: TELEMETRY,
    readers: goProgramsBut("request-reply"),
    from: FIRST_WITH_OPENTELEMETRY,
  },
  {
    section: "observability",
    keys: TELEMETRY,
    readers: only("kafka-source-dispatcher"),
    from: FIRST_WITH_OPENTELEMETRY,
  },
  {
    section: "observability",
    keys: /^runtime-export-interval$/,
    readers: goProgramsBut("request-reply"),
    from: FIRST_WITH_OPENTELEMETRY,
  },
  {
    section: "observability",
    keys: /^runtime-profiling$/,
    readers: only("pingsource-mt-adapter"),
    from: FIRST_WITH_OPENTELEMETRY,
  },

  {
    section: "logging",
    keys: /^zap-logger-config$/,
    readers: goProgramsBut("request-reply"),
    watched: /"level"\s*:\s*"\w*"/,
  },
  { section: "logging", keys: /^(zap-logger-config|loglevel\.request-reply)$/, readers: only("request-reply") },

  {
    section: "leader-election",
    keys: LEADER_ELECTION,
    readers: goProgramsBut(...LEADERLESS, ...Object.values(OWN_ELECTION).flat()),
  },
  ...Object.entries(OWN_ELECTION).map(([section, names]) => ({
    section,
    keys: LEADER_ELECTION,
    readers: only(...names),
  })),

  {
    section: "network",
    keys: /^(enable-mesh-pod-addressability|mesh-compatibility-mode)$/,
    readers: only("activator", "autoscaler"),
  },
  // The key is watched, but a revision that exists keeps the delay that its scaler was made with.
  { section: "autoscaler", keys: /^scale-down-delay$/, readers: only("autoscaler") },

  { section: "kourier", keys: /^extauthz-(host|protocol)$/, readers: only("net-kourier-controller"), from: 19 },
  { section: "kourier-bootstrap", keys: ANY, readers: only("3scale-kourier-gateway") },

  { section: "eventing-integrations-images", keys: ANY, readers: only("eventing-controller") },
  { section: "eventing-transformations-images", keys: ANY, readers: only("eventing-controller") },

  { section: "kafka-source-data-plane", keys: ANY, readers: only("kafka-source-dispatcher") },
  { section: "kafka-config-logging", keys: ANY, readers: only("kafka-source-dispatcher") },
];
