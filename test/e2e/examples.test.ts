import { cpSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { until } from "../sandbox/processes";
import { CHECKOUT } from "../sandbox/project";
import {
  addGateway,
  clusterIssuer,
  installGatewayApi,
  minimalCrd,
  namespace,
  priorityClass,
  useSandbox,
} from "./support";

const sandbox = useSandbox();

const folder = join(CHECKOUT, "examples");
const examples = readdirSync(folder).filter((name) => existsSync(join(folder, name, "Pulumi.yaml")));

beforeAll(async () => {
  const { api } = sandbox;
  await api.apply(minimalCrd("cert-manager.io", "ClusterIssuer", "clusterissuers", ["v1"]));
  await api.apply(minimalCrd("networking.istio.io", "Gateway", "gateways", ["v1beta1"]));
  await api.apply(minimalCrd("security.istio.io", "PeerAuthentication", "peerauthentications", ["v1beta1"]));
  await api.apply(namespace("istio-ingress"));
  await installGatewayApi(sandbox);
  // The examples create these themselves, which a first preview would warn of.
  for (const object of [namespace("gateways"), priorityClass("knative", 1_000_000)]) await api.apply(object);
  for (const name of ["external", "local"]) await addGateway(sandbox, name, "192.0.2.80");
  await until("the CRD", () => api.apply(clusterIssuer("letsencrypt")).catch(() => false));
});

/** Two contexts that reach the sandbox by two names, and so count as two clusters. */
function twoContexts(): string {
  const config = JSON.parse(sandbox.api.kubeconfig());
  const { cluster } = config.clusters[0];
  config.clusters.push({
    name: "second",
    cluster: {
      ...cluster,
      server: cluster.server.replace("127.0.0.1", "localhost"),
      "tls-server-name": "kubernetes.default",
    },
  });
  config.contexts.push({ name: "second", context: { cluster: "second", user: "sandbox" } });
  return JSON.stringify(config);
}

it.each(examples)("previews examples/%s with no problem", async (name) => {
  const project = await sandbox.project(name, (blank) => cpSync(join(folder, name), blank.folder, { recursive: true }));
  const config = {
    kubeconfig: sandbox.kubeconfig,
    domain: "apps.example.com",
    releaseUrl: sandbox.releases.url,
    dockerConfigJson: '{"auths":{}}',
    kafkaServers: "kafka.kafka:9092",
    kafkaUser: "knative",
    kafkaPassword: "not-a-password",
    gatewayClass: "istio",
    contexts: '["sandbox","second"]',
  };
  project.file("kubeconfig", twoContexts()).env.KUBECONFIG = join(project.folder, "kubeconfig");

  const flags = Object.entries(config).map(([key, value]) => `--config=${key}=${value}`);
  const { output } = await project.pulumi("preview", ...flags);

  expect(output).toMatch(/KnativeServing \S+-serving create/);
  expect(output).not.toMatch(/\[[a-z]+(-[a-z]+)*\]$/m);
});

it("keeps the URN of every child of a full stack, which users' state holds", async () => {
  const project = await sandbox.project("urns");
  const serving = { serviceAccounts: { controller: { annotations: { a: "b" } } }, additionalManifests: ["extra.yaml"] };
  project.file("extra.yaml", "{ apiVersion: v1, kind: ConfigMap, metadata: { name: extra-config } }");

  const { json } = await project.stack({ registry: { dockerConfigJson: '{"auths":{}}' }, serving }).preview();

  const urns = JSON.parse(json).steps.map(({ urn }) => urn.replace("urn:pulumi:urns::urns::", ""));
  const list = urns.filter((urn) => urn.startsWith("knative-stack:")).sort();
  await expect(`${list.join("\n")}\n`).toMatchFileSnapshot(join(CHECKOUT, "api", "urns.txt"));
});
