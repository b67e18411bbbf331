// Runs the command in this process.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { dump } from "js-yaml";
import { vi } from "vitest";
import { main } from "../../../src/cli/main";
import { scratch, serve } from "../support";

export async function command(...args: string[]) {
  const result = { code: 0, stdout: "", stderr: "" };
  const spies = (["stdout", "stderr"] as const).map((name) =>
    vi.spyOn(process[name], "write").mockImplementation((text) => Boolean((result[name] += text))),
  );
  try {
    result.code = await main(args);
  } finally {
    for (const spy of spies) spy.mockRestore();
  }
  return result;
}

export function folderOf(files: Record<string, string>): string {
  const folder = scratch();
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

/** Imports one file, which messages call `in.yaml`. */
export async function importText(text: string, format = "json") {
  const folder = folderOf({ "in.yaml": text });
  const { code, stdout, stderr } = await command("import", join(folder, "in.yaml"), "-o", format);
  const args = code === 0 && format === "json" ? JSON.parse(stdout) : undefined;
  return { code, stdout, args, stderr: stderr.replaceAll(join(folder, "in.yaml"), "in.yaml") };
}

export function resource(part: "serving" | "eventing", spec?: object, metadata = {}): any {
  return {
    apiVersion: "operator.knative.dev/v1beta1",
    kind: part === "serving" ? "KnativeServing" : "KnativeEventing",
    metadata: { name: `knative-${part}`, namespace: `knative-${part}`, ...metadata },
    spec,
  };
}

export const yaml = (...objects: object[]) =>
  objects.map((object) => dump(object, { skipInvalid: true, noRefs: true })).join("---\n");

export const KOURIER_CLASS = "kourier.ingress.networking.knative.dev";

/** A Serving spec with Kourier on, and more. */
export const kourier = ({ config = {}, ...more }: any = {}) => ({
  ingress: { kourier: { enabled: true } },
  ...more,
  config: { ...config, network: { "ingress-class": KOURIER_CLASS, ...config.network } },
});

export function deployment(id: string, { metadata = {}, pod = {}, replicas = 1, available = replicas }: any = {}) {
  const [namespace, name] = id.split("/");
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name, namespace, ...metadata },
    spec: {
      replicas,
      selector: { matchLabels: { app: name } },
      template: { spec: { containers: [{ name, image: `gcr.io/knative-releases/${name}` }], ...pod } },
    },
    status: { replicas, updatedReplicas: replicas, availableReplicas: available },
  };
}

export const operator = (version: string, { metadata = {}, ...more }: any = {}, namespace = "knative-operator") =>
  deployment(`${namespace}/knative-operator`, {
    ...more,
    metadata: { ...metadata, labels: { "app.kubernetes.io/version": version, ...metadata.labels } },
  });

/** A resource as the Operator leaves it, with its uid and the owner reference of what it made. */
export function running(part: "serving" | "eventing", version: string, spec?: object, metadata = {}) {
  const object = resource(part, spec, { uid: part, generation: 1, ...metadata });
  return { ...object, status: { version, observedGeneration: 1, conditions: [{ type: "Ready", status: "True" }] } };
}

export const OWNED = { ownerReferences: [{ kind: "KnativeServing", uid: "serving" }] };

/** An API server that answers reads from a list of objects. Returns the options that point the command at it. */
export async function cluster(objects: any[], methods: string[] = []): Promise<string[]> {
  const { url } = await serve((request, response) => {
    methods.push(String(request.method));
    const { pathname, searchParams } = new URL(String(request.url), "http://127.0.0.1");
    const fixed = { "/version": { gitVersion: "v1.34.1" }, "/apis": { groups: [{ name: "operator.knative.dev" }] } };
    const [, namespace, plural, name] =
      /^\/(?:api|apis\/[^/]+)\/v\w+(?:\/namespaces\/([^/]+))?\/(\w+)(?:\/([^/]+))?$/.exec(pathname) ?? [];
    const wanted = name ?? /metadata\.name=(.*)/.exec(searchParams.get("fieldSelector") ?? "")?.[1];
    const items = objects.filter(
      ({ kind, metadata }) =>
        `${kind.toLowerCase()}s` === plural &&
        [undefined, metadata.namespace].includes(namespace) &&
        [undefined, metadata.name].includes(wanted),
    );
    const body = fixed[pathname] ?? (name || !plural ? items[0] : { items });
    response.writeHead(body ? 200 : 404).end(JSON.stringify(body ?? {}));
  });
  return kubeconfigFor(url);
}

export function kubeconfigFor(server: string): string[] {
  const config = {
    contexts: [{ name: "test", context: { cluster: "test" } }],
    clusters: [{ name: "test", cluster: { server } }],
  };
  return ["--kubeconfig", join(folderOf({ config: JSON.stringify(config) }), "config"), "--context", "test"];
}
