// Takes the credentials out of imported args, so that the result can be committed.
import { type Part, PARTS } from "../../catalog/types";
import { at, type Data, entriesOf, isData, jsonObject, mapValues } from "../../core/data";
import { ANNOTATIONS } from "../../core/ownership";
import { pathTo } from "../../core/text";
import { specDifferences } from "../../stack/model/differences";
import type { Spec } from "../../stack/model/spec";
import { Names } from "./names";

/** Stands in the args for a value that goes into the stack's config as a secret. */
export class SecretArg {
  constructor(
    /** Its key in that config. */
    readonly key: string,
    /** Its place in the args. */
    readonly path: string,
  ) {}
}

/** The credentials that were taken out of the args. */
export class SecretArgs {
  readonly values = new Map<SecretArg, string>();
  private readonly keys = new Names("");

  /** `words` lead to the value, and make a key such as `servingControllerApiToken`. A key has only letters and digits. */
  add(words: string[], path: string, value: string): SecretArg {
    const telling = words.filter((word) => !/^(spec|config|workloads|env|envVars)$/.test(word));
    const secret = new SecretArg(this.keys.take(camelCase(telling)), path);
    this.values.set(secret, value);
    return secret;
  }
}

const CREDENTIAL_TEXTS = [
  // A URL's user, or its query.
  /\w:\/\/[^\s/]*@|\w:\/\/[^\s?]+\?\S*=/,
  /\b(bearer|basic)(\s|%20)\S/i,
  /PRIVATE KEY-/,
  /(passw(or)?d|token|(api|access|secret)[-_.]?key|client[-_.]?secret)["']?\s*[:=]\s*\S/i,
];

/** Most keys with "secret" in them only name a Secret. */
const CREDENTIAL_KEY = /passw|token$|(api|access|secret|private)[-_.]?key$|client[-_.]?secret$|headers$/i;

const CREDENTIAL_VARIABLE = /PASS|PWD|SECRET|TOKEN|KEY|AUTH|CREDENTIAL|DSN/i;

/** The variables of Knative, Go and proxies, and those whose name says that they hold a name or a path. */
const PLAIN_VARIABLE =
  /^(K_|KUBE|GO|CONFIG_|METRICS_|SSL_CERT_|TZ$)|_(PROXY|IMAGE|NAME|NAMESPACE|DOMAIN|MODE|LEVEL|REGION|DIR|FILE)$/i;

/** The values of a flag, which are never a credential. */
const FLAG_VALUE = /^(true|false|enabled|disabled|allowed|)$/i;

/** Any other variable counts as a credential from this length on, as nothing tells that it is none. */
const SHORTEST_DOUBTED = 8;

/** These args decide which resources exist, so they cannot take a secret, which is an Output. */
const PLAIN_ARG = /^(skipChecks|domains|(\w+\.(version|name|namespace|ingress)|name|containerName)$)/;

/** The texts that were secrets in the program that made a custom resource. Our annotation on it lists their paths. */
export function annotatedSecrets(spec: Spec, annotations: Record<string, string>): string[] {
  const annotated = jsonObject(`{"paths":${annotations[ANNOTATIONS.secret] ?? "[]"}}`).paths;
  const paths = Array.isArray(annotated) ? annotated.map(String) : [];
  return (paths.length > 0 ? specDifferences(spec, {}) : [])
    .flatMap(({ path, from }) => {
      const secretPath = paths.find((each) => path === each || [".", "["].some((step) => path.startsWith(each + step)));
      // A key can be the secret too, as a domain is.
      return secretPath
        ? [...textsIn(from), ...(from === "" ? [path.slice(secretPath.length).replace(/^\.|^\["|"\]$/g, "")] : [])]
        : [];
    })
    .filter((text) => !FLAG_VALUE.test(text));
}

function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

type IsCredential = (text: string, key: string, variable?: string) => boolean;

/** Gives an install's args with a `SecretArg` in place of each credential. `secrets` gets those with their values. */
export function withSecretArgs(args: Data, knownSecrets: string[], secrets: SecretArgs): Data {
  const isKnownSecret = (text: string): boolean =>
    knownSecrets.some((secret) => text === secret || (secret.length >= SHORTEST_DOUBTED && text.includes(secret)));
  const isCredential: IsCredential = (text, key, variable) => {
    if (isKnownSecret(text) || CREDENTIAL_TEXTS.some((pattern) => pattern.test(text))) return true;
    if (FLAG_VALUE.test(text)) return false;
    if (variable === undefined) return CREDENTIAL_KEY.test(key);
    if (CREDENTIAL_KEY.test(variable)) return true;
    return !PLAIN_VARIABLE.test(variable) && (CREDENTIAL_VARIABLE.test(variable) || text.length >= SHORTEST_DOUBTED);
  };
  const hasCredentialUrl = (urls: unknown): boolean => textsIn(urls).some((url) => isCredential(url, ""));
  const withRawUrls = mapValues(args, (own, name) => {
    if (!PARTS.includes(name as Part) || !isData(own) || !hasCredentialUrl(own.additionalManifests)) return own;
    // The typed list takes no Output, and the raw one does.
    const { additionalManifests: urls, spec = {}, ...rest } = own;
    const additionalManifests = [
      ...textsIn(urls).map((URL) => ({ URL })),
      ...entriesOf(at(spec, "additionalManifests")),
    ];
    return { ...rest, spec: { ...(spec as Data), additionalManifests } };
  });
  return withoutCredentials(withRawUrls, [], isCredential, secrets);
}

const APP_VARIABLE = /(^|_)(PASS|PWD|SECRET|TOKEN|KEY|AUTH|CREDENTIALS?|DSN|SALT)($|_)/i;
const PLAIN_APP_VARIABLE =
  /_(NAME|FILE|PATH|DIR|URL|URI|ENDPOINT|HOST|PORT|ID|TYPE|MODE|TTL|LENGTH|HEADER|PREFIX|USER)$/i;

/** How the tokens of some well-known services start, and a webhook's URL that is its own password. */
const KNOWN_TOKEN =
  /\b(gh[pousr]_|github_pat_|glpat-|xox[abp]-|sk-|sk_live_|hf_|AKIA|AIza|eyJ)[\w-]{16,}|hooks\.slack\.com\/|\/api\/webhooks\//;

/**
 * As `withSecretArgs`, for an application's args. Most of its variables are no credentials, so their length alone does
 * not count.
 */
export function withAppSecrets(name: string, args: Data, secrets: SecretArgs): Data {
  const isCredential: IsCredential = (text, key, variable) => {
    if ([KNOWN_TOKEN, ...CREDENTIAL_TEXTS].some((pattern) => pattern.test(text))) return true;
    if (FLAG_VALUE.test(text) || /^\$\(\w+\)$/.test(text)) return false;
    if (variable === undefined) return CREDENTIAL_KEY.test(key);
    return !PLAIN_APP_VARIABLE.test(variable) && (CREDENTIAL_KEY.test(variable) || APP_VARIABLE.test(variable));
  };
  return withoutCredentials(args, [name], isCredential, secrets);
}

function withoutCredentials(args: Data, start: string[], isCredential: IsCredential, secrets: SecretArgs): Data {
  const visit = (value: unknown, path: string, words: string[], variable?: string): unknown => {
    if (Array.isArray(value)) {
      return value.map((entry, index) => {
        const name = isData(entry) && typeof entry.name === "string" ? entry.name : undefined;
        const isEnv = /^env(Vars)?$/.test(String(words.at(-1)));
        // On a command line, a value follows the flag that names it.
        const flag = /^--?([\w-]+)$/.exec(String(value[index - 1]))?.[1];
        const word = name ?? (typeof entry === "string" && !entry.startsWith("-") ? flag : undefined);
        return visit(entry, pathTo(path, index), word ? [...words, word] : words, isEnv ? name : undefined);
      });
    }
    if (isData(value))
      return mapValues(value, (inner, key) =>
        visit(
          inner,
          pathTo(path, key),
          key === "value" ? words : [...words, key],
          key === "value" ? variable : undefined,
        ),
      );
    if (typeof value !== "string" || PLAIN_ARG.test(path) || !isCredential(value, String(words.at(-1)), variable))
      return value;
    return secrets.add(words, path, value);
  };
  return visit(args, "", start) as Data;
}

export function camelCase(words: string[]): string {
  const parts = words.flatMap((word) => (/[a-z]/.test(word) ? word : word.toLowerCase()).match(/[a-z0-9]+/gi) ?? []);
  return parts.map((part, index) => (index === 0 ? part : part.charAt(0).toUpperCase() + part.slice(1))).join("");
}
