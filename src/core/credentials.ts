const CREDENTIAL_NAME = "secret|passw|token|credential|auth|api[-_.]?key|access[-_.]?key|private[-_.]?key";

const CREDENTIAL_PATH = new RegExp(`envVars|headers|${CREDENTIAL_NAME}`, "i");

const CREDENTIAL_TEXTS = [
  // A setting in YAML, JSON or `key=value` pairs.
  new RegExp(`(${CREDENTIAL_NAME})[\\w.-]{0,64}[\\\\"'\\s]{0,8}[:=]`, "i"),
  /\b(bearer|basic)(\s|%20)/i,
  // A URL's user, or its query. A password may hold any character, and a digest follows no scheme.
  /\/\/\S{0,2048}[@?]/,
  /PRIVATE KEY-/,
];

/** A live value may be a credential that no program marked as secret. */
export function mayBeCredential(path: string, value: unknown): boolean {
  const text = typeof value === "string" ? value : JSON.stringify(value);
  return CREDENTIAL_PATH.test(path) || CREDENTIAL_TEXTS.some((pattern) => pattern.test(text));
}
