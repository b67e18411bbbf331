// The planners against those of the last release, from this repository's history. A change that is meant is listed here.
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { loadAll } from "js-yaml";
import { afterAll, beforeAll, expect, it } from "vitest";
import { BROKER } from "../../src/apps/eventing/broker";
import { SERVICE } from "../../src/apps/serving";
import { TRIGGER } from "../../src/apps/eventing/trigger";
import { planApp } from "../../src/apps/pipeline/render";
import { PARTS } from "../../src/catalog/types";
import { CHECKS } from "../../src/core/checks";
import { pick, entriesOf, tidy } from "../../src/core/data";
import { merge } from "../../src/core/merge";
import { hasUnknown, UNKNOWN } from "../../src/core/unknown";
import { addressSource } from "../../src/stack/addons";
import { plan } from "../../src/stack/plan";
import { preflight } from "../../src/stack/plan/live/preflight";
import { stepSpec } from "../../src/stack/plan/live/steps";
import { configureDeployment } from "../../src/stack/plan/render/operator-deployments";
import { anyBroker, anyService, anyTrigger } from "../arbitrary-apps";
import { anyArgs, replaced } from "../arbitrary-args";
import { CHECKOUT } from "../sandbox/project";
import { extractRelease, FORMATS } from "../sandbox/released";
import { releaseYaml } from "../sandbox/small-release";
import { cluster, installed, WE } from "./live";

const folder = mkdtempSync(join(tmpdir(), "knative-stack-before-"));
const before: any = {};

beforeAll(async () => {
  extractRelease(FORMATS[2], folder);
  // Both planners get today's catalog, so that a new release of Knative changes neither.
  cpSync(join(CHECKOUT, "src/catalog/data"), join(folder, "src/catalog/data"), { recursive: true });
  const ofStack = ["plan/index", "plan/render/operator-deployments", "plan/live/preflight", "plan/live/steps"];
  for (const name of [...ofStack, "addons/index", "apps/plan/service", "apps/plan/eventing"])
    Object.assign(before, await import(join(folder, "src", `${name}.ts`)));
});
afterAll(() => rmSync(folder, { recursive: true }));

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

/** Meant: with Kafka, each class of Brokers now has its config in the defaults. */
const bytesOf = (value) =>
  JSON.stringify(value, (_, inner) => {
    if (!inner?.source?.kafka?.enabled) return inner;
    const { "br-defaults": meant, ...config } = inner.config ?? {};
    return tidy({ ...inner, config });
  });

/** Meant: these refusals are new, and that of a gap in TLS names its waiver. */
const isMeant = ({ id, path }) =>
  ["unknown-ca", "tls-gap"].includes(id) ||
  (id === "tls-unsupported" && /redirectHttp|transport-encryption/.test(path));

const verdicts = (problems) =>
  problems
    .filter((each) => !isMeant(each))
    .map(({ level, id, path, subject, cause, fix }) => [level, id, path, subject, cause, fix].join(" "))
    .sort();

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
          planner.configureDeployment(each, operator, settings.registry, [
            planner === before ? "abc" : { id: "abc", inSecret: false },
          ]),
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
    const writes = schedules.map(({ planned, beforeOperator, steps, offCourse, mayDifferFromState = offCourse }) => [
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

it.each([
  [SERVICE, "planService", anyService],
  [BROKER, "planBroker", anyBroker],
  [TRIGGER, "planTrigger", anyTrigger],
] as const)(
  "renders the same objects for an application that both accept, and refuses no other: %#",
  (kind, planner, anyApp) => {
    const objectsOf = ({ objects }) =>
      objects.map((object) => pick(object, ["suffix", "path", "apiVersion", "kind", "metadata", "spec"]));
    const errorsOf = ({ problems }) => problems.filter(({ id }) => CHECKS[id].level === "error");
    // Meant: Knative or Kubernetes refused these, or the raw entry had replaced the app.
    const isNew = ({ id, cause }) =>
      ["never-ready", "replaced-container", "reserved"].includes(id) ||
      /another|one port|keeps the port|no volume|required|exclude each other|both a ref|neither an object/.test(cause);
    const withOneUnknown = fc.tuple(anyApp, fc.nat()).map(([args, place]) => replaced(args, place, UNKNOWN).copy);
    fc.assert(
      fc.property(fc.oneof(anyApp, withOneUnknown), (given) => {
        // A delivery without `retry` now keeps the retries that it would have had, so here there are none to keep.
        const context = { name: "app", namespace: "shop", retries: {} };
        const refused = errorsOf(before[planner](given, context)).map(({ path }) => /\w+/.exec(path)?.[0]);
        const args = Object.fromEntries(Object.entries(given).filter(([arg]) => !refused.includes(arg)));
        const [now, then] = [planApp(kind as any, args, context), before[planner](args, context)];
        fc.pre(errorsOf(then).length === 0);

        expect(errorsOf(now).filter((error) => !isNew(error))).toEqual([]);
        const { containers = [] } = then.objects[0].spec.template?.spec ?? {};
        // Meant: the app's container is given its port beside a sidecar, without which Serving refused it.
        const lacksPort = entriesOf(containers).length > 1 && containers.every(({ ports }) => !ports?.length);
        if (errorsOf(now).length === 0 && !lacksPort && !hasUnknown(args))
          expect(objectsOf(now)).toEqual(objectsOf(then));
      }),
      { seed: 15, numRuns: 200 },
    );
  },
);
