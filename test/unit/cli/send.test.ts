// `send` on answers that are made up. test/real/applications/send.ts runs it on Knative itself.
import { buffer } from "node:stream/consumers";
import { describe, expect, it } from "vitest";
import { matchEvent } from "../../../src/apps/eventing/shared/match";
import { serve } from "../support";
import { command, kubeconfigFor } from "./command";

const EVENTING = "eventing.knative.dev/v1";
const FLOWS = "flows.knative.dev/v1";
const KINDS = { v1: ["Service"], [EVENTING]: ["Broker", "Trigger"], [FLOWS]: ["Sequence"] };
const INGRESS = "broker-ingress.knative-eventing.svc.cluster.local";

function object(kind: string, name: string, spec = {}, status = {}, annotations = {}) {
  return {
    kind,
    metadata: { name, namespace: "prod", generation: 1, annotations },
    spec,
    status: { observedGeneration: 1, conditions: [{ type: "Ready", status: "True" }], ...status },
  };
}

const broker = (name = "events", address = {}, status = {}) =>
  object(
    "Broker",
    name,
    {},
    { address: { url: `http://${INGRESS}/prod/${name}`, ...address }, ...status },
    { "eventing.knative.dev/broker.class": "MTChannelBasedBroker" },
  );
const trigger = (name: string, spec = {}, secret?: string[]) =>
  object(
    "Trigger",
    name,
    { broker: "events", subscriber: { uri: "http://shop.test" }, ...spec },
    {},
    secret && { "knative-stack/secret": JSON.stringify(secret) },
  );
const refTo = (kind: string, name: string, apiVersion = EVENTING) => ({ ref: { apiVersion, kind, name } });
const failure = (code: number, message: string) => (response) =>
  response.writeHead(code).end(JSON.stringify({ kind: "Status", status: "Failure", message }));

async function send(objects: any[], flags: string[] = [], answer = (response) => response.writeHead(202).end()) {
  const posts: { url?: string; headers: object; body: Buffer }[] = [];
  const { url } = await serve(async (request, response) => {
    if (request.method !== "GET") {
      posts.push({ url: request.url, headers: request.headers, body: await buffer(request) });
      return answer(response);
    }
    const path = request.url!.split("?")[0];
    const [, version, plural, name] = /^\/apis?\/(.*?v1)(?:\/namespaces\/[^/]+\/(\w+)(\/.+)?)?$/.exec(path) ?? [];
    const items = objects.filter(({ kind }) => `${kind.toLowerCase()}s` === plural);
    const resources = KINDS[version]?.map((kind) => ({ kind, name: `${kind.toLowerCase()}s`, namespaced: true }));
    const groups = [EVENTING, FLOWS].map((groupVersion) => ({ versions: [{ groupVersion }] }));
    const named = items.find(({ metadata }) => `/${metadata.name}` === name);
    const body = path === "/apis" ? { groups } : name ? named : plural ? { items } : resources && { resources };
    response.writeHead(body ? 200 : 404).end(JSON.stringify(body ?? {}));
  });
  const result = await command("send", "events", "-n", "prod", "--type", "made", ...kubeconfigFor(url), ...flags);
  return { ...result, posts };
}

describe("the request", () => {
  const flow = [broker(), trigger("all")];

  it("has the event in its headers, as UTF-8, and the data as its body", async () => {
    const { code, posts } = await send(flow, ["--subject", "Käse", "--extension", "sum=1=1", "--data", "süß"]);

    expect([code, posts.length, posts[0].body.toString()]).toEqual([0, 1, "süß"]);
    expect(posts[0]).toMatchObject({
      url: "/api/v1/namespaces/knative-eventing/services/broker-ingress:80/proxy/prod/events",
      headers: { "ce-type": "made", "ce-subject": "KÃ¤se", "ce-sum": "1=1", "content-type": "text/plain" },
    });
  });

  it("goes on over TLS to an https address", async () => {
    const { posts } = await send([broker("events", { url: `https://${INGRESS}/prod/events` })]);

    expect(posts[0].url).toContain("/services/https:broker-ingress:443/proxy/prod/events");
  });

  it.each([
    [
      "a role",
      failure(403, "forbidden"),
      5,
      /not sent.*may not create services\/proxy in the namespace knative-eventing/,
    ],
    [
      "TLS",
      failure(503, "error trying to reach service: remote error: tls: internal error"),
      5,
      /transport-encryption/,
    ],
    ["no pod", failure(503, "no endpoints available for service"), 5, /not sent.*no endpoints/],
    ["a broken proxy", failure(503, "error trying to reach service: EOF"), 5, /not known whether/],
    ["a token", (response) => response.writeHead(401).end(), 5, /authentication-oidc is on/],
    ["too many requests", (response) => response.writeHead(429).end(), 3, /not accepted.*HTTP 429/],
    ["a broken connection", (response) => response.destroy(), 3, /not known whether/],
  ])("is not repeated where %s stands in the way", async (_, answer, code, message) => {
    const result = await send(flow, [], answer);

    expect(result).toMatchObject({ code, stderr: expect.stringMatching(message), posts: [expect.anything()] });
  });

  it.each([
    ["the proxy", failure(503, "no endpoints available for service")],
    ["the Broker", (response) => response.writeHead(400).end()],
  ])("is followed by a command that reaches the same cluster, where %s refuses it", async (_, answer) => {
    expect((await send(flow, [], answer)).stderr).toMatch(/knative-stack status --kubeconfig \S+ --context test\n/);
  });

  it("is not made where it would need a token", async () => {
    const guarded = [broker("events", { audience: "a/b" }, { policies: [{ name: "shop-only" }] }), trigger("all")];

    expect(await send(guarded)).toMatchObject({
      code: 5,
      posts: [],
      stderr: expect.stringMatching(/the EventPolicy shop-only allows.*--audience a\/b/),
    });
    expect(await send(guarded, ["--dry-run"])).toMatchObject({ code: 0, posts: [] });
  });

  it.each([
    [["--extension", "total"], "no = between"],
    [["--extension", "Total=1"], "lower-case"],
    [["--extension", "type=a"], "Use --type"],
    [["--extension", "a=1", "--extension", "a=2"], "given twice"],
    [["--subject", "a\nb"], "line break"],
    [["--source", "my shop"], "is no URI"],
    [["--id", " "], "is empty"],
    [["--data", "@no-such-file"], "cannot be read"],
    [["--content-type", "application/cloudevents+json"], "a whole event"],
  ])("is not made with %j", async (flags, message) => {
    expect(await send(flow, flags)).toMatchObject({ code: 1, posts: [], stderr: expect.stringContaining(message) });
  });
});

describe("the way", () => {
  it("leads on through a Broker that a URL names, and ends at a circle", async () => {
    const { stdout } = await send([
      ...[broker(), broker("audit"), trigger("copy", { subscriber: { uri: `http://${INGRESS}/prod/audit` } })],
      trigger("back", { broker: "audit", subscriber: refTo("Broker", "events") }),
    ]);

    expect(stdout).toMatch(/Broker audit gets.*\n.*Trigger back matches.*\n.*Broker events gets.*\n.*in a circle/);
  });

  it("does not guess at the attributes of an answer, and ends at a step that gives none", async () => {
    const steps = [{ uri: "http://first.test" }, refTo("Broker", "audit"), { uri: "http://never.test" }];
    const { stdout } = await send([
      ...[broker(), broker("audit"), object("Sequence", "steps", { steps })],
      trigger("in", { subscriber: refTo("Sequence", "steps", FLOWS) }),
      trigger("picky", { broker: "audit", filter: { attributes: { type: "made" } } }),
    ]);

    expect(stdout).toContain("step 2: Broker audit gets an event if first.test answers with one");
    expect(stdout).toContain("Trigger picky may match");
    expect(stdout).toContain("A Broker never answers with an event, so nothing goes on to step 3.");
    expect(stdout).not.toContain("never.test");
  });

  it.each([[["spec"]], [["spec.filters[0].cesql", "spec.subscriber.uri"]]])(
    "shows nothing of the secrets %j",
    async (paths) => {
      const spec = { filters: [{ cesql: "type != 'hunter2'" }], subscriber: { uri: "http://hunter2.test" } };
      const { code, stdout } = await send([broker(), trigger("hidden", spec, paths)], ["-o", "json"]);

      expect(stdout).not.toContain("hunter2");
      expect([code, JSON.parse(stdout).way.next]).toMatchObject([
        0,
        [{ outcome: "matches", next: [{ outcome: "gets" }] }],
      ]);
    },
  );

  it("is not looked for where the name is of nothing that takes events", async () => {
    expect(await send([broker("event")])).toMatchObject({ code: 4, stderr: expect.stringContaining(`"event"`) });
    expect(await send([trigger("events")])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("takes no events"),
    });
  });
});

it.each([
  [{ prefix: { type: "cart." } }, "fails", `type is "order.made", which does not start with "cart."`],
  [{ not: { exact: { total: "7" } } }, "fails", `total is "7", and the filter excludes that`],
  [
    { any: [{ exact: { total: "8" } }, { exact: { a: "b" } }] },
    "fails",
    `total is "7", not "8"; the event has no attribute a`,
  ],
  [{ cesql: "EXISTS type AND (total > 100)" }, "fails", `(total > 100) is false, as total is "7"`],
  [{ cesql: "type > 1" }, "fails", `type > 1 cannot be evaluated, as "order.made" is no whole number of 32 bits`],
  [{ cesql: "total" }, "panics", `total crashes Eventing's filter, as its value is "7", and must be true or false`],
])("tells what decides %j", (filter: any, verdict, reason) => {
  const event = new Map(Object.entries({ type: "order.made", total: "7" }));

  expect(matchEvent({ filters: [filter] }, event)).toEqual({ verdict, reason });
});
