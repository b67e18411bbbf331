// The config keys that Knative's programs read only when they start, from the source of 1.16 to 1.23.
import { ALL_ADDONS } from "../../addons";
import { ANY_KEY, OBSERVABILITY, type StartSetting, TELEMETRY } from "../../model/start-settings";

const LEADER_ELECTION = /^(lease-?duration|renew-?deadline|retry-?period|buckets|map-lease-prefix\..*)$/i;

/** These elect no leader, or are told how by the controller that scales them. */
const LEADERLESS = [
  "activator",
  "job-sink",
  "mt-broker-filter",
  "mt-broker-ingress",
  "pingsource-mt-adapter",
  "request-reply",
];
const OWN_ELECTIONS = ALL_ADDONS.flatMap(({ ownElection }) => ownElection ?? []);
const ELECTED_APART = OWN_ELECTIONS.flatMap(({ readers }) => readers);

/** The TLS switches of `config-network` are not here: each restarts a pod only when it flips, in `restarts.ts`. */
export const START_SETTINGS: StartSetting[] = [
  { ...OBSERVABILITY, keys: TELEMETRY, except: ["request-reply"] },
  { ...OBSERVABILITY, keys: /^runtime-export-interval$/, except: ["request-reply"] },
  { ...OBSERVABILITY, keys: /^runtime-profiling$/, readers: ["pingsource-mt-adapter"] },
  { section: "logging", keys: /^zap-logger-config$/, except: ["request-reply"], watched: /"level"\s*:\s*"\w*"/ },
  { section: "logging", keys: /^(zap-logger-config|loglevel\.request-reply)$/, readers: ["request-reply"] },
  { section: "leader-election", keys: LEADER_ELECTION, except: [...LEADERLESS, ...ELECTED_APART] },
  ...OWN_ELECTIONS.map((election) => ({ ...election, keys: LEADER_ELECTION })),
  {
    section: "network",
    keys: /^(enable-mesh-pod-addressability|mesh-compatibility-mode)$/,
    readers: ["activator", "autoscaler"],
  },
  // The key is watched, but a revision that exists keeps the delay that its scaler was made with.
  { section: "autoscaler", keys: /^scale-down-delay$/, readers: ["autoscaler"] },
  { section: "eventing-integrations-images", keys: ANY_KEY, readers: ["eventing-controller"] },
  { section: "eventing-transformations-images", keys: ANY_KEY, readers: ["eventing-controller"] },
  ...ALL_ADDONS.flatMap(({ startSettings = [] }) => startSettings),
];

export function isReadBy(workload: string, { readers, except = [] }: StartSetting): boolean {
  if (readers) return readers.includes(workload);
  return !except.includes(workload) && !ALL_ADDONS.some(({ foreignPrograms }) => foreignPrograms?.includes(workload));
}
