// Takes the credentials out of imported args, so that the result can be committed.
import { type Part, PARTS } from "../../catalog/types";
import { at, type Data, entriesOf, isData, mapValues } from "../../core/data";
import { pathTo } from "../../core/text";
import { specDifferences } from "../../stack/model/differences";
import type { Spec } from "../../stack/model/spec";
import { isWithin, secretPathsOf, textsIn } from "../flow/secrets";
import type { App } from "./apps/read";
import { textsByPath } from "./apps/review";
import { holdsCredential, isCredentialName, isCredentialOption, isCredentialWord } from "./credentials";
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

/** How far back on a command line the name of its program is looked for. */
const MOST_WORDS = 50;

/** These args decide which resources exist, so they cannot take a secret, which is an Output. */
const PLAIN_ARG = /^(skipChecks|domains|(\w+\.(version|name|namespace|ingress)|name|containerName)$)/;

/** The texts that were secrets in the program that made a custom resource. Our annotation on it lists their paths. */
export function annotatedSecrets(spec: Spec, annotations: Record<string, string>): string[] {
  const paths = secretPathsOf(annotations);
  return (paths.length > 0 ? specDifferences(spec, {}) : [])
    .flatMap(({ path, from }) => {
      const secretPath = paths.find((each) => isWithin(path, each));
      // A key can be the secret too, as a domain is.
      return secretPath
        ? [...textsIn(from), ...(from === "" ? [path.slice(secretPath.length).replace(/^\.|^\["|"\]$/g, "")] : [])]
        : [];
    })
    .filter((text) => !FLAG_VALUE.test(text));
}

/** What stands around a text in the args. */
interface Context {
  /** The name of the environment variable whose value the text is. */
  variable?: string;
  /** The name beside the text in any other `{ name, value }`, such as a header's, or the name of an event's extension. */
  option?: string;
  /** In a list such as a command line, the texts before this one. */
  before?: string[];
}

type IsCredential = (text: string, key: string, context?: Context) => boolean;

/** Gives an install's args with a `SecretArg` in place of each credential. `secrets` gets those with their values. */
export function withSecretArgs(args: Data, knownSecrets: string[], secrets: SecretArgs): Data {
  const isKnownSecret = (text: string): boolean =>
    knownSecrets.some((secret) => text === secret || (secret.length >= SHORTEST_DOUBTED && text.includes(secret)));
  const isCredential: IsCredential = (text, key, { variable } = {}) => {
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

/**
 * As `withSecretArgs`, for an application's args. Most of its variables are no credentials, so their length alone does
 * not count.
 */
export function withAppSecrets({ name, spec, found }: App, args: Data, secrets: SecretArgs): Data {
  const paths = secretPathsOf(found.texts("metadata", "annotations"));
  const knownSecrets = textsByPath(spec, "spec")
    .filter(([path, text]) => paths.some((each) => isWithin(path, each)) && !FLAG_VALUE.test(text))
    .map(([, text]) => text);
  const isCredential: IsCredential = (text, key, { variable, option, before } = {}) => {
    if (knownSecrets.includes(text)) return true;
    if (key === "image" && !text.includes("://")) return false;
    if (holdsCredential(text)) return true;
    if (FLAG_VALUE.test(text) || /^\$\(\w+\)$/.test(text)) return false;
    if (before?.at(-1)?.startsWith("-") || (before && text.startsWith("-"))) return isCredentialWord(text, before);
    if (option !== undefined) return isCredentialOption(option, text);
    if (variable === undefined) return CREDENTIAL_KEY.test(key) || /authorization$/i.test(key);
    return (
      !PLAIN_APP_VARIABLE.test(variable) &&
      (CREDENTIAL_KEY.test(variable) || APP_VARIABLE.test(variable) || isCredentialName(variable))
    );
  };
  return withoutCredentials(args, [name], isCredential, secrets);
}

function withoutCredentials(args: Data, start: string[], isCredential: IsCredential, secrets: SecretArgs): Data {
  const visit = (value: unknown, path: string, words: string[], context: Context = {}): unknown => {
    if (Array.isArray(value)) {
      const isEnv = /^env(Vars)?$/.test(String(words.at(-1)));
      return value.map((entry, index) => {
        if (typeof entry === "string") {
          const before = [
            ...(context.before ?? []),
            ...value.slice(Math.max(0, index - MOST_WORDS), index).map(String),
          ];
          // On a command line, a value follows the flag that names it.
          const flag = entry.startsWith("-") ? undefined : /^--?([\w.-]+)$/.exec(before.at(-1) ?? "")?.[1];
          return visit(entry, pathTo(path, index), flag ? [...words, flag] : words, { before });
        }
        const name = isData(entry) && typeof entry.name === "string" ? entry.name : undefined;
        return visit(
          entry,
          pathTo(path, index),
          name ? [...words, name] : words,
          isEnv ? { variable: name } : { option: name },
        );
      });
    }
    if (isData(value))
      return mapValues(value, (inner, key) => {
        if (key === "value") return visit(inner, pathTo(path, key), words, context);
        if (words.at(-1) === "extensions") return visit(inner, pathTo(path, key), [...words, key], { option: key });
        // A container's `args` go on where its `command` ends.
        return visit(
          inner,
          pathTo(path, key),
          [...words, key],
          key === "args" ? { before: textsIn(value.command) } : {},
        );
      });
    if (typeof value !== "string" || PLAIN_ARG.test(path) || !isCredential(value, String(words.at(-1)), context))
      return value;
    return secrets.add(words, path, value);
  };
  return visit(args, "", start) as Data;
}

export function camelCase(words: string[]): string {
  const parts = words.flatMap((word) => (/[a-z]/.test(word) ? word : word.toLowerCase()).match(/[a-z0-9]+/gi) ?? []);
  return parts.map((part, index) => (index === 0 ? part : part.charAt(0).toUpperCase() + part.slice(1))).join("");
}
