// Which credential a kubeconfig gives. The e2e suite logs in to a real API server, and compares with kubectl.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { load } from "js-yaml";
import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { ClusterClient } from "../../src/kube/client";
import { chooseCluster } from "../../src/kube/kubeconfig";
import { logIn } from "../../src/kube/login";
import { kubeconfigOf, scratch, serve } from "./support";

const SERVER = "https://127.0.0.1:1";
let folder: string;

beforeEach(() => {
  folder = scratch();
  vi.stubEnv("KUBECONFIG", join(folder, "ambient"));
});
afterEach(() => void vi.unstubAllEnvs());

const file = (name: string, content: string) => (writeFileSync(join(folder, name), content), join(folder, name));
const login = (user: object, server = SERVER, cluster = {}) =>
  logIn(chooseCluster({ kubeconfig: kubeconfigOf(server, user, "a", cluster) }));
const authorization = async (user: object, server?: string) => (await login(user, server)).headers.authorization;

const plugin = (script: string, more = {}) => ({
  exec: { command: process.execPath, args: ["-e", script], env: [{ name: "WHO", value: "me" }], ...more },
});
const printing = (status: string) => `console.log(JSON.stringify({ status: ${status} }))`;

it.each([
  [{ token: "t" }, "Bearer t"],
  [{ username: "u", password: "p" }, "Basic dTpw"],
  [plugin(printing("{ token: process.env.WHO }")), "Bearer me"],
  [{}, undefined],
])("logs in: %j", async (user, expected) => {
  expect(await authorization(user)).toBe(expected);
});

it("prefers the token file to the token, and reads it again within a minute", async () => {
  const { headers, expiresAt } = await login({ token: "old", tokenFile: file("token", "new\n") });

  expect(headers.authorization).toBe("Bearer new");
  expect(expiresAt).toBeLessThanOrEqual(Date.now() + 60_000);
  expect(await authorization({ token: "old", tokenFile: join(folder, "absent") })).toBe("Bearer old");
  await expect(login({ tokenFile: file("empty", "\n") })).rejects.toThrow(/the token file .* is empty/);
});

it("runs no plugin beside a token or a password, nor for a server without TLS", async () => {
  const mark = join(folder, "ran");
  const marking = plugin(`require("fs").writeFileSync(${JSON.stringify(mark)}, "")`);

  expect(await authorization({ ...marking, token: "t" })).toBe("Bearer t");
  expect(await authorization({ ...marking, username: "u", password: "p" })).toBe("Basic dTpw");
  expect(await authorization(marking, "http://127.0.0.1:1")).toBeUndefined();
  expect(existsSync(mark)).toBe(false);
});

it.each(["http://", ""])(
  "sends no credential to a server at %s127.0.0.1, and all of whom it acts as",
  async (scheme) => {
    const { url } = await serve((request, response) =>
      response.end(JSON.stringify({ url: request.url, ...request.headersDistinct })),
    );
    const as = {
      as: "jo",
      "as-uid": "7",
      "as-groups": ["a", "b"],
      "as-user-extra": { "example.com/scope(s)": ["x", "y"] },
    };
    const kubeconfig = kubeconfigOf(`${url.replace("http://", scheme)}/behind/a/proxy/`, { token: "t", ...as });

    const seen = await new ClusterClient({ kubeconfig }).get("/version");

    expect(seen).not.toHaveProperty("authorization");
    expect(seen).toMatchObject({
      url: "/behind/a/proxy/version",
      "impersonate-user": ["jo"],
      "impersonate-uid": ["7"],
      "impersonate-group": ["a", "b"],
      "impersonate-extra-example.com%2fscope%28s%29": ["x", "y"],
    });
  },
);

describe("an exec plugin", () => {
  it("is told of the cluster where it asks for that, and says when its token expires", async () => {
    const status = `{ token: process.env.KUBERNETES_EXEC_INFO, expirationTimestamp: "2100-01-01T00:00:00Z" }`;
    const user = plugin(printing(status), { apiVersion: "v", provideClusterInfo: true });
    const extensions = [{ name: "client.authentication.k8s.io/exec", extension: { audience: "x" } }];

    const { headers, expiresAt } = await login(user, SERVER, {
      "certificate-authority": file("ca", "pem"),
      extensions,
    });

    expect(JSON.parse(String(headers.authorization).replace("Bearer ", ""))).toEqual({
      ...{ apiVersion: "v", kind: "ExecCredential" },
      spec: {
        interactive: false,
        cluster: { server: SERVER, "certificate-authority-data": "cGVt", config: { audience: "x" } },
      },
    });
    expect(expiresAt).toBe(Date.UTC(2100, 0));
  });

  it.each([
    [plugin("console.log('s3cret')"), "the plugin printed no credential"],
    [plugin("console.error('SSO expired'); process.exit(1)"), "SSO expired"],
    [plugin("process.exit(3) // s3cret"), `the plugin ${process.execPath} ended with 3, and gave no reason`],
    [plugin("process.stdin.resume().on('end', () => console.error('no answer') || process.exit(1))"), "no answer"],
    [
      { exec: { command: "no-such-plugin", installHint: "Get it." } },
      "the plugin no-such-plugin is not installed. Get it.",
    ],
    [plugin("", { interactiveMode: "Always" }), "the plugin's interactiveMode is Always, and there is no terminal"],
  ])("that fails is named without a credential: %#", async (user, reason) => {
    await expect(login(user)).rejects.toHaveProperty("message", `the login failed: ${reason}`);
  });
});

describe("an OIDC token", () => {
  const idToken = (exp: number) =>
    [{}, { exp }, {}].map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
  const [EXPIRED, FRESH] = [idToken(1), idToken(2 ** 32)];

  /** An issuer that takes each refresh token once. */
  async function issuer({ wantsClientInForm = false } = {}) {
    const spent: string[] = [];
    const { url } = await serve(async (request, response) => {
      if (request.method === "GET") return response.end(JSON.stringify({ token_endpoint: `${url}/token` }));
      const form = new URLSearchParams(await text(request));
      const knowsClient = wantsClientInForm
        ? form.get("client_secret") === "s"
        : request.headers.authorization === "Basic Yzpz";
      const token = form.get("refresh_token")!;
      const error = !knowsClient ? "invalid_client" : spent.includes(token) ? "invalid_grant" : undefined;
      if (error) return response.writeHead(400).end(JSON.stringify({ error }));
      spent.push(token);
      response.end(JSON.stringify({ id_token: FRESH, refresh_token: `after-${token}` }));
    });
    const config = {
      "idp-issuer-url": url,
      "client-id": "c",
      "client-secret": "s",
      "refresh-token": "r1",
      "id-token": EXPIRED,
    };
    return { spent, kubeconfig: kubeconfigOf(SERVER, { "auth-provider": { name: "oidc", config } }) };
  }
  const tokenFor = async (choice) => (await logIn(chooseCluster(choice))).headers.authorization;
  const savedIn = (path: string) => (load(readFileSync(path, "utf8")) as any).users[0].user["auth-provider"].config;

  it("is used as it is until it expires", async () => {
    const { headers, expiresAt } = await login({ "auth-provider": { name: "oidc", config: { "id-token": FRESH } } });

    expect([headers.authorization, expiresAt]).toEqual([`Bearer ${FRESH}`, 1000 * 2 ** 32 - 10_000]);
  });

  it.each([false, true])(
    "is refreshed once for all who ask, and saved beside the file's comments: %#",
    async (wantsClientInForm) => {
      const { spent, kubeconfig } = await issuer({ wantsClientInForm });
      const path = file("config", `# mine\n${kubeconfig}`);

      const tokens = [
        ...(await Promise.all([tokenFor({ file: path }), tokenFor({ kubeconfig: path })])),
        await tokenFor({ file: path }),
      ];

      expect([tokens, spent]).toEqual([Array(3).fill(`Bearer ${FRESH}`), ["r1"]]);
      expect(savedIn(path)).toMatchObject({ "id-token": FRESH, "refresh-token": "after-r1", "client-id": "c" });
      expect(readFileSync(path, "utf8")).toMatch(/^# mine\n/);
    },
  );

  it("of a kubeconfig that is given as text is saved in the ambient file that has the same user, and found there", async () => {
    const { spent, kubeconfig } = await issuer();
    const ambient = file("ambient", kubeconfig);

    expect([await tokenFor({ kubeconfig }), await tokenFor({ kubeconfig })]).toEqual(Array(2).fill(`Bearer ${FRESH}`));
    expect([spent, savedIn(ambient)["refresh-token"]]).toEqual([["r1"], "after-r1"]);
  });

  it("is not refreshed where no file could keep the new refresh token", async () => {
    const { spent, kubeconfig } = await issuer();

    await expect(tokenFor({ kubeconfig })).rejects.toThrow(/has expired.*Pass the path of a kubeconfig/);
    file("ambient", kubeconfig.replace('"client-id":"c"', '"client-id":"other"'));
    await expect(tokenFor({ kubeconfig })).rejects.toThrow(/has expired.*Pass the path of a kubeconfig/);
    expect(spent).toEqual([]);
  });

  it("that the issuer will not refresh is reported, and the file stays as it is", async () => {
    const { spent, kubeconfig } = await issuer();
    spent.push("r1");
    const path = file("config", kubeconfig);

    await expect(tokenFor({ file: path })).rejects.toThrow(
      /its issuer gave no new one \("invalid_\w+"\). Log in again$/,
    );
    expect(readFileSync(path, "utf8")).toBe(kubeconfig);
  });
});
