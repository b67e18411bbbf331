const CREDENTIAL_NAME = "secret|passw|token|credential|auth|api[-_.]?key|access[-_.]?key|private[-_.]?key";

const CREDENTIAL_PATH = new RegExp(`envVars|headers|${CREDENTIAL_NAME}`, "i");

/** Eventing's feature flags whose names look like those of credentials. */
const PUBLIC_FLAG = /features\W+(authentication-oidc|default-authorization-mode)\W*$/;

const CREDENTIAL_TEXTS = [
  // A setting in YAML, JSON or `key=value` pairs.
  new RegExp(`(${CREDENTIAL_NAME})[\\w.-]{0,64}[\\\\"'\\s]{0,8}[:=]`, "i"),
  /\b(bearer|basic)(\s|%20)/i,
  // A URL with a user or a query. The pattern is wide, as a password may hold any character. It requires `//`, so that
  // an image such as `app@sha256:…` does not match.
  /\/\/\S{0,2048}[@?]/,
  /PRIVATE KEY-/,
];

/**
 * Guesses from its path and its text whether a value is a credential, and so must not be shown. A value that was read
 * from a cluster can be one although no program has marked it as secret.
 */
export function mayBeCredential(path: string, value: unknown): boolean {
  const text = typeof value === "string" ? value : JSON.stringify(value);
  if (PUBLIC_FLAG.test(path)) return false;
  return CREDENTIAL_PATH.test(path) || CREDENTIAL_TEXTS.some((pattern) => pattern.test(text));
}
