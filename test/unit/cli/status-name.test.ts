// `status NAME` on answers that are made up. test/real/applications/status.ts runs it on Knative itself.
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { serve } from "../support";
import { command, folderOf } from "./command";

const SERVING = "serving.knative.dev/v1";
const EVENTING = "eventing.knative.dev/v1";
const KINDS = { v1: ["Secret"], [SERVING]: ["Service", "Revision"], [EVENTING]: ["Broker", "Trigger"] };
const DIGEST = `registry.test/shop@sha256:${"0123456789abcdef".repeat(4)}`;

function object(kind: string, name: string, { metadata = {}, spec = {}, status = {} }: any = {}) {
  const conditions = ["Ready", "RoutesReady"].map((type) => ({ type, status: "True" }));
  return {
    kind,
    metadata: { name, namespace: "prod", generation: 1, ...metadata },
    spec,
    status: { observedGeneration: 1, conditions, ...status },
  };
}

function revision(name: string, generation: number, minutesOld: number, container = {}, status = {}) {
  return object("Revision", name, {
    metadata: {
      creationTimestamp: new Date(Date.now() - 60_000 * minutesOld).toISOString(),
      labels: { "serving.knative.dev/service": "shop", "serving.knative.dev/configurationGeneration": `${generation}` },
      ownerReferences: [{ apiVersion: SERVING, kind: "Configuration" }],
    },
    spec: { containers: [{ image: `registry.test/shop:${generation}`, ...container }] },
    status,
  });
}

/** Its newest revision is shop-00010. All requests go to `serving`, as the program has asked unless `noted` differs. */
function shop(serving: string, verdicts: Record<string, [string, string]> = {}, noted = serving, owner = "urn") {
  const releases = Object.entries(verdicts).map(([revision, [verdict, reason]]) => ({
    revision,
    verdict,
    reason,
  }));
  const annotations = {
    ...(owner && { "knative-stack/owner": owner }),
    "knative-stack/releases": JSON.stringify({ releases }),
    "knative-stack/traffic": JSON.stringify([{ revisionName: noted, percent: 100 }]),
  };
  const traffic = [{ revisionName: serving, percent: 100 }];
  const status = { traffic, latestCreatedRevisionName: "shop-00010", latestReadyRevisionName: "shop-00010" };
  return object("Service", "shop", { metadata: { annotations }, spec: { traffic }, status });
}

const REVISIONS = [
  revision(
    "shop-00009",
    9,
    200,
    {},
    { containerStatuses: [{ imageDigest: DIGEST }], actualReplicas: 2, desiredReplicas: 2 },
  ),
  revision("shop-00010", 10, 5),
  revision("shop-blue", 2, 5000, { envFrom: [{ secretRef: { name: "old" } }] }),
];

/** The context's namespace is prod. Neither the install nor the resources in `forbidden` may be read. */
async function status(objects: any[], args: string, forbidden: string[] = []) {
  const { url } = await serve((request, response) => {
    const [, version, namespace, plural, name] =
      /^\/apis?\/((?:[^/]+\/)?v1)(?:\/namespaces\/(\w+)\/(\w+)(?:\/([\w-]+))?)?(?:\?|$)/.exec(String(request.url)) ??
      [];
    const answer = (code: number, body = {}) => response.writeHead(code).end(JSON.stringify(body));
    if (request.url === "/version") return answer(200, { gitVersion: "v1.34.1" });
    if (request.url === "/apis")
      return answer(200, { groups: [SERVING, EVENTING].map((groupVersion) => ({ versions: [{ groupVersion }] })) });
    if (!KINDS[version] || forbidden.includes(plural)) return answer(403);
    const pluralOf = (kind: string) => `${kind.toLowerCase()}s`;
    if (!plural)
      return answer(200, {
        resources: KINDS[version].map((kind) => ({ kind, name: pluralOf(kind), namespaced: true })),
      });
    const items = objects.filter(({ kind, metadata }) => pluralOf(kind) === plural && metadata.namespace === namespace);
    const found = name ? items.find(({ metadata }) => metadata.name === name) : { items };
    return answer(found ? 200 : 404, found);
  });
  const config = {
    contexts: [{ name: "test", context: { cluster: "test", namespace: "prod" } }],
    clusters: [{ name: "test", cluster: { server: url } }],
  };
  const file = join(folderOf({ config: JSON.stringify(config) }), "config");
  const result = await command("status", ...args.split(" "), "--kubeconfig", file, "--context", "test");
  return { ...result, file, lines: result.stdout.replace(/ {2,}/g, " | ").split("\n") };
}

it("lists every revision, newest first, and gives no verdict to one without a record", async () => {
  const service = shop("shop-00009", {
    "shop-00010": ["unverified", "too few requests"],
    "shop-00009": ["verified", "passed 2 tests"],
  });

  const { code, lines } = await status([service, ...REVISIONS], "shop");

  expect(code).toBe(0);
  expect(lines.slice(3)).toEqual([
    "REVISION | AGE | TRAFFIC | TAGS | IMAGE | DIGEST | PODS | READY | VERDICT | REASON",
    "shop-00010 | 5m | 0% | - | registry.test/shop:10 | - | 0/0 | yes | unverified | too few requests",
    "shop-00009 | 3h | 100% | - | registry.test/shop:9 | 0123456789ab | 2/2 | yes | verified | passed 2 tests",
    "shop-blue | 3d | 0% | - | registry.test/shop:2 | - | 0/0 | no | - | -",
    "",
    "REVISION | WHY IT CANNOT START",
    "shop-blue | it needs Secret old, which does not exist",
    "",
    "Ready: Service prod/shop.",
    "",
  ]);
});

it("is unhealthy where the revision that gets the requests lacks a Secret, and says so where it may not look", async () => {
  const objects = [shop("shop-blue"), ...REVISIONS];

  expect(await status(objects, "shop")).toMatchObject({
    code: 3,
    stdout: expect.stringMatching(/PROBLEM\n.*Revision shop-blue: it needs Secret old/),
  });
  expect(await status(objects, "shop", ["secrets"])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("and secrets, which is left out"),
  });
  expect((await status(objects, "shop", ["revisions"])).lines).toContain(
    "shop-blue | - | 100% | - | - | - | 0/0 | yes | - | -",
  );
});

describe.each(["shop", "-n prod"])("status %s", (args) => {
  const failed = (name: string): any => ({ [name]: ["failed", "7 of 7 requests"] });

  it.each([
    [
      "the stable revision serves",
      shop("shop-00009", failed("shop-00010")),
      3,
      "PROBLEM",
      "so the requests go to shop-00009",
    ],
    ["a first deploy has no other", shop("shop-00010", failed("shop-00010")), 3, "PROBLEM", "and it gets 100%"],
    [
      "a person has chosen it",
      shop("shop-00010", failed("shop-00010"), "shop-00009"),
      0,
      "WARNING",
      "and it gets 100%",
    ],
    [
      "a person has gone back further",
      shop("shop-00009", failed("shop-00010"), "shop-00008"),
      0,
      "WARNING",
      "so the requests go to shop-00009",
    ],
  ])("tells of a failed release where %s", async (_, service, code, column, words) => {
    expect(await status([service, ...REVISIONS], args)).toMatchObject({
      code,
      stdout: expect.stringMatching(
        `${column}\n.*shop-00010: it did not pass its release \\(7 of 7 requests\\), ${words}`,
      ),
    });
  });

  it("is healthy once a newer revision has replaced the failed one", async () => {
    const { code, stdout } = await status([shop("shop-00010", failed("shop-00009")), ...REVISIONS], args);

    expect([code, /PROBLEM|WARNING/.test(stdout)]).toEqual([0, false]);
  });

  it("says how to resume held traffic on the same cluster, for a Service that has a program", async () => {
    const { code, stdout, file } = await status([shop("shop-00009", {}, "shop-00010"), ...REVISIONS], args);
    const foreign = await status([shop("shop-00009", {}, "shop-00010", ""), ...REVISIONS], args);

    expect(code).toBe(0);
    expect(stdout).toContain(
      `is held. To hand it back to the program: knative-stack resume shop -n prod --kubeconfig ${file} --context test`,
    );
    expect(foreign.stdout).not.toContain("held");
  });
});

it.each(["table", "json", "yaml"])("prints no control character as %s", async (format) => {
  const service = shop("shop-00009", { "shop-00010": ["failed", "a\x1b[2Jb\x9bc\rd"] });

  const { stdout } = await status([service, ...REVISIONS], `shop -o ${format}`);

  expect(stdout).toContain("[2Jb");
  expect(stdout).not.toMatch(/(?!\n)\p{Cc}/u);
});

it("gives scripts the whole digest, the verdict and the hold", async () => {
  const service = shop("shop-00009", { "shop-00009": ["verified", "passed"] }, "shop-00010");

  const { stdout } = await status([service, ...REVISIONS], "shop -o json");

  expect(JSON.parse(stdout)).toMatchObject({
    state: "healthy",
    applications: [{ held: true, revisions: [{}, { imageDigest: DIGEST, release: { verdict: "verified" } }, {}] }],
  });
});

describe("a name", () => {
  const subscriber = { ref: { apiVersion: SERVING, kind: "Service", name: "shop" } };
  const objects = [
    shop("shop-00009"),
    object("Broker", "events"),
    object("Trigger", "shop", { spec: { broker: "events", subscriber } }),
    object("Trigger", "other", { spec: { broker: "elsewhere", subscriber: { uri: "http://other" } } }),
  ];

  it.each(["service/shop", "ksvc/shop", "Services/shop", "service.serving.knative.dev/shop"])(
    "may be %s, which shows the events that reach it",
    async (name) => {
      const { code, lines } = await status(objects, name);

      expect([code, lines.at(-2)]).toEqual([0, "Ready: Service prod/shop."]);
      expect(lines.filter((line) => line.includes("Trigger"))).toEqual([
        "Broker events | Service shop | subscriber of Trigger shop | -",
      ]);
    },
  );

  it.each([
    ["shop", 1, "Add the kind. The choices are service/shop and trigger/shop."],
    ["evnts", 4, 'there is no application "evnts" in the namespace prod. Did you mean "events"?'],
    ["borker/events", 4, 'Did you mean "broker/events"?'],
    ["shop -n test", 4, "in the namespace test. That namespace has none. Name another with -n."],
    ["shop -A", 1, "Use -n in place of -A"],
    ["prod/service/shop", 1, "Write it like shop or broker/events."],
  ])("gets advice for %s", async (args, code, advice) => {
    expect(await status(objects, args)).toMatchObject({ code, stderr: expect.stringContaining(advice) });
  });

  it("is not taken for absent where its kind may not be listed", async () => {
    expect(await status(objects, "broker/events", ["brokers"])).toMatchObject({
      code: 5,
      stderr: expect.stringContaining("you may not list brokers.eventing.knative.dev"),
    });
  });

  it("is waited for until the deadline", async () => {
    const { code, stdout, stderr } = await status(objects, "cart --timeout 1s -o json");

    expect([code, JSON.parse(stdout).state]).toEqual([4, "not-installed"]);
    expect(stderr).toMatch(/Waiting .*there is no application "cart"/);
  });
});
