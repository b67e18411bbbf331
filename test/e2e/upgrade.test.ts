import { afterAll, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { isAsCreated } from "../first-edits";
import { until } from "../sandbox/processes";
import { type Project, UP } from "../sandbox/project";
import { NOWHERE, UNPULLABLE } from "../sandbox/simulated/kubelet";
import { kubectl, minimalCrd, resourceUids, useSandbox } from "./support";

const sandbox = useSandbox({ checkpoints: true });
let project: Project;

/** The sandbox's Operator bundles 1.20 to 1.23. */
const at = (version, more = {}) => ({ version, operator: { version: "1.23.0" }, ...more });
const servingOnly = (version, serving = {}, more = {}) =>
  at(version, { serving, eventing: { enabled: false }, ...more });
const serving = () => sandbox.api.get("KnativeServing", "knative-serving/knative-serving");

/** What happened on the cluster, in order, without repeats. */
let events: string[] = [];
const note = (event) => events.includes(event) || events.push(event);
const seen = (pattern) => events.flatMap((event) => pattern.exec(event)?.[1] ?? []);
let stops: (() => void)[];

beforeAll(async () => {
  project = await sandbox.project("upgrade");
  stops = [
    ...["KnativeServing", "KnativeEventing"].map((kind) =>
      sandbox.api.watch(kind, (_, { spec, status }) =>
        [`${kind} asks ${spec.version}`, `${kind} runs ${status?.version}`].forEach(note),
      ),
    ),
    sandbox.api.watch("Job", (_, { metadata, status }) => status.succeeded && note(`done ${metadata.name}`)),
    sandbox.api.watch("Deployment", (type, { metadata, spec, status }) => {
      const { image } = spec.template.spec.containers[0];
      if (metadata.name === "activator")
        note(`activator ${metadata.labels["app.kubernetes.io/version"]} from ${image}`);
      if (type === "DELETED") note(`gone ${metadata.name}`);
      else if (status.availableReplicas) note(`up ${metadata.name}`);
    }),
  ];
});
afterAll(() => stops.forEach((stop) => stop()));
beforeEach(() => {
  events = [];
  Object.assign(sandbox.kubelet, { podDelayMs: 0, hold: () => false });
});

const before = (first, second) => {
  expect(events).toContain(first);
  expect(events.slice(events.indexOf(first))).toContain(second);
};

describe("versions", () => {
  let uids: string[];

  it("lists each step from 1.20 to 1.23 in the preview", async () => {
    const registry = { rewrites: { "gcr.io/knative-releases/knative.dev/serving/cmd": "mirror.test" } };
    await project.stack({ ...at("1.20"), operator: { version: "1.22.3" }, registry }, "{ protect: true }").up();
    // A step cannot drop a field of the manager that has created the resource.
    expect(isAsCreated(await serving())).toBe(true);
    uids = await resourceUids(sandbox);
    await sandbox.api.patch("ConfigMap", "knative-serving/config-gc", { data: { "by-hand": "kept" } });

    const { changes } = await project.stack(at("1.23"), "{ protect: true }").preview();

    const steps = changes
      .filter((change) => change.includes("-step-"))
      .map((change) => change.replace(/-\w{8}-\d+$/, ""));
    expect(steps.sort()).toEqual([
      "create knative-eventing-step-hop-1.21.4",
      "create knative-eventing-step-hop-1.22.2",
      "create knative-serving-step-hop-1.21.3",
      "create knative-serving-step-hop-1.22.1",
    ]);
    expect(changes.filter((change) => /^(delete|replace)/.test(change))).toEqual([]);
  });

  it("takes the Operator and both components there in one update, under protect, each step's Jobs first", async () => {
    const started = new Map();
    const slowJob = ({ metadata: { uid }, spec }) =>
      spec.restartPolicy !== "Always" &&
      Date.now() - (started.get(uid) ?? started.set(uid, Date.now()).get(uid)) < 4000;
    sandbox.kubelet.hold = slowJob;

    await project.up();

    expect(seen(/^KnativeServing runs (1\.2[1-3].*)/)).toEqual(["1.21.3", "1.22.1", "1.23.0"]);
    expect(seen(/^KnativeEventing runs (1\.2[1-3].*)/)).toEqual(["1.21.4", "1.22.2", "1.23.0"]);
    expect(seen(/^activator (1\.2[1-3].* from [^/]*)/)).toEqual(
      ["1.21.3", "1.22.1", "1.23.0"].map((version) => `${version} from gcr.io`),
    );
    before("done storage-version-migration-serving-serving-1.21.3", "KnativeServing asks 1.22.1");
    before("done storage-version-migration-eventing-eventing-1.22.2", "KnativeEventing asks 1.23.0");
    expect(await project.outputs()).toMatchObject({
      operatorVersion: "1.23.0",
      servingVersion: "1.23.0",
      eventingVersion: "1.23.0",
    });
    expect(await resourceUids(sandbox)).toEqual(uids);
    expect((await sandbox.api.get("ConfigMap", "knative-serving/config-gc")).data["by-hand"]).toBe("kept");
  });

  it("drops the steps' records in the next update, still under protect, and touches nothing", async () => {
    const { generation } = (await serving()).metadata;

    expect(await project.up()).toMatch(/- 4 deleted\n\s+\d+ unchanged/);
    expect((await serving()).metadata.generation).toBe(generation);
  });

  it("refuses a rollback that the older Operator cannot carry, and prints the way", async () => {
    const output = await project.stack({ version: "1.20" }).upFails();

    expect(output).toMatch(
      /1\. version: "1.20", operator.version: "1.23"\n\s+2\. version: "1.20", without operator.version/,
    );
  });

  it("goes straight back down", async () => {
    await project.stack(at("1.20")).up();

    expect(seen(/^KnativeServing runs (1\.2[0-2].*)/)).toEqual(["1.22.1", "1.21.3", "1.20.3"]);
    expect(seen(/^KnativeEventing runs (1\.2[0-2].*)/)).toEqual(["1.22.2", "1.21.4", "1.20.3"]);
    expect(await resourceUids(sandbox)).toEqual(uids);
  });
});

describe("swaps, with slow pods", () => {
  it("brings a new source and a new ingress up before the old ones go, and leaves nothing of them", async () => {
    for (const [kind, plural] of [
      ["HTTPProxy", "httpproxies"],
      ["TLSCertificateDelegation", "tlscertificatedelegations"],
    ]) {
      await sandbox.api.apply(minimalCrd("projectcontour.io", kind, plural, ["v1"]));
    }
    const kourier = { serviceType: "NodePort", httpNodePort: 31080 };
    await project.stack(at("1.20", { serving: { kourier }, eventing: { sources: { gitlab: true } } })).up();
    sandbox.kubelet.podDelayMs = 4000;
    const stop = sandbox.api.watch(
      "Service",
      (_, { metadata, spec }) => metadata.name === "kourier" && note(`kourier is ${spec.type}`),
    );
    const stopClass = sandbox.api.watch(
      "ConfigMap",
      (_, { data }) => data?.["ingress-class"] && note(data["ingress-class"]),
    );

    await project.stack(at("1.20", { serving: { ingress: "contour" }, eventing: { sources: { kafka: true } } })).up();
    [stop, stopClass].forEach((each) => each());

    before("up kafka-controller", "gone gitlab-controller-manager");
    before("up net-contour-controller", "contour.ingress.networking.knative.dev");
    before("up net-contour-controller", "gone 3scale-kourier-gateway");
    expect(seen(/^kourier is (.*)/)).toEqual(["NodePort"]);
    const left = [
      ...(await sandbox.api.names("Deployment")),
      ...(await sandbox.api.names("Service")),
      ...(await sandbox.api.names("ClusterRole")),
    ];
    expect(left.filter((name) => /kourier|gitlab/.test(name))).toEqual([]);
    expect((await project.outputs()).ingressClass).toBe("contour.ingress.networking.knative.dev");
  });
});

describe("interruptions", () => {
  const contour = { ingress: "contour" };
  const holdVersion = (version) => (pod) => pod.metadata.labels["app.kubernetes.io/version"]?.startsWith(version);

  it("returns to what the program says when an edit is reverted after Ctrl-C", async () => {
    await project.stack(servingOnly("1.20", contour)).up();
    sandbox.kubelet.hold = holdVersion("1.22");
    const update = project.stack(servingOnly("1.23", contour)).start(UP);
    await until("the second step", () => /Serving 1.22.1: waiting for Deployment/.test(update.output()));
    await until("its version", async () => (await serving()).status.version === "1.22.1");
    update.interrupt();
    expect((await update.ended).code).not.toBe(0);
    events = [];

    await project.stack(servingOnly("1.20", contour)).up();

    expect(seen(/^KnativeServing runs (1\.2[01].*)/)).toEqual(["1.21.3", "1.20.3"]);
    expect((await serving()).metadata.annotations["knative-stack/step"]).toBeUndefined();
    const pods = await sandbox.api.list("Pod", "knative-serving");
    expect(pods.filter(({ spec }) => spec.restartPolicy === "Always").filter(holdVersion("1.22"))).toEqual([]);
  });

  it("finishes the step that timed out, and then the rest, on a rerun", async () => {
    sandbox.kubelet.hold = holdVersion("1.21");
    const output = await project.stack(servingOnly("1.23", contour, { timeoutSeconds: 8 })).upFails();
    expect(output).toMatch(/Serving 1.21.3 did not roll out within 8 s.\n\s+Deployment activator: 0\/1 ready, 1 old/);
    events = [];

    const update = project.stack(servingOnly("1.23", contour)).start(UP);
    await until("the repeated step", () => /Serving 1.21.3: waiting for Deployment/.test(update.output()));
    expect((await serving()).spec.version).toBe("1.21.3");
    sandbox.kubelet.hold = () => false;

    expect((await update.ended).code).toBe(0);
    expect(seen(/^KnativeServing runs (1\.2[23].*)/)).toEqual(["1.22.1", "1.23.0"]);
  });
});

describe("a change that cannot roll out", () => {
  const dependent = `new k8s.core.v1.ConfigMap("app", { metadata: { name: "app" } }, { dependsOn: [stack] });`;
  const broken = {
    ingress: "contour",
    workloads: {
      activator: { image: `example.test/${UNPULLABLE}:1` },
      autoscaler: { nodeSelector: NOWHERE },
    },
  };

  it("fails the update with the workloads and the reasons, although the Operator says Ready", async () => {
    const output = await project.stack(servingOnly("1.23", broken, { timeoutSeconds: 8 }), "{}", dependent).upFails();

    expect(output).toMatch(/warning: Serving 1.23.0: Deployment activator is stuck: ImagePullBackOff/);
    expect(output).toMatch(
      /did not roll out within 8 s.\n\s+Deployment activator: ImagePullBackOff: .*\n\s+Deployment autoscaler: Unschedulable/,
    );
    expect(output).not.toMatch(/^\s+at .*\.js:\d+/m);
    expect((await serving()).status.conditions.find(({ type }) => type === "Ready").status).toBe("True");
    expect(await sandbox.api.get("ConfigMap", "default/app")).toBeUndefined();
  });

  it("fails again on a rerun without the fix, unless that is waived", async () => {
    const output = await project.stack(servingOnly("1.23", broken, { timeoutSeconds: 3 }), "{}", dependent).upFails();

    expect(output).toMatch(/did not roll out within 3 s.\n\s+Deployment activator: ImagePullBackOff[^]*"not-ready"/);
    expect(await sandbox.api.get("ConfigMap", "default/app")).toBeUndefined();
    await project.stack(servingOnly("1.23", broken, { skipChecks: ["not-ready"] })).up();
  });

  it("recovers when the program is mended, and only then lets a dependent resource go", async () => {
    sandbox.kubelet.podDelayMs = 3000;
    let pending;
    const stop = sandbox.api.watch("ConfigMap", (_, { metadata }) => {
      if (metadata.name === "app") pending ??= sandbox.api.list("Pod", "knative-serving");
    });
    const mended = { ingress: "contour", workloads: { activator: { image: "example.test/activator:1" } } };

    await project.stack(servingOnly("1.23", mended), "{}", dependent).up();
    stop();

    expect((await pending).filter(({ status }) => status.phase === "Pending")).toEqual([]);
    expect(sandbox.operator.crashes).toEqual([]);
  });

  it("only warns where an install that did roll out is unwell later", async () => {
    sandbox.kubelet.hold = () => true;
    await kubectl(sandbox, "delete", "pod", "-n", "knative-serving", "-l", "app=autoscaler");
    const mended = { ingress: "contour", workloads: { activator: { image: "example.test/activator:1" } } };

    const output = await project.stack(servingOnly("1.23", mended, { timeoutSeconds: 3 })).up();

    expect(output).toMatch(/\[not-ready\]\n\s+Deployment autoscaler: 0\/1 ready/);
  });
});
