// What a platform has before Knative: Traefik as an ingress, and cert-manager. Both run as pods.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import type { Api } from "../api";
import { until } from "../processes";
import { TRAEFIK_IMAGE } from "./images";
import { PUBLIC_IP } from "./network";

/** The args of Serving that choose Traefik. */
export const TRAEFIK = { ingress: "external", ingressClass: "traefik.ingress.networking.knative.dev" };

/** Runs one container as the cluster's administrator, in a new namespace. */
async function deploy(api: Api, namespace: string, labels: object, container: object) {
  await api.apply({ apiVersion: "v1", kind: "Namespace", metadata: { name: namespace } });
  await api.apply({
    apiVersion: "rbac.authorization.k8s.io/v1",
    kind: "ClusterRoleBinding",
    metadata: { name: namespace },
    roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: "cluster-admin" },
    subjects: [{ kind: "ServiceAccount", name: "default", namespace }],
  });
  await api.apply({
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name: "main", namespace, labels },
    spec: {
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers: [{ name: "main", ...container }] } },
    },
  });
  await until(namespace, async () => (await api.get("Deployment", `${namespace}/main`)).status.readyReplicas);
}

/** Traefik looks for Knative's kinds when it starts, so Serving must be installed first. */
export async function installTraefik(api: Api) {
  const labels = { app: "traefik" };
  const entrances = [
    { name: "public", targetPort: 8000, clusterIP: PUBLIC_IP },
    { name: "private", targetPort: 8001 },
  ];
  const args = [
    "--global.checknewversion=false",
    "--global.sendanonymoususage=false",
    "--experimental.knative",
    ...entrances.flatMap(({ name, targetPort }) => [
      `--entrypoints.${name}.address=:${targetPort}`,
      `--providers.knative.${name}entrypoints=${name}`,
      `--providers.knative.${name}service.name=${name}`,
      `--providers.knative.${name}service.namespace=traefik`,
    ]),
  ];
  await deploy(api, "traefik", labels, { image: TRAEFIK_IMAGE, args, readinessProbe: { tcpSocket: { port: 8000 } } });
  for (const { name, targetPort, clusterIP } of entrances) {
    const spec = { clusterIP, selector: labels, ports: [{ name: "http", port: 80, targetPort }] };
    await api.apply({ apiVersion: "v1", kind: "Service", metadata: { name, namespace: "traefik" }, spec });
  }
}

/** For an update that installs Serving and deploys a Service, which is ready only once Traefik has its route. */
export async function withTraefik<T>(api: Api, update: Promise<T>): Promise<T> {
  const served = async () => (await api.get("Deployment", "knative-serving/webhook"))?.status?.readyReplicas;
  const [result] = await Promise.all([update, until("Serving", served, 300).then(() => installTraefik(api))]);
  return result;
}

/** With the labels and the flag that cert-manager's chart gives its controller. */
export async function installCertManager(api: Api, crdFolder: string, namespace: string) {
  for (const file of readdirSync(crdFolder).filter((name) => name.endsWith(".yaml"))) {
    const crd: any = load(readFileSync(join(crdFolder, file), "utf8"));
    // Its labels are Helm templates.
    await api.apply({ ...crd, metadata: { name: crd.metadata.name } });
  }
  const labels = { "app.kubernetes.io/name": "cert-manager", "app.kubernetes.io/component": "controller" };
  await deploy(api, namespace, labels, {
    image: "dev.local/cert-manager",
    args: ["--cluster-resource-namespace=$(POD_NAMESPACE)"],
    env: [{ name: "POD_NAMESPACE", valueFrom: { fieldRef: { fieldPath: "metadata.namespace" } } }],
  });
}
