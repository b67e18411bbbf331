// The planner against itself as it was before `model/` and `addons/` existed, from this repository's history.
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { loadAll } from "js-yaml";
import { afterAll, beforeAll, expect, it } from "vitest";
import { addressSource } from "../../src/addons";
import { UNKNOWN } from "../../src/args/unknown";
import { PARTS } from "../../src/catalog/types";
import { merge } from "../../src/model/data";
import { isError } from "../../src/model/judge";
import { plan } from "../../src/plan";
import { preflight } from "../../src/plan/live/preflight";
import { stepSpec } from "../../src/plan/live/steps";
import { configureDeployment } from "../../src/plan/render/operator-deployments";
import { anyArgs, replaced } from "../arbitrary-args";
import { cluster, installed, WE } from "./live";
import { releaseYaml } from "./support";

const CHECKOUT = join(__dirname, "../..");
const folder = mkdtempSync(join(tmpdir(), "knative-stack-before-"));
const before: any = {};

beforeAll(async () => {
  const move = "git log -1 --format=%H --diff-filter=D --no-renames -- src/plan/problems.ts";
  execFileSync("sh", ["-c", `git archive "$(${move})^" src | tar -x -C "$0"`, folder], { cwd: CHECKOUT });
  // Both planners get today's catalog, so that a new release changes neither. Its key for add-ons was `plugins`,
  // it had no data planes, and of an autoscaler it said only that there is one.
  const data = "src/catalog/data";
  cpSync(join(CHECKOUT, data), join(folder, data), { recursive: true });
  const rewrite = (name, edit) =>
    writeFileSync(join(folder, data, name), edit(readFileSync(join(CHECKOUT, data, name), "utf8")));
  rewrite("releases.json", (text) => text.replaceAll('"addons":', '"plugins":').replace(/,"kafka-\w+":"\w+"/g, ""));
  rewrite("pieces.json", (text) => text.replaceAll('"autoscaler":', '"autoscaled":'));
  symlinkSync(join(CHECKOUT, "node_modules"), join(folder, "node_modules"));
  for (const name of [
    "index",
    "problems",
    "address",
    "render/operator",
    "live/preflight",
    "live/situation",
    "live/steps",
  ])
    Object.assign(before, await import(join(folder, "src/plan", `${name}.ts`)));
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

/** The checks that only one of the two planners has, and the one whose advice has been put right since. */
const NEWER_CHECKS =
  /^(config-value|ignored-value|risky-value|broker-class|unmatched-container|host-port|node-port|unknown-config-key|unreached-manifest|immutable-job)$/;

/** A meant change: with Kafka on, a default class that may be Kafka's gets Kafka's config. */
const mayDefaultToKafka = ({ eventing }: any) =>
  eventing?.sources?.kafka === true && ["Kafka", UNKNOWN].includes(eventing.defaultBrokerClass);

/** Leaves out the other meant change to a spec: `request-reply` now gets the part's replicas. */
const bytesOf = (value) =>
  JSON.stringify(value, (key, inner) => {
    if (key !== "workloads") return inner;
    const rest = inner.flatMap((each) => {
      const { replicas, ...others } = each;
      return each.name !== "request-reply" ? [each] : Object.keys(others).length > 1 ? [others] : [];
    });
    return rest.length > 0 ? rest : undefined;
  });

const verdicts = (problems, isRefusal) =>
  problems
    .filter(({ id }) => !NEWER_CHECKS.test(id))
    .map((each) => [isRefusal(each), each.id, each.path, each.subject, each.cause, each.fix].join(" "))
    .map((text) => text.replace("If that is what you want, add", "Set its maxReplicas too, or add"))
    .sort();

/** An add-on's own checks run only while it is on. While it is off, `not-enabled` says all there is to say. */
const withoutSettingsOfWhatIsOff = (args) =>
  !plan(args).problems.some(({ id, path }) => id === "not-enabled" && /^serving\.\w+$/.test(path)) &&
  !(args.skipChecks?.includes("not-enabled") && args.serving?.ingress);

it("renders the same bytes, and finds the same problems", () => {
  const deployments = loadAll(releaseYaml()).filter(({ kind }: any) => kind === "Deployment") as any[];
  fc.assert(
    fc.property(fc.oneof(varied, withUnknown), (args) => {
      fc.pre(!mayDefaultToKafka(args));
      const [old, now] = [before.plan(args), plan(args)];

      expect(
        now.parts.map(({ name, namespace, roles, spec }) => [
          name,
          namespace,
          roles,
          bytesOf(spec),
          addressSource(spec, namespace),
        ]),
      ).toEqual(
        old.components.map(({ name, namespace, roles, spec }) => [
          name,
          namespace.name,
          roles,
          bytesOf(spec),
          before.addressSource(spec, namespace.name),
        ]),
      );
      expect(now.namespaces).toEqual(old.parts.map(({ part, namespace }) => ({ part, ...namespace })));
      const configured = (configure, { operator, settings }) =>
        operator && deployments.map((each) => configure(each, operator, settings.registry, ["abc"]));
      expect(configured(configureDeployment, now)).toEqual(configured(before.configureDeployment, old));
      if (withoutSettingsOfWhatIsOff(args))
        expect(verdicts(now.problems, isError)).toEqual(verdicts(old.problems, before.isError));
    }),
    { seed: 13, numRuns: 200 },
  );
});

it("takes the same steps from one install to another, and refuses the same", () => {
  fc.assert(
    fc.property(varied, varied, flag, flag, (from, to, adopt, sameNamespaces) => {
      fc.pre(!mayDefaultToKafka(to));
      if (sameNamespaces) for (const part of PARTS) to[part] = { ...to[part], namespace: from[part]?.namespace };
      const [facts, eventing] = [cluster(from, adopt ? {} : undefined), installed(from, "eventing")];
      facts.resources.push(eventing.live);
      facts.workloads.eventing = eventing.workloads;

      // With a subject, this waiver set the variable on the pods and left the check on. Now it does both or neither.
      const skipChecks = to.skipChecks?.map((waiver) => waiver.replace("kubernetes-version:any", "kubernetes-version"));
      const old = before.onCluster(before.plan({ ...to, adopt, skipChecks }), facts);
      const now = preflight(plan({ ...to, adopt }), facts, WE);

      const oldWrites = old.components.flatMap((planned) => {
        const live = before.liveResource(facts, planned);
        const steps = live ? before.planSteps(planned, live, facts.workloads[planned.part]) : [];
        return live
          ? [
              [
                steps.map((step) => [step.purpose, before.stepSpec(planned, step)]),
                planned.spec,
                before.isOffCourse(planned, live),
              ],
            ]
          : [];
      });
      const writes = now.schedules.map(({ planned, beforeOperator, steps, offCourse }) => [
        [...beforeOperator, ...steps].map((step) => [step.purpose, stepSpec(planned, step)]),
        planned.spec,
        offCourse,
      ]);
      expect(bytesOf(writes)).toBe(bytesOf(oldWrites));
      expect(verdicts(now.problems, isError)).toEqual(
        verdicts(before.preflight({ ...WE, plan: old, facts }), before.isError),
      );
    }),
    { seed: 14, numRuns: 100 },
  );
});
