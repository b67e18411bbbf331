// Logins to a real API server. kubectl, which logs in with client-go as the provider does, is the measure.
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer as createHttpsServer } from "node:https";
import { type AddressInfo, connect, createServer } from "node:net";
import { join } from "node:path";
import { rootCertificates, type TLSSocket } from "node:tls";
import { afterEach, beforeAll, expect, it, onTestFinished, vi } from "vitest";
import { ClusterClient } from "../../src/kube/client";
import { start } from "../sandbox/processes";
import { tool } from "../sandbox/tools";
import { serve } from "../unit/support";
import { useSandbox } from "./support";

const sandbox = useSandbox();

afterEach(() => void vi.unstubAllEnvs());

const file = (name: string, content: string) => (
  writeFileSync(join(sandbox.folder, name), content),
  join(sandbox.folder, name)
);
const base64 = (content: string | Buffer) => Buffer.from(content).toString("base64");

/** What our client and kubectl each get for one read: `allowed`, the server's refusal, or `failed` before that. */
async function outcomes(user: object, cluster: object = {}, env: Record<string, string> = {}) {
  const config = JSON.parse(sandbox.api.kubeconfig(user));
  Object.assign(config.clusters[0].cluster, cluster);
  const [path, kubeconfig] = ["/api/v1/namespaces", file("login", JSON.stringify(config))];
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  const outcome = (message: string) => /User ".*/.exec(message)?.[0] ?? "failed";

  const ours = await new ClusterClient({ file: kubeconfig }).get(path).then(
    () => "allowed",
    ({ message }) => outcome(message),
  );
  const args = ["--kubeconfig", kubeconfig, "get", "--raw", path];
  const { code, output } = await start(await tool("kubectl"), args, { env: { ...sandbox.env, ...env } }).ended;
  return [ours, code === 0 ? "allowed" : outcome(output)];
}

const twice = (outcome: unknown) => [outcome, outcome];
const plugin = (script: string) => ({
  exec: {
    apiVersion: "client.authentication.k8s.io/v1",
    interactiveMode: "Never",
    command: "sh",
    args: ["-c", script],
  },
});
const printing = (status: object) =>
  plugin(
    `cat '${file("credential", JSON.stringify({ apiVersion: "client.authentication.k8s.io/v1", kind: "ExecCredential", status }))}'`,
  );

/** The token of an account that may do nothing but act as another user. */
let actor: string;

beforeAll(async () => {
  const [apiVersion, apiGroup] = ["rbac.authorization.k8s.io/v1", "rbac.authorization.k8s.io"];
  const metadata = { name: "actor" };
  await sandbox.api.apply({
    apiVersion,
    kind: "ClusterRole",
    metadata,
    rules: [{ apiGroups: [""], resources: ["users", "groups"], verbs: ["impersonate"] }],
  });
  await sandbox.api.apply({
    ...{ apiVersion, kind: "ClusterRoleBinding", metadata },
    roleRef: { apiGroup, kind: "ClusterRole", ...metadata },
    subjects: [{ kind: "ServiceAccount", name: "default", namespace: "default" }],
  });
  actor = (await sandbox.api.serviceAccountToken("default", "default"))!;
});

it("takes the token file before the token, and the token before a plugin", async () => {
  const { token } = sandbox.api;

  expect(await outcomes({ token: actor, tokenFile: file("token", `${token}\n`) })).toEqual(twice("allowed"));
  expect(await outcomes({ token, ...plugin("exit 1") })).toEqual(twice("allowed"));
  expect(await outcomes(printing({ token }))).toEqual(twice("allowed"));
});

it("acts as another user with all that the kubeconfig says of that one", async () => {
  const as = { token: actor, as: "jo", "as-groups": ["system:masters"] };
  const [ours, theirs] = await outcomes({ ...as, "as-user-extra": { "example.com/scope": ["a"] } });

  expect(await outcomes(as)).toEqual(twice("allowed"));
  expect(await outcomes({ ...as, "as-uid": "7" })).toEqual(
    twice(expect.stringContaining('cannot impersonate resource "uids"')),
  );
  expect([ours, theirs]).toEqual([theirs, expect.stringContaining('"userextras/example.com/scope"')]);
});

it("trusts SSL_CERT_FILE and SSL_CERT_DIR where the kubeconfig names no authority, and otherwise only that", async () => {
  const [user, noAuthority] = [{ token: sandbox.api.token }, { "certificate-authority-data": undefined }];
  mkdirSync(join(sandbox.folder, "authorities"));
  const SSL_CERT_FILE = file("authorities/ca.pem", sandbox.api.ca);

  expect(await outcomes(user, noAuthority)).toEqual(twice("failed"));
  expect(await outcomes(user, { ...noAuthority, "insecure-skip-tls-verify": true })).toEqual(twice("allowed"));
  expect(await outcomes(user, noAuthority, { SSL_CERT_DIR: join(sandbox.folder, "authorities") })).toEqual(
    twice("allowed"),
  );
  vi.unstubAllEnvs();
  expect(await outcomes(user, noAuthority, { SSL_CERT_FILE })).toEqual(twice("allowed"));
  expect(
    await outcomes(user, { "certificate-authority-data": base64(rootCertificates[0]) }, { SSL_CERT_FILE }),
  ).toEqual(twice("failed"));
});

it("shows a client certificate from the kubeconfig, beside which no plugin runs, or from a plugin", async () => {
  const { cert, key } = sandbox.servingCertificate;
  const server = createHttpsServer(
    { cert, key, requestCert: true, rejectUnauthorized: false },
    ({ socket }, response) =>
      response.writeHead((socket as TLSSocket).getPeerCertificate().subject ? 200 : 403).end("{}"),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const cluster = { server: `https://127.0.0.1:${(server.address() as AddressInfo).port}` };
  const own = { "client-certificate-data": base64(cert), "client-key-data": base64(key) };

  expect(await outcomes({ token: "t" }, cluster)).toEqual(twice("failed"));
  expect(await outcomes({ ...own, ...plugin("exit 1") }, cluster)).toEqual(twice("allowed"));
  expect(
    await outcomes(printing({ clientCertificateData: String(cert), clientKeyData: String(key) }), cluster),
  ).toEqual(twice("allowed"));
});

it("trusts a CA that is no root, and goes through a SOCKS proxy", async () => {
  let tunnels = 0;
  const socks = createServer(async (socket) => {
    await once(
      socket.on("error", () => undefined),
      "data",
    );
    socket.write(Buffer.from([5, 0]));
    const [request] = await once(socket, "data");
    const upstream = connect(request.readUInt16BE(request.length - 2), "127.0.0.1").on("error", () => undefined);
    tunnels++;
    socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    socket.pipe(upstream).pipe(socket);
  });
  await once(socks.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void socks.close());
  const config = JSON.parse(sandbox.api.kubeconfig());
  // The file has the server's own certificate first, and then the root that signed it.
  const [belowRoot] = sandbox.api.ca.split(/(?<=END CERTIFICATE-----)/);
  Object.assign(config.clusters[0].cluster, {
    "certificate-authority-data": Buffer.from(belowRoot).toString("base64"),
    "proxy-url": `socks5://127.0.0.1:${(socks.address() as AddressInfo).port}`,
  });

  expect(await new ClusterClient({ kubeconfig: JSON.stringify(config) }).get("/version")).toMatchObject({ major: "1" });
  expect(tunnels).toBe(1);
});

it("goes through an HTTP proxy, and holds the certificate to the server's name and not the proxy's", async () => {
  const { port } = new URL(sandbox.api.server);
  const { server, url } = await serve(() => undefined);
  server.on("connect", (_, socket) => {
    socket.on("error", () => undefined).write("HTTP/1.1 200 OK\r\n\r\n");
    socket.pipe(connect(Number(port), "127.0.0.1").on("error", () => undefined)).pipe(socket);
  });
  const through = (cluster: object) => outcomes({ token: sandbox.api.token }, { "proxy-url": url, ...cluster });
  const otherAddress = { server: `https://127.0.0.2:${port}` };

  expect(await through({})).toEqual(twice("allowed"));
  expect(await through(otherAddress)).toEqual(twice("failed"));
  expect(await through({ ...otherAddress, "tls-server-name": "kubernetes.default" })).toEqual(twice("allowed"));
});
