// Keeps what the program gave as a secret out of the command's output. The command has no Pulumi state, so each object
// names its secret paths in an annotation, such as `["spec.filter.attributes.tenant"]`.
import { isData, mapValues } from "../../core/data";
import type { Labels } from "../../core/objects";
import { ANNOTATIONS } from "../../core/ownership";
import { Secrets } from "../../core/redact";
import { pathTo } from "../../core/text";
import { configYaml } from "../../stack/model/spec";
import type { Hidden } from "./routes";

interface Annotated {
  metadata: { annotations?: Labels };
  spec?: unknown;
}

/** Stands in a spec for a secret of any type. */
export const SECRET = "[secret]";

/** For `routesOf` and `filterOf`, with a spec from `withSecretsHidden`. */
export const hiddenSecret: Hidden = (text) => (text === SECRET ? "a secret" : undefined);

export function secretPathsOf(annotations: Labels | undefined): string[] {
  const noted = annotations?.[ANNOTATIONS.secret];
  const paths = noted === undefined ? [] : configYaml(noted);
  // An annotation that someone has spoilt still tells that there is a secret somewhere.
  return Array.isArray(paths) ? paths.map(String) : ["spec"];
}

/** Whether `path` is `outer`, or leads into it. */
export function isWithin(path: string, outer: string): boolean {
  return path === outer || path.startsWith(`${outer}.`) || path.startsWith(`${outer}[`);
}

/** Whether the value at a path such as `spec.filters[0]` is a secret, is part of one, or holds one. */
export function touchesSecret({ metadata }: Annotated, path: string): boolean {
  return secretPathsOf(metadata.annotations).some((secret) => isWithin(path, secret) || isWithin(secret, path));
}

/** The object with `SECRET` in place of each secret of its spec. A whole map or list may be one secret, and so may the spec. */
export function withSecretsHidden<T extends Annotated>(object: T): T {
  return { ...object, spec: mapSecrets(object, () => SECRET) };
}

/** Takes the objects' secrets out of a message, such as a condition in which Knative quotes an image or a destination. */
export function redactorOf(...objects: Annotated[]): (message: string) => string {
  const texts: string[] = [];
  for (const object of objects) mapSecrets(object, (secret) => texts.push(...textsIn(secret)));
  if (texts.length === 0) return (message) => message;
  const secrets = new Secrets();
  for (const text of texts) {
    secrets.add(text);
    // A failed look-up quotes only the host of a URL, or the registry of an image.
    if (text.includes("/")) secrets.add(URL.canParse(text) ? new URL(text).hostname : String(text.split("/")[0]));
  }
  return (message) => secrets.redact(message);
}

function mapSecrets({ metadata, spec }: Annotated, replace: (secret: unknown) => unknown): unknown {
  const paths = secretPathsOf(metadata.annotations);
  const step = (value: unknown, path: string): unknown => {
    if (paths.includes(path)) return replace(value);
    if (!paths.some((secret) => isWithin(secret, path))) return value;
    if (Array.isArray(value)) return value.map((item, index) => step(item, pathTo(path, index)));
    return isData(value) ? mapValues(value, (inner, key) => step(inner, pathTo(path, key))) : value;
  };
  return step(spec, "spec");
}

export function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [];
}
