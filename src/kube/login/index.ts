// Turns a kubeconfig's cluster and user into TLS settings and headers, by the rules of client-go, which kubectl and
// Pulumi's provider log in with.
import type { ConnectionOptions } from "node:tls";
import type { Data } from "../../core/data";
import { ClusterError } from "../errors";
import { basicAuthorization } from "../http";
import { type ClusterAccess, type Entry, material, serverUrl } from "../kubeconfig";
import type { Credential } from "./credential";
import { execCredential } from "./exec";
import { oidcCredential } from "./oidc";
import { trusting } from "./trust";

/** A projected token is replaced before it expires, so its file is read again this often. */
const TOKEN_FILE_MS = 60_000;

const LONGEST_REASON = 300;

export interface Login {
  tls?: ConnectionOptions;
  headers: Record<string, string | string[] | undefined>;
  /** When the login must be repeated, in milliseconds since 1970. */
  expiresAt?: number;
}

export async function logIn(access: ClusterAccess): Promise<Login> {
  const { cluster, user } = access;
  const headers = impersonation(user.fields);
  // Anyone on the way could read a credential that is sent without TLS.
  if (serverUrl(access).protocol !== "https:") return { headers };
  try {
    const certificate = { cert: material(user, "client-certificate"), key: material(user, "client-key") };
    const { authorization, expiresAt, ...granted } = await credentialOf(access, certificate.cert !== undefined);
    const tls = {
      ...trusting(material(cluster, "certificate-authority"), granted.certificate ?? certificate),
      servername: cluster.fields["tls-server-name"] as string | undefined,
      rejectUnauthorized: cluster.fields["insecure-skip-tls-verify"] !== true,
    };
    return { tls, headers: { ...headers, authorization }, expiresAt };
  } catch (error) {
    throw new ClusterError(`the login failed: ${(error as Error).message.trim().slice(0, LONGEST_REASON)}`);
  }
}

/** A credential that is written in the kubeconfig wins over a plugin, which is then not run. */
async function credentialOf({ cluster, user }: ClusterAccess, hasCertificate: boolean): Promise<Credential> {
  const { token, tokenFile, username, password = "", exec, "auth-provider": authProvider } = user.fields;
  if (username && (token || tokenFile)) throw new Error("the user has both a password and a token: keep one");
  if (exec && authProvider) throw new Error("the user has both exec and auth-provider: keep one");
  if (tokenFile) return { authorization: `Bearer ${tokenFromFile(user)}`, expiresAt: Date.now() + TOKEN_FILE_MS };
  if (token) return { authorization: `Bearer ${token}` };
  if (username) return { authorization: basicAuthorization(String(username), String(password)) };
  if (authProvider) return oidcCredential(user);
  return exec && !hasCertificate ? execCredential(cluster, user) : {};
}

/** `tokenFile` wins over `token`, which is used only while the file is empty or cannot be read. */
function tokenFromFile(user: Entry): string {
  try {
    const token = material(user, "tokenFile")?.toString().trim();
    if (!token) throw new Error(`the token file ${user.fields.tokenFile} is empty`);
    return token;
  } catch (error) {
    if (user.fields.token) return String(user.fields.token);
    throw error;
  }
}

function impersonation({ as, "as-uid": uid, "as-groups": groups, "as-user-extra": extra }: Data): Login["headers"] {
  if (!as) return {};
  // The API server decodes these escapes. `encodeURIComponent` leaves parentheses alone, but a header's name cannot
  // have them.
  const escaped = (key: string): string => encodeURIComponent(key).replaceAll("(", "%28").replaceAll(")", "%29");
  const extras = Object.entries(extra ?? {}).map(([key, values]) => [`impersonate-extra-${escaped(key)}`, values]);
  return {
    "impersonate-user": String(as),
    "impersonate-uid": uid ? String(uid) : undefined,
    "impersonate-group": (groups ?? []) as string[],
    ...Object.fromEntries(extras),
  };
}
