// Event flows, and the commands that adopt, show and review them, on Knative's own programs.
import { setTimeout as sleep } from "node:timers/promises";
import { dump } from "js-yaml";
import { expect, it } from "vitest";
import { APP_KINDS } from "../../../src/apps/kinds";
import { kubectl, readerKubeconfig } from "../../e2e/support";
import { until } from "../../sandbox/processes";
import { APP_IMAGE, referenceTo, sendEvent } from "../../sandbox/real/apps";
import { apps, sandbox } from "./knative";
import { underRequests } from "../support";

const KINDS = APP_KINDS.map(({ kind }) => kind).filter((kind) => !kind.startsWith("Kafka"));

/** The app `log` lists each event that it gets, and the id of each that another app reports to it. */
const eventsIn =
  (request) =>
  async (name: string): Promise<string[]> =>
    JSON.parse((await request(name, "/events")).body);

it("passes events through every kind, and leaves nothing", async (context) => {
  const { project, write, request, list } = await apps("flow", context);
  const received = eventsIn(request);
  const program = (more = "") =>
    write(`
    const service = (name, env) => new KnativeService(name, { ...app, scale: { min: 1 }, env });
    const [log, ticks, changes] = ["log", "ticks", "changes"].map((name) => service(name));
    const step = service("step", [{ name: "REPLY_TYPE", value: "passed" }]);
    const sending = (id) => ({ image: app.image, env: [{ name: "SEND_ID", value: id }, { name: "PORT", value: "8080" }] });

    const broker = new KnativeBroker("events", here);
    const steps = new KnativeSequence("steps", { ...here, steps: [step, { ref: step.ref, delivery: { retry: 3 } }], reply: ticks });
    new KnativeTrigger("pings", { broker, filters: [{ prefix: { type: "dev.knative.sources." } }], subscriber: steps });
    new KnativePingSource("tick", { ...here, schedule: "*/2 * * * * *", sink: broker });

    const channel = new KnativeChannel("in", here);
    new KnativeSubscription("all", { channel, subscriber: log });
    const job = new KnativeJobSink("job", { ...here, image: app.image, ttlSecondsAfterFinished: 5, env: [{ name: "REPORT_TO", value: pulumi.secret(log.internalUrl) }] });
    const ways = new KnativeParallel("ways", { ...here, branches: [{ filter: step, subscriber: changes }, { subscriber: job }] });

    new KnativeApiServerSource("maps", { ...here, resources: [{ apiVersion: "v1", kind: "ConfigMap", selector: { matchLabels: { watched: "yes" } } }], sink: changes });
    new KnativeContainerSource("own", { ...here, ...sending("of-container"), sink: channel });
    const labels = { app: "worker" };
    const worker = new k8s.apps.v1.Deployment("worker", {
      metadata: here,
      spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: { containers: [{ name: "worker", ...sending("of-binding") }] } } },
    });
    new KnativeSinkBinding("bound", { ...here, subject: worker, sink: log });
    new KnativeResource("type", { ...here, apiVersion: "eventing.knative.dev/v1beta2", kind: "EventType", spec: { type: "passed", reference: broker } });
    ${more}
    module.exports = { broker: broker.url, channel: channel.url, ways: ways.url };`);
  await program().up();
  const urls = await project.outputs();

  // Done means that it works, so none of these is sent twice.
  const [filtered, ofChannel, ofParallel] = await Promise.all(
    [urls.broker, urls.channel, urls.ways].map((url) => sendEvent(url, "other")),
  );
  await sandbox.api.apply({
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name: "a", namespace: "flow", labels: { watched: "yes" } },
  });
  await context.expect
    .poll(() => received("log"), { timeout: 60_000 })
    .toEqual(expect.arrayContaining([ofChannel, "of-container", "of-binding"]));
  // The Job posts no event, and so shows as one without an id.
  await until("the Job's report", async () => (await received("log")).includes(""));
  await context.expect
    .poll(() => received("changes"), { timeout: 30_000 })
    .toEqual(expect.arrayContaining([ofParallel]));
  await context.expect.poll(() => received("changes"), { timeout: 30_000 }).toHaveLength(2);
  await until("a tick", async () => (await received("ticks")).length > 0);
  expect(await received("ticks")).not.toContain(filtered);
  expect(await received("step")).toEqual(expect.arrayContaining(await received("ticks")));
  expect((await project.preview()).changes).toEqual([]);

  const mistakes = `
    new KnativeApiServerSource("typo", { ...here, resources: [{ apiVersion: "apps/v1", kind: "Deploymnt" }], sink: log });`;
  expect(await program(mistakes).fails("preview")).toMatch(
    /resources\[0\]: the cluster has no kind Deploymnt.*\n.*"Deployment"/,
  );

  await project.destroy();
  const left = async () => {
    const ofKnative = await Promise.all([...KINDS, "InMemoryChannel"].map((kind) => list(kind)));
    const others = await Promise.all(
      ["Deployment", "Job", "Secret", "Service", "ServiceAccount"].map((kind) => sandbox.api.list(kind, "flow")),
    );
    return [...ofKnative, ...others].flat().map(({ metadata }) => metadata.name);
  };
  await context.expect.poll(left, { timeout: 30_000 }).toEqual(["default"]);
  expect(await kubectl(sandbox, "get", "roles,rolebindings", "-n", "flow", "-o", "name")).toBe("");
});

it("imports a namespace that kubectl has deployed, and adopts it under traffic", async (context) => {
  const { project, command, request, list, get } = await apps("adopted", context);
  const object = (kind: string, name: string, spec: object, metadata = {}) => {
    const { apiVersion } = APP_KINDS.find((each) => each.kind === kind)!;
    return { apiVersion, kind, metadata: { name, namespace: "adopted", ...metadata }, spec };
  };
  const service = (name: string, container: object, metadata = {}, more = {}, pod = {}) =>
    object("Service", name, {
      template: {
        metadata: { annotations: { "autoscaling.knative.dev/minScale": "1" }, ...metadata },
        spec: { timeoutSeconds: 3, containers: [{ image: APP_IMAGE, ...container }], ...pod },
      },
      ...more,
    });
  const refTo = ({ apiVersion, kind, metadata: { name } }) => ({ ref: { apiVersion, kind, name } });
  const channel = object("Channel", "in", {});
  const steps = object("Sequence", "steps", { steps: [referenceTo("step")], reply: refTo(channel) });
  const objects = [
    service(
      "web",
      {
        readinessProbe: { httpGet: { path: "/", port: "http" } },
        env: [{ name: "API_TOKEN", value: "hunter2" }],
        resources: { requests: { cpu: "0.1" } },
        volumeMounts: ["work", "cache"].map((name) => ({ name, mountPath: `/tmp/${name}` })),
      },
      {},
      {},
      { containerConcurrency: 0, volumes: ["work", "cache"].map((name) => ({ name, emptyDir: {} })) },
    ),
    service(
      "step",
      { env: [{ name: "REPLY_TYPE", value: "passed" }] },
      { name: "step-blue" },
      { traffic: [{ revisionName: "step-blue", percent: 100, tag: "blue" }] },
    ),
    object("Broker", "default", {}),
    object("Trigger", "orders", {
      broker: "default",
      filter: { attributes: { type: "order" } },
      subscriber: refTo(steps),
      delivery: { deadLetterSink: referenceTo("web") },
    }),
    ...[steps, channel],
    object("Subscription", "all", { channel: refTo(channel).ref, subscriber: referenceTo("web") }),
    object("PingSource", "nightly", { schedule: "0 3 1 1 *", sink: referenceTo("web") }),
    object("JobSink", "job", {
      job: {
        spec: { template: { spec: { restartPolicy: "Never", containers: [{ name: "main", image: APP_IMAGE }] } } },
      },
    }),
    object("ContainerSource", "own", {
      template: { spec: { containers: [{ image: APP_IMAGE, env: [{ name: "PORT", value: "8080" }] }] } },
      sink: referenceTo("web"),
    }),
  ];
  project.file("apps.yaml", objects.map((each) => dump(each, { noRefs: true })).join("---\n"));
  await kubectl(sandbox, "apply", "-f", `${project.folder}/apps.yaml`);
  await kubectl(sandbox, "wait", "--for=condition=Ready", "--timeout=120s", "-f", `${project.folder}/apps.yaml`);
  const running = async () =>
    (await Promise.all([...KINDS, "Revision", "InMemoryChannel"].map((kind) => list(kind))))
      .flat()
      .map(({ kind, metadata: { name, uid, generation } }) => `${kind} ${name} ${uid} ${generation}`);
  const before = await running();

  const { stdout: program, output } = await command("import", "-n", "adopted", "--no-install");
  expect(output).not.toMatch(/hunter2|^ {2}spec:|kn-sequence/m);
  // Of the two Services, only one was given this value.
  expect(program.match(/containerConcurrency: 0/g)).toHaveLength(1);
  project.file("Pulumi.yaml", JSON.stringify({ name: "adopted", runtime: "nodejs" }));
  project.env.PULUMI_K8S_UPSERT_EXISTING_OBJECTS = "true";
  await project.pulumi("config", "set", "--secret", "webApiToken", "hunter2");

  const { url } = (await get("Broker", "default")).status.address;
  const sent: string[] = [];
  const requestAndEvent = async () => {
    sent.push(await sendEvent(url, "order"));
    return request("web");
  };
  const { lost } = await underRequests(requestAndEvent, async () => {
    await project.file("index.ts", program).up();
    expect((await project.preview()).changes).toEqual([]);
    await sleep(2_000);
  });

  expect(lost).toEqual([]);
  await context.expect.poll(() => eventsIn(request)("web"), { timeout: 30_000 }).toEqual(expect.arrayContaining(sent));
  expect(await running()).toEqual(before);

  // Without `adopt` the secret moves into a Secret, which is the one new revision.
  await project.file("index.ts", program.replaceAll("  adopt: true,\n", "")).up();
  expect((await running()).filter((each) => !before.includes(each))).toEqual([
    expect.stringMatching(/^Service web /),
    expect.stringMatching(/^Revision web-00002 /),
  ]);
  expect((await project.preview()).changes).toEqual([]);
});

it("shows what runs in `status`, and what a pull request does in `summary`, under the read-only role", async (context) => {
  const { project, write, command, remove } = await apps("review", context);
  const program = (web: string, subscriber: string) =>
    write(`
      const web = new KnativeService("web", { ...app, scale: { min: 1 }, ${web} });
      const audit = new KnativeService("audit", { ...app, visibility: "cluster-local" });
      const broker = new KnativeBroker("events", here);
      new KnativeTrigger("orders", { broker, filter: { type: "order" }, subscriber: ${subscriber} });
      new KnativeApiServerSource("pods", { ...here, resources: [{ apiVersion: "v1", kind: "Secret" }], sink: broker });`);
  await program("", "web").up();
  project.env.KUBECONFIG = await readerKubeconfig(sandbox, (await command("role")).stdout);
  const status = async (...flags: string[]) => {
    const { code, stdout, output } = await command("status", "-n", "review", ...flags);
    return { code, stdout, output, lines: stdout.replace(/ {2,}/g, " | ").split("\n") };
  };

  const healthy = await status("--timeout", "30s");
  expect(healthy.code, healthy.output).toBe(0);
  expect(healthy.lines).toEqual(
    expect.arrayContaining([
      "Service | web | yes | http://web.review.apps.test",
      "web | web-00001 | 100% | - | dev.local/app | - | 1/1 | yes | -",
      'Broker events | Service web | subscriber of Trigger orders | type = "order"',
      "ApiServerSource pods | Broker events | sink of ApiServerSource pods | -",
      "Ready: 5 applications in review.",
    ]),
  );
  expect((await status("-o", "mermaid")).stdout).toMatch(/^flowchart LR\n[^]*Trigger orders/);
  expect(await command("status", "-n", "reveiw")).toMatchObject({ code: 4 });

  const canary = `env: [{ name: "LAST_WORDS", value: "the new version" }], canary: { percent: 10 }`;
  const { stdout: json } = await program(canary, "audit").pulumi("preview", "--json", "--show-sames");
  project.file("preview.json", json);
  const { stdout: comment } = await command("summary", "preview.json");
  expect(comment).not.toMatch(/Warnings|not checked|the new version/);
  expect(comment).toContain(
    [
      "- Updates Trigger `review/orders`: subscriber `Service web` → `Service audit`",
      "- Updates Service `review/web`: traffic 100% latest → 90% `web-00001`, 10% new revision",
      "  - a new revision starts, for `env.LAST_WORDS`",
    ].join("\n"),
  );
  expect(comment).toMatch(/```mermaid[^]*-\.->\|"removed, Trigger orders[^]*==>\|"added, Trigger orders[^]*n\d --> n0/);

  project.env.KUBECONFIG = sandbox.kubeconfig;
  const edit = [
    { op: "add", path: "/spec/template/spec/containers/0/env", value: [{ name: "LAST_WORDS", value: "the database" }] },
  ];
  await kubectl(sandbox, "patch", "ksvc/web", "-n", "review", "--type=json", "-p", JSON.stringify(edit));
  await remove("Broker", "events");
  const problems = async () =>
    JSON.parse((await status("-o", "json")).stdout)
      .applications.flatMap((each) => each.problems)
      .join("\n");
  await context.expect
    .poll(problems, { timeout: 60_000 })
    .toMatch(
      /Revision web-00002: .*cannot use the database[^]*Trigger orders: .*(BrokerDoesNotExist|no Broker events)/,
    );
  const broken = await status();
  expect(broken.code).toBe(3);
  expect(broken.stdout).toMatch(/web +web-00002 +0% [^]*Not ready: \d of 4 applications in review/);
});
