// What a cluster with Knative would answer to an object: the API server by the CRD, and then the webhooks' own code.
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import Ajv from "ajv";
import { loadAll } from "js-yaml";
import type { Part } from "../../src/catalog/types";
import { run } from "../sandbox/processes";
import { tool } from "../sandbox/tools";

/** The release whose modules Knative's programs are built from. */
export const VERSION = "1.23.0";

export async function shippedObjects(part: Part): Promise<any[]> {
  const folder = join(dirname(await tool("knative-operator")), "kodata", `knative-${part}`, VERSION);
  const objects = readdirSync(folder).flatMap((file) =>
    loadAll(readFileSync(join(folder, file), "utf8"), undefined, { json: true }),
  );
  return objects.filter(Boolean);
}

/** A CRD's schema as a server-side apply holds an object to it: with no other field, and no key twice in a list. */
export function validatorOf(schema: object) {
  const closed = ({ format, properties, items, additionalProperties, ...rest }: any) => {
    const inner =
      properties && Object.fromEntries(Object.entries(properties).map(([key, value]) => [key, closed(value)]));
    const isOpen = !properties || rest["x-kubernetes-preserve-unknown-fields"];
    const more = additionalProperties ? closed(additionalProperties) : isOpen ? undefined : false;
    return { ...rest, properties: inner, items: items && closed(items), additionalProperties: more };
  };
  const areUnique = (keys: string[], list: any[]) =>
    new Set(list.map((entry) => keys.map((key) => entry?.[key]).join())).size === list.length;
  const keywords = [{ keyword: "x-kubernetes-list-map-keys", type: "array" as const, validate: areUnique }];
  return new Ajv({ strict: false, keywords }).compile(closed(schema));
}

interface Request {
  object: any;
  config: object;
  /** The stored object that this one is an update of. */
  old?: object;
  /** Whether to make an admitted Service's Deployment too, as Serving's controllers do. */
  withDeployment?: boolean;
}

/** Each request's refusal, which is empty where the object is admitted, and the object as it would then be stored. */
export async function admit(
  part: Part,
  requests: Request[],
): Promise<{ refusal: string; stored?: any; deployment?: any }[]> {
  const crds = (await shippedObjects(part)).filter(({ kind }) => kind === "CustomResourceDefinition");
  const validators = new Map();
  const byCrd = requests.map(({ object: { apiVersion, kind, spec } }) => {
    if (!validators.has(kind)) {
      const { versions } = crds.find(({ spec }) => spec.names.kind === kind && apiVersion.startsWith(spec.group)).spec;
      const { schema } = versions.find(({ name }) => apiVersion.endsWith(`/${name}`));
      validators.set(kind, validatorOf(schema.openAPIV3Schema.properties.spec));
    }
    const validate = validators.get(kind);
    return validate(spec ?? {}) ? "" : `${validate.errors[0].instancePath} ${validate.errors[0].message}`;
  });
  const folder = mkdtempSync(join(tmpdir(), "knative-stack-admit-"));
  const [program, file] = [join(await tool("knative-programs"), "dev.local/admit"), join(folder, "requests.json")];
  writeFileSync(file, JSON.stringify(requests));
  const { stdout } = await run(program, [file]).finally(() => rmSync(folder, { recursive: true }));
  return JSON.parse(stdout).map((verdict, index) => (byCrd[index] ? { refusal: byCrd[index] } : verdict));
}

/** Eventing's shipped config, as far as its webhooks read it, with some keys set. */
export async function eventingConfigWith(set: Record<string, object>) {
  shippedEventing ??= shippedObjects("eventing");
  const configMaps = (await shippedEventing).filter(({ kind }) => kind === "ConfigMap");
  const entries = ["br-defaults", "default-ch-webhook", "features", "ping-defaults"].map((section) => {
    const { _example, ...data } = configMaps.find(
      ({ metadata }) => metadata.name.replace(/^config-/, "") === section,
    ).data;
    return [section, { ...data, ...set[section] }];
  });
  return Object.fromEntries(entries);
}

let shippedEventing: Promise<any[]> | undefined;
