// What `status` finds beneath a Ready object, on answers that are made up. test/real/applications/broken-flows.ts has Knative itself.
import { describe, expect, it } from "vitest";
import { secretPathsIn } from "../../../src/core/masked";
import { UNKNOWN } from "../../../src/core/unknown";
import { serve } from "../support";
import { command, deployment, kubeconfigFor } from "./command";

const KINDS = {
  v1: ["Secret", "Service", "PersistentVolumeClaim", "Pod", "Event"],
  "apps/v1": ["Deployment"],
  "batch/v1": ["Job"],
  "eventing.knative.dev/v1": ["Broker", "Trigger", "KafkaSink"],
  "sources.knative.dev/v1": ["KafkaSource"],
  "sinks.knative.dev/v1": ["JobSink"],
};

const pluralOf = (kind: string) => `${kind.toLowerCase()}s`;

function object(kind: string, name: string, spec = {}, { metadata = {}, status = {} } = {}) {
  const conditions = [{ type: "Ready", status: "True" }];
  return {
    kind,
    metadata: { name, namespace: "shop", generation: 1, ...metadata },
    spec,
    status: { observedGeneration: 1, conditions, ...status },
  };
}

const ofEventing = (name: string, replicas = 1) =>
  deployment(`knative-eventing/${name}`, {
    replicas,
    metadata: { labels: { "app.kubernetes.io/name": "knative-eventing" } },
  });
const EVENTING = ofEventing("eventing-controller");

/** A request whose URL matches `forbidden` is refused. */
async function status(objects: any[], args = "-n shop", forbidden = /^$/) {
  const requests: { url: string; accept?: string }[] = [];
  const server = await serve(({ url = "", headers }, response) => {
    requests.push({ url, accept: headers.accept });
    const answer = (body?: object) => response.writeHead(body ? 200 : 404).end(JSON.stringify(body ?? {}));
    if (forbidden.test(url)) return response.writeHead(403).end("{}");
    if (url === "/version") return answer({ gitVersion: "v1.34.1" });
    if (url === "/apis")
      return answer({ groups: Object.keys(KINDS).map((groupVersion) => ({ versions: [{ groupVersion }] })) });
    const [, version, namespace, plural, name] =
      /^\/apis?\/((?:[^/]+\/)?v1)(?:(?:\/namespaces\/([\w-]+))?\/(\w+)(?:\/([\w-]+))?)?(?:\?|$)/.exec(url) ?? [];
    if (!KINDS[version]) return answer();
    if (!plural)
      return answer({ resources: KINDS[version].map((kind) => ({ kind, name: pluralOf(kind), namespaced: true })) });
    const wanted = name ?? /metadata.name%3D([\w-]+)/.exec(url)?.[1];
    const items = objects.filter(
      ({ kind, metadata }) =>
        pluralOf(kind) === plural &&
        [undefined, metadata.namespace].includes(namespace) &&
        [undefined, metadata.name].includes(wanted),
    );
    return answer(name ? items[0] : { items });
  });
  const result = await command("status", ...args.split(" "), ...kubeconfigFor(server.url));
  return { ...result, ofSecrets: requests.filter(({ url }) => url.includes("/secrets")) };
}

const sink = (name: string, namespace = "shop") =>
  object("KafkaSink", name, { auth: { secret: { ref: { name } } } }, { metadata: { namespace } });
const jobSink = (pod = {}) => object("JobSink", "work", { job: { spec: { template: { spec: pod } } } });
const broken = (words: string) => ({ code: 3, stdout: expect.stringContaining(words) });

describe("a missing object", () => {
  const login = { password: { secretKeyRef: { name: "login", key: "password" } } };
  const ofBroker = { status: { annotations: { "auth.secret.ref.name": "login" } } };
  const volumes = [{ persistentVolumeClaim: { claimName: "data" } }];

  it.each([
    [sink("login"), "KafkaSink login: it needs Secret login"],
    [object("KafkaSource", "feed", { net: { sasl: { enable: true, ...login } } }), "feed: it needs Secret login"],
    [object("Broker", "events", {}, ofBroker), "Broker events: it needs Secret login"],
    [jobSink({ volumes }), "JobSink work: it needs PersistentVolumeClaim data"],
  ])("is named: %#", async (app, words) => {
    expect(await status([EVENTING, app])).toMatchObject(broken(words));
  });

  it.each([
    object("KafkaSource", "feed", { net: { sasl: { enable: false, ...login } } }),
    jobSink({ containers: [{ envFrom: [{ secretRef: { name: "login", optional: true } }] }] }),
    object("KafkaSource", "feed", { sink: { uri: "https://example.shop" } }),
    object("KafkaSource", "feed", { sink: { uri: "https://api.eu.svc.example.com" } }),
  ])("is none where it is not needed, or may be outside the cluster: %#", async (app) => {
    expect((await status([EVENTING, app])).code).toBe(0);
  });

  const sinks = [EVENTING, sink("a"), sink("b"), sink("a", "other"), object("Secret", "a")];

  it("takes one list of metadata for all namespaces", async () => {
    const { stdout, ofSecrets } = await status(sinks, "-A");

    expect(stdout.match(/\w+\/\w(?= .*it needs)/g)).toEqual(["other/a", "shop/b"]);
    expect(ofSecrets).toEqual([
      { url: "/api/v1/secrets?limit=500", accept: expect.stringMatching(/^[^,]*MetadataList[^,]*$/) },
    ]);
  });

  it("is found by someone who may get Secrets and not list them", async () => {
    expect(await status(sinks, "-n shop", /secrets\?/)).toMatchObject({ ...broken("it needs Secret b"), stderr: "" });
  });

  it("goes unnoticed, with a note and no request for each, where Secrets may not be read", async () => {
    const { code, stderr, ofSecrets } = await status(sinks, "-n shop", /secrets/);

    expect([code, stderr, ofSecrets.length]).toEqual([0, expect.stringContaining("you may not read secrets"), 2]);
  });
});

describe("a JobSink", () => {
  const job = (name: string, status: object, minute = 0) =>
    object(
      "Job",
      name,
      { ttlSecondsAfterFinished: 3600 },
      {
        status,
        metadata: {
          labels: { "sinks.knative.dev/job-sink-name": "work" },
          creationTimestamp: `2026-01-01T10:0${minute}:00Z`,
        },
      },
    );
  const ended = (type: string) => ({
    conditions: [{ type, status: "True", reason: "BackoffLimitExceeded", lastTransitionTime: "2026-01-01T10:30:00Z" }],
  });

  it("tells of its newest failed Job, until when the event is kept, and the logs on the same cluster", async () => {
    const jobs = [job("new", ended("Failed"), 2), job("old", ended("Failed"), 1), job("good", ended("Complete"), 3)];

    expect(await status([EVENTING, jobSink(), ...jobs])).toMatchObject({
      code: 3,
      stdout: expect.stringMatching(
        /Job new: it has failed .*like 1 older Job.* at 2026-01-01T11:30:00Z. See: kubectl logs -n shop -l job-name=new .*--context test\n/,
      ),
    });
  });

  it("tells of a Job that cannot pull its image, and not of one that is starting", async () => {
    const waiting = (reason: string) =>
      object("Pod", "a", {}, { status: { conditions: [], containerStatuses: [{ state: { waiting: { reason } } }] } });
    const look = (reason: string) => status([EVENTING, jobSink(), job("a", {}), waiting(reason)]);

    expect(await look("ImagePullBackOff")).toMatchObject(
      broken("Job a: ImagePullBackOff. See: kubectl describe pods -n shop -l job-name=a"),
    );
    expect((await look("ContainerCreating")).code).toBe(0);
  });
});

describe("a Ready application", () => {
  it.each([
    [[], "JobSink work: Eventing is not installed"],
    [
      [ofEventing("eventing-controller", 0)],
      "work: it needs Eventing's Deployment eventing-controller, which is scaled to zero",
    ],
    [[EVENTING, ofEventing("job-sink", 0)], "work: it needs Eventing's Deployment job-sink"],
  ])("is broken where nothing runs it: %#", async (install, words) => {
    expect(await status([...install, jobSink()], "-A")).toMatchObject(broken(words));
  });

  it("does without the Deployments of other kinds", async () => {
    expect((await status([EVENTING, ofEventing("mt-broker-filter", 0), jobSink()])).code).toBe(0);
  });
});

describe("a secret", () => {
  it.each([
    [{ a: { b: "x", c: "y" } }, { a: { b: UNKNOWN, c: "y" } }, ["spec.a.b"]],
    [{ a: [1, 2] }, { a: [1, UNKNOWN] }, ["spec.a[1]"]],
    [{ a: { key: "x" } }, { a: { [UNKNOWN]: "x" } }, ["spec.a"]],
    [{ a: { key: "x" } }, { a: UNKNOWN }, ["spec.a"]],
    [{ a: UNKNOWN }, { a: UNKNOWN }, []],
  ])("is where the masked spec differs: %j", (real, masked, paths) => {
    expect(secretPathsIn({ real, masked }, "spec")).toEqual(paths);
  });

  it.each([
    '["spec.filter.attributes.tenant","spec.subscriber.uri"]',
    '["spec.filter","spec.subscriber"]',
    '["spec"]',
    "spoilt",
  ])("is in no format and no message, with the annotation %s", async (paths) => {
    const spec = {
      broker: "events",
      filter: { attributes: { tenant: "hunter2" } },
      subscriber: { uri: "http://hunter2.shop.svc/a" },
    };
    const conditions = [{ type: "Ready", status: "False", message: "lookup hunter2.shop.svc: no such host" }];
    const metadata = { annotations: { "knative-stack/secret": paths } };
    const trigger = object("Trigger", "orders", spec, { metadata, status: { conditions } });

    for (const format of ["table", "json", "mermaid"]) {
      const { code, stdout } = await status([EVENTING, trigger], `-n shop -o ${format}`);
      expect([code, stdout]).toEqual([3, expect.not.stringContaining("hunter2")]);
    }
  });
});
