// Picks one cluster and one user from a kubeconfig, the way kubectl and Pulumi's provider do.
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { load, type YAMLException } from "js-yaml";
import { type Data, isData } from "../model/data";

export interface ClusterChoice {
  /** A path or the text of a kubeconfig, as the provider takes it. */
  kubeconfig?: string;
  /** A path, as kubectl takes it. With neither of the two, the ambient files are used. */
  file?: string;
  context?: string;
  cluster?: string;
}

/** The cluster cannot be read. The message holds no credential. */
export class ClusterError extends Error {
  constructor(
    message: string,
    /** Whether another attempt might succeed. */
    readonly passing = false,
  ) {
    super(message);
  }
}

/** An entry of a kubeconfig, with the folder that its relative paths start from. */
export interface Entry {
  fields: Data;
  folder: string;
}

interface Source {
  config: Data;
  folder: string;
}

const SERVICE_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount";

export function chooseCluster(choice: ClusterChoice): { cluster: Entry; user: Entry } {
  const sources = sourcesOf(choice);
  // Where several files name one thing, the first wins.
  const find = (kind: string, name: unknown): Entry | undefined =>
    sources.flatMap(({ config, folder }) => {
      const entries = Array.isArray(config[`${kind}s`]) ? (config[`${kind}s`] as Data[]) : [];
      return entries
        .filter((entry) => entry?.name === name)
        .map((entry) => ({ fields: (entry[kind] ?? {}) as Data, folder }));
    })[0];
  const name = choice.context || sources.map(({ config }) => config["current-context"]).find(Boolean);
  const context = find("context", name)?.fields;
  if (!context && (name || !choice.cluster)) {
    throw new ClusterError(name ? `the kubeconfig has no context "${name}"` : "the kubeconfig has no current context");
  }
  const clusterName = choice.cluster || context?.cluster;
  const cluster = find("cluster", clusterName);
  if (!cluster?.fields.server) throw new ClusterError(`the kubeconfig has no server for the cluster "${clusterName}"`);
  return { cluster, user: find("user", context?.user) ?? { fields: {}, folder: "." } };
}

function sourcesOf({ kubeconfig, file }: ClusterChoice): Source[] {
  const fromFile = (path: string): Source => parse(read(path), path, dirname(path));
  if (file) {
    if (!existsSync(file)) throw new ClusterError(`the kubeconfig ${file} does not exist`);
    return [fromFile(file)];
  }
  if (kubeconfig) {
    const path = kubeconfig.replace(/^~(?=$|\/)/, homedir());
    // The provider starts relative paths from the working folder, even in a file.
    return [parse(existsSync(path) ? read(path) : kubeconfig, "the provider's kubeconfig", ".")];
  }
  const paths = process.env.KUBECONFIG ? process.env.KUBECONFIG.split(delimiter) : [join(homedir(), ".kube", "config")];
  const found = paths.filter((path) => existsSync(path));
  if (found.length > 0) return found.map(fromFile);
  if (process.env.KUBERNETES_SERVICE_HOST && existsSync(join(SERVICE_ACCOUNT, "token"))) return [inCluster()];
  throw new ClusterError(`there is no kubeconfig at ${paths.join(" or ")}`);
}

function read(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new ClusterError(
      `the kubeconfig ${path} ${code === "EISDIR" ? "is a folder, and not a file" : `cannot be read (${code})`}`,
    );
  }
}

function parse(text: string, where: string, folder: string): Source {
  let config: unknown;
  try {
    config = load(text, { json: true }) ?? {};
  } catch (error) {
    // The library's own message quotes the lines around the fault, which may hold a key.
    throw new ClusterError(`${where} is not valid YAML at line ${(error as YAMLException).mark?.line + 1}`);
  }
  if (!isData(config)) throw new ClusterError(`${where} is neither a kubeconfig nor the path of one`);
  return { config, folder: resolve(folder) };
}

function inCluster(): Source {
  const { KUBERNETES_SERVICE_HOST: host = "", KUBERNETES_SERVICE_PORT: port = "443" } = process.env;
  const server = `https://${host.includes(":") ? `[${host}]` : host}:${port}`;
  const config = {
    "current-context": "pod",
    contexts: [{ name: "pod", context: { cluster: "pod", user: "pod" } }],
    clusters: [{ name: "pod", cluster: { server, "certificate-authority": "ca.crt" } }],
    users: [{ name: "pod", user: { tokenFile: "token" } }],
  };
  return { config, folder: SERVICE_ACCOUNT };
}

/** For `catch`: hands on a failure to read the cluster as a value, and throws any other error again. */
export function asClusterError(error: unknown): ClusterError {
  if (error instanceof ClusterError) return error;
  throw error;
}
