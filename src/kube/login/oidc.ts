// Logs in with the auth-provider `oidc`: the kubeconfig has an ID token, and a refresh token that gets a new one.
//
// Why we refresh at all: kubectl and Pulumi's provider renew an expired ID token by themselves. Without this file, an update
// that the provider could run would fail in our checks whenever the user's token had expired.
//
// Why no library does it: the protocol is two requests, and the rest of the work is around them. Many issuers accept a
// refresh token only once, so the new one must be written back to the kubeconfig, or the next refresh by kubectl or the
// provider fails. The requests must also use Go's proxy rules and the kubeconfig's `idp-certificate-authority`.
// @kubernetes/client-node keeps the new tokens only in memory. openid-client and oauth4webapi know no kubeconfig and would
// need an adapter from `fetch` to our HTTP client. All three are ES modules, which Node before 20.19 cannot `require`.
import { accessSync, constants, readFileSync, writeFileSync } from "node:fs";
import { at, type Data, jsonObject } from "../../core/data";
import type { Labels } from "../../core/objects";
import { quote } from "../../core/text";
import { yamlLibrary } from "../../core/yaml";
import { agentFor, basicAuthorization, exchange, networkReason } from "../http";
import { type Entry, material, storedUser } from "../kubeconfig";
import { clusterProxy } from "../proxy";
import type { Credential } from "./credential";
import { trusting } from "./trust";

/** A token that expires within this time counts as expired, as it might do so on its way to the server. */
const MARGIN_MS = 10_000;
const TIMEOUT_MS = 20_000;

const EXPIRED = "the OIDC id-token has expired";

/** A user's `auth-provider.config`. It may also name the issuer's CA, which `material` reads. */
type Config = Partial<Record<"idp-issuer-url" | "client-id" | "client-secret" | "id-token" | "refresh-token", string>>;

/** The refreshes under way, by refresh token. The contexts of several clusters may share one user. */
const refreshes = new Map<string, Promise<Credential>>();

export async function oidcCredential(given: Entry): Promise<Credential> {
  const name = at(given.fields, "auth-provider", "name");
  if (name !== "oidc") throw new Error(`the auth-provider ${quote(name)} is gone from Kubernetes: use its exec plugin`);
  const unexpired = unexpiredCredential(configOf(given));
  if (unexpired) return unexpired;

  // Pulumi's provider or kubectl may have refreshed the token since we read the kubeconfig, and so used up our refresh token.
  const stored = storedUser(given);
  if (!stored?.file || !isSameLogin(configOf(stored), configOf(given))) {
    const cause =
      "a refresh could spend the refresh token, as a kubeconfig that is given as text cannot keep the new one";
    throw new Error(`${EXPIRED}, and ${cause}. Pass the path of a kubeconfig, or use an exec plugin`);
  }
  return unexpiredCredential(configOf(stored)) ?? refreshOnce({ ...stored, folder: given.folder }, stored.file);
}

function configOf({ fields }: Entry): Config {
  return (at(fields, "auth-provider", "config") ?? {}) as Config;
}

function isSameLogin(a: Config, b: Config): boolean {
  return a["idp-issuer-url"] === b["idp-issuer-url"] && a["client-id"] === b["client-id"];
}

/** Undefined where the ID token is absent or has expired. */
function unexpiredCredential({ "id-token": token = "" }: Config): Credential | undefined {
  const [, claims = ""] = token.split(".");
  const expiresAt = 1000 * Number(jsonObject(Buffer.from(claims, "base64url").toString()).exp) - MARGIN_MS;
  return expiresAt > Date.now() ? { authorization: `Bearer ${token}`, expiresAt } : undefined;
}

/** Callers with the same refresh token share one refresh. */
function refreshOnce(user: Entry, file: string): Promise<Credential> {
  const token = configOf(user)["refresh-token"];
  if (!token) throw new Error(`${EXPIRED}, and there is no refresh-token. Log in again`);
  const refreshing = refreshes.get(token) ?? refresh(user, file).finally(() => refreshes.delete(token));
  refreshes.set(token, refreshing);
  return refreshing;
}

/** Many issuers accept a refresh token only once, so we use one only if we can save the new refresh token. */
async function refresh(user: Entry, file: string): Promise<Credential> {
  try {
    accessSync(file, constants.W_OK);
  } catch {
    throw new Error(`${EXPIRED}, and a new one could not be saved, as ${file} is read-only`);
  }
  const answer = await requestTokens(user);
  if (!answer.error) saveTokens(user, file, { "id-token": answer.id_token, "refresh-token": answer.refresh_token });
  if (!answer.id_token) {
    const reason = quote(answer.error ?? "no id_token");
    throw new Error(`${EXPIRED}, and its issuer gave no new one (${reason}). Log in again`);
  }
  const token = String(answer.id_token);
  return unexpiredCredential({ "id-token": token }) ?? { authorization: `Bearer ${token}` };
}

/** Finds the issuer's token endpoint, and trades the refresh token there for new tokens. */
async function requestTokens(user: Entry): Promise<Data> {
  const config = configOf(user);
  const ca = material({ ...user, fields: config }, "idp-certificate-authority");
  const discovery = `${config["idp-issuer-url"]?.replace(/\/$/, "")}/.well-known/openid-configuration`;
  const { token_endpoint: endpoint } = await askIssuer(discovery, ca);
  if (typeof endpoint !== "string") throw new Error(`${EXPIRED}, and its issuer names no token endpoint`);

  // Some issuers want the client's id and secret in a header, and some in the form. Go's oauth2 tries both, in this order.
  const { "client-id": id = "", "client-secret": secret = "", "refresh-token": token = "" } = config;
  const grant = { grant_type: "refresh_token", refresh_token: token };
  const header = basicAuthorization(encodeURIComponent(id), encodeURIComponent(secret));
  const answer = await askIssuer(endpoint, ca, grant, header);
  if (!answer.error) return answer;
  return askIssuer(endpoint, ca, { ...grant, client_id: id, ...(secret && { client_secret: secret }) });
}

/** The JSON of the answer, with `error` set where the issuer refuses. With a form, the request is a POST. */
async function askIssuer(address: string, ca?: Buffer, form?: Labels, authorization?: string): Promise<Data> {
  try {
    const url = new URL(address);
    const { statusCode, text } = await exchange(url, {
      agent: agentFor(url, clusterProxy(url)),
      tls: trusting(ca),
      headers: { authorization, "content-type": form && "application/x-www-form-urlencoded" },
      method: form && "POST",
      body: form && new URLSearchParams(form).toString(),
      timeoutMs: TIMEOUT_MS,
    });
    return { ...(statusCode !== 200 && { error: `HTTP ${statusCode}` }), ...jsonObject(text) };
  } catch (error) {
    throw new Error(`${EXPIRED}, and its issuer cannot be reached: ${networkReason(error)}`);
  }
}

/** Writes the new tokens into the user's entry, and leaves the rest of the file as it is, with its comments. */
function saveTokens({ name }: Entry, file: string, tokens: Data): void {
  const document = yamlLibrary().parseDocument(readFileSync(file, "utf8"), { uniqueKeys: false });
  const index = (document.toJS() as { users: Data[] }).users.findIndex((entry) => entry?.name === name);
  for (const [key, token] of Object.entries(tokens))
    if (token) document.setIn(["users", index, "user", "auth-provider", "config", key], token);
  writeFileSync(file, document.toString({ lineWidth: 0 }));
}
