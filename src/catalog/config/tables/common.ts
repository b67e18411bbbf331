// The ConfigMaps that every program built on knative.dev/pkg reads.
import { isData, jsonObject } from "../../../core/data";
import { duration, kind, oneOf, orEmpty, text, tolerated, whole } from "../kinds";
import { type Key, key, type Kind, refused, type Section, UNSET } from "../section";

const level = orEmpty(oneOf("debug", "info", "warn", "warning", "error", "dpanic", "panic", "fatal"));

const zapConfig: Kind = {
  ...kind("an object, or its JSON", (value) =>
    Object.keys(jsonObject(value)).length > 0 || /^\s*\{\s*\}\s*$/.test(value)
      ? value
      : refused("it is no JSON object"),
  ),
  spell: (value) => (isData(value) ? JSON.stringify(value) : undefined),
};

/** The keys of `loglevel.` are open, and those of the given programs complete in the editor. */
export function logging(programs: string[], more: Record<string, Key> = {}): Section {
  const levelOf = (program: string): Key => key(level, UNSET, `The least severe messages that ${program} logs.`);
  return {
    about: "What Knative's own programs log.",
    keys: {
      "zap-logger-config": key(
        tolerated(zapConfig, "ignored"),
        UNSET,
        "The settings of the zap logger, such as its encoding.",
      ),
      ...Object.fromEntries(programs.map((name) => [`loglevel.${name}`, { ...levelOf(name), undocumented: {} }])),
      ...more,
    },
    patterns: [[/^loglevel\../, levelOf("a program")]],
  };
}

/** Parsing takes any duration, and client-go then refuses to start an election with the wrong ones. */
export function leaderElection(lease = "60s", renew = "40s", retry = "10s"): Section {
  const timing = (fallback: string, about: string, legacy: string): Key =>
    key(duration(), fallback, about, { legacy, undocumented: {} });
  return {
    about: "How the replicas of a controller share its work.",
    keys: {
      "lease-duration": timing(
        lease,
        "How long the others wait before they take over from a silent leader.",
        "leaseDuration",
      ),
      "renew-deadline": timing(
        renew,
        "How long a leader tries to renew its lease before it gives up.",
        "renewDeadline",
      ),
      "retry-period": timing(retry, "The pause between two attempts to get or renew a lease.", "retryPeriod"),
      buckets: key(
        whole("uint32", { min: 1, max: 10 }),
        "1",
        "Into how many shares the work is split, each with its own leader.",
        { undocumented: {} },
      ),
    },
    patterns: [[/^map-lease-prefix\./, key(text(), UNSET, "Another name for the leases of one reconciler.")]],
    rules: [
      {
        keys: ["lease-duration", "renew-deadline"],
        says: "no controller starts unless the lease lasts longer than the deadline to renew it",
        holds: (leaseDuration: number, deadline: number) => leaseDuration > deadline,
      },
      {
        keys: ["retry-period", "renew-deadline"],
        says: "no controller starts unless the retry period is above zero, and the deadline above 1.2 times that",
        holds: (period: number, deadline: number) => period > 0 && deadline > Math.trunc(1.2 * period),
      },
    ],
  };
}
