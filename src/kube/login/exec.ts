// Runs a kubeconfig's credential plugin, such as `aws eks get-token` or `gke-gcloud-auth-plugin`.
import { execFile, type ExecFileException } from "node:child_process";
import { resolve } from "node:path";
import { promisify } from "node:util";
import { type Data, entriesOf, jsonObject, pick } from "../../core/data";
import { type Entry, material } from "../kubeconfig";
import type { Credential } from "./credential";

const TIMEOUT_SECONDS = 60;

/** The extension of a cluster that holds settings for the plugin. */
const EXTENSION = "client.authentication.k8s.io/exec";

interface Plugin {
  apiVersion?: string;
  command?: string;
  args?: string[] | null;
  env?: { name: string; value: string }[] | null;
  installHint?: string;
  interactiveMode?: string;
  provideClusterInfo?: boolean;
}

interface Status {
  token?: string;
  clientCertificateData?: string;
  clientKeyData?: string;
  expirationTimestamp?: string;
}

export async function execCredential(cluster: Entry, { fields, folder }: Entry): Promise<Credential> {
  const plugin = fields.exec as Plugin;
  const { apiVersion, command = "", args, env, interactiveMode, provideClusterInfo } = plugin;
  if (interactiveMode === "Always") throw new Error("the plugin's interactiveMode is Always, and there is no terminal");
  const spec = { interactive: false, cluster: provideClusterInfo ? clusterInfo(cluster) : undefined };
  const running = promisify(execFile)(/[\\/]/.test(command) ? resolve(folder, command) : command, args ?? [], {
    env: {
      ...process.env,
      ...Object.fromEntries((env ?? []).map(({ name, value }) => [name, value])),
      KUBERNETES_EXEC_INFO: JSON.stringify({ apiVersion, kind: "ExecCredential", spec }),
    },
    timeout: 1000 * TIMEOUT_SECONDS,
  });
  // A plugin that asks a question must get an end of input, and not wait for an answer.
  running.child.stdin?.end();
  const { stdout } = await running.catch((error: ExecFileException) => {
    throw new Error(reasonOf(error, plugin));
  });

  // No message quotes the output, which may be a bare token.
  const {
    token,
    clientCertificateData: cert,
    clientKeyData: key,
    expirationTimestamp = "",
  } = (jsonObject(stdout).status ?? {}) as Status;
  if (!token && !(cert && key)) throw new Error("the plugin printed no credential");
  return {
    authorization: token ? `Bearer ${token}` : undefined,
    certificate: cert && key ? { cert, key } : undefined,
    expiresAt: Date.parse(expirationTimestamp) || undefined,
  };
}

function clusterInfo(cluster: Entry): Data {
  const { fields } = cluster;
  return {
    ...pick(fields, ["server", "tls-server-name", "insecure-skip-tls-verify", "proxy-url", "disable-compression"]),
    "certificate-authority-data": material(cluster, "certificate-authority")?.toString("base64"),
    config: entriesOf(fields.extensions).find(({ name }) => name === EXTENSION)?.extension,
  };
}

/** Node's own message is not used, as it quotes the plugin's args, which may hold a client secret. */
function reasonOf({ code, killed, stderr = "" }: ExecFileException, { command, installHint = "" }: Plugin): string {
  if (code === "ENOENT") return `the plugin ${command} is not installed. ${installHint}`;
  if (killed) return `the plugin ${command} gave no credential within ${TIMEOUT_SECONDS} s`;
  return stderr.trim() || `the plugin ${command} ended with ${code}, and gave no reason`;
}
