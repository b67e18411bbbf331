// etcd, kube-apiserver, kube-controller-manager and, where there is a node, kube-scheduler, on free ports.
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Api } from "./api";
import { type Child, freePorts, start, until } from "./processes";
import type { Workspace } from "./workspace";

/** No node sends heartbeats. */
const CONTROLLERS = "*,-node-lifecycle-controller,-pod-garbage-collector-controller";

export interface ClusterOptions {
  /** Where the API server listens. */
  address: string;
  serviceRange: string;
  /** Whether pods really run. Without a node nothing is scheduled, and nothing answers admission webhooks. */
  hasNode: boolean;
}

export async function startControlPlane(
  { folder, kubeconfig }: Workspace,
  paths: Record<string, string>,
  { address, serviceRange, hasNode }: ClusterOptions,
  children: Child[],
) {
  const file = (name: string, content?: string) => {
    if (content !== undefined) writeFileSync(join(folder, name), content, { mode: 0o600 });
    return join(folder, name);
  };
  const failures: string[] = [];
  const launch = (name: string, flags: Record<string, unknown>) => {
    const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
    const child = start(paths[name], args, { env: { GOGC: "400" } });
    child.ended.then(({ output }) => failures.push(`${name} ended:\n${output.slice(-2000)}`));
    children.push(child);
  };
  const untilUp = <T>(what: string, probe: () => Promise<T> | T) =>
    until(what, () => (failures.length > 0 ? Promise.reject(new Error(failures[0])) : probe()));

  const [clientPort, peerPort, apiPort] = await freePorts(3);
  const [etcd, peer] = [clientPort, peerPort].map((port) => `http://127.0.0.1:${port}`);
  launch("etcd", {
    "data-dir": file("etcd"),
    "listen-client-urls": etcd,
    "advertise-client-urls": etcd,
    "listen-peer-urls": peer,
    "initial-advertise-peer-urls": peer,
    "initial-cluster": `default=${peer}`,
    "unsafe-no-fsync": true,
  });

  const token = randomUUID();
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const key = file("accounts.key", String(privateKey.export({ type: "sec1", format: "pem" })));
  launch("kube-apiserver", {
    "etcd-servers": etcd,
    "bind-address": address,
    "advertise-address": address,
    "secure-port": apiPort,
    "cert-dir": file("certs"),
    "token-auth-file": file("tokens.csv", `${token},admin,admin,system:masters\n`),
    "authorization-mode": "RBAC",
    "service-account-issuer": "https://kubernetes.default.svc",
    "service-account-key-file": key,
    "service-account-signing-key-file": key,
    "service-cluster-ip-range": serviceRange,
    "endpoint-reconciler-type": "none",
    "disable-admission-plugins": hasNode ? "" : "MutatingAdmissionWebhook,ValidatingAdmissionWebhook",
  });
  const certificate = file("certs/apiserver.crt");
  await untilUp("the API server's certificate", () => existsSync(file("certs/apiserver.key")));
  const api = new Api(`https://${address}:${apiPort}`, readFileSync(certificate, "utf8"), token);
  await untilUp("the API server", () => api.call("GET", "/readyz").catch(() => false));

  writeFileSync(kubeconfig, api.kubeconfig(), { mode: 0o600 });
  launch("kube-controller-manager", {
    kubeconfig,
    controllers: CONTROLLERS,
    // Without a metrics server an autoscaler only keeps its minimum. Real pods wait for that as long as on a cluster.
    "horizontal-pod-autoscaler-sync-period": hasNode ? "15s" : "2s",
    "secure-port": 0,
    "leader-elect": false,
    "kube-api-qps": 200,
    "kube-api-burst": 400,
    "service-account-private-key-file": key,
    "root-ca-file": certificate,
    "flex-volume-plugin-dir": file("volume-plugins"),
  });
  if (hasNode) launch("kube-scheduler", { kubeconfig, "secure-port": 0, "leader-elect": false });
  await untilUp("the controller manager", () => api.get("ServiceAccount", "default/default"));
  const servingCertificate = { cert: readFileSync(certificate), key: readFileSync(file("certs/apiserver.key")) };
  return { api, servingCertificate };
}
