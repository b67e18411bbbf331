// The ways to install Serving with Kourier and Eventing, each timed as whole commands on an empty cluster.
import { join } from "node:path";
import type { Sandbox } from "../sandbox/base";
import { run } from "../sandbox/processes";
import type { Project } from "../sandbox/project";
import { helmChart } from "../sandbox/release-server";
import { FORMATS, useRelease } from "../sandbox/released";
import { tools } from "../sandbox/tools";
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
  const previewPeak = usageOf(project).memory;
  const up = await seconds(() => project.up());
  return {
    preview,
    up,
    memory: Math.max(previewPeak, usageOf(project).memory),
    destroy: await seconds(() => project.destroy()),
  };
}

export async function component(sandbox: Sandbox): Promise<Figures> {
  const project = (await sandbox.project("component")).file("index.js", OURS);
  return lifecycle(project);
}

/** The same program on the last release, which tells a gain from a faster machine. */
export async function released(sandbox: Sandbox): Promise<Figures> {
  const project = (await sandbox.project("released")).file("index.js", OURS);
  await useRelease(project, FORMATS[2]);
  return lifecycle(project);
}

export async function handWritten(sandbox: Sandbox): Promise<Figures> {
  const project = (await sandbox.project("by-hand")).file(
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
  return lifecycle(project);
}

export async function helmAndKubectl(sandbox: Sandbox): Promise<Figures> {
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
