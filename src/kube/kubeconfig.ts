// Picks one cluster and one user from a kubeconfig, the way kubectl and Pulumi's provider do.
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { load, type YAMLException } from "js-yaml";
import { type Data, entriesOf, isData } from "../core/data";
import { ClusterError } from "./errors";

export interface ClusterChoice {
  /** A path or the text of a kubeconfig, as the provider takes it. */
  kubeconfig?: string;
  /**
   * A path, as kubectl takes it. Without this and `kubeconfig`, the files in `KUBECONFIG` are used, or
   * `~/.kube/config`.
   */
  file?: string;
  context?: string;
  cluster?: string;
}

interface Source {
  config: Data;
  /** The folder that its relative paths start from. */
  folder: string;
  /** Undefined for a kubeconfig that was given as text. */
  file?: string;
}

/** A cluster or a user of a kubeconfig. */
export interface Entry extends Omit<Source, "config"> {
  name?: unknown;
  fields: Data;
}

/** All that says where a client connects to, and as whom. */
export interface ClusterAccess {
  cluster: Entry;
  user: Entry;
}

const SERVICE_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount";

export function chooseCluster(choice: ClusterChoice): ClusterAccess {
  const sources = sourcesOf(choice);
  const find = (kind: string, name: unknown): Entry | undefined => findEntry(sources, kind, name);
  const name = contextName(choice, sources);
  const context = find("context", name)?.fields;
  if (!context && (name || !choice.cluster)) {
    throw new ClusterError(name ? `the kubeconfig has no context "${name}"` : "the kubeconfig has no current context");
  }
  const clusterName = choice.cluster || context?.cluster;
  const cluster = find("cluster", clusterName);
  if (!cluster?.fields.server) throw new ClusterError(`the kubeconfig has no server for the cluster "${clusterName}"`);
  return { cluster, user: find("user", context?.user) ?? { fields: {}, folder: "." } };
}

function contextName({ context }: ClusterChoice, sources: Source[]): unknown {
  return context || sources.map(({ config }) => config["current-context"]).find(Boolean);
}

/**
 * The namespace of the kubeconfig's context. The provider uses it if neither the object nor the provider names a
 * namespace.
 */
export function contextNamespace(choice: ClusterChoice): string | undefined {
  const sources = sourcesOf(choice);
  const namespace = findEntry(sources, "context", contextName(choice, sources))?.fields.namespace;
  return namespace ? String(namespace) : undefined;
}

/** If several files have an entry of this name, the first file wins. */
function findEntry(sources: Source[], kind: string, name: unknown): Entry | undefined {
  return sources.flatMap(({ config, ...origin }) =>
    entriesOf(config[`${kind}s`])
      .filter((entry) => entry.name === name)
      .map((entry) => ({ ...origin, name, fields: (entry[kind] ?? {}) as Data })),
  )[0];
}

/**
 * Reads a user's entry from its file again. For a kubeconfig that was given as text, it is the user of the same name in
 * the files of `KUBECONFIG`, or in `~/.kube/config`.
 */
export function storedUser({ name, file }: Entry): Entry | undefined {
  const files = file ? [file] : ambientPaths().filter((path) => existsSync(path));
  return findEntry(files.map(fromFile), "user", name);
}

/** As in client-go, a server without a scheme is plain HTTP. */
export function serverUrl({ cluster }: ClusterAccess): URL {
  const server = String(cluster.fields.server).replace(/^(?!\w+:\/\/)/, "http://");
  if (!URL.canParse(server)) throw new ClusterError("the kubeconfig's server is not a URL");
  return new URL(server);
}

/**
 * A certificate, key or token that a kubeconfig gives in base64 as `<name>-data`, or as the path of a file in `<name>`.
 */
export function material({ fields, folder }: Entry, name: string): Buffer | undefined {
  const inline = fields[`${name}-data`];
  const path = fields[name];
  if (inline) return Buffer.from(String(inline), "base64");
  return path ? readFileSync(resolve(folder, String(path))) : undefined;
}

function fromFile(path: string): Source {
  return { ...parse(read(path), path, dirname(path)), file: resolve(path) };
}

function ambientPaths(): string[] {
  return process.env.KUBECONFIG ? process.env.KUBECONFIG.split(delimiter) : [join(homedir(), ".kube", "config")];
}

function sourcesOf({ kubeconfig, file }: ClusterChoice): Source[] {
  if (file) {
    if (!existsSync(file)) throw new ClusterError(`the kubeconfig ${file} does not exist`);
    return [fromFile(file)];
  }
  if (kubeconfig) {
    const path = kubeconfig.replace(/^~(?=$|\/)/, homedir());
    // The provider starts relative paths from the working folder, even in a file.
    const parsed = (text: string): Source => parse(text, "the provider's kubeconfig", ".");
    return [existsSync(path) ? { ...parsed(read(path)), file: resolve(path) } : parsed(kubeconfig)];
  }
  const paths = ambientPaths();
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

/** By a kubeconfig's text, what it holds. Each component reads the file again, and most find it unchanged. */
const parsedTexts = new Map<string, unknown>();
const MOST_PARSED_TEXTS = 16;

function parse(text: string, where: string, folder: string): Source {
  let config = parsedTexts.get(text);
  try {
    config ??= load(text, { json: true }) ?? {};
  } catch (error) {
    // The library's own message quotes the lines around the fault, which may hold a key.
    throw new ClusterError(`${where} is not valid YAML at line ${(error as YAMLException).mark?.line + 1}`);
  }
  if (parsedTexts.size >= MOST_PARSED_TEXTS) parsedTexts.clear();
  parsedTexts.set(text, config);
  if (!isData(config)) throw new ClusterError(`${where} is neither a kubeconfig nor the path of one`);
  return { config, folder: resolve(folder) };
}

function inCluster(): Source {
  const { KUBERNETES_SERVICE_HOST: host = "", KUBERNETES_SERVICE_PORT: port = "443" } = process.env;
  const server = `https://${host.includes(":") ? `[${host}]` : host}:${port}`;
  const namespace = process.env.POD_NAMESPACE || read(join(SERVICE_ACCOUNT, "namespace")).trim();
  const config = {
    "current-context": "pod",
    contexts: [{ name: "pod", context: { cluster: "pod", user: "pod", namespace } }],
    clusters: [{ name: "pod", cluster: { server, "certificate-authority": "ca.crt" } }],
    users: [{ name: "pod", user: { tokenFile: "token" } }],
  };
  return { config, folder: SERVICE_ACCOUNT };
}
