// Requests to a pod, with a server on loopback as the API server.
import { expect, it } from "vitest";
import { ClusterClient } from "../../../src/kube/client";
import { askPod } from "../../../src/kube/pod-proxy";
import { kubeconfigOf, serve } from "../support";

const PROXY = "/api/v1/namespaces/shop/pods/web:8012/proxy";

async function cluster(answer: (response) => unknown = (response) => response.end("hello")) {
  const asked: any[] = [];
  const { url } = await serve((request, response) => {
    asked.push(request);
    answer(response);
  });
  const client = new ClusterClient({ kubeconfig: kubeconfigOf(url) });
  const ask = (more = {}): Promise<any> =>
    askPod(client, { pod: { name: "web", namespace: "shop" }, port: 8012, path: "/", timeoutMs: 20_000, ...more });
  return { asked, ask };
}

const status = (message: string) => JSON.stringify({ kind: "Status", status: "Failure", message });

it.each([
  ["the app's 404", 404, "no such page", { status: 404, body: "no such page" }],
  ["the app's 503", 503, '{"status":"Failure"}', { status: 503, body: '{"status":"Failure"}' }],
  ["a redirect, which it does not follow", 302, "", { status: 302, body: "" }],
  ["the API server's 404", 404, status("no pod"), { failure: "no pod", proxyStatus: 404 }],
  ["the API server's 403", 403, status("no right"), { failure: "no right", proxyStatus: 403 }],
])("asks once, and tells %s", async (_, code, body, result) => {
  const { ask, asked } = await cluster((response) => response.writeHead(code, { location: "/other" }).end(body));

  expect([await ask(), asked.length]).toEqual([result, 1]);
});

it("gives a dropped connection as no answer", async () => {
  const { ask } = await cluster((response) => response.destroy());

  expect(await ask()).toEqual({ failure: expect.any(String) });
});

it("reads only the start of an endless body", async () => {
  const { ask } = await cluster((response) => {
    const write = () => response.write("x".repeat(2 ** 20));
    response.on("drain", write);
    write();
  });

  expect(Math.floor((await ask()).body.length / 2 ** 20)).toBe(4);
});

it("sends the method, the query and the headers", async () => {
  const { ask, asked } = await cluster();
  await ask({ method: "HEAD", path: "a b?next=/../c", headers: { "X-Key": "1", "User-Agent": "probe" } });
  await ask({ isHttps: true });

  expect(asked).toMatchObject([
    { method: "HEAD", url: `${PROXY}/a%20b?next=/../c`, headers: { "x-key": "1", "user-agent": "probe" } },
    { method: "GET", url: `${PROXY.replace("web", "https:web")}/` },
  ]);
});

it.each(["..", "/../a", "/a/./b", "/a/..?b", "/..#b", "/%2e%2E/a", "/.%2e/a", "/a\\..\\b"])(
  "does not send the path %s",
  async (path) => {
    const { ask, asked } = await cluster();

    expect([await ask({ path }), asked.length]).toEqual([{ failure: "its path has the segment . or .." }, 0]);
  },
);

it.each(["/.\t./a", "/.\n./a", "/.. ", "/..\0", "/..\x1f", "/.../a", "/.well-known/a..b", "//a"])(
  "stays inside the proxy with the path %j",
  async (path) => {
    const { ask, asked } = await cluster();
    await ask({ path });

    expect(asked.map(({ url }) => url.slice(0, PROXY.length + 1))).toEqual([`${PROXY}/`]);
  },
);
