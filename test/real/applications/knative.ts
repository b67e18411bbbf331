// A Knative that a program of its own has installed, for tests that each edit applications in a namespace of their own.
import { join } from "node:path";
import { beforeAll, type TestContext } from "vitest";
import { APP_KINDS } from "../../../src/apps/kinds";
import { pathOf } from "../../sandbox/api";
import { inOrderOn } from "../../sandbox/in-order";
import { start } from "../../sandbox/processes";
import { CHECKOUT } from "../../sandbox/project";
import { startRealSandbox } from "../../sandbox/real";
import { APP_IMAGE, call } from "../../sandbox/real/apps";
import { FORMATS, useRelease } from "../../sandbox/released";

const VERSIONS = {
  Revision: "serving.knative.dev/v1",
  DomainMapping: "serving.knative.dev/v1beta1",
  ClusterDomainClaim: "networking.internal.knative.dev/v1alpha1",
  ...Object.fromEntries(APP_KINDS.map(({ kind, apiVersion }) => [kind, apiVersion])),
  InMemoryChannel: "messaging.knative.dev/v1",
};

/** A pod's grace period is its request timeout, so a short one makes a removal quick. */
const APP = { image: APP_IMAGE, timeoutSeconds: 3, readyTimeoutSeconds: 100 };

/** With these flags, a Service may have each of its args. */
const POD_FEATURES = [
  ...["init-containers", "securitycontext", "nodeselector", "tolerations", "affinity"],
  ...["topologyspreadconstraints", "priorityclassname", "runtimeclassname"],
];

export const sandbox = inOrderOn(startRealSandbox, { independent: true });
let ingressIp: string;

beforeAll(async () => {
  const project = await sandbox.project("knative");
  const domain = { "apps.test": "", "team.test": { selector: { team: "a" } } };
  const features = Object.fromEntries(POD_FEATURES.map((name) => [`kubernetes.podspec-${name}`, "enabled"]));
  const eventing = {
    config: { features: { "delivery-retryafter": "enabled", "new-apiserversource-filters": "enabled" } },
  };
  const observability = { "request-metrics-protocol": "prometheus" };
  await project.stack({ serving: { config: { domain, features, observability } }, eventing, timeoutSeconds: 120 }).up();
  ({ ingressIp } = await project.outputs());
});

const pathIn = (kind: string, id: string) => pathOf(kind, id, VERSIONS[kind]);

/** A project, and the namespaces `name` and `name-2`. They are emptied after the test, so that their pods take no more time. */
export async function apps(name: string, { onTestFinished }: Partial<Pick<TestContext, "onTestFinished">> = {}) {
  const project = await sandbox.project(name);
  for (const namespace of [name, `${name}-2`]) {
    await sandbox.api.apply({ apiVersion: "v1", kind: "Namespace", metadata: { name: namespace } });
    onTestFinished?.(() => sandbox.api.delete("Namespace", namespace));
  }
  const idOf = (id: string) => (id.includes("/") ? id.replace(/^\//, "") : `${name}/${id}`);
  return {
    project,
    ingressIp,
    /** The program has `namespace`, `here` with that as an arg, and `app` with all that a Service needs. */
    write: (code: string) =>
      project.program(
        `const namespace = "${name}", here = { namespace }, anywhere = ${JSON.stringify(APP)}, app = { ...anywhere, namespace };
          const refTo = (name) => ({ ref: { apiVersion: "serving.knative.dev/v1", kind: "Service", name, namespace } });
          ${code}`,
      ),
    /** Runs the package's command on this cluster. */
    command: (...args: string[]) =>
      start(process.execPath, [join(CHECKOUT, "dist/cli/main.js"), ...args], {
        cwd: project.folder,
        env: project.env,
      }).ended,
    /** Has the project run on the release of a format, until the returned function is called. */
    useFormat: (format: keyof typeof FORMATS) => useRelease(project, FORMATS[format]),
    /** `id` is a name in the test's namespace, `namespace/name`, or `/name` for an object of the whole cluster. */
    get: (kind: string, id: string) => sandbox.api.call("GET", pathIn(kind, idOf(id))),
    list: async (kind: string, namespace = name): Promise<any[]> =>
      (await sandbox.api.call("GET", pathIn(kind, `${namespace}/`))).items,
    remove: (kind: string, id: string) => sandbox.api.call("DELETE", pathIn(kind, idOf(id))),
    /** A request to a Service of the test's namespace by its name, or to a domain. */
    request: (target: string, path = "") =>
      call(`http://${ingressIp}${path}`, {
        headers: { host: target.includes(".") ? target : `${target}.${name}.apps.test` },
      }),
  };
}

/** A kubeconfig for someone who may do everything with Services, and may not read revisions or pods. */
export async function withoutRevisions(namespace: string) {
  const apiVersion = "rbac.authorization.k8s.io/v1";
  const metadata = { name: "deployer", namespace };
  const rules = [{ apiGroups: ["serving.knative.dev", ""], resources: ["services", "configmaps"], verbs: ["*"] }];
  const roleRef = { apiGroup: "rbac.authorization.k8s.io", kind: "Role", name: metadata.name };
  const subjects = [{ kind: "ServiceAccount", ...metadata }];
  await sandbox.api.apply({ apiVersion: "v1", kind: "ServiceAccount", metadata });
  await sandbox.api.apply({ apiVersion, kind: "Role", metadata, rules });
  await sandbox.api.apply({ apiVersion, kind: "RoleBinding", metadata, roleRef, subjects });
  return sandbox.api.kubeconfig({ token: await sandbox.api.serviceAccountToken(namespace, metadata.name) });
}
