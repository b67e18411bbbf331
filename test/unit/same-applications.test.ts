// The applications' pipeline against the planner of the last release: the same objects, names of children, dependencies and
// refusals. Meant: the wording of messages is not compared, and service/contents.test.ts has a secret in reordered sidecars.
import fc from "fast-check";
import { expect, it } from "vitest";
import { APP_KINDS } from "../../src/apps/kinds";
import { keyOf, NOTHING_OBSERVED, onCluster } from "../../src/apps/pipeline/observed";
import { parse } from "../../src/apps/pipeline/parse";
import { render } from "../../src/apps/pipeline/render";
import { commonDependencies } from "../../src/apps/shared/references";
import { CHECKS } from "../../src/core/checks";
import { pick } from "../../src/core/data";
import { mapAt } from "../../src/core/marks";
import { FIELD_MANAGER } from "../../src/core/ownership";
import { childName } from "../../src/core/roles";
import { UNKNOWN } from "../../src/core/unknown";
import { anyBroker, anyService, anyTrigger } from "../arbitrary-apps";
import { replaced } from "../arbitrary-args";
import { anyEventingEdit, anyEventingManifest } from "../arbitrary-events";
import { anyServingConfig, anyTypedArgs } from "../arbitrary-services";
import { lastRelease } from "./last-release";
import { planApp } from "./pipeline";

const before = lastRelease("apps/plan", "apps/needs", "apps/kinds/index");

const of = fc.constantFrom;
const some = (fields) => fc.record(fields, { requiredKeys: [], noNullPrototype: true });

/** One run of a program. `stack` is what its KnativeStack tells, and `live` is null on a cluster that lacks the object. */
interface Run {
  kind: string;
  args: object;
  masked?: object;
  stack?: object;
  live?: any;
  contentNames?: object;
}

const recordOf = (kinds, kind: string) => kinds.find((each) => each.kind === kind);

/** A cluster with the first two revisions of a Service, and with nothing else. */
const client = {
  find: async ({ kind, name }) =>
    kind === "Revision" && /0[12]$/.test(name) ? { metadata: {}, spec: { serviceAccountName: name } } : undefined,
  list: async () => [],
  resourceOf: async () => "workloads",
  discover: async () => [{ kind: "Pod", name: "pods", namespaced: true }],
  unlessForbidden: () => (error) => Promise.reject(error),
} as any;

/**
 * Meant: a Service notes its traffic, and with a liveness probe the id of its release. So each running Service here is one of
 * the last release, which has neither. And an object of any kind notes which of its paths are secret.
 */
function withoutNote(object) {
  const {
    "knative-stack/traffic": note,
    "knative-stack/release": id,
    "knative-stack/secret": paths,
    ...others
  } = object.metadata.annotations ?? {};
  const annotations = Object.keys(others).length > 0 ? others : undefined;
  return { ...object, metadata: { ...object.metadata, annotations } };
}

function outcome(objects, contents, problems, dependencies) {
  const isRefused = problems.some(({ id }) => CHECKS[id].level === "error");
  return JSON.parse(
    JSON.stringify({
      problems: [...new Set(problems.map(({ id, path, subject }) => [id, path, subject].join(" ")))].sort(),
      isRefused,
      objects: objects.map((object) =>
        pick(withoutNote(object), ["name", "path", "apiVersion", "kind", "metadata", "spec", "body"]),
      ),
      contents: contents ?? {},
      dependencies: dependencies.map(({ ref, path, required }) => JSON.stringify([ref, path, required])).sort(),
    }),
  );
}

async function now({ kind, args, masked, stack, live, contentNames = {} }: Run) {
  const record = recordOf(APP_KINDS, kind);
  const facts = { resourceName: "app", defaultNamespace: "shop", ...stack };
  const rendered = render(record, parse(record, args), facts);
  const app = onCluster(rendered, new Map([[keyOf(rendered.main), { live: live ?? undefined }]]), NOTHING_OBSERVED);
  const { seen, dependencies = [] } = (live !== undefined && (await record.observe?.(app, client))) || {};
  const given = { ...facts, masked, live, contentNames, observed: { cluster: { seen } } };
  const { objects, contents, problems } = planApp(record, args, given);
  const named = objects.map((object) => ({ ...object, name: childName("app", object.child) }));
  return outcome(named, contents, problems, live === undefined ? [] : [...commonDependencies(app), ...dependencies]);
}

/** Meant: by default a JobSink's Jobs now stay for a week, and not for an hour. */
function withJobsForAWeek(object) {
  const place = ["spec", "job", "spec", "ttlSecondsAfterFinished"];
  return object.kind === "JobSink" ? mapAt(object, place, (seconds) => (seconds === 3600 ? 604_800 : seconds)) : object;
}

async function then({ kind, args, masked, stack, live, contentNames = {} }: Run) {
  const record = recordOf(before.APP_KINDS, kind);
  const planOf = (each) => before.planApp(record, each, { name: "app", namespace: "shop", ...stack });
  const secrets = masked ? before.secretsAmong(planOf(args), planOf(masked), false) : [];
  const first = planOf(args).withContext(secrets.length > 0 ? { secrets } : {});
  const inspection = { client, plan: first.withContext({ live }), before: [live ?? undefined], left: [] };
  const { context, needs = [], problems = [] } = (live !== undefined && (await record.inspect?.(inspection))) || {};
  const last = first.withContext({ ...context, live, contentNames });
  const named = last.objects.map((object) => ({ ...withJobsForAWeek(object), name: `app-${object.suffix}` }));
  const dependencies = live === undefined ? [] : [...before.commonNeeds(first, live ?? undefined), ...needs];
  return outcome(named, last.objects[0].contents, [...last.problems, ...problems], dependencies);
}

const NAMES = { ConfigMap: "app-files-1", Secret: "app-secrets-1" };

/**
 * Meant: a new pod now requires its ServiceAccount, PriorityClass and RuntimeClass. And a promotion no longer depends on what
 * the stable revision uses, as that revision gets no more requests. Pull Secrets, and all that the pod of a JobSink or a
 * ContainerSource uses, are dependencies now.
 */
function isMeant(dependency: string, { kind: kindOfApp, args }: Run): boolean {
  const [{ kind, name }, path] = JSON.parse(dependency);
  if (kindOfApp !== "Service" && path.endsWith("spec.template")) return true;
  const pullSecrets = JSON.stringify(args).match(/"imagePullSecrets":\[.*?\]/g) ?? [];
  if (kind === "Secret" && pullSecrets.some((each) => each.includes(`"${name}"`))) return true;
  const isPromotion = ((args as any).canary?.percent ?? 100) === 100;
  return path === "spec.template" ? /^ServiceAccount$|Class$/.test(kind) : path === "canary" && isPromotion;
}

/** Meant: on Kafka, rearranging a flow is refused, and two fields of a delivery are said to have no effect. */
const MEANT_ON_KAFKA = /^unsafe-move (steps|branches) |^ignored-setting \S*delivery\.(retryAfterMax|format) $/;

/** Meant: the mistakes that the webhook admits are found. admitted-mistakes.test.ts has each. */
const MEANT_MISTAKES =
  /^(derived-name|no-certificate|event-loop|unresolvable-image|slow-start|overridden-arg|filter-grouping) |^no-events \S*(cesql|[sS]ink|deadLetter|subscriber|reply|steps\[\d+\]|\]\.filter) |^ignored-setting \S*(livenessProbe\S*\.port|\.audience|\.min|[mM]in-?[sS]cale"\]) $/;

/** Meant: more of what Kubernetes refuses in a pod is found. test/tools has an API server judge those rules. */
const MEANT_IN_PODS = /^never-ready spec\.(job\.spec\.)?template\./;

/** Meant: a choice that a newer Knative may have stays in the object, which the known versions refuse as before. */
const NEW_CHOICE = /^invalid-value (\S*delivery\.backoffPolicy|scale\.(metric|algorithm)) /;

async function expectSame(run: Run) {
  const withNames = { contentNames: NAMES, ...run };
  const withoutMeant = ({ isRefused, problems, ...result }) => ({
    ...result,
    objects: problems.some((each) => NEW_CHOICE.test(each)) ? [] : result.objects,
    problems: problems.filter(
      (each) => ![MEANT_ON_KAFKA, MEANT_MISTAKES, MEANT_IN_PODS].some((meant) => meant.test(each)),
    ),
    dependencies: result.dependencies.filter((each) => !isMeant(each, run)),
  });
  const result = await now(withNames);
  expect(withoutMeant(result)).toEqual(withoutMeant(await then(withNames)));
  return result;
}

/** An application's main object as Knative would store it. */
function stored({ metadata, spec }, status = {}) {
  const fieldsV1 = { "f:spec": Object.fromEntries(Object.keys(spec).map((field) => [`f:${field}`, {}])) };
  const annotations = {
    ...metadata.annotations,
    "knative-stack/owner": "urn:pulumi:dev::shop::knative-stack:index:App::app",
  };
  return {
    metadata: { ...metadata, uid: "0a1b2c3d", annotations, managedFields: [{ manager: FIELD_MANAGER, fieldsV1 }] },
    spec,
    status: { conditions: [{ type: "Ready", status: "True" }], ...status },
  };
}

/** The args as they are, with one of their values unknown, or with one of their values a secret. */
const varied = (anyArgs) =>
  fc.tuple(anyArgs, of("plain", "unknown", "secret"), fc.nat()).map(([args, how, place]: any) => {
    const { copy } = replaced(args, place, UNKNOWN);
    return how === "plain" ? { args } : how === "unknown" ? { args: copy } : { args, masked: copy };
  });

it.each([
  ["Service", anyService],
  ["Service", anyTypedArgs],
  ["Broker", anyBroker],
  ["Trigger", anyTrigger],
])("plans a new %s the same, from right and from wrong args", async (kind, anyArgs) => {
  const anyStack = fc.option(
    anyServingConfig.map((config) => ({ parts: { serving: { config }, eventing: { config: {} } } })),
    { nil: undefined },
  );
  await fc.assert(
    fc.asyncProperty(varied(anyArgs), anyStack, of(undefined, null), async (given: any, stack, live) => {
      await expectSame({ kind, ...given, stack, live });
    }),
    { seed: 15, numRuns: 150 },
  );
});

/** Meant: a branch's dead-letter reference now gets a namespace. */
function withMeantFilledIn(kind: string, spec: object) {
  const place = ["branches", "[]", "delivery", "deadLetterSink", "ref"];
  return kind === "Parallel"
    ? mapAt(spec, place, (ref: any) => ({ ...ref, namespace: ref.namespace || "shop" }))
    : spec;
}

it("plans each of Eventing's kinds the same, new and after an edit", async () => {
  await fc.assert(
    fc.asyncProperty(fc.oneof(anyEventingManifest, anyEventingEdit), async ({ kind, spec, before: first }: any) => {
      const live = first
        ? stored({ metadata: { name: "app", namespace: "shop" }, spec: withMeantFilledIn(kind, first) })
        : null;
      await expectSame({ kind, args: { spec: withMeantFilledIn(kind, spec) }, live });
    }),
    { seed: 16, numRuns: 500 },
  );
});

/** `secret` is the value of a secret variable. */
const anyRelease = some({
  image: of("app:1", "app:1", "app:2"),
  canary: of({ percent: 10 }, { percent: 0 }, { percent: 60, tag: "new" }, { percent: 100 }),
  traffic: of(
    undefined,
    undefined,
    undefined,
    [{ revision: "app-00001", percent: 100 }],
    [{ revision: "app-00009", percent: 100 }],
  ),
  revisionName: of(undefined, undefined, "app-blue"),
  files: of({ "/etc/a": "one" }, { "/etc/a": "two" }),
  secret: of("one", "two", "a$(HOST)b"),
  domains: of(["shop.example.com"]),
  redirectHttp: of(true),
  labels: of({ team: "a" }),
});

it("plans each of a Service's releases the same, with canaries, named revisions, files and secrets", async () => {
  const seen = new Set<string>();
  await fc.assert(
    fc.asyncProperty(
      anyRelease,
      fc.array(fc.tuple(anyRelease, fc.nat()), { minLength: 3, maxLength: 3 }),
      async (first, edits) => {
        let release: any = first;
        let live: any = null;
        let count = 0;
        for (const [other, place] of [[{}, 0], ...edits] as any) {
          const field = Object.keys({ ...other, ...release })[place % Object.keys({ ...other, ...release }).length];
          if (live && field) release = { ...release, [field]: other[field] };
          const { secret, image = "app:1", ...rest } = release;
          const argsWith = (value) => ({
            ...rest,
            image,
            env: value && [
              { name: "HOST", value: "db" },
              { name: "KEY", value },
            ],
          });
          const contentNames = {
            ConfigMap: `files-${rest.files?.["/etc/a"]}`,
            Secret: `secrets-${secret?.length}${secret?.[0]}`,
          };
          const masked = secret && argsWith(UNKNOWN);

          const { objects, problems, isRefused } = await expectSame({
            kind: "Service",
            args: argsWith(secret),
            masked,
            live,
            contentNames,
          });

          for (const found of problems) seen.add(found.split(" ")[0]);
          if (isRefused) continue;
          const { template, traffic = [{ latestRevision: true, percent: 100 }] } = objects[0].spec;
          if (traffic.length > 1) seen.add("a split");
          if (JSON.stringify(template) !== JSON.stringify(live?.spec.template)) count++;
          const newest = template.metadata?.name ?? `app-0000${count}`;
          live = stored(objects[0], {
            latestCreatedRevisionName: newest,
            latestReadyRevisionName: newest,
            traffic: traffic.map((target) => ({ revisionName: newest, ...target })),
          });
        }
      },
    ),
    { seed: 17, numRuns: 150 },
  );

  expect([...seen]).toEqual(expect.arrayContaining(["a split", "revision-name", "traffic-split"]));
});
