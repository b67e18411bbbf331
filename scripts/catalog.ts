// Rewrites src/catalog/data from the release tags of knative/operator and knative-extensions/eventing-kafka-broker.
// Usage: npm run catalog [-- <checkout of the Operator> <checkout of Kafka's> [output folder]]. Without checkouts it clones both.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { load } from "js-yaml";
import { compare, gte, valid } from "semver";
import { extractBundle } from "../src/catalog/extract";
import type { EnvoyAddresses, Part, ReleaseRecord } from "../src/catalog/types";
import type { FieldType } from "../src/core/conform";
import type { Labels, Manifest } from "../src/core/objects";

const OLDEST = "1.16.0";
const KODATA = "cmd/operator/kodata";

function clone(repository: string): string {
  const folder = mkdtempSync(join(tmpdir(), "knative-stack-catalog-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  execFileSync("git", ["clone", "--quiet", "--bare", `https://github.com/${repository}.git`, folder], {
    stdio: "inherit",
  });
  return folder;
}

const [
  checkout = clone("knative/operator"),
  kafkaCheckout = clone("knative-extensions/eventing-kafka-broker"),
  output = join(__dirname, "../src/catalog/data"),
] = process.argv.slice(2);

/** Each distinct value is stored once, under a hash of its content. */
const tables: Record<"bundles" | "shapes" | "pieces" | "fields", Record<string, unknown>> = {
  bundles: {},
  shapes: {},
  pieces: {},
  fields: {},
};
const bundleOfTree = new Map<string, string>();

type Git = (...args: string[]) => string;

function gitIn(folder: string): Git {
  return (...args) => execFileSync("git", ["-C", folder, ...args], { encoding: "utf8", maxBuffer: 2 ** 28 });
}

const [git, kafkaGit] = [gitIn(checkout), gitIn(kafkaCheckout)];

function intern(table: keyof typeof tables, value: unknown): string {
  const id = createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 8);
  tables[table][id] = value;
  return id;
}

/** The entries of a git tree of one type, as [name, object id]. */
function entries(tree: string, type: "tree" | "blob", from = git): [string, string][] {
  const rows = [...from("ls-tree", tree).matchAll(/^\d+ (\w+) (\w+)\t(.+)$/gm)];
  return rows.filter((row) => row[1] === type).map((row) => [String(row[3]), String(row[2])]);
}

function manifests(blob: string, from = git): Manifest[] {
  return from("cat-file", "blob", blob)
    .split(/^---.*$/m)
    .filter((text) => !/^kind: CustomResourceDefinition$/m.test(text)) // most of the bytes, and none of the facts
    .map((text) => load(text, { json: true }) as Manifest)
    .filter((object) => object?.kind);
}

function envoyAddresses(text: string): EnvoyAddresses | undefined {
  interface Address {
    address?: { socket_address?: { address: string; port_value: number }; pipe?: { path: string } };
  }
  const bootstrap = load(text) as { admin?: Address; static_resources?: { listeners?: Address[] } };
  const statsAddress = bootstrap.static_resources?.listeners?.[0]?.address?.socket_address?.address;
  const admin = bootstrap.admin?.address?.socket_address?.port_value ?? bootstrap.admin?.address?.pipe?.path;
  return statsAddress && admin ? { statsAddress, admin } : undefined;
}

function bundle(blobs: string[], from = git, release?: string): string {
  const objects = blobs.flatMap((blob) => manifests(blob, from));
  const { images, workloads, configMaps, ...rest } = extractBundle(objects);
  const bootstrap = objects.find(({ kind, metadata }) => kind === "ConfigMap" && metadata.name === "kourier-bootstrap");
  const shape = intern("shapes", {
    workloads: workloads.map((workload) => intern("pieces", workload)),
    configMaps: Object.fromEntries(Object.entries(configMaps).map(([name, keys]) => [name, intern("pieces", keys)])),
    ...rest,
    envoy: bootstrap && envoyAddresses(String((bootstrap.data as Labels)["envoy-bootstrap.yaml"])),
  });
  // Kafka's repository has placeholders for its images.
  return intern("bundles", { shape, images: release ? { overrides: {}, config: {} } : images, release });
}

/** Kafka's data planes, from the release of the controller that is bundled in a folder. */
function dataPlanes(folder: string): Labels {
  const controller = entries(folder, "blob")
    .flatMap(([, blob]) => manifests(blob))
    .find(({ kind, metadata }) => kind === "Deployment" && metadata.name === "kafka-controller");
  const label = String(controller?.metadata.labels?.["app.kubernetes.io/version"]);
  // Up to 1.19 the label is the commit that the release was made from.
  const firstTag = (): string =>
    String(kafkaGit("tag", "--contains", label, "--sort=version:refname", "knative-v*").split("\n")[0]);
  const release = valid(label) ?? firstTag().slice("knative-v".length);
  const bundleOf = (plane: string): string => {
    const files = entries(`knative-v${release}:data-plane/config/${plane}`, "blob", kafkaGit);
    return bundle(
      files.map(([, blob]) => blob),
      kafkaGit,
      release,
    );
  };
  return Object.fromEntries(["broker", "channel", "sink"].map((plane) => [`kafka-${plane}`, bundleOf(plane)]));
}

/** One bundle for each folder of a tree. Most folders recur unchanged in many releases. */
function bundlesIn(tree: string): [string, string][] {
  return entries(tree, "tree").map(([name, folder]) => {
    const id = bundleOfTree.get(folder) ?? bundle(entries(folder, "blob").map(([, blob]) => blob));
    bundleOfTree.set(folder, id);
    return [name, id];
  });
}

interface Schema {
  type?: string;
  items?: Schema;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema;
  required?: string[];
  "x-kubernetes-int-or-string"?: boolean;
}

function fieldType(schema: Schema): FieldType {
  if (schema["x-kubernetes-int-or-string"]) return "int-or-string";
  if (schema.items) return { list: fieldType(schema.items) };
  if (schema.additionalProperties) return { map: fieldType(schema.additionalProperties) };
  if (schema.properties) {
    const names = Object.keys(schema.properties).sort();
    const fields = Object.fromEntries(names.map((name) => [name, fieldType(schema.properties?.[name] ?? {})]));
    return { fields, required: schema.required };
  }
  return schema.type === "string" || schema.type === "integer" || schema.type === "boolean" ? schema.type : "any";
}

function specFields(tag: string, part: Part): string {
  const text = git("show", `${tag}:config/crd/bases/operator.knative.dev_knative${part}s.yaml`);
  const crd = load(text.replace(/^---$/gm, "")) as {
    spec: { versions: { name: string; schema: { openAPIV3Schema: Schema } }[] };
  };
  const served = crd.spec.versions.find(({ name }) => name === "v1beta1");
  return intern("fields", fieldType(served?.schema.openAPIV3Schema.properties?.spec ?? {}));
}

function release(tag: string): ReleaseRecord {
  const minimum = /[dD]efault\w*Min\w*Version += "v(.+)"/.exec(
    git("show", `${tag}:vendor/knative.dev/pkg/version/version.go`),
  );
  if (!minimum?.[1]) throw new Error(`${tag} states no minimum Kubernetes version`);
  const versions = (part: Part): Labels =>
    Object.fromEntries(bundlesIn(`${tag}:${KODATA}/knative-${part}`).sort(([a], [b]) => compare(a, b)));
  const addons: ReleaseRecord["addons"] = {};
  for (const folder of ["ingress", "eventing-source"]) {
    for (const [minor, tree] of entries(`${tag}:${KODATA}/${folder}`, "tree")) {
      addons[minor] = { ...addons[minor], ...Object.fromEntries(bundlesIn(tree)) };
      const kafka = entries(tree, "tree").find(([name]) => name === "kafka");
      if (kafka) Object.assign(addons[minor], dataPlanes(kafka[1]));
    }
  }
  return {
    minKubernetes: minimum[1],
    fields: { serving: specFields(tag, "serving"), eventing: specFields(tag, "eventing") },
    operator: bundle([`${tag}:config/manager/operator.yaml`, `${tag}:config/webhook/webhook.yaml`]),
    serving: versions("serving"),
    eventing: versions("eventing"),
    addons,
  };
}

/** One entry a line, so that a new release reads as added lines. */
function write(name: string, rows: [string, unknown][]): void {
  const lines = rows.map(([key, value]) => `${JSON.stringify(key)}:${JSON.stringify(value)}`);
  writeFileSync(join(output, `${name}.json`), `{\n${lines.join(",\n")}\n}\n`);
}

const versions = git("tag", "--list", "knative-v*")
  .split("\n")
  .map((tag) => tag.slice("knative-v".length))
  .filter((version) => valid(version) && gte(version, OLDEST))
  .sort(compare);
if (versions.length === 0) {
  console.error(`${checkout} has no knative-v* tag from ${OLDEST} on. Run "git fetch --tags" there.`);
  process.exit(1);
}

write(
  "releases",
  versions.map((version) => [version, release(`knative-v${version}`)]),
);
for (const [name, table] of Object.entries(tables)) {
  write(
    name,
    Object.entries(table).sort(([a], [b]) => (a < b ? -1 : 1)),
  );
}
console.log(`Catalogued ${versions.length} releases, ${versions[0]} to ${versions.at(-1)}.`);
