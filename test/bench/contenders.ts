// The ways to install Serving with Kourier and Eventing, each timed as whole commands on an empty cluster.
import { join } from "node:path";
import { mapValues } from "../../src/core/data";
import type { Sandbox } from "../sandbox/base";
import { run } from "../sandbox/processes";
import type { Project } from "../sandbox/project";
import { helmChart } from "../sandbox/release-server";
import { tools } from "../sandbox/tools";
import { BASELINE, useBaseline } from "./baseline";
import { type Figures, RECORD_USAGE, seconds, usageOf } from "./measure";

const resource = (kind: string, name: string, spec: object) => ({
  apiVersion: "operator.knative.dev/v1beta1",
  kind,
  metadata: { name, namespace: name },
  spec,
});

const RESOURCES = [
  resource("KnativeServing", "knative-serving", {
    ingress: { kourier: { enabled: true } },
    config: { network: { "ingress-class": "kourier.ingress.networking.knative.dev" } },
  }),
  resource("KnativeEventing", "knative-eventing", {}),
];

const OURS = `const { KnativeStack } = require("knative-stack"); ${RECORD_USAGE} new KnativeStack("knative");`;

async function lifecycle(project: Project): Promise<Figures> {
  const preview = await seconds(() => project.pulumi("preview"));
  const inPreview = usageOf(project);
  const up = await seconds(() => project.up());
  return {
    preview,
    cpu: inPreview.cpu,
    up,
    memory: Math.max(inPreview.memory, usageOf(project).memory),
    destroy: await seconds(() => project.destroy()),
  };
}

async function ours(sandbox: Sandbox): Promise<Project> {
  return (await sandbox.project("component")).file("index.js", OURS);
}

async function released(sandbox: Sandbox): Promise<Project> {
  return (await sandbox.project("released", useBaseline)).file("index.js", OURS);
}

async function handWritten(sandbox: Sandbox): Promise<Project> {
  return (await sandbox.project("by-hand")).file(
    "index.js",
    `const k8s = require("@pulumi/kubernetes");
    ${RECORD_USAGE}
    const operator = new k8s.yaml.v2.ConfigFile("operator", { file: "${sandbox.releases.url}/knative-v1.23.0/operator.yaml" });
    for (const resource of ${JSON.stringify(RESOURCES)}) {
      const { name } = resource.metadata;
      const namespace = new k8s.core.v1.Namespace(name, { metadata: { name } });
      resource.metadata.annotations = { "pulumi.com/waitFor": "condition=Ready" };
      new k8s.apiextensions.CustomResource(name, resource, { dependsOn: [operator, namespace] });
    }`,
  );
}

async function helmAndKubectl(sandbox: Sandbox): Promise<Figures> {
  const paths = await tools(["helm", "kubectl"]);
  const namespaces = RESOURCES.map(({ metadata: { name } }) => ({
    apiVersion: "v1",
    kind: "Namespace",
    metadata: { name },
  }));
  const project = (await sandbox.project("helm")).file(
    "knative.json",
    JSON.stringify({ apiVersion: "v1", kind: "List", items: [...namespaces, ...RESOURCES] }),
  );
  const chart = helmChart(sandbox.config, "1.23.0", join(sandbox.folder, "chart"));
  const script = (...lines: string[]) =>
    seconds(async () => {
      for (const [name, ...args] of lines.map((line) => line.split(" ")))
        await run(paths[name], args, { cwd: project.folder, env: sandbox.env });
    });
  return {
    up: await script(
      `helm install operator ${chart} -n knative-operator --create-namespace --wait`,
      "kubectl apply -f knative.json",
      "kubectl wait knativeserving,knativeeventing -A --all --for=condition=Ready --timeout=300s",
    ),
    destroy: await script(
      "kubectl delete knativeserving,knativeeventing -A --all",
      "helm uninstall operator -n knative-operator --wait",
      "kubectl delete namespace knative-serving knative-eventing knative-operator",
    ),
  };
}

/** The contenders that are Pulumi programs, and so have a preview. */
export const PROGRAMS = { now: ours, [BASELINE]: released, plain: handWritten };

export const CONTENDERS: Record<string, (sandbox: Sandbox) => Promise<Figures>> = {
  ...mapValues(PROGRAMS, (prepare) => async (sandbox: Sandbox) => lifecycle(await prepare(sandbox))),
  helm: helmAndKubectl,
};
