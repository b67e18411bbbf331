// Serves operator.yaml on loopback, made from the manifests of the Go module that the Operator was built from.
import { once } from "node:events";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { dump, load } from "js-yaml";
import { kafkaReleaseFile } from "./kafka-release";
import { releaseYaml, sha256 } from "./small-release";

/** Descriptions are most of a CRD's bytes, and so of the time that Pulumi spends on the Operator. */
function withoutDescriptions(text: string): string {
  const replacer = (key: string, value: unknown) =>
    key === "description" && typeof value === "string" ? undefined : value;
  return dump(load(text), { replacer });
}

/** Any version gives the same files under that label. The image digests are made up. */
function operatorYaml(config: string, version: string, brief: boolean): string {
  const files = ["crd/bases", "rbac", "webhook", "manager"].flatMap((folder) =>
    readdirSync(join(config, folder))
      .filter((name) => !/^(fake_|kustomization)/.test(name))
      .map((name) => join(folder, name)),
  );
  return ["000-namespace.yaml", ...files]
    .map((file) => {
      const text = readFileSync(join(config, file), "utf8");
      return brief && file.startsWith("crd/") ? withoutDescriptions(text) : text;
    })
    .join("\n---\n")
    .replaceAll("app.kubernetes.io/version: devel", `app.kubernetes.io/version: "${version}"`)
    .replace(/ko:\/\/(\S+)/g, (_, path) => `gcr.io/knative-releases/${path}@sha256:${sha256(path + version)}`);
}

/** With `brief`, the CRDs come without their descriptions. Without the Operator's `config`, a release is a small stand-in. */
export async function serveReleases(config: string | undefined, brief: boolean) {
  /** More files to serve, by path. */
  const files: Record<string, string> = {};
  const server = createServer(({ url = "" }, response) => {
    const [, version, name] = /^\/knative-v([\d.]+)\/(operator\.yaml|checksums\.txt)$/.exec(url) ?? [];
    const yaml = version && (config ? operatorYaml(config, version, brief) : releaseYaml(version));
    const other = url.startsWith("/kafka/") ? kafkaReleaseFile(url.slice("/kafka".length)) : files[url];
    const body = name === "checksums.txt" ? `${sha256(yaml)}  operator.yaml\n` : (yaml ?? other);
    response.writeHead(body ? 200 : 404).end(body);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, files, close: () => server.close().closeAllConnections() };
}

/** Copies the Operator's Helm chart to a folder, with its version filled in as a release does. */
export function helmChart(config: string, version: string, folder: string): string {
  cpSync(join(config, "charts", "knative-operator"), folder, { recursive: true });
  for (const path of ["Chart.yaml", "values.yaml"].map((name) => join(folder, name))) {
    writeFileSync(path, readFileSync(path, "utf8").replace(/{{ (version|tag) }}/g, version));
  }
  return folder;
}
