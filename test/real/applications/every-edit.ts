// After an arg is added, changed or removed, the objects that do the work equal those of a fresh deploy.
//
// A case has one application for each of its states. In a second update each application gets the next state, and must then be
// as the application was that began with that state. KNATIVE_STACK_EDITS chooses the cases: a count, "all", or a pattern.
import fc from "fast-check";
import { beforeAll, expect, it } from "vitest";
import { type EditCase, editCases, IDLE_IMAGE, NAMES, OWN_NAME, SECRET } from "../../edit-cases";
import { WALK_SEED } from "../../first-edits";
import { pathOf } from "../../sandbox/api";
import { apps, sandbox } from "./knative";

const CHOICE = process.env.KNATIVE_STACK_EDITS ?? "8";

/** Knative got each of these wrong, so they run whatever the seed. */
const ALWAYS =
  /^(Service\.enableServiceLinks|Broker\.delivery|Parallel\.branches\.0\.(subscriber|delivery)|ContainerSource\.(args|env|ceOverrides|sink\.uri|podLabels))$/;

const idOf = ({ kind, arg }: EditCase) => `${kind}.${arg}`;

function chosenCases(): EditCase[] {
  const all = editCases();
  if (!/^\d+$/.test(CHOICE)) return all.filter((each) => CHOICE === "all" || new RegExp(CHOICE).test(idOf(each)));
  const count = { minLength: Number(CHOICE), maxLength: Number(CHOICE) };
  const [sample] = fc.sample(fc.noBias(fc.subarray(all, count)), { seed: WALK_SEED, numRuns: 1 });
  return all.filter((each) => sample.includes(each) || ALWAYS.test(idOf(each)));
}

/** A Service and an ApiServerSource have pods that run, and a Parallel has many objects. */
const COSTS = { Service: 4, ApiServerSource: 4, Parallel: 2 };

/** Each batch is one program. */
function batchesOf(cases: EditCase[]): EditCase[][] {
  const batches: EditCase[][] = [];
  let room = 0;
  for (const each of cases) {
    const cost = COSTS[each.kind] ?? 1;
    if (room < cost) {
      batches.push([]);
      room = 24;
    }
    room -= cost;
    batches.at(-1)!.push(each);
  }
  return batches;
}

/** The code of an application, and of the others that show its effect. Their names all start with its own. */
function codeOf(kind: string, name: string, args: object): string {
  const each = (code: (name: string) => string) => `[${NAMES.map((end) => code(`${name}-${end}`))}]`;
  const before = {
    Trigger: each((broker) => `new KnativeBroker("${broker}", here)`),
    Subscription: each((channel) => `new KnativeChannel("${channel}", here)`),
    SinkBinding: each((workload) => `deployment("${workload}")`),
  }[kind];
  const text = JSON.stringify({ ...args, readyTimeoutSeconds: 200 })
    .replaceAll(OWN_NAME, name)
    .replaceAll(`"${SECRET}"`, `pulumi.secret("${SECRET}")`);
  const app = `new Knative${kind}("${name}", { ...here, ...${text} }, { dependsOn: ${before ?? "[]"} })`;
  return kind === "Broker"
    ? `new KnativeTrigger("${name}-one", { broker: ${app}, subscriber: "http://elsewhere.test" });`
    : `${app};`;
}

const DEPLOYMENT = `const deployment = (name) => new k8s.apps.v1.Deployment(name, {
  metadata: { name, namespace },
  spec: { selector: { matchLabels: { name } }, template: { metadata: { labels: { name } }, spec: { containers: [{ name: "app", image: "${IDLE_IMAGE}" }] } } },
});`;

const KINDS_BY_VERSION = {
  "serving.knative.dev/v1": ["Service", "Configuration", "Route", "Revision"],
  "serving.knative.dev/v1beta1": ["DomainMapping"],
  "eventing.knative.dev/v1": ["Broker", "Trigger"],
  "messaging.knative.dev/v1": ["Channel", "InMemoryChannel", "Subscription"],
  "flows.knative.dev/v1": ["Sequence", "Parallel"],
  "sources.knative.dev/v1": ["PingSource", "ApiServerSource", "ContainerSource", "SinkBinding"],
  "sinks.knative.dev/v1alpha1": ["JobSink"],
  "apps/v1": ["Deployment"],
  "rbac.authorization.k8s.io/v1": ["Role", "RoleBinding"],
};

/** The objects of a namespace, each with the name of its topmost owner. Of a Service's revisions, only the newest counts. */
async function objectsIn(namespace: string) {
  const lists = Object.entries(KINDS_BY_VERSION).flatMap(([apiVersion, kinds]) =>
    kinds.map(async (kind) =>
      (await sandbox.api.call("GET", pathOf(kind, `${namespace}/`, apiVersion))).items.map((item) => ({
        ...item,
        kind,
      })),
    ),
  );
  const all = (await Promise.all(lists)).flat();
  const chainOf = (object) => {
    const owner = all.find(({ metadata }) => metadata.uid === object.metadata.ownerReferences?.[0].uid);
    return owner ? [object, ...chainOf(owner)] : [object];
  };
  const isOld = ({ kind, metadata }) =>
    kind === "Revision" && !all.some(({ status }) => status?.latestCreatedRevisionName === metadata.name);
  return all
    .filter((each) => !chainOf(each).some(isOld))
    .map((each) => ({ ...each, topmost: chainOf(each).at(-1).metadata.name }));
}

/** These tell how an object came about. A Deployment keeps the selector that it began with, and an autoscaler sets its replicas. */
const OF_HISTORY = /^(uid|generation|replicas|selector|serving\.knative\.dev\/(\w+UID|configurationGeneration))$/;

function effectOf(name: string, objects: any[]) {
  const own = objects.filter(({ topmost }) => topmost.includes(name));
  const texts = own.map(({ kind, spec, rules, subjects }) => {
    return JSON.stringify({ kind, spec, rules, subjects }, (key, value) => (OF_HISTORY.test(key) ? undefined : value))
      .replaceAll(name, "app")
      .replace(/app-\d{5}\b/g, "app-revision")
      .replace(/[\da-f]{8}-[\da-f-]{4,}|-(files|secrets)-[\da-f]{8}/g, "");
  });
  const normalised = (key, value) => {
    if (key === "subscribers") return value.map((each) => JSON.stringify(each)).sort();
    // A promoted canary lists the revision that it replaced, which a fresh deploy does not have.
    return key === "traffic" ? value.filter(({ percent }) => percent > 0) : value;
  };
  return texts
    .map((text) => JSON.stringify(JSON.parse(text, normalised)))
    .sort()
    .map((text) => JSON.parse(text));
}

/** Makes an object of each kind that an arg may name, under each of `NAMES`. */
async function createNamed(namespace: string) {
  const rbac = "rbac.authorization.k8s.io";
  for (const name of NAMES) {
    const metadata = { name, namespace };
    for (const kind of ["Secret", "ConfigMap", "ServiceAccount"])
      await sandbox.api.apply({ apiVersion: "v1", kind, metadata });
    const ports = [80, 443].map((port) => ({ name: `port-${port}`, port }));
    await sandbox.api.apply({ apiVersion: "v1", kind: "Service", metadata, spec: { ports } });
    const roleRef = { apiGroup: rbac, kind: "ClusterRole", name: "view" };
    await sandbox.api.apply({
      apiVersion: `${rbac}/v1`,
      kind: "RoleBinding",
      metadata,
      roleRef,
      subjects: [{ kind: "ServiceAccount", ...metadata }],
    });
  }
}

beforeAll(async () => {
  for (const name of NAMES) {
    await sandbox.api.apply({
      apiVersion: "scheduling.k8s.io/v1",
      kind: "PriorityClass",
      metadata: { name },
      value: 1,
    });
    await sandbox.api.apply({ apiVersion: "node.k8s.io/v1", kind: "RuntimeClass", metadata: { name }, handler: name });
  }
});

for (const [index, cases] of batchesOf(chosenCases()).entries()) {
  it(`adds, changes and removes ${cases.map(idOf).join(", ")}`, async (test) => {
    const namespace = `edits-${index}`;
    const { project, write } = await apps(namespace, test);
    await createNamed(namespace);
    const instances = cases.flatMap((each, number) =>
      each.states.map((_, state) => ({
        ...each,
        state,
        number,
        name: `app${index}n${number}x${state}`,
      })),
    );
    const deploy = async (shift: number) => {
      const code = instances.map(({ kind, name, states, state }) =>
        codeOf(kind, name, states[(state + shift) % states.length]),
      );
      await write([DEPLOYMENT, ...code].join("\n")).pulumi("up", "--yes", ...(shift === 0 ? ["--skip-preview"] : []));
      const objects = await objectsIn(namespace);
      return new Map(
        instances.map(({ name, number, states, state }) => [
          `${number} ${(state + shift) % states.length}`,
          effectOf(name, objects),
        ]),
      );
    };

    const fresh = await deploy(0);
    const edited = await deploy(1);

    for (const { number, state, states, ...each } of instances) {
      const edit = state === 0 ? "remove" : state === 1 ? "add" : "change";
      expect(fresh.get(`${number} ${state}`)).not.toEqual([]);
      test.expect
        .soft(edited.get(`${number} ${state}`), `${edit} ${each.kind}.${each.arg}`)
        .toEqual(fresh.get(`${number} ${state}`));
    }
    expect(await project.changesButRetained()).toEqual([]);
    // A Sequence's or a Trigger's Ready follows that of its Subscriptions with a delay.
    const isUnready = ({ status }) =>
      status?.conditions?.some(({ type, status }) => type === "Ready" && status !== "True");
    const unready = async () =>
      (await objectsIn(namespace)).filter(isUnready).map(({ kind, metadata }) => `${kind} ${metadata.name}`);
    await test.expect.poll(unready, { timeout: 30_000, interval: 1_000 }).toEqual([]);
  }, 900_000);
}
