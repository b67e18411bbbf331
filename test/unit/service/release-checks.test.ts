// What is refused before a release: its args, and a cluster on which no revision could be asked or counted.
import { Readable } from "node:stream";
import { describe, expect, it } from "vitest";
import { checkMetrics, checkProxy, observeForRelease } from "../../../src/apps/serving/release/access";
import { findStrictMesh } from "../../../src/apps/serving/release/mesh";
import { UNKNOWN } from "../../../src/core/unknown";
import { ClusterClient } from "../../../src/kube/client";
import { ClusterError } from "../../../src/kube/errors";
import { service } from "./support";

const STEPS = { canary: { steps: [5, 25] } };
const smoke = (more = {}) => ({ smokeTests: [{ path: "/", ...more }] });

describe("the args", () => {
  it.each([
    [{ canary: {} }, "canary.percent", /Set steps/],
    [{ canary: { steps: [5], percent: 5 } }, "canary.percent", /Keep one of/],
    [{ canary: { percent: 5, stepSeconds: 9 } }, "canary.stepSeconds", /only beside steps/],
    [{ canary: { percent: 5, maxErrorPercent: 9 } }, "canary.maxErrorPercent", /only beside steps/],
    [{ canary: { steps: [25, 5] } }, "canary.steps", /do not rise/],
    [{ canary: { steps: [5, 5] } }, "canary.steps", /do not rise/],
    [{ canary: { steps: [] } }, "canary.steps", /to compare with/],
    [{ canary: { steps: [100] } }, "canary.steps", /to compare with/],
    [{ canary: { steps: 5 } }, "canary.steps", /a list/],
    [{ canary: { steps: [0, 5] } }, "canary.steps[0]", /1 to 100/],
    [{ canary: { steps: [5], stepSeconds: 4 } }, "canary.stepSeconds", /from 5/],
    [{ canary: { steps: [5], maxErrorPercent: 101 } }, "canary.maxErrorPercent", /0 to 100/],
    [{ smokeTests: [{}] }, "smokeTests[0].path", /Set the path/],
    [smoke({ path: "healthz" }), "smokeTests[0].path", /starts with/],
    [smoke({ path: "/a#b" }), "smokeTests[0].path", /no #/],
    [smoke({ path: "/a/../b" }), "smokeTests[0].path", /segment/],
    [smoke({ method: "POST" }), "smokeTests[0].method", /HEAD/],
    [smoke({ status: 100 }), "smokeTests[0].status", /200 to 599/],
    [smoke({ method: "HEAD", contains: "a" }), "smokeTests[0].contains", /no body/],
    [smoke({ headers: { Authorization: "a" } }), "smokeTests[0].headers.Authorization", /for itself/],
    [smoke({ headers: { key: "a\nb" } }), "smokeTests[0].headers.key", /one line/],
    [smoke({ headers: { "a b": "c" } }), 'smokeTests[0].headers["a b"]', /name of a header/],
  ])("%j are refused once", (args, path, words) => {
    const { problems } = service(args);

    expect(problems.map((each) => each.path)).toEqual([path]);
    expect(JSON.stringify(problems)).toMatch(words);
  });

  it.each([
    { canary: { steps: [5, 100], stepSeconds: 5, maxErrorPercent: 0.5, tag: "next" } },
    { canary: { steps: UNKNOWN } },
    { canary: { steps: [50, UNKNOWN] } },
    { smokeTests: UNKNOWN },
    { smokeTests: [UNKNOWN] },
    smoke({ path: UNKNOWN, headers: UNKNOWN }),
    smoke({ path: "/a?b=/../c", status: 401, contains: "a", headers: { Cookie: "a=b" } }),
  ])("%j are accepted", (args) => {
    expect(service(args).problems).toEqual([]);
  });
});

describe("request metrics", () => {
  const [KEY, OLD_KEY] = ["request-metrics-protocol", "metrics.request-metrics-backend-destination"];

  it.each([
    ["1.19.0", {}, KEY],
    ["1.19.0", { [KEY]: "grpc" }, KEY],
    ["1.19.0", { [OLD_KEY]: "prometheus" }, KEY],
    ["1.19.0", { [KEY]: "prometheus" }, undefined],
    ["1.19.0", { [KEY]: UNKNOWN }, undefined],
    ["1.18.2", {}, undefined],
    ["1.18.2", { [OLD_KEY]: "opencensus" }, OLD_KEY],
    ["1.18.2", { "metrics.backend-destination": "none" }, OLD_KEY],
  ])("of Serving %s with %j need %s set, on the cluster or in the stack", (version, data, key) => {
    const ofCluster = [...checkMetrics(STEPS, { data, version, isFromStack: false })];
    const ofStack = service(STEPS, { parts: { serving: { version, config: { observability: data } } } }).problems;

    expect([...ofCluster, ...ofStack].map(({ fix }) => fix)).toEqual(
      key
        ? [
            `Set ${key} in Serving's ConfigMap config-observability to "prometheus".`,
            `Set serving.config.observability["${key}"] of the KnativeStack to "prometheus".`,
          ]
        : [],
    );
  });

  it("are not needed without steps", () => {
    expect([...checkMetrics(smoke(), { data: {}, version: "1.19.0", isFromStack: false })]).toEqual([]);
  });
});

describe("the proxy", () => {
  const POD = {
    metadata: { name: "web", namespace: "a" },
    status: { conditions: [{ type: "Ready", status: "True" }] },
  };
  const ofApiServer = (code: number) => [code, JSON.stringify({ kind: "Status", status: "Failure", message: "no" })];

  /** Without `pods`, the user may not list them. */
  async function observe(pods, [statusCode, body]: any[], { writesNothing = false, settings = smoke() as any } = {}) {
    const notes: string[] = [];
    const client: any = {
      options: { onForbidden: (unchecked) => notes.push(unchecked) },
      unlessForbidden: ClusterClient.prototype.unlessForbidden,
      list: async () => pods ?? Promise.reject(new ClusterError("no", false, { statusCode: 403, message: "no" })),
      find: async () => undefined,
      proxied: async () => Object.assign(Readable.from([Buffer.from(body)]), { statusCode }),
    };
    const app: any = { settings, facts: {}, main: service().objects[0], writesNothing };
    return { notes, problems: [...checkProxy(settings, await observeForRelease(app, client))] };
  }

  it.each([
    ["a pod answers", [POD], [200, "queue"]],
    ["there is no pod yet", [], ofApiServer(404)],
  ])("will do where %s", async (_, pods, answer) => {
    expect(await observe(pods, answer)).toEqual({ notes: [], problems: [] });
  });

  it.each([
    ["use the proxy", [POD]],
    ["use the proxy, and there is no pod yet", []],
    ["list pods", undefined],
  ])("is refused in `up`, and only noted in a preview, where the user may not %s", async (_, pods) => {
    const preview = await observe(pods, ofApiServer(403), { writesNothing: true });

    expect((await observe(pods, ofApiServer(403))).problems).toMatchObject([
      { id: "cannot-verify", path: "smokeTests", fix: expect.stringContaining("the role edit") },
    ]);
    expect(preview.problems).toEqual([]);
    expect(preview.notes).toContain("whether a release can ask the new revision");
  });

  it.each([
    ["a mesh answers in the pod's place", [403, "RBAC: access denied"]],
    ["the API server does not reach the pod", ofApiServer(503)],
  ])("is refused in a preview where %s", async (_, answer) => {
    expect((await observe([POD], answer, { writesNothing: true })).problems).toMatchObject([
      { id: "cannot-verify", cause: expect.stringContaining("does not reach the pod web") },
    ]);
  });

  it("is not needed by a Service without checks", async () => {
    expect(await observe(undefined, ofApiServer(403), { settings: {} })).toEqual({ notes: [], problems: [] });
  });
});

describe("a strict mesh", () => {
  const INJECTED = { "istio-injection": "enabled" };
  const policy = (namespace: string, mode: string, more = {}) => ({
    metadata: { name: "mtls", namespace },
    spec: { mtls: { mode }, ...more },
  });
  const of = (name: string) => ({ selector: { matchLabels: { "serving.knative.dev/service": name } } });
  const STRICT = policy("istio-system", "STRICT");

  it.each([
    ["the whole mesh", INJECTED, {}, [STRICT], "istio-system/mtls"],
    ["an ambient namespace", { "istio.io/dataplane-mode": "ambient" }, {}, [STRICT], "istio-system/mtls"],
    ["a pod that asks for a sidecar", {}, { "sidecar.istio.io/inject": "true" }, [STRICT], "istio-system/mtls"],
    ["a namespace that sets no mode", INJECTED, {}, [STRICT, policy("shop", "UNSET")], "istio-system/mtls"],
    ["this Service", INJECTED, {}, [policy("shop", "PERMISSIVE"), policy("shop", "STRICT", of("web"))], "shop/mtls"],
    ["another Service", INJECTED, {}, [policy("shop", "STRICT", of("other"))], undefined],
    ["a namespace outside the mesh", {}, {}, [STRICT], undefined],
    ["a pod that declines its sidecar", INJECTED, { "sidecar.istio.io/inject": "false" }, [STRICT], undefined],
    ["a permissive namespace", INJECTED, {}, [STRICT, policy("shop", "PERMISSIVE")], undefined],
    ["exceptions for ports", INJECTED, {}, [policy("shop", "STRICT", { ...of("web"), portLevelMtls: {} })], undefined],
  ])("is told rightly for %s", async (_, ofNamespace, labels, policies, found) => {
    const client: any = {
      unlessForbidden: ClusterClient.prototype.unlessForbidden,
      find: async () => ({ metadata: { labels: ofNamespace } }),
      list: async (path) => policies.filter(({ metadata }) => path.includes(`/${metadata.namespace}/`)),
    };
    const web: any = { metadata: { name: "web", namespace: "shop" }, spec: { template: { metadata: { labels } } } };

    expect((await findStrictMesh(web, client))?.split(" ")[2]).toBe(found);
  });
});
