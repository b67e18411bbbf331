// Serving's config-defaults and config-deployment: what a Revision's pods are made of.
import type { Labels } from "../../../core/objects";
import { quote } from "../../../core/text";
import {
  boolean,
  checked,
  commaSeparated,
  duration,
  exactly,
  matching,
  oneOf,
  orEmpty,
  quantity,
  text,
  tolerated,
  trimmed,
  whole,
  wholeSeconds,
  word,
} from "../kinds";
import { image, isDnsLabel, isSubdomain, labelsFlaw } from "../kubernetes";
import { Flaw, type Key, key, type Kind, notAbove, refused, risky, type Rule, type Section, UNSET } from "../section";
import { EVERY_ENTRY, metadata, NO_ENTRIES, template } from "../template";
import { fields, mapOf, yaml } from "../yaml";

/** Each resource by its name in a key, and in the older name of a key. */
const RESOURCES = { cpu: "CPU", memory: "Memory", "ephemeral-storage": "EphemeralStorage" };

function resourceKeys(prefix: string, whose: string, legacyPrefix?: string): Record<string, Key> {
  const rows = Object.entries(RESOURCES).flatMap(([resource, old]) =>
    Object.entries({ request: "Request", limit: "Limit" }).map(([side, oldSide]) => {
      const name = `${prefix}-${resource}-${side}`;
      const fallback = name === "queue-sidecar-cpu-request" ? "25m" : UNSET;
      const legacy = legacyPrefix && `${legacyPrefix}${old}${oldSide}`;
      return [name, key(quantity, fallback, `The ${resource} ${side} of ${whose}.`, { legacy })];
    }),
  );
  return Object.fromEntries(rows) as Record<string, Key>;
}

/** Kubernetes refuses the pods of each Revision that gets both values. */
function resourceRules(prefix: string): Rule[] {
  return Object.keys(RESOURCES).map((name) =>
    notAbove(`${prefix}-${name}-request`, `${prefix}-${name}-limit`, "risky"),
  );
}

const containerName = template("a Go template over the Service's metadata, such as {{.Name}}", (render) => {
  const bare = render(metadata("", "", NO_ENTRIES));
  const name = render(metadata("name", "namespace", EVERY_ENTRY));
  if (bare instanceof Flaw) return bare;
  return (
    typeof name === "string" && !isDnsLabel(name) && risky(`it gives ${quote(name)}, which no container can be called`)
  );
});

const seconds = whole("int64");

export const defaults: Section = {
  about: "What a Knative Service gets where its own spec says nothing.",
  keys: {
    "revision-timeout-seconds": key(seconds, "300", "How long a request may take."),
    "max-revision-timeout-seconds": key(seconds, "600", "The longest timeout that a Service may ask for."),
    "revision-response-start-timeout-seconds": key(
      seconds,
      UNSET,
      "How long an app may take to start its answer. Left out, it is the request's timeout.",
    ),
    "revision-idle-timeout-seconds": key(
      seconds,
      "0",
      "How long an answer may go without a byte. With 0 there is no bound.",
    ),
    ...resourceKeys("revision", "an app's container"),
    "container-name-template": key(containerName, "user-container", "The name of a container that has none."),
    "init-container-name-template": key(
      containerName,
      "init-container",
      "The name of an init container that has none.",
    ),
    "container-concurrency": key(
      whole("int64", { min: 0 }),
      "0",
      "The most requests that one pod gets at once. With 0 there is no bound.",
    ),
    "container-concurrency-max-limit": key(
      whole("int64", { min: 1 }),
      "1000",
      "The highest such bound that a Service may ask for.",
    ),
    "allow-container-concurrency-zero": key(boolean, "true", "Whether a Service may ask for no such bound."),
    "enable-service-links": key(
      tolerated(oneOf("true", "false", "default"), "ignored", "Kubernetes' default then applies"),
      "false",
      "Whether pods get environment variables for the Services of their namespace.",
    ),
  },
  rules: [
    notAbove("revision-timeout-seconds", "max-revision-timeout-seconds"),
    ...["revision-response-start-timeout-seconds", "revision-idle-timeout-seconds"].map((name) => ({
      ...notAbove(name, "revision-timeout-seconds"),
      holds: (part: number, timeout: number) => !(part > 0 && part > timeout),
    })),
    notAbove("container-concurrency", "container-concurrency-max-limit"),
    ...resourceRules("revision"),
  ],
};

type RuntimeClasses = Record<string, { selector?: Labels } | undefined> | undefined;

const runtimeClasses = yaml<RuntimeClasses>(
  "an object with a selector of labels for each RuntimeClass",
  mapOf(fields({ selector: mapOf("text") })),
  (classes) =>
    Object.entries(classes ?? {})
      .map(([name, entry]) =>
        isSubdomain(name) ? labelsFlaw(entry?.selector) : refused(`no RuntimeClass can be called ${quote(name)}`),
      )
      .find(Boolean),
);

const forQueueTls = (base: Kind): Kind =>
  tolerated(base, "risky", "a queue-proxy that serves TLS cannot start with it");
const tlsVersion = forQueueTls(trimmed(exactly("1.2", "1.3")));
const cipherSuite = orEmpty(matching("the name of a cipher suite, as Go spells it", /^TLS_[A-Z\d_]+$/));
const curve = orEmpty(
  exactly("X25519", "X25519MLKEM768", "P-256", "P-384", "P-521", "CurveP256", "CurveP384", "CurveP521"),
);

export const deployment: Section = {
  about: "How Serving makes the Deployment of a Revision, with its queue-proxy.",
  keys: {
    "queue-sidecar-image": key(
      checked(image, (value) => value === "" && refused()),
      UNSET,
      "The image of the queue-proxy. Left out, it is the release's own.",
      { legacy: "queueSidecarImage", shipped: true },
    ),
    "registries-skipping-tag-resolving": key(
      commaSeparated(word("the host of a registry")),
      "kind.local,ko.local,dev.local",
      "The registries whose tags Serving does not resolve to digests.",
      { legacy: "registriesSkippingTagResolving" },
    ),
    "digest-resolution-timeout": key(
      duration({ above: "0s" }),
      "10s",
      "How long a registry may take to resolve a tag.",
      { legacy: "digestResolutionTimeout" },
    ),
    "progress-deadline": key(
      wholeSeconds({ above: "0s" }),
      "600s",
      "How long a new Revision may take to become ready.",
      { legacy: "progressDeadline" },
    ),
    ...resourceKeys("queue-sidecar", "the queue-proxy", "queueSidecar"),
    "queue-sidecar-token-audiences": key(
      commaSeparated(word("an audience")),
      "",
      "The audiences for which the queue-proxy gets a token.",
    ),
    "queue-sidecar-rootca": key(text("a certificate in PEM"), "", "A CA for the queue-proxy's extensions to trust."),
    "queue-sidecar-tls-min-version": key(
      tlsVersion,
      UNSET,
      "The oldest TLS that the queue-proxy serves. Left out, it is 1.3.",
    ),
    "queue-sidecar-tls-max-version": key(tlsVersion, UNSET, "The newest TLS that the queue-proxy serves."),
    "queue-sidecar-tls-cipher-suites": key(
      forQueueTls(commaSeparated(cipherSuite)),
      "",
      "The cipher suites of the queue-proxy for TLS 1.2.",
    ),
    "queue-sidecar-tls-curve-preferences": key(
      forQueueTls(commaSeparated(curve)),
      "",
      "The key exchanges of the queue-proxy.",
    ),
    "default-affinity-type": key(
      exactly("prefer-spread-revision-over-nodes", "none"),
      "prefer-spread-revision-over-nodes",
      "Whether the pods of a Revision with no affinity of its own prefer different nodes.",
    ),
    "runtime-class-name": key(
      trimmed(runtimeClasses),
      "",
      "Which RuntimeClass the pods get, by the labels of their Service.",
    ),
    "pod-is-always-schedulable": key(
      boolean,
      "false",
      "Whether a pod that has no node yet is waited for, as under a cluster autoscaler, and not reported.",
    ),
  },
  rules: resourceRules("queue-sidecar"),
};
