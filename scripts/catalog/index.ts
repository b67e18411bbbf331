// Rewrites src/catalog/data from the release tags of knative/operator and knative-extensions/eventing-kafka-broker.
// Usage: npm run catalog [-- <checkout of the Operator> <checkout of Kafka's> [output folder]]. Without checkouts it clones both.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { load } from "js-yaml";
import { compare, gte, valid } from "semver";
import { extractBundle } from "../../src/catalog/extract";
import type { EnvoyAddresses, Part, ReleaseRecord } from "../../src/catalog/types";
import type { Labels, Manifest } from "../../src/core/objects";
import { type Crd, specOf } from "./crd";
import { deriveSpecs } from "./specs";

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
  output = join(__dirname, "../../src/catalog/data"),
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

const git = gitIn(checkout);
const kafkaGit = gitIn(kafkaCheckout);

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

function documents(blob: string, from: Git): string[] {
  return from("cat-file", "blob", blob).split(/^---.*$/m);
}

function isCrd(document: string): boolean {
  return /^kind: CustomResourceDefinition$/m.test(document);
}

/** The objects in a file but for its CRDs, which are most of the bytes and hold nothing that a bundle records. */
function manifests(blob: string, from = git): Manifest[] {
  return documents(blob, from)
    .filter((text) => !isCrd(text))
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

/** The fields of a KnativeServing's or a KnativeEventing's spec. */
function specFields(tag: string, part: Part): string {
  const text = git("show", `${tag}:config/crd/bases/operator.knative.dev_knative${part}s.yaml`);
  return intern("fields", specOf(load(text.replace(/^---$/gm, "")) as Crd, "v1beta1"));
}

/** The CRDs of the newest Serving, Eventing and Kafka controller that a release bundles. */
function bundledCrds(tag: string): Crd[] {
  const newestIn = (folder: string): string => {
    const versions = entries(`${tag}:${KODATA}/${folder}`, "tree").map(([name]) => name);
    const newest = versions.sort((a, b) => a.localeCompare(b, "en", { numeric: true })).at(-1);
    return `${tag}:${KODATA}/${folder}/${newest}`;
  };
  return [newestIn("knative-serving"), newestIn("knative-eventing"), `${newestIn("eventing-source")}/kafka`]
    .flatMap((folder) => entries(folder, "blob"))
    .flatMap(([, blob]) => documents(blob, git))
    .filter(isCrd)
    .map((text) => load(text, { json: true }) as Crd);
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
const newestTag = `knative-v${versions.at(-1)}`;
const specs = deriveSpecs(bundledCrds(newestTag), (path) => git("show", `${newestTag}:vendor/${path}`));
write("spec-fields", specs.rows);
writeFileSync(join(output, "spec-types.ts"), specs.types);
console.log(`Catalogued ${versions.length} releases, ${versions[0]} to ${versions.at(-1)}.`);
