// `images`: what a registry mirror and a release mirror must hold for an install or an upgrade.
import { extractBundle } from "../catalog/extract";
import { bundledVersions, minorOf, nearestPatch, newestMatch } from "../catalog/releases";
import { bundlesMinor, legsBetween, versionsBetween } from "../catalog/route";
import type { Bundle } from "../catalog/types";
import { isError } from "../core/judge";
import { type Fault, UserError } from "../core/problems";
import { quote } from "../core/text";
import { dataPlaneFilesOf } from "../stack/addons";
import { TITLES } from "../stack/model/spec";
import { bundlesOf, type Target } from "../stack/model/target";
import { operatorOf, type Plan, plan } from "../stack/plan";
import { type PartPlan, retarget } from "../stack/plan/part";
import { mirrored, mirrors } from "../stack/plan/render/registry";
import { loadRelease } from "../stack/release";
import { DataPlaneFiles } from "../stack/release/data-planes";
import { readManifestFile } from "../stack/release/files";
import { CHECKSUMS, DEFAULT_BASE_URL, MANIFEST, releaseTag } from "../stack/release/layout";
import { type Format, print, table } from "./output";
import { knownKnative, operatorOfMinor } from "./versions";

export interface ImagesOptions {
  output: Format | "pairs" | "files";
  from?: string;
  operatorVersion?: string;
  ingress?: string;
  source?: string[];
  kafka?: string[];
  kafkaReleaseUrl?: string;
  serving: boolean;
  eventing: boolean;
  servingManifest?: string[];
  eventingManifest?: string[];
  mirror?: string;
  rewrite?: string[];
  releaseUrl?: string;
  releaseFile?: string;
}

interface Image {
  image: string;
  /** The image's name on the mirror. Absent where no mirror is given. */
  target?: string;
  usedBy: string[];
}

/** One `pulumi up`, and the version that it starts from. */
interface Update {
  planned: Plan;
  from?: string;
}

/** The option that stands for each arg, for messages. */
const OPTION_NAMES = {
  "operator.version": "--operator-version",
  "operator.release.baseUrl": "--release-url",
  "operator.release.file": "--release-file",
  "serving.ingress": "--ingress",
  "serving.additionalManifests": "--serving-manifest",
  "eventing.additionalManifests": "--eventing-manifest",
  "eventing.sources": "--source",
  "eventing.kafka.release.baseUrl": "--kafka-release-url",
  "eventing.kafka": "--kafka",
  "registry.mirror": "--mirror",
  "registry.rewrites": "--rewrite",
};

export async function runImages(version: string | undefined, options: ImagesOptions): Promise<void> {
  const updates = planUpdates(version, options);
  const images = await imagesOf(updates);
  const files = filesOf(updates);
  const lines = (rows: (string | undefined)[][]): string[] => [rows.map((row) => row.join(" ").trim()).join("\n")];
  const imageRows = images.map(({ image, target }) => (target ? [image, target] : [image]));
  const fileRows = files.map(({ url, path }) => [url, path]);
  // skopeo refuses a tag beside a digest, and the digest alone decides what is pulled.
  const pairs = imageRows.map((row) => row.map((image) => image.replace(/:[\w.-]+@/, "@")));
  if (options.output === "pairs") return print("table", images, () => lines(pairs));
  if (options.output === "files") return print("table", files, () => lines(fileRows));
  return print(options.output, { images, files }, () => [
    table(
      ["USED BY", "IMAGE", ...(images[0]?.target ? ["TARGET"] : [])],
      images.map(({ usedBy }, index) => [usedBy.join(", "), ...(imageRows[index] ?? [])]),
    ),
    table(["RELEASE FILE", "PATH ON A MIRROR"], fileRows),
  ]);
}

function filesOf(updates: Update[]): { url: string; path: string }[] {
  const withChecksums = (baseUrl: string, folder: string, version: string, name: string): [string, string][] =>
    [name, CHECKSUMS].map((each) => [
      `${baseUrl}/${releaseTag(version)}/${each}`,
      `${folder}${releaseTag(version)}/${each}`,
    ]);
  const files = updates.flatMap((update) => [
    ...withChecksums(DEFAULT_BASE_URL, "", operatorOf(update.planned).version, MANIFEST),
    ...targetsOf(update)
      .flatMap(dataPlaneFilesOf)
      .flatMap(({ origin, release, name }) => withChecksums(origin.baseUrl, origin.folder, release, name)),
  ]);
  return [...new Map(files)].map(([url, path]) => ({ url, path }));
}

function switchesIn(options: string[]): Record<string, boolean> {
  return Object.fromEntries(options.flatMap((names) => names.split(",")).map((name) => [name.trim(), true]));
}

function inOptionWords(faults: Fault[]): UserError {
  const reword = (text = ""): string =>
    Object.entries(OPTION_NAMES).reduce((all, [arg, name]) => all.replaceAll(arg, name), text);
  return new UserError(...faults.map(({ path, cause, fix }) => ({ path: reword(path), cause, fix: reword(fix) })));
}

function planFor(version: string | undefined, options: ImagesOptions): Plan {
  const { ingress, source = [], rewrite = [] } = options;
  const rewrites = rewrite.map((pair) => {
    if (/^[^=]+=[^=]+$/.test(pair)) return pair.split("=");
    throw new UserError({
      path: "--rewrite",
      cause: `${quote(pair)} is not a pair`,
      fix: "Write it like docker.io=registry.corp/hub.",
    });
  });
  const args = {
    version,
    registry: { mirror: options.mirror, rewrites: Object.fromEntries(rewrites) as unknown },
    operator: { version: options.operatorVersion, release: { baseUrl: options.releaseUrl, file: options.releaseFile } },
    serving: { enabled: options.serving, ingress, additionalManifests: options.servingManifest },
    eventing: {
      enabled: options.eventing,
      sources: switchesIn(source),
      kafka: options.kafka && { ...switchesIn(options.kafka), release: { baseUrl: options.kafkaReleaseUrl } },
      additionalManifests: options.eventingManifest,
    },
  };
  const planned = plan(args, { readFile: readManifestFile, skipChecks: ["ingress-class"] });
  // These two warnings are refusals here, because a list that lacks an image would break an air-gapped install.
  const unknownMinor = !nearestPatch(planned.operator?.version ?? "");
  const refusals = planned.problems.filter(
    (found) => isError(found) || found.id === "unmirrored-manifest" || (found.id === "beyond-catalog" && unknownMinor),
  );
  if (refusals.length === 0) return planned;
  throw inOptionWords(refusals);
}

function planUpdates(version: string | undefined, options: ImagesOptions): Update[] {
  const planned = planFor(version, options);
  const from = options.from && knownKnative(options.from);
  const operator = operatorOf(planned).version;
  if (!from || bundlesMinor(operator, from)) return [{ planned, from }];
  const legs = legsBetween(from, planned.parts[0]?.version ?? operator);
  const earlier = legs.map((leg, index) => ({
    from: legs[index - 1]?.knative ?? from,
    to: leg.knative,
    operatorVersion: operatorOfMinor(leg.operator),
  }));
  // The update that was asked for takes the place of the last one on the way, if its Operator can start where that one does.
  const last = earlier.at(-1);
  const start = last && bundlesMinor(operator, last.from) ? earlier.pop()?.from : undefined;
  // The files that were named belong to the final version, so the updates before it are planned without them.
  const plain = { ...options, servingManifest: undefined, eventingManifest: undefined, releaseFile: undefined };
  return [
    ...earlier.map(({ from, to, operatorVersion }) => ({ from, planned: planFor(to, { ...plain, operatorVersion }) })),
    { planned, from: start },
  ];
}

/**
 * The versions whose images an update pulls. They include the installed version, because a new Operator applies its own
 * copy of that version before the first step.
 */
function versionsOnTheWay({ operator = "", part, version }: PartPlan, from?: string): string[] {
  const bundled = bundledVersions(nearestPatch(operator) ?? operator, part);
  // Under an Operator that is newer than the catalog, a plan without a mirror leaves the patch open.
  const to = newestMatch(bundled, String(version)) ?? String(version);
  if (!from) return [to];
  const start = newestMatch(bundled, from) ?? newestMatch(bundled, minorOf(from)) ?? to;
  return [start, ...versionsBetween(operator, part, from, to), to];
}

function targetsOf({ planned, from }: Update): Target[] {
  return planned.parts.flatMap((each) => versionsOnTheWay(each, from).map((step) => retarget(each, step, each.addons)));
}

async function imagesOf(updates: Update[]): Promise<Image[]> {
  const users = new Map<string, Set<string>>();
  const add = (user: string, { images }: Bundle): void => {
    for (const image of [images.overrides, ...Object.values(images.config)].flatMap(Object.values<string>)) {
      users.set(image, (users.get(image) ?? new Set<string>()).add(user));
    }
  };
  const dataPlanes = new DataPlaneFiles();
  for (const update of updates) {
    const { version, release } = operatorOf(update.planned);
    const targets = targetsOf(update);
    const [objects] = await Promise.all([
      loadRelease(version, release),
      dataPlanes.load(targets.flatMap(dataPlaneFilesOf)),
    ]).catch((error: unknown) => {
      throw error instanceof UserError ? inOptionWords(error.faults) : error;
    });
    add(`Operator ${version}`, extractBundle(objects));
    for (const target of targets)
      for (const bundle of bundlesOf({ ...target, bundleIn: dataPlanes.bundleIn }))
        add(`${TITLES[target.part]} ${target.version}`, bundle);
  }
  const registry = updates[0]?.planned.settings.registry;
  return [...users].map(([image, usedBy]) => ({
    image,
    target: mirrors(registry) ? mirrored(image, registry) : undefined,
    usedBy: [...usedBy],
  }));
}
