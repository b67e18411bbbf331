import { writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { afterEach, describe, expect, it, vi } from "vitest";
import { ClusterClient } from "../../src/kube/client";
import { readWorkloads } from "../../src/kube/workloads";
import { kubeconfigOf, scratch, serve } from "./support";

afterEach(() => void vi.unstubAllEnvs());

describe("the kubeconfig", () => {
  it("is merged from the ambient files, where the first to name a thing wins", () => {
    const folder = scratch();
    const files = [
      kubeconfigOf("https://127.0.0.1:1"),
      kubeconfigOf("https://127.0.0.1:2"),
      `\uFEFF${kubeconfigOf("https://127.0.0.1:3", {}, "b")}`,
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
    [{ kubeconfig: kubeconfigOf("https://127.0.0.1:1"), context: "b" }, /has no context "b"/],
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

    expect(await readWorkloads(new ClusterClient({ kubeconfig: kubeconfigOf(url) }), "ns", () => true)).toMatchObject([expected]);
  });
});
