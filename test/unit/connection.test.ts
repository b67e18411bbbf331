// What many readers of one cluster share, and what happens to them when it fails. Pauses take no time here.
import { beforeEach, expect, it, onTestFinished, vi } from "vitest";
import { ClusterClient } from "../../src/kube/client";
import { ClusterError } from "../../src/kube/errors";
import { kubeconfigOf, serve } from "./support";

const { pauses, logins } = vi.hoisted(() => ({
  pauses: [] as number[],
  logins: { count: 0, next: (): object => ({}) },
}));
vi.mock("node:timers/promises", () => ({ setTimeout: async (ms) => void pauses.push(ms) }));
vi.mock("../../src/kube/login", () => ({
  logIn: async () => ({ headers: { authorization: String(++logins.count) }, ...logins.next() }),
}));
beforeEach(() => {
  pauses.length = 0;
  Object.assign(logins, { count: 0, next: () => ({}) });
});

const RESOURCES = { resources: [{ name: "services", kind: "Service" }] };
const service = (name: unknown) => ({
  apiVersion: "serving.knative.dev/v1",
  kind: "Service",
  namespace: "a",
  name: String(name),
});
const many = <T>(count: number, read: (index: number) => Promise<T>) =>
  Promise.allSettled(Array.from({ length: count }, (_, index) => read(index)));
const outcomes = (results) =>
  new Set(
    results.map(({ reason }) => reason?.message.replace(/.* (answered \d+|cannot be reached).*/, "$1") ?? "read"),
  );

/** `answer` gives a status, with a body and headers, or nothing to leave the request unanswered. */
async function cluster(answer: (request, count: number) => unknown, options = {}) {
  const asked: string[] = [];
  const load = { now: 0, most: 0 };
  const { url } = await serve(async (request, response) => {
    asked.push(request.url!);
    load.most = Math.max(load.most, ++load.now);
    const [status, body = { message: "no" }, headers] = [await answer(request, asked.length)].flat() as any[];
    await new Promise((resolve) => setTimeout(resolve, 2));
    load.now--;
    if (status) response.writeHead(status, headers).end(typeof body === "string" ? body : JSON.stringify(body));
  });
  return { asked, load, client: new ClusterClient({ kubeconfig: kubeconfigOf(url) }, options) };
}

it("logs in and discovers once for 100 objects, with at most 8 requests at a time", async () => {
  const { client, asked, load } = await cluster(() => [200, RESOURCES]);

  expect(outcomes(await many(100, (index) => client.find(service(index))))).toEqual(new Set(["read"]));
  expect([logins.count, asked.filter((url) => !url.includes("?limit")).length]).toEqual([1, 101]);
  expect(load.most).toBeLessThanOrEqual(8);
});

it("lists in an update only while many reads are under way, and never gives a reader an older list", async () => {
  let generation = 1;
  const object = (name) => ({ metadata: { name: String(name), generation } });
  const { client, asked } = await cluster(({ url }) => {
    if (url.endsWith("/v1")) return [200, RESOURCES];
    const items = Array.from({ length: 100 }, (_, index) => object(index));
    return [200, url.includes("?limit") ? { items } : object(url.split("/").at(-1))];
  });
  const generations = async () => {
    const found = await Promise.all(Array.from({ length: 100 }, (_, index) => client.find(service(index))));
    return new Set(found.map((each) => each?.metadata.generation));
  };

  expect([await generations(), asked.length]).toEqual([new Set([1]), 18]);
  generation = 2;
  expect([await generations(), asked.length]).toEqual([new Set([2]), 35]);
  await client.find(service(7));
  expect(asked.at(-1)).toMatch(/services\/7$/);
});

it.each([
  ["from one list", [200, { items: [{ metadata: { name: "99" } }] }], 18],
  ["singly where it may not list", 403, 102],
  ["singly where the list is too long", [200, { items: [], metadata: { continue: "more" } }], 102],
])("reads many objects of a preview %s", async (_, list, requests) => {
  const answer = ({ url }) =>
    url.endsWith("/v1")
      ? [200, RESOURCES]
      : url.includes("?limit")
        ? list
        : url.endsWith("/99")
          ? [200, { metadata: { name: "99" } }]
          : 404;
  const { client, asked } = await cluster(answer, { keepsAnswers: true });

  const found = await Promise.all(Array.from({ length: 100 }, (_, index) => client.find(service(index))));

  expect([found.flatMap((object) => object?.metadata.name ?? []), asked.length]).toEqual([["99"], requests]);
});

it("lists only the likely objects of a kind that has too many, and still finds any other", async () => {
  const object = (name) => ({ metadata: { name: String(name) } });
  const answer = ({ url }) => {
    if (url.endsWith("/v1")) return [200, RESOURCES];
    if (url.endsWith("labelSelector=state%3Dactive"))
      return [200, { items: Array.from({ length: 999 }, (_, index) => object(index)) }];
    return [200, url.includes("?") ? { items: [], metadata: { continue: "more" } } : object(url.split("/").at(-1))];
  };
  const { client, asked } = await cluster(answer, { keepsAnswers: true });
  const names = Array.from({ length: 1000 }, (_, index) => String(index));

  const found = await Promise.all(names.map((name) => client.findAmong("state=active", service(name))));

  expect([found.map((each) => each?.metadata.name), asked.length]).toEqual([names, 19]);
});

it("shares a read that is still waiting, and in an update never one that was sent", async () => {
  const { client, asked } = await cluster((_, count) => [200, { count }]);

  await many(100, () => client.get("/same"));

  expect(asked).toHaveLength(9);
  expect(await client.get("/same")).toEqual({ count: 10 });
});

it("keeps each answer in a preview, but no failure", async () => {
  const { client, asked } = await cluster((_, count) => (count === 1 ? 403 : [200, { count }]), { keepsAnswers: true });

  await expect(client.get("/same")).rejects.toThrow("answered 403");
  await many(100, () => client.get("/same"));

  expect([await client.get("/same"), asked.length]).toEqual([{ count: 2 }, 2]);
});

it.each([
  ["failed", 403, /answered 403/],
  ["lacked the kind", 404, undefined],
])("discovers again after a discovery that %s", async (_, status, error) => {
  const { client } = await cluster((_, count) => (count === 1 ? status : [200, RESOURCES]));

  const first = client.find(service("a"));
  await (error ? expect(first).rejects.toThrow(error) : expect(first).resolves.toBeUndefined());

  expect(await client.find(service("a"))).toEqual(RESOURCES);
});

it("takes only a 404 for absent, and tries again only what may pass", async () => {
  const { client, asked } = await cluster(({ url }) => [Number(url.slice(1)), url === "/200" ? "<html>" : "{ cut off"]);

  expect(await client.get("/404")).toBeUndefined();
  for (const status of [403, 200, 401, 429, 503])
    await expect(client.get(`/${status}`)).rejects.toThrow(`answered ${status}`);

  const times = (path: string) => asked.filter((each) => each === path).length;
  expect(["/404", "/403", "/200", "/401", "/429", "/503"].map(times)).toEqual([1, 1, 1, 2, 5, 5]);
});

it("gets past 429 and 5xx in a preview too, and waits as long as the server asks", async () => {
  const answers = [[429, {}, { "retry-after": "3" }], 502, [429, {}, { "retry-after": "3600" }], [200, { a: 1 }]];
  const { client } = await cluster((_, count) => answers[count - 1], { keepsAnswers: true });

  expect([await client.get("/"), pauses]).toEqual([{ a: 1 }, [3000, 500, 10_000]]);
});

it("tries again on a connection that the server has closed", async () => {
  const { client } = await cluster(({ socket }, count) => (count === 1 ? void socket.destroy() : [200, { count }]));

  expect(await client.get("/")).toEqual({ count: 2 });
});

it.each([
  ["is silent", undefined, "cannot be reached", 8],
  ["fails every request", 500, "answered 500", 40],
])(
  "fails all readers at once where the server %s, and reads again once it is back",
  async (_, status, outcome, most) => {
    let isBack = false;
    const { client, asked } = await cluster(() => (isBack ? 200 : status));

    expect(outcomes(await many(1000, (index) => client.get(`/${index}`, status ? undefined : 300)))).toEqual(
      new Set([outcome]),
    );
    expect(asked.length).toBeLessThanOrEqual(most);
    isBack = true;
    expect(await client.get("/0")).toBeDefined();
  },
);

it("does not fail the others for one path that fails", async () => {
  const { client } = await cluster(({ url }) => (url === "/0" ? 503 : 200));

  const results = await many(200, (index) => client.get(`/${index}`));

  expect(results.filter(({ status }) => status === "rejected")).toHaveLength(1);
});

it("does not take a proxy's 404 for an absent object", async () => {
  const { server, url } = await serve(() => undefined);
  server.on("connect", (_, socket) => socket.end("HTTP/1.1 404 Not Found\r\n\r\n"));
  const client = new ClusterClient({ kubeconfig: kubeconfigOf("http://127.0.0.1:1", {}, "a", { "proxy-url": url }) });

  await expect(client.get("/")).rejects.toThrow("cannot be reached: the proxy answered 404");
});

it("gives up on a proxy that never answers", async () => {
  const { server, url } = await serve(() => undefined);
  server.on("connect", (_, socket) => onTestFinished(() => void socket.destroy()));
  const client = new ClusterClient({ kubeconfig: kubeconfigOf("http://127.0.0.1:1", {}, "a", { "proxy-url": url }) });

  await expect(client.get("/", 200)).rejects.toThrow("cannot be reached: no answer in time");
});

it("logs in once more for all readers when the server turns the token away", async () => {
  const { client } = await cluster(({ headers }) => (headers.authorization === "1" ? 401 : 200));

  expect([outcomes(await many(50, (index) => client.get(`/${index}`))), logins.count]).toEqual([new Set(["read"]), 2]);
});

it("logs in again when the credential has expired, and after a login that failed for all who waited", async () => {
  const { client } = await cluster(() => 200);
  logins.next = () => {
    throw new ClusterError("the login failed");
  };
  expect([outcomes(await many(50, (index) => client.get(`/${index}`))), logins.count]).toEqual([
    new Set(["the login failed"]),
    1,
  ]);

  logins.next = () => ({ expiresAt: Date.now() - 1 });
  await client.get("/");
  logins.next = () => ({});
  await client.get("/");
  await client.get("/");

  expect(logins.count).toBe(3);
});

it("reads a list page by page, and no further than it is asked to", async () => {
  const { client, asked } = await cluster(({ url }) => {
    const page = Number(/continue=page%20(\d)/.exec(url)?.[1] ?? 0);
    return [200, { items: [page], metadata: { continue: page < 2 ? `page ${page + 1}` : "" } }];
  });

  expect([await client.list("/pods?labelSelector=a"), await client.list("/pods", 2)]).toEqual([
    [0, 1, 2],
    [0, 1],
  ]);
  expect(asked.slice(0, 2)).toEqual([
    "/pods?labelSelector=a&limit=500",
    "/pods?labelSelector=a&limit=500&continue=page%201",
  ]);
});

it.each([
  ["a refusal", [400, { message: "denied the request" }], "denied the request"],
  ["a policy's refusal", [403, { message: "denied request" }], "denied request"],
  [
    "a field that the CRD lacks",
    [500, { message: "failed to create typed patch object" }],
    "failed to create typed patch object",
  ],
  [
    "a narrow role as unchecked",
    [403, { message: "cannot patch" }],
    "unchecked: whether the API server admits the objects",
  ],
  ["a webhook that is down as no verdict", [500, { message: "failed calling webhook" }], "thrown"],
  ["a lost login as no verdict", 401, "thrown"],
])("takes, of a dry run, %s", async (_, answer, expected) => {
  let outcome: string | undefined;
  const onForbidden = (what) => (outcome = `unchecked: ${what}`);
  const { client } = await cluster(({ method }) => (method === "GET" ? [200, RESOURCES] : answer), { onForbidden });
  const { apiVersion, kind, ...metadata } = service("web");

  const refusal = await client.tryApply({ apiVersion, kind, metadata }).catch(() => ({ message: "thrown" }));

  expect(refusal?.message ?? outcome).toBe(expected);
});
