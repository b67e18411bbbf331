// The stack's planner against that of the last release, from this repository's history. A change that is meant is listed here.
import fc from "fast-check";
import { loadAll } from "js-yaml";
import { expect, it } from "vitest";
import { PARTS } from "../../src/catalog/types";
import { merge } from "../../src/core/merge";
import { UNKNOWN } from "../../src/core/unknown";
import { addressSource } from "../../src/stack/addons";
import { plan } from "../../src/stack/plan";
import { preflight } from "../../src/stack/plan/live/preflight";
import { stepSpec } from "../../src/stack/plan/live/steps";
import { configureDeployment } from "../../src/stack/plan/render/operator-deployments";
import { anyArgs, replaced } from "../arbitrary-args";
import { releaseYaml } from "../sandbox/small-release";
import { lastRelease } from "./last-release";
import { cluster, installed, WE } from "./live";

const before = lastRelease(
  ...["plan/index", "plan/render/operator-deployments", "plan/live/preflight", "plan/live/steps", "addons/index"].map(
    (name) => `stack/${name}`,
  ),
);

const of = fc.constantFrom;
const some = (fields) => fc.record(fields, { requiredKeys: [], noNullPrototype: true });
const flag = fc.boolean();
const buckets = { buckets: 2 };

/** What `anyArgs` leaves out: the other add-ons, settings that restart pods, waivers and mistakes. */
const more = some({
  skipChecks: of(["kubernetes-version"], ["kubernetes-version:any"], ["unknown-workload:a", "not-enabled"]),
  operator: of(
    { enabled: false },
    { version: "1.22" },
    { version: "1.40" },
    { workloads: { "knative-operator": { hostNetwork: true, env: [{ name: "A", value: "b" }] } } },
  ),
  serving: some({
    ingress: of("gateway-api", "contour", "kourier"),
    tls: of({ systemInternal: {} }),
    workloads: of({ a: {} }, { "net-istio-webhook": { replicas: 2 } }),
    config: of(
      { observability: { "metrics-protocol": "grpc" }, "leader-election": buckets },
      { kourier: { "extauthz-host": "a", b: 1 } },
    ),
  }),
  eventing: some({
    sources: some({ ceph: flag, github: flag, kafka: flag, rabbitmq: flag, redis: flag }),
    workloads: of({ "kafka-source-dispatcher": { replicas: 2 } }),
    config: of(
      {
        observability: { "metrics-protocol": "grpc" },
        logging: { "zap-logger-config": "{}" },
        features: { "transport-encryption": "strict" },
      },
      {
        "leader-election": buckets,
        "kafka-leader-election": buckets,
        "leader-election-github": buckets,
        "leader-election-redis": buckets,
      },
    ),
  }),
});
const varied = fc.tuple(anyArgs, more).map(([args, extra]) => ({ version: "1.23", ...merge<any>(args, extra) }));
const withUnknown = fc.tuple(varied, fc.nat()).map(([args, pick]) => replaced(args, pick, UNKNOWN).copy);

const bytesOf = (value) => JSON.stringify(value);

/** Meant: the wording of some messages has changed. */
const verdicts = (problems) =>
  problems.map(({ level, id, path, subject }) => [level, id, path, subject].join(" ")).sort();

it("renders the same bytes for a stack, and finds the same problems", () => {
  const deployments = loadAll(releaseYaml()).filter(({ kind }: any) => kind === "Deployment") as any[];
  const resultOf = (planner, args) => {
    const { parts, namespaces, operator, settings, problems } = planner.plan(args);
    return {
      parts: parts.map(({ name, namespace, roles, spec }) => {
        return { name, namespace, roles, spec: bytesOf(spec), address: planner.addressSource(spec, namespace) };
      }),
      namespaces,
      operator:
        operator &&
        deployments.map((each) =>
          planner.configureDeployment(each, operator, settings.registry, [{ id: "abc", inSecret: false }]),
        ),
      problems: verdicts(problems),
    };
  };
  fc.assert(
    fc.property(fc.oneof(varied, withUnknown), (args) => {
      expect(resultOf({ plan, addressSource, configureDeployment }, args)).toEqual(resultOf(before, args));
    }),
    { seed: 13, numRuns: 200 },
  );
});

it("takes the same steps from one install to another, and refuses the same", () => {
  const resultOf = (planner, args, facts) => {
    const { schedules, problems } = planner.preflight(planner.plan(args), facts, {
      ...WE,
      provider: { ...WE.provider, stamp: WE.provider.reference },
    });
    const writes = schedules.map(({ planned, beforeOperator, steps, mayDifferFromState }) => [
      [...beforeOperator, ...steps].map((step) => [step.purpose, planner.stepSpec(planned, step)]),
      planned.spec,
      mayDifferFromState,
    ]);
    return [bytesOf(writes), verdicts(problems)];
  };
  fc.assert(
    fc.property(varied, varied, flag, flag, (from, to, adopt, sameNamespaces) => {
      if (sameNamespaces) for (const part of PARTS) to[part] = { ...to[part], namespace: from[part]?.namespace };
      const [facts, eventing] = [cluster(from, adopt ? {} : undefined), installed(from, "eventing")];
      facts.resources.push(eventing.live);
      facts.workloads.eventing = eventing.workloads;
      const args = { ...to, adopt };

      expect(resultOf({ plan, preflight, stepSpec }, args, facts)).toEqual(resultOf(before, args, facts));
    }),
    { seed: 14, numRuns: 100 },
  );
});
