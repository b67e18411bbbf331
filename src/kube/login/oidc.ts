// The auth-provider `oidc`: an ID token in the kubeconfig, and a refresh token that gets a new one.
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

/** A token that has less time left could expire on its way. */
const MARGIN_MS = 10_000;
const TIMEOUT_MS = 20_000;

const EXPIRED = "the OIDC id-token has expired";

type Config = Record<string, string | undefined>;

/** The refreshes under way, by refresh token. The contexts of several clusters may share one user. */
const refreshes = new Map<string, Promise<Credential>>();

export async function oidcCredential(given: Entry): Promise<Credential> {
  const name = at(given.fields, "auth-provider", "name");
  if (name !== "oidc") throw new Error(`the auth-provider ${quote(name)} is gone from Kubernetes: use its exec plugin`);
  const own = credentialIn(configOf(given));
  if (own) return own;

  // Pulumi's provider or kubectl may have refreshed the token since, and spent the refresh token that we were given.
  const stored = storedUser(given);
  const isSameLogin = (key: string): boolean => stored !== undefined && configOf(stored)[key] === configOf(given)[key];
  if (!stored?.file || !["idp-issuer-url", "client-id"].every(isSameLogin)) {
    const cause =
      "a refresh could spend the refresh token, as a kubeconfig that is given as text cannot keep the new one";
    throw new Error(`${EXPIRED}, and ${cause}. Pass the path of a kubeconfig, or use an exec plugin`);
  }
  return credentialIn(configOf(stored)) ?? refreshOnce({ ...stored, folder: given.folder }, stored.file);
}

function configOf({ fields }: Entry): Config {
  return (at(fields, "auth-provider", "config") ?? {}) as Config;
}

/** Undefined where the ID token is absent or has expired. */
function credentialIn({ "id-token": token = "" }: Config): Credential | undefined {
  const [, claims = ""] = token.split(".");
  const expiresAt = 1000 * Number(jsonObject(Buffer.from(claims, "base64url").toString()).exp) - MARGIN_MS;
  return expiresAt > Date.now() ? { authorization: `Bearer ${token}`, expiresAt } : undefined;
}

function refreshOnce(user: Entry, file: string): Promise<Credential> {
  const token = configOf(user)["refresh-token"];
  if (!token) throw new Error(`${EXPIRED}, and there is no refresh-token. Log in again`);
  const refreshing = refreshes.get(token) ?? refresh(user, file).finally(() => refreshes.delete(token));
  refreshes.set(token, refreshing);
  return refreshing;
}

/** Many issuers accept a refresh token only once, so none is used unless its successor can be saved. */
async function refresh(user: Entry, file: string): Promise<Credential> {
  try {
    accessSync(file, constants.W_OK);
  } catch {
    throw new Error(`${EXPIRED}, and a new one could not be saved, as ${file} is read-only`);
  }
  const config = configOf(user);
  const ca = material({ ...user, fields: config }, "idp-certificate-authority");
  const discovery = `${config["idp-issuer-url"]?.replace(/\/$/, "")}/.well-known/openid-configuration`;
  const { token_endpoint: endpoint } = await askIssuer(discovery, ca);
  if (typeof endpoint !== "string") throw new Error(`${EXPIRED}, and its issuer names no token endpoint`);

  // Issuers differ in where they take the client's name, so both places are tried, in the order of Go's oauth2.
  const { "client-id": id = "", "client-secret": secret = "", "refresh-token": token = "" } = config;
  const grant = { grant_type: "refresh_token", refresh_token: token };
  const inHeader = basicAuthorization(encodeURIComponent(id), encodeURIComponent(secret));
  let answer = await askIssuer(endpoint, ca, grant, inHeader);
  if (answer.error)
    answer = await askIssuer(endpoint, ca, { ...grant, client_id: id, ...(secret && { client_secret: secret }) });

  const tokens = { "id-token": answer.id_token, "refresh-token": answer.refresh_token };
  if (!answer.error) save(user, file, tokens);
  if (!answer.id_token)
    throw new Error(
      `${EXPIRED}, and its issuer gave no new one (${quote(answer.error ?? "no id_token")}). Log in again`,
    );
  return credentialIn({ "id-token": String(answer.id_token) }) ?? { authorization: `Bearer ${answer.id_token}` };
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
function save({ name }: Entry, file: string, tokens: Data): void {
  const document = yamlLibrary().parseDocument(readFileSync(file, "utf8"), { uniqueKeys: false });
  const index = (document.toJS() as { users: Data[] }).users.findIndex((entry) => entry?.name === name);
  for (const [key, token] of Object.entries(tokens))
    if (token) document.setIn(["users", index, "user", "auth-provider", "config", key], token);
  writeFileSync(file, document.toString({ lineWidth: 0 }));
}
