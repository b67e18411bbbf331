import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { UNKNOWN } from "../../src/core/unknown";
import { partOf, plan } from "../../src/stack/plan";
import { asNew, onRunning } from "../../src/stack/plan/part";
import { anyArgs } from "../arbitrary-args";

type Part = "serving" | "eventing";

const planned = (part: Part, config, more = {}) => partOf(plan({ [part]: { config }, ...more }), part);
const annotationsOf = (spec) =>
  Object.fromEntries(
    (spec.workloads ?? []).flatMap(({ name, annotations }) => (annotations ? [[name, annotations]] : [])),
  );

/** The same spec as another tool, or the first release, would have written it. */
const unannotated = (spec) => ({ ...spec, workloads: spec.workloads?.map(({ annotations, ...rest }) => rest) });

function restarted(running, component) {
  const [from, to] = [running, onRunning(component, running).spec].map(annotationsOf);
  return Object.keys({ ...from, ...to })
    .filter((name) => JSON.stringify(from[name]) !== JSON.stringify(to[name]))
    .sort();
}

const SERVING = ["activator", "autoscaler", "autoscaler-hpa", "controller", "net-kourier-controller", "webhook"];
const metrics = { observability: { "metrics-protocol": "prometheus" } };
const zap = (level, encoding = "json") => ({ logging: { "zap-logger-config": JSON.stringify({ level, encoding }) } });

// prettier-ignore
describe.each<[string, Part, object, object, string[]]>([
  ["metrics", "serving", {}, metrics, SERVING],
  ["a watched key beside them", "serving", metrics, { observability: { ...metrics.observability, "logging.enable-request-log": true } }, []],
  ["a log level", "serving", zap("info"), { logging: { ...zap("debug").logging, "loglevel.controller": "debug" } }, []],
  ["a log's encoding", "serving", zap("info"), zap("info", "console"), SERVING],
  ["leader election", "serving", {}, { "config-leader-election": { buckets: 2 } }, SERVING.slice(1)],
  ["the mesh", "serving", {}, { network: { "mesh-compatibility-mode": "enabled" } }, ["activator", "autoscaler"]],
  ["internal TLS", "serving", {}, { network: { "system-internal-tls": "Enabled" } }, ["activator", "controller"]],
  ["a second use of cert-manager", "serving", { network: { "auto-tls": "Enabled" } }, { network: { "auto-tls": "Enabled", "cluster-local-domain-tls": "Enabled" } }, []],
  ["Envoy's bootstrap", "serving", {}, { "kourier-bootstrap": { "envoy-bootstrap.yaml": "a: b" } }, ["3scale-kourier-gateway"]],
  ["profiling", "eventing", {}, { observability: { "runtime-profiling": "enabled" } }, ["pingsource-mt-adapter"]],
  ["the one log level that is not watched", "eventing", {}, { logging: { "loglevel.request-reply": "debug" } }, ["request-reply"]],
])("a change of %s", (_, part, before, after, expected) => {
  const [from, to] = [planned(part, before), planned(part, after)];

  it("restarts the workloads that read it at start, both ways", () => {
    expect([restarted(from.spec, to), restarted(to.spec, from)]).toEqual([expected, expected]);
  });

  it("does so too on an install that has no annotations", () => {
    expect([restarted(unannotated(from.spec), to), restarted(unannotated(to.spec), from)]).toEqual([expected, expected]);
  });

  it("restarts nothing in the update after", () => {
    expect(restarted(onRunning(from, unannotated(to.spec)).spec, from)).toEqual([]);
    expect(restarted(unannotated(to.spec), to)).toEqual([]);
  });
});

it("restarts nothing for the keys of 1.19 on a version that does not read them", () => {
  const old = { version: "1.18" };
  expect(restarted(planned("serving", {}, old).spec, planned("serving", metrics, old))).toEqual([]);
});

it("leaves the restart unknown while the value is", () => {
  const { spec } = planned("serving", { observability: { "tracing-endpoint": UNKNOWN } });
  expect(annotationsOf(spec).activator).toEqual({ "knative-stack/config": UNKNOWN });
});

it("renders the same spec again on an install that runs with it", () => {
  const property = fc.property(anyArgs, (args) => {
    for (const component of plan(args).parts) expect(onRunning(component, component.spec).spec).toEqual(component.spec);
  });
  fc.assert(property, { seed: 11, numRuns: 100 });
});

describe("the quick probes of Eventing's controllers", () => {
  const planned = (eventing = {}) => partOf(plan({ version: "1.23", eventing }), "eventing");
  const probed = ({ spec }) => spec.workloads.filter(({ readinessProbes }) => readinessProbes).map(({ name }) => name);

  it("come with a new install, and stay in it", () => {
    const { spec } = asNew(planned());

    expect(probed({ spec }).sort()).toEqual(["eventing-controller", "mt-broker-controller", "pingsource-mt-adapter"]);
    expect(onRunning(planned(), spec).spec).toEqual(spec);
  });

  it("stay when the Operator is handed to someone else", () => {
    const handedOver = partOf(plan({ version: "1.23", operator: { enabled: false } }), "eventing");

    expect(probed(onRunning(handedOver, asNew(planned()).spec))).toHaveLength(3);
    expect(probed(asNew(handedOver))).toEqual([]);
  });

  it("are not added to what runs", () => {
    expect(probed(onRunning(planned(), planned().spec))).toEqual([]);
  });

  it("leave a workload to its own probe, and do not keep that once it is deleted", () => {
    const { spec } = asNew(planned({ workloads: { "eventing-controller": { readinessProbe: { periodSeconds: 2 } } } }));

    expect(spec.workloads?.find(({ name }) => name === "eventing-controller")?.readinessProbes).toEqual([
      { container: "eventing-controller", periodSeconds: 2 },
    ]);
    expect(probed(onRunning(planned(), spec))).not.toContain("eventing-controller");
  });
});
