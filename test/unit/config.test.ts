// What the comparison with Knative's own parsers cannot show: messages, other minors, add-ons and conversions.
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { shippedFor } from "../../src/catalog/bundles";
import { findKey, Flaw } from "../../src/catalog/config/section";
import { CATALOG_MINORS } from "../../src/catalog/releases";
import { PARTS } from "../../src/catalog/types";
import { UNKNOWN } from "../../src/core/unknown";
import { ADDON_NAMES, CONFIG_SECTIONS } from "../../src/stack/addons";
import { sectionName } from "../../src/stack/model/spec";
import { plan } from "../../src/stack/plan";
import { anyConfig } from "../arbitrary-config";
import { eventingSpec, lines, NEXT_MINOR, pinned, servingSpec } from "./support";

const problemsOf = (args) => lines(plan(pinned(args)).problems);
const INGRESS_OF = { istio: "istio", contour: "contour", gateway: "gateway-api" };

/** The problems of one section, given as `part/section`, without the start that their paths share. */
function found(where: string, keys: object, version = "1.23") {
  const [part, section] = where.split("/");
  const on = part === "serving" ? { ingress: INGRESS_OF[section] } : { sources: { kafka: true } };
  const operator = { version: version < "1.16" ? "1.16" : version };
  return problemsOf({ version, operator, [part]: { ...on, config: { [section]: keys } } }).map((line) =>
    line.replace(`${part}.config.${section}`, ""),
  );
}

describe("the tables", () => {
  it("have a row for every key that the parts, the ingresses and Kafka document, in every minor", () => {
    const missing = PARTS.flatMap((part) =>
      CATALOG_MINORS.flatMap((minor) => {
        const { core, addons } = shippedFor(undefined, part, minor);
        const own = (part === "serving" ? ADDON_NAMES.serving : ["kafka"]).flatMap((name) =>
          Object.entries(addons[name]?.configMaps ?? {}),
        );
        return [...Object.entries(core.configMaps), ...own.filter(([name]) => !core.configMaps[name])].flatMap(
          ([name, keys]) =>
            keys
              .filter((key) => !findKey(CONFIG_SECTIONS[part].get(sectionName(name)), key))
              .map((key) => `${minor} ${name} ${key}`),
        );
      }),
    );

    expect(missing).toEqual([]);
  });

  const sections = PARTS.flatMap((part) => [...CONFIG_SECTIONS[part]].map(([name, table]) => ({ part, name, table })));

  it("take their own defaults, and name only keys that they have", () => {
    for (const { name, table } of sections) {
      const rows = Object.entries(table.keys);
      const flawed = rows.filter(
        ([key, row]) => row.default !== undefined && row.kind.read(row.default, { key, minor: 23 }) instanceof Flaw,
      );
      const named = [
        ...(table.rules ?? []).flatMap(({ keys }) => keys),
        ...rows.flatMap(([, row]) => row.onlyWith ?? []),
      ];
      expect([...flawed, ...named.filter((key) => !table.keys[key])], name).toEqual([]);
    }
  });

  it("give a verdict on any value, and none on one that is not known yet", () => {
    const anyCase = fc.oneof(
      ...sections
        .filter(({ table }) => Object.keys(table.keys).length > 0)
        .map(({ part, name, table }) => anyConfig(table, () => true).map((keys) => [`${part}/${name}`, keys] as const)),
    );
    fc.assert(
      fc.property(anyCase, ([where, keys]) => {
        const unknown = Object.fromEntries(Object.keys(keys).map((key) => [key, UNKNOWN]));
        expect(found(where, keys).join()).not.toMatch(/undefined|\[object/);
        expect(found(where, unknown).join()).not.toMatch(/\[(config|ignored|risky)-value\]/);
      }),
      { seed: 14, numRuns: 200 },
    );
  });
});

const gateway = { name: "a", namespace: "b", service: "c.d" };

// prettier-ignore
const FINDINGS: [where: string, keys: object, message: string, version?: string][] = [
  ["serving/gc", { "max-non-active-revisions": 3 }, 'error .max-non-active-revisions: the maximum must not be below the minimum, and here max-non-active-revisions is "3" and min-non-active-revisions is 20 by default.'],
  ["serving/autoscaler", { "stable-window": "2s" }, 'error .stable-window: Serving 1.23 cannot use "2s": it is out of range. [config-value] Use a duration such as "90s" or "1h30m", at least 6s and at most 1h, in whole seconds.'],
  ["serving/observability", { "tracing-protocol": "grpc" }, 'error .tracing-protocol: this protocol needs an endpoint, and here tracing-protocol is "grpc" and tracing-endpoint is not set.'],
  ["serving/observability", { "metrics-protocol": "promethus" }, 'error .metrics-protocol: Serving 1.23 cannot use "promethus". [config-value] Did you mean "prometheus"?'],
  ["serving/network", { "domain-template": "{{.Name}}.{{.Domain}}:8080" }, 'error .domain-template: Serving 1.23 cannot use "{{.Name}}.{{.Domain}}:8080": it gives "name.example.com:8080", which is no host name, so every public route would fail. [config-value] Leave the port out'],
  ["serving/network", { "tag-template": "{{.tag}}" }, 'error .tag-template: Serving 1.23 cannot use "{{.tag}}": there is no field "tag", but .Tag.'],
  ["serving/network", { "tag-template": "{{.Tag}-{{.Name}}" }, 'error .tag-template: Serving 1.23 cannot use "{{.Tag}-{{.Name}}": ".Tag}-{{.Name" is no field, function or variable.'],
  ["serving/network", { "tag-template": "{{lower .Tag}}" }, 'error .tag-template: Serving 1.23 cannot use "{{lower .Tag}}": there is no function "lower"'],
  ["serving/network", { "tag-template": "{{$tag}}" }, 'error .tag-template: Serving 1.23 cannot use "{{$tag}}": it never defines "$tag".'],
  ["serving/network", { "tag-template": "{{(.Tag}}" }, 'error .tag-template: Serving 1.23 cannot use "{{(.Tag}}": its parentheses do not match.'],
  ["serving/network", { "tag-template": "{{if .Tag}}a" }, 'error .tag-template: Serving 1.23 cannot use "{{if .Tag}}a": it has an {{if}} without its {{end}}.'],
  ["serving/network", { "tag-template": "{{if .Tags}}a{{end}}" }, 'error .tag-template: Serving 1.23 cannot use "{{if .Tags}}a{{end}}": there is no field "Tags", but .Tag.'],
  ["serving/network", { "tag-template": "{{if .Tag}}{{.Tags}}{{end}}" }, 'error .tag-template: Serving 1.23 cannot use "{{if .Tag}}{{.Tags}}{{end}}": there is no field "Tags", but .Tag.'],
  ["serving/network", { "tag-template": "{{if .Tag}}a{{else}}{{.Unread}}{{end}}{{.Nam}}" }, 'error .tag-template: Serving 1.23 cannot use "{{if .Tag}}a{{else}}{{.Unread}}{{end}}{{.Nam}}": there is no field "Nam", but .Name.'],
  ["serving/network", { "tag-template": "{{if .Tag}}{{.Tag}}_{{end}}{{.Name}}" }, 'warning .tag-template: Serving 1.23 accepts "{{if .Tag}}{{.Tag}}_{{end}}{{.Name}}", but it gives "tag_name"'],
  ["serving/network", { "tag-template": "{{.Tag -}} _ {{- .Name}}" }, 'warning .tag-template: Serving 1.23 accepts "{{.Tag -}} _ {{- .Name}}", but it gives "tag_name"'],
  ["serving/network", { "tag-template": `{{${"(".repeat(100_000)}` }, 'error .tag-template: Serving 1.23 cannot use "{{((('],
  ["serving/domain", { "a.test": "192.0.2.10" }, 'error ["a.test"]: Serving 1.23 cannot use "192.0.2.10": it must be an object. [config-value] Use "" for all routes'],
  ["serving/deployment", { progressDeadline: 10 }, 'error .progressDeadline: Serving 1.23 cannot use "10": a duration needs a unit.'],
  ["serving/leader-election", { "lease-duration": "15s" }, 'error .lease-duration: no controller starts unless the lease lasts longer than the deadline to renew it, and here lease-duration is "15s" and renew-deadline is 40s by default.'],
  ["serving/tracing", { backend: "zipkin" }, "error .backend: Zipkin needs an endpoint", "1.18"],
  ["serving/kourier", { "extauthz-host": "authz:9000" }, "error .extauthz-host: an authorization service needs its protocol"],
  ["serving/kourier", { "tracing-endpoint": "http://collector" }, 'error .tracing-endpoint: Serving 1.23 cannot use "http://collector". [config-value] Use a URL with a port'],
  ["serving/kourier", { "tracing-endpoint": "http://me:s3cret@collector" }, "error .tracing-endpoint: Serving 1.23 cannot use this value."],
  ["serving/istio", { "external-gateways": [gateway, gateway] }, "error .external-gateways: Serving 1.23 cannot use this value: exactly one gateway must have no labelSelector."],
  ["serving/istio", { "gateway.a.b": "c.d:80" }, 'error ["gateway.a.b"]: Serving 1.23 cannot use "c.d:80". [config-value] Use the host name of a Service.'],
  ["serving/contour", { visibility: { ExternalIP: { class: "a", service: "b/c" } } }, "error .visibility: Serving 1.23 cannot use this value: it needs ExternalIP and ClusterLocal"],
  ["serving/gateway", { "local-gateways": [{ class: "a", gateway: "b" }] }, 'error .local-gateways: Serving 1.23 cannot use this value: gateway and service must each be "namespace/name".'],
  ["eventing/default-ch-webhook", { "default-ch-config": "clusterDefault: InMemoryChannel" }, 'error .default-ch-config: Eventing 1.23 cannot use "clusterDefault: InMemoryChannel": clusterDefault must be an object.'],
  ["eventing/features", { "kreference-group": "on" }, 'error .kreference-group: Eventing 1.13 cannot use "on".', "1.13"],
  ["eventing/kafka-features", { "brokers-topic-template": "{{.Name" }, 'error .brokers-topic-template: Eventing 1.23 cannot use "{{.Name": it has a {{ that no }} closes.'],
  ["eventing/kafka-features", { "brokers.topic.template": "{{end}}" }, 'error ["brokers.topic.template"]: Eventing 1.23 cannot use "{{end}}": it has an {{end}} that belongs to nothing.'],
  ["serving/contour", { visibility: { ExternalIP: { service: "a/b/c" }, ClusterLocal: {} } }, 'error .visibility: Serving 1.23 cannot use this value: a service must be "namespace/name".'],
  ["eventing/kafka-leader-election", { leaseDuration: "5s" }, 'error .leaseDuration: no controller starts unless the lease lasts longer than the deadline to renew it, and here leaseDuration is "5s" and renew-deadline is 10s by default.'],

  ["serving/features", { "kubernetes.podspec-affinity": "true" }, 'warning ["kubernetes.podspec-affinity"]: Serving 1.23 ignores "true". [ignored-value]'],
  ["serving/features", { "secure-pod-defaults": "AllowRootBounded" }, 'warning .secure-pod-defaults: Serving 1.19 ignores "AllowRootBounded".', "1.19"],
  ["serving/deployment", { "registries-skipping-tag-resolving": "a.test b.test" }, 'warning .registries-skipping-tag-resolving: Serving 1.23 ignores "a.test b.test": only commas separate its items.'],
  ["serving/deployment", { queueSidecarImage: "a.test/b" }, 'warning .queueSidecarImage: Serving 1.23 ignores "a.test/b": queue-sidecar-image is set too, and wins.'],
  ["serving/domain", { "a.test": { selecter: { app: "b" } } }, 'warning ["a.test"]: Serving 1.23 ignores a part of this value: it has no field "selecter". [ignored-value] Did you mean "selector"?'],
  ["serving/domain", { "Apps.test": "" }, 'warning ["Apps.test"]: Serving 1.23 accepts "", but its key "Apps.test" then ends the host names of routes. [risky-value]'],
  ["serving/domain", { "config-domain": { "a.test": "" } }, 'warning .config-domain: Serving 1.23 accepts "a.test: \'\'\\n", but its key "config-domain" then ends the host names of routes.'],
  ["serving/kourier", { "extauthz-timeout": "5s" }, 'warning .extauthz-timeout: Serving 1.23 ignores "5s": it reads this key only with extauthz-host.'],
  ["eventing/features", { "transport-encryption": true }, 'warning .transport-encryption: Eventing 1.23 ignores "true": the feature is then off. [ignored-value] Use "strict", "permissive" or "disabled".'],
  ["eventing/sugar", { "trigger-selector": { matchExpressions: [{ key: "a", operator: "in", values: ["b"] }] } }, 'warning .trigger-selector: Eventing 1.23 accepts this value, but "in" is no operator. [risky-value]'],
  ["eventing/kafka-broker-config", { "default.topic.partitions": 0 }, 'warning ["default.topic.partitions"]: Eventing 1.23 accepts "0", but a Broker or a Channel that uses it then fails.'],

  ["eventing/observability", { "metrics.backend-destination": "prometheus" }, 'warning ["metrics.backend-destination"]: this key was retired from config-observability after 1.18. [unknown-config-key] Use metrics-protocol'],
  ["serving/tracing", { "sample-rate": "many" }, "warning .sample-rate: this key was retired from config-tracing after 1.18. [unknown-config-key] Use tracing-sampling-rate in the section observability"],
  ["serving/observability", { "metrics-protocol": "grpc" }, "warning .metrics-protocol: Serving 1.18 does not read this key, which came with 1.19.", "1.18"],
];

it.each(FINDINGS.map(([where, keys, message, version]) => ({ where, keys, message, version })))(
  "$where: $message",
  ({ where, keys, message, version }) => {
    expect(found(where, keys, version).map((line) => line.slice(0, message.length))).toEqual([message]);
  },
);

// prettier-ignore
it.each<[string, object]>([
  ["serving/network", { "domain-template": '{{.Name}}.{{index .Annotations "sub"}}.{{.Domain}}', "tag-template": "{{slice .Tag 0 2}}-{{.Name}}" }],
  ["serving/network", { "domain-template": '{{.Name}}.{{if index .Annotations "sub"}}{{index .Annotations "sub"}}{{else}}{{.Namespace}}{{end}}.{{.Domain}}' }],
  ["serving/network", { "domain-template": '{{if eq "www" .Name -}}\n  {{- .Namespace -}}\n{{else -}}\n  {{- .Name}}.{{.Namespace -}}\n{{end -}}\n.{{.Domain}}' }],
  ["serving/network", { "domain-template": '{{/* }} " */}}{{with .Labels}}{{.team}}{{end}}{{or .Name .Unread}}{{(.Labels).app | printf "%.0s"}}.{{.Domain}}' }],
  ["serving/observability", { "logging.request-log-template": '{"a": {"url": "{{js .Request.RequestURI}}", "code": {{.Response.Code}}}}' }],
  ["serving/gc", { "max-non-active-revisions": 3, "min-non-active-revisions": 1, "retain-since-create-time": "Disabled" }],
  ["serving/deployment", { progressDeadline: "10m" }],
  ["serving/kourier", { "extauthz-host": "authz:9000", "extauthz-protocol": "grpc", "extauthz-pack-as-bytes": true, "listen-ip-addresses": ["0.0.0.0", "::"] }],
  ["serving/istio", { "external-gateways": [gateway, { ...gateway, labelSelector: { matchLabels: { a: "b" } } }] }],
  ["serving/contour", { "timeout-policy-idle": "infinity", "cors-policy": { allowOrigin: ["*"], allowMethods: ["GET"], maxAge: "10m" } }],
  ["serving/gateway", { "external-gateways": [{ class: "a", gateway: "b/c", "supported-features": ["HTTPRouteRequestTimeout"] }] }],
  ["eventing/kafka-broker-config", { "auth.secret.ref.name": "sasl", "default.topic.config.retention.ms": 1000 }],
  ["eventing/features", { "apiserversources-nodeselector-pool": "system" }],
])("%s: nothing is wrong with %j", (where, keys) => {
  expect(found(where, keys)).toEqual([]);
});

it("blames the arg that a key came from, and the raw spec where that wins", () => {
  const [bad, good] = [{ gc: { "min-non-active-revisions": "x" } }, { gc: { "min-non-active-revisions": 1 } }];
  const paths = (serving) => plan(pinned({ serving })).problems.map(({ path }) => path);

  expect(paths({ domainTemplate: "{.Name}}.{{.Domain}}" })).toEqual(["serving.domainTemplate"]);
  expect(paths({ config: good, spec: { config: bad } })).toEqual(["serving.spec.config.gc.min-non-active-revisions"]);
  expect(paths({ config: bad, spec: { config: good } })).toEqual([]);
});

it("counts on no default while a value that may replace it is unknown", () => {
  const config = { gc: { "max-non-active-revisions": 3 } };

  expect(found("serving/gc", { ...config.gc, "min-non-active-revisions": UNKNOWN })).toEqual([]);
  for (const spec of [UNKNOWN, { config: UNKNOWN }, { config: { gc: UNKNOWN } }])
    expect(problemsOf({ serving: { config, spec } })).toEqual([]);
});

it.each(["1.12", NEXT_MINOR])("makes no claim about %s, which the catalog does not know", (version) => {
  const config = { tracing: { backend: "zipkin" }, autoscaler: { "stable-window": "soon", other: 1 } };

  expect(
    problemsOf({
      operator: { enabled: false },
      serving: { version, config, workloads: { "domain-mapping": { replicas: 2 } } },
    }),
  ).toEqual([]);
});

it("does not take a source's old copy of a ConfigMap for Eventing's own", () => {
  const config = { observability: { "metrics.backend-destination": "prometheus" } };

  expect(problemsOf({ eventing: { sources: { redis: true }, config } }).join()).toContain(
    "retired from config-observability after 1.18",
  );
});

it("writes what was plainly meant, in the typed config and the raw one", () => {
  const config = {
    "config-features": { "kubernetes.podspec-affinity": true, "multi-container": false, unheard: true },
    autoscaler: { "enable-scale-to-zero": false },
    deployment: {
      "registries-skipping-tag-resolving": ["a.test:5000", "kind.local"],
      "queue-sidecar-token-audiences": [],
    },
    logging: { "zap-logger-config": { level: "debug" } },
  };
  const written = {
    features: { "kubernetes.podspec-affinity": "enabled", "multi-container": "disabled", unheard: "true" },
    autoscaler: { "enable-scale-to-zero": "false" },
    deployment: { "registries-skipping-tag-resolving": "a.test:5000,kind.local", "queue-sidecar-token-audiences": "" },
    logging: { "zap-logger-config": '{"level":"debug"}' },
  };

  expect(servingSpec({ config }).config).toMatchObject(written);
  expect(servingSpec({ spec: { config } }).config).toMatchObject(written);
  expect(eventingSpec({ config: { features: { "transport-encryption": false } } }).config.features).toEqual({
    "transport-encryption": "disabled",
  });
});
