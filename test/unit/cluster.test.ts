import { writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { afterEach, describe, expect, it, vi } from "vitest";
import { ClusterClient } from "../../src/cluster/client";
import { readWorkloads } from "../../src/cluster/workloads";
import { scratch, serve } from "./support";

afterEach(() => void vi.unstubAllEnvs());

const kubeconfig = (server, user = {}, name = "a") =>
  JSON.stringify({
    "current-context": name,
    contexts: [{ name, context: { cluster: name, user: name } }],
    clusters: [{ name, cluster: { server } }],
    users: [{ name, user }],
  });

describe("the kubeconfig", () => {
  it("is merged from the ambient files, where the first to name a thing wins", () => {
    const folder = scratch();
    const files = [
      kubeconfig("https://127.0.0.1:1"),
      kubeconfig("https://127.0.0.1:2"),
      `\uFEFF${kubeconfig("https://127.0.0.1:3", {}, "b")}`,
    ];
    files.forEach((text, index) => writeFileSync(join(folder, `${index}`), text));
    vi.stubEnv("KUBECONFIG", ["absent", "0", "1", "2"].map((name) => join(folder, name)).join(delimiter));

    const servers = [{}, { context: "b" }, { cluster: "b" }, { kubeconfig: join(folder, "1") }].map(
      (choice) => new ClusterClient(choice).server,
    );

    expect(servers.map((server) => server.at(-1))).toEqual(["1", "3", "3", "2"]);
  });

  it.each([
    [{}, /there is no kubeconfig at/],
    [{ kubeconfig: kubeconfig("https://127.0.0.1:1"), context: "b" }, /has no context "b"/],
    [{ kubeconfig: __dirname }, /is a folder/],
    [{ file: __dirname }, /is a folder/],
    [{ kubeconfig: "./absent" }, /neither a kubeconfig nor the path of one/],
    [{ kubeconfig: "users:\n- token: s3cret\n bad: [" }, /^the provider's kubeconfig is not valid YAML at line 3$/],
  ])("never falls back to another cluster: %j", (choice, message) => {
    vi.stubEnv("KUBECONFIG", join(scratch(), "absent"));
    vi.stubEnv("KUBERNETES_SERVICE_HOST", undefined);
    expect(() => new ClusterClient(choice)).toThrow(message);
  });
});

describe("a read", () => {
  const node = (script) => ({
    exec: { command: process.execPath, args: ["-e", script], env: [{ name: "WHO", value: "me" }] },
  });
  const idToken = [{}, { exp: 2 ** 32 }, {}]
    .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
    .join(".");

  it.each([
    [{ token: "t" }, "Bearer t"],
    [node("console.log(JSON.stringify({ status: { token: process.env.WHO } }))"), "Bearer me"],
    [{ "auth-provider": { name: "oidc", config: { "id-token": idToken } } }, `Bearer ${idToken}`],
  ])("logs in: %#", async (user, authorization) => {
    const { url } = await serve(({ headers, url }, response) => response.end(JSON.stringify({ url, ...headers })));
    expect(
      await new ClusterClient({ kubeconfig: kubeconfig(`${url}/behind/a/proxy`, user) }).get("/version"),
    ).toMatchObject({ authorization, url: "/behind/a/proxy/version" });
  });

  it("names a failed login without quoting what the plugin printed as a credential", async () => {
    const client = (script) => new ClusterClient({ kubeconfig: kubeconfig("https://127.0.0.1:1", node(script)) });
    await expect(client("console.log('s3cret')").get("/")).rejects.toThrow(
      /^the login failed: the plugin printed no credential$/,
    );
    await expect(client("console.error('SSO expired'); process.exit(1)").get("/")).rejects.toThrow(
      "the login failed: SSO expired",
    );
  });

  it("takes only a 404 for absent, and tries again only what may pass", async () => {
    const asked: string[] = [];
    const { url } = await serve((request, response) => {
      asked.push(request.url!);
      response.writeHead(Number(request.url!.slice(1))).end(request.url === "/200" ? "<html>" : '{"message":"no"}');
    });
    const client = new ClusterClient({ kubeconfig: kubeconfig(url) }, 1);

    expect(await client.get("/404")).toBeUndefined();
    for (const status of [403, 503, 200]) await expect(client.get(`/${status}`)).rejects.toThrow(`answered ${status}`);
    expect(asked).toEqual(["/404", "/403", "/503", "/503", "/200"]);
  });
});

describe("a Deployment", () => {
  const rolledOut = { observedGeneration: 2, replicas: 2, updatedReplicas: 2, availableReplicas: 2 };
  const pod = (status) => ({ metadata: { uid: "pod", labels: { app: "a" } }, status });
  const waiting = (reason) => pod({ containerStatuses: [{ state: { waiting: { reason, message: "why" } } }] });
  const lastState = { terminated: { exitCode: 1, message: "bad key" } };
  const backingOff = { name: "main", restartCount: 3, state: { waiting: { reason: "CrashLoopBackOff" } }, lastState };
  const crashed = pod({ containerStatuses: [backingOff] });
  const forbidden = {
    type: "ReplicaFailure",
    status: "True",
    reason: "FailedCreate",
    message: 'pods "a" is forbidden',
  };
  const mountFailed = { involvedObject: { uid: "pod" }, reason: "FailedMount", message: "no such Secret" };

  // prettier-ignore
  it.each<[object, object[], object[], object]>([
    [{}, [], [], { done: true }],
    [{ observedGeneration: 1 }, [], [], { done: false }],
    [{ replicas: 3, updatedReplicas: 1 }, [waiting("ContainerCreating")], [], { done: false, progress: "0/2 ready, 2 old", stuck: undefined }],
    [{ availableReplicas: 1 }, [waiting("ImagePullBackOff")], [], { stuck: "ImagePullBackOff: why", starting: true }],
    [{ availableReplicas: 1 }, [crashed], [], { stuck: "CrashLoopBackOff: main exited with 1: bad key", crashing: true, restarts: 3, starting: false }],
    [{ availableReplicas: 1, conditions: [{ type: "Progressing", reason: "NewReplicaSetAvailable" }] }, [crashed], [], { rolledOut: true }],
    [{ availableReplicas: 1 }, [pod({ containerStatuses: [{ ...backingOff, state: lastState }] })], [], { crashing: true }],
    [{ replicas: 0, updatedReplicas: 0, conditions: [forbidden] }, [], [], { refused: true, rolledOut: false }],
    [{ availableReplicas: 0, conditions: [forbidden] }, [waiting("ContainerCreating")], [], { refused: false, stuck: undefined }],
    [{ availableReplicas: 1 }, [waiting("ContainerCreating")], [mountFailed], { stuck: "FailedMount: no such Secret" }],
    [{ replicas: 0, updatedReplicas: 0, conditions: [{ type: "ReplicaFailure", status: "True", reason: "FailedCreate", message: "quota" }] }, [], [], { stuck: "FailedCreate: quota" }],
  ])("with the status %j is diagnosed", async (status, pods, events, expected) => {
    const deployments = [{ metadata: { name: "a", generation: 2 }, spec: { replicas: 2, selector: { matchLabels: { app: "a" } } }, status: { ...rolledOut, ...status } }];
    const { url } = await serve((request, response) => response.end(JSON.stringify({ items: { deployments, pods, events }[/(\w+)(\?.*)?$/.exec(request.url!)![1]] ?? [] })));

    expect(await readWorkloads(new ClusterClient({ kubeconfig: kubeconfig(url) }), "ns", () => true)).toMatchObject([expected]);
  });
});
