// Finds a credential in a text of an application's: on a command line, in a header, or in a URL.

/** How the tokens of some well-known services start, a webhook's URL that is its own password, and a private key. */
const KNOWN_TOKEN =
  /\b(gh[pousr]_|github_pat_|glpat-|xox[abp]-|sk-|sk_live_|hf_|AKIA|AIza|eyJ)[\w-]{16,}|hooks\.slack\.com\/|\/api\/webhooks\/|\/bot\d+:[\w-]{20}|PRIVATE KEY-/;

/** The endings of the names that mean a credential wherever they stand, such as `db.password` and `X-Api-Key`. */
const CREDENTIAL_NAME =
  /(passw(or)?d|passphrase|(^|-|require|db|store|key)pass|(^|-)pwd?|(^|-)psk|secret|token|authorization|cookie|(api|app|access|secret|private|license|master|account|subscription|signing|encryption|auth)-?keys?)(-?(value|string|base64|b64|hex|\d+))?$/;

/** A name with `password` anywhere else, such as `password-admin`, counts too, unless its ending says what else it holds. */
const PASSWORD_NAME =
  /passw(?!.*-(file|path|dir|stdin|env|var|name|ref|key|field|length|policy|url|uri|ttl|type|mode)$)(or)?ds?-/;

/** The endings that mean a credential only in the name of a flag, a header or a URL's parameter. In JSON, `key` is any key. */
const CREDENTIAL_OPTION =
  /(^|-)(key|(master)?auth|credentials?|creds|jwt|bearer|sig|signature|hmac|salt|dsn|pat|pin|session(-?id)?)$/;

/** The names that end as a credential's, and mean something else. */
const PLAIN_NAME =
  /(^|-)(sort|partition|primary|cache|routing|public|idempotency|label|group|message|object|row|pull|eos|bos|pad|unk|page)-(key|secret|token)$|^(no|use|enable|disable|skip)-/;

/** A switch's value, a reference such as `$(TOKEN)` or `$TOKEN`, and a file's path. */
const PLAIN_VALUES = [
  /^(true|false|enabled|disabled|allowed|yes|no|on|off|none|null|basic|bearer|oidc|oauth2?|required|optional|)$/i,
  /^((Bearer|Basic|Token) )?(\$\(\w+\)|\$\{\w+\}|\$[A-Z_][A-Z\d_]*|\$\(cat)$/,
  /^\.{0,2}\/[a-z][a-z\d._-]*\/[\w./-]+$|^[\w./-]+\.(pem|key|crt|json|txt)$/,
];

/** `password=x`, `"token": "x"` and `X-Api-Key: x`. After a slash, `token:1` is a host with its port, or an image with its tag. */
const ASSIGNMENT = /(?<![\w.-])(?:([\w.-]+)\s*=|(?<!\/)([\w.-]+)\\?["']?\s*:)(?=\s*\\?["']?([^\s"'&;,]{0,200}))/g;

/** `--token x` within a shell's command line. */
const FLAG_WITH_VALUE = /(?<![^\s"'])(--?[\w.-]+)\s+(?=["']?([^\s"'-][^\s"']{0,200}))/g;

const QUERY_PARAMETER = /[?&]([\w.%-]+)=([^\s&#"']*)/g;

/** The user of a URL, and that of a Go program's `user:password@tcp(host)`. */
const USER_INFO = /\w:\/\/([^\s/]*)@|(?:^|[\s=])([\w.-]+:[^\s/]+)@(?:tcp|unix)\(/g;

/** A password with a slash in it, which many clients take unescaped. A host has only digits after its colon. */
const LOGIN_WITH_SLASH = /\w:\/\/[\w.-]*:(?!\d+[/?#])[^\s/@]*\/[^\s@]*@/;

/** What follows the word `hook` in a URL, as in `https://example.com/webhook/<token>`. */
const WEBHOOK_PATH = /\w:\/\/[^\s?#]{0,200}?hook[^\s?#/]*(\/[^\s?#]*)/gi;

/** After `Bearer` or `Basic`, a word of only small letters is prose. */
const AUTHORIZATION = /\b(?:[Bb]earer|[Bb]asic|BEARER|BASIC)(?:\s|%20)(?![A-Z]?[a-z]{1,15}(?![\w=+/-]))[\w=+/-]/;

/** The clients whose password follows a flag of one letter, which other programs use for a port or a path. */
const SHORT_FLAGS: [program: RegExp, flag: string][] = [
  [/\b(mysql\w*|mariadb|mongo\w*|sshpass|login)\b/, "-p"],
  [/\bredis-cli\b/, "-a"],
  [/\b(mosquitto_\w+|sqlcmd)\b/, "-P"],
];

export function holdsCredential(text: string): boolean {
  const has = (pattern: RegExp, isCredential: (...groups: (string | undefined)[]) => boolean): boolean =>
    [...text.matchAll(pattern)].some(([, ...groups]) => isCredential(...groups));
  return (
    KNOWN_TOKEN.test(text) ||
    AUTHORIZATION.test(text) ||
    LOGIN_WITH_SLASH.test(text) ||
    has(WEBHOOK_PATH, (path = "") => looksRandom(path)) ||
    has(USER_INFO, (ofUrl, ofDsn) => isSecretUser(ofUrl ?? ofDsn ?? "")) ||
    has(QUERY_PARAMETER, (name = "", value = "") => isCredentialParameter(name, value)) ||
    has(FLAG_WITH_VALUE, (flag = "", value = "") => isCredentialFlag(flag, value, text)) ||
    has(ASSIGNMENT, (beforeEquals, beforeColon, value = "") => {
      const name = beforeEquals ?? beforeColon ?? "";
      if (/^(-|X-)/i.test(name)) return isCredentialFlag(name, value, "");
      return isCredentialName(name) && !isPlainValue(value) && !/^[{[]/.test(value);
    }) ||
    // MySQL's client takes its password with no space after the flag.
    (/\b(mysql\w*|mariadb)\b/.test(text) && /\s-p[^\s$"']/.test(text))
  );
}

/** Whether a word of a command line is a credential, by the words before it. */
export function isCredentialWord(word: string, before: string[]): boolean {
  const flag = before.at(-1) ?? "";
  const line = before.join(" ");
  if (/^-p[^$]/.test(word) && /\b(mysql\w*|mariadb)\b/.test(line)) return true;
  // A token may start with a dash, as a flag does.
  if (word.startsWith("-") && (word.includes("=") || !looksRandom(word))) return false;
  return /^--?[\w.-]+$/.test(flag) && isCredentialFlag(flag, word, line);
}

/** Whether the value of a flag, a header or a URL's parameter is a credential, by that name. */
export function isCredentialOption(name: string, value: string): boolean {
  const words = inKebabCase(name);
  return (isCredentialName(name) || (CREDENTIAL_OPTION.test(words) && !PLAIN_NAME.test(words))) && !isPlainValue(value);
}

function isCredentialFlag(flag: string, value: string, line: string): boolean {
  // As in `curl -u user:password`. Two numbers are a user's id and a group's.
  if (/^(-u|--user)$/.test(flag)) return /^[^:]+:(?!\/\/|\d+$)./.test(value) && isSecretUser(value);
  const isShort = SHORT_FLAGS.some(([program, short]) => flag === short && program.test(line));
  return isShort ? !isPlainValue(value) : isCredentialOption(flag, value);
}

function isCredentialParameter(name: string, value: string): boolean {
  // A short `code` is a country's or a language's.
  const isLongCode = /^(code|sid|session(-?id)?|ticket)$/.test(inKebabCase(name)) && /^[^$]{6}/.test(value);
  return isCredentialOption(name, value) || isLongCode || looksRandom(value);
}

export function isCredentialName(name: string): boolean {
  const words = inKebabCase(name);
  return (CREDENTIAL_NAME.test(words) || PASSWORD_NAME.test(words)) && !PLAIN_NAME.test(words);
}

/** A user with no password may be a token itself. */
function isSecretUser(userInfo: string): boolean {
  const colon = userInfo.indexOf(":");
  if (colon === -1) return !/^(git|root|postgres|admin)$/.test(userInfo) && !isPlainValue(userInfo);
  return !isPlainValue(userInfo.slice(colon + 1)) || looksRandom(userInfo.slice(0, colon));
}

function isPlainValue(value: string): boolean {
  return PLAIN_VALUES.some((pattern) => pattern.test(value));
}

/** Whether a value has a long run of both letters and digits, or is a UUID, as a token is and a word or a date is not. */
function looksRandom(value: string): boolean {
  const runs = value.replace(/%[\dA-F]{2}/g, " ").match(/[A-Za-z\d]{14,}|[\da-f]{8}(-[\da-f]{4}){3}/g) ?? [];
  return runs.some((run) => /\d/.test(run) && /[a-z]/i.test(run));
}

/** `--dbPassword`, `DB_PASSWORD` and `db.password` all give `db-password`. */
function inKebabCase(name: string): string {
  return name
    .replace(/^-+/, "")
    .replace(/([a-z\d])([A-Z])/g, "$1-$2")
    .replace(/[._]/g, "-")
    .toLowerCase();
}
