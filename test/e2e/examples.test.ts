import { cpSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, it, onTestFinished } from "vitest";
import { CHECKS } from "../../src/core/checks";
import { until } from "../sandbox/processes";
import { CHECKOUT } from "../sandbox/project";
import { answerForServing } from "../sandbox/simulated/controllers";
import {
  addGateway,
  clusterIssuer,
  installGatewayApi,
  minimalCrd,
  namespace,
  priorityClass,
  servingFaults,
  useSandbox,
} from "./support";

const sandbox = useSandbox();

const folder = join(CHECKOUT, "examples");
const examples = readdirSync(folder).filter((name) => existsSync(join(folder, name, "index.ts")));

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

/** These need another product on the cluster or beside it. The air gap's mirror is none here, as no image is pulled. */
const NEED_A_SERVICE = ["gateway-api", "istio", "kafka", "production"];
const A_PROBLEM = new RegExp(`\\[(${Object.keys(CHECKS).join("|")})\\]$`, "m");

async function exampleProject(name: string, contexts: string[]) {
  const project = await sandbox.project(`${name}-${contexts.length}`, (blank) =>
    cpSync(join(folder, name), blank.folder, { recursive: true }),
  );
  const config = {
    kubeconfig: sandbox.kubeconfig,
    domain: "apps.example.com",
    releaseUrl: sandbox.releases.url,
    dockerConfigJson: '{"auths":{}}',
    kafkaServers: "kafka.kafka:9092",
    kafkaUser: "knative",
    kafkaPassword: "not-a-password",
    gatewayClass: "istio",
    contexts: JSON.stringify(contexts),
  };
  project.file("kubeconfig", twoContexts()).env.KUBECONFIG = join(project.folder, "kubeconfig");
  await project.pulumi(
    "config",
    "set-all",
    ...Object.entries(config).map(([key, value]) => `--plaintext=${key}=${value}`),
  );
  return project;
}

it.each([...NEED_A_SERVICE, "multi-cluster"])("previews examples/%s with no problem", async (name) => {
  const { output } = await (await exampleProject(name, ["sandbox", "second"])).pulumi("preview");

  expect(output).toMatch(/KnativeServing \S+-serving create/);
  expect(output).not.toMatch(A_PROBLEM);
});

it.each(examples.filter((name) => !NEED_A_SERVICE.includes(name)))(
  "previews, installs and removes examples/%s",
  async (name) => {
    onTestFinished(answerForServing(sandbox.api));
    // The second context is the same cluster, which holds one Knative.
    const project = await exampleProject(name, ["sandbox"]);

    const { output } = await project.pulumi("up", "--yes");
    const [faults, { changes }] = [await servingFaults(sandbox), await project.preview()];
    await project.destroy();

    expect(output).not.toMatch(A_PROBLEM);
    expect([faults, changes]).toEqual([[], []]);
    expect((await sandbox.api.names("Namespace")).join()).not.toContain("knative");
  },
);
