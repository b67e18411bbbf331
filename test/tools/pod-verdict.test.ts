// A real API server as the judge of our verdict on pods. It gets the Deployment that Serving's own code makes, and that
// Deployment's pod, as dry runs. KNATIVE_STACK_PODS sets how many Services are generated.
import fc from "fast-check";
import { afterAll, beforeAll, expect, it } from "vitest";
import { CONTAINER_SOURCE } from "../../src/apps/eventing/container-source";
import { SERVICE } from "../../src/apps/serving";
import { isError, judge } from "../../src/core/judge";
import { formatProblem } from "../../src/core/problems";
import { anyPodConfig, anyTemplate } from "../arbitrary-pods";
import { anyServingConfig, anyTypedArgs } from "../arbitrary-services";
import { pathOf } from "../sandbox/api";
import { openSandbox, type Sandbox } from "../sandbox/base";
import { tools } from "../sandbox/tools";
import { planApp } from "../unit/pipeline";
import { admit } from "./admission";

const COUNT = Number(process.env.KNATIVE_STACK_PODS ?? 1500);
const SEED = Number(process.env.KNATIVE_STACK_POD_SEED ?? 35);

const CONTEXT = { resourceName: "app", defaultNamespace: "default", contentNames: { ConfigMap: "app-files" } };

/** What the API server admits, and the kubelet or the queue-proxy then cannot run. */
const FAILS_LATER = [
  /runAsNonRoot forbids|rules out the user 0|no container starts within|pulled by a URL|no node can pull|a sidecar has no port with a name/,
  /^\S*readinessProbe\.(httpGet|tcpSocket|grpc)\./,
];

/** An arg of the wrong form is left out of the pod, so Kubernetes would never see it. */
const isAboutPod = ({ id }) => ["never-ready", "request-above-limit"].includes(id);

let sandbox: Sandbox;

beforeAll(async () => {
  const paths = await tools([
    "etcd",
    "kube-apiserver",
    "kube-controller-manager",
    "pulumi",
    "pulumi-language-nodejs",
    "pulumi-resource-kubernetes",
  ]);
  sandbox = await openSandbox(paths, { address: "127.0.0.1", serviceRange: "10.96.0.0/16", hasNode: false });
});
afterAll(() => sandbox?.stop());

/** Empty where Kubernetes admits both. Whether a ServiceAccount or a class exists is left to other checks. */
async function refusalOf(deployment): Promise<string> {
  if (!deployment) return "Serving makes no Deployment";
  const create = (kind, object) => sandbox.api.call("POST", `${pathOf(kind, "default/")}?dryRun=All`, object);
  const { metadata, spec = {} } = deployment.spec.template;
  const { serviceAccountName, priorityClassName, runtimeClassName, ...pod } = spec;
  try {
    await create("Deployment", { ...deployment, metadata: { ...deployment.metadata, ownerReferences: [] } });
    await create("Pod", { metadata: { ...metadata, name: "app" }, spec: pod });
    return "";
  } catch (error) {
    const [, status, message] = /: (4\d\d) .*?"message":"(.*?)","reason"/s.exec(String(error)) ?? [];
    if (!["400", "403", "422"].includes(status)) throw error;
    return message;
  }
}

function planned(kind, args, config?) {
  const plan = planApp(kind, args, { ...CONTEXT, config });
  return { args, config, object: plan.objects[0], errors: judge(plan.problems, plan).filter(isError) };
}

async function compare(what: string, cases: any[]) {
  for (let start = 0; start < cases.length; start += 8)
    await Promise.all(
      cases.slice(start, start + 8).map(async (each) => (each.refusal = await refusalOf(each.deployment))),
    );
  const refused = cases.filter(({ refusal }) => refusal);
  const missed = refused.filter(({ errors }) => errors.length === 0);
  const stricter = cases.filter(({ refusal, errors }) => !refusal && errors.some(isAboutPod));
  const failsLater = (error) => FAILS_LATER.some((pattern) => pattern.test(formatProblem(error)));
  const wronglyRefused = stricter.filter(({ errors }) => !errors.filter(isAboutPod).every(failsLater));
  console.log(
    `Of ${cases.length} ${what}, Kubernetes refuses ${refused.length}, and we miss ${missed.length}.`,
    `We refuse ${stricter.length - wronglyRefused.length} more that would fail later, and ${wronglyRefused.length} wrongly.`,
  );
  const shown = ({ refusal, errors, args, config }) =>
    [refusal, ...errors.map(formatProblem), JSON.stringify({ args, defaults: config?.defaults })].join("\n");

  for (const each of missed) console.log(`Missed: ${shown(each)}`);

  expect.soft(wronglyRefused.map(shown)).toEqual([]);
  expect.soft(missed.length).toBeLessThanOrEqual(refused.length / 100);
  expect(Math.min(refused.length, cases.length - refused.length)).toBeGreaterThan(cases.length / 6);
}

/** The app's own container is the first, and its image is an arg. */
function asArgs(template) {
  const { image, name } = template.spec?.containers?.[0] ?? {};
  return { image, containerName: name, spec: { template } };
}

it("catches 99% of what Kubernetes refuses in a Service that Serving admits, and refuses no pod that can run", async () => {
  const anyCase = fc.oneof(
    { weight: 5, arbitrary: fc.tuple(anyTemplate.map(asArgs), anyPodConfig) },
    { weight: 1, arbitrary: fc.tuple(anyTypedArgs, anyServingConfig) },
  );
  const cases = fc
    .sample(fc.noBias(anyCase), { seed: SEED, numRuns: COUNT })
    .map(([args, config]) => planned(SERVICE, args, config));
  const verdicts = await admit(
    "serving",
    cases.map(({ object: { apiVersion, kind, metadata, spec }, config }) => ({
      object: { apiVersion, kind, metadata, spec },
      config,
      withDeployment: true,
    })),
  );

  const admitted = cases.flatMap((each, index) => (verdicts[index].refusal ? [] : { ...each, ...verdicts[index] }));
  await compare("Services that Serving admits", admitted);
});

it("does the same for the pod of a ContainerSource, whose checks a JobSink shares", async () => {
  const cases = fc.sample(fc.noBias(anyTemplate), { seed: SEED, numRuns: Math.ceil(COUNT / 3) }).map((template) => {
    const source = planned(CONTAINER_SOURCE, { ...asArgs(template), sink: "http://sink.example.com" });
    const { metadata, spec } = source.object.spec.template ?? {};
    const matchLabels = { source: "app" };
    const labelled = { metadata: { ...metadata, labels: { ...metadata?.labels, ...matchLabels } }, spec };
    return {
      ...source,
      deployment: { metadata: { name: "app" }, spec: { selector: { matchLabels }, template: labelled } },
    };
  });
  // Eventing's webhook names each container that has no name.
  for (const { deployment } of cases)
    for (const [index, container] of (deployment.spec.template.spec?.containers ?? []).entries())
      container.name ||= `app-${index}`;

  await compare("ContainerSources", cases);
});
