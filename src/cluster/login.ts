// Turns a kubeconfig's cluster and user into TLS settings and headers.
import { spawn, type SpawnOptions } from "node:child_process";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import type { ConnectionOptions } from "node:tls";
import type { Data } from "../model/data";
import { ClusterError, type Entry } from "./kubeconfig";

const LOGIN_TIMEOUT_MS = 60_000;

export interface Login {
  tls: ConnectionOptions;
  headers: Record<string, string | string[]>;
}

interface Granted {
  cert?: string;
  key?: string;
  headers: Record<string, string>;
}

/** A value that a kubeconfig gives either inline, in base64, or as a file. */
function material({ fields, folder }: Entry, name: string): Buffer | undefined {
  const [inline, path] = [fields[`${name}-data`], fields[name]];
  if (inline) return Buffer.from(String(inline), "base64");
  return path ? readFileSync(resolve(folder, String(path))) : undefined;
}

export async function logIn(cluster: Entry, user: Entry): Promise<Login> {
  try {
    const granted = await fromPlugin(cluster, user);
    const { username, password, as, "as-groups": groups } = user.fields;
    const token = user.fields.token ?? material(user, "tokenFile")?.toString().trim();
    const headers = {
      ...(username ? { Authorization: `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}` } : {}),
      ...granted.headers,
      ...(token ? { Authorization: `Bearer ${token}` } : {}),
      ...(as ? { "Impersonate-User": String(as), "Impersonate-Group": (groups ?? []) as string[] } : {}),
    };
    const tls = {
      ca: material(cluster, "certificate-authority"),
      // Go trusts any certificate that it is given, and OpenSSL by default only a root.
      allowPartialTrustChain: true,
      cert: granted.cert ?? material(user, "client-certificate"),
      key: granted.key ?? material(user, "client-key"),
      servername: cluster.fields["tls-server-name"] as string | undefined,
      rejectUnauthorized: cluster.fields["insecure-skip-tls-verify"] !== true,
    };
    return { tls, headers };
  } catch (error) {
    // A plugin that prints no JSON may have printed a bare token, which the parser's message would quote.
    const reason =
      error instanceof SyntaxError ? "the plugin printed no credential" : (error as Error).message.trim().slice(0, 300);
    throw new ClusterError(`the login failed: ${reason || "the plugin gave no reason"}`);
  }
}

/** The two login modules are imported by path: the package's entry point takes most of a second to load. */
async function fromPlugin(cluster: Entry, { fields, folder }: Entry): Promise<Granted> {
  const granted: Granted = { headers: {} };
  const exec = fields.exec as
    { apiVersion?: string; command?: string; env?: Data[] | null; provideClusterInfo?: boolean } | undefined;
  if (exec) {
    const { ExecAuth } = await import("@kubernetes/client-node/dist/exec_auth.js");
    const spec = { interactive: false, cluster: exec.provideClusterInfo ? cluster.fields : undefined };
    const info = {
      name: "KUBERNETES_EXEC_INFO",
      value: JSON.stringify({ apiVersion: exec.apiVersion, kind: "ExecCredential", spec }),
    };
    const command = /[\\/]/.test(exec.command ?? "") ? resolve(folder, String(exec.command)) : exec.command;
    const execFn = (program: string, args: string[] | null, options: SpawnOptions): unknown =>
      spawn(program, args ?? [], { ...options, stdio: ["ignore", "pipe", "pipe"], timeout: LOGIN_TIMEOUT_MS });
    const user = { name: "user", exec: { ...exec, command, env: [...(exec.env ?? []), info] } };
    const auth = new ExecAuth();
    Object.assign(auth, { execFn });
    await auth.applyAuthentication(user, granted);
  } else if (fields["auth-provider"]) {
    const { OpenIDConnectAuth } = await import("@kubernetes/client-node/dist/oidc_auth.js");
    await new OpenIDConnectAuth().applyAuthentication({ name: "user", authProvider: fields["auth-provider"] }, granted);
  }
  return granted;
}
