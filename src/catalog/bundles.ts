// Looks up what a release ships: its workloads, ConfigMaps and images, and the fields of the Operator's CRDs.
import type { FieldType } from "../core/conform";
import type { Labels } from "../core/objects";
import bundleData from "./data/bundles.json";
import fieldData from "./data/fields.json";
import pieceData from "./data/pieces.json";
import shapeData from "./data/shapes.json";
import {
  bundledVersions,
  isExact,
  minorOf,
  nearestPatch,
  NEWEST_OPERATOR,
  newestMatch,
  OPERATOR_VERSIONS,
  releaseRecord,
} from "./releases";
import type { Bundle, Images, Part, Shape, ShippedWorkload } from "./types";

interface ShapeRecord extends Omit<Shape, "workloads" | "configMaps"> {
  workloads: string[];
  configMaps: Labels;
}

const bundles = bundleData as unknown as Record<string, { shape: string; images: Images; release?: string }>;
const shapes = shapeData as unknown as Record<string, ShapeRecord>;
const pieces = pieceData as Record<string, unknown>;
const fields = fieldData as unknown as Record<string, FieldType>;

/** What one version of Serving or Eventing ships under one Operator. */
export interface Shipped {
  /** False where the images are only those of the nearest release that the catalog has. */
  imagesKnown: boolean;
  core: Bundle;
  /** All add-ons that the Operator bundles for this minor, whether or not the stack turns them on. */
  addons: Record<string, Bundle>;
}

function bundleById(id: string | undefined): Bundle {
  const record = bundles[id ?? ""];
  const shape = shapes[record?.shape ?? ""];
  if (!record || !shape) throw new Error(`The catalog lacks bundle ${id}. Reinstall knative-stack.`);
  return {
    ...shape,
    workloads: shape.workloads.map((piece) => pieces[piece] as ShippedWorkload),
    configMaps: Object.fromEntries(
      Object.entries(shape.configMaps).map(([name, piece]) => [name, pieces[piece] as string[]]),
    ),
    images: record.images,
    release: record.release,
  };
}

const shippedByKey = new Map<string, Shipped>();

/** For a release that the catalog lacks, this is what the nearest release ships. The result is cached, so do not change it. */
export function shippedFor(operator: string | undefined, part: Part, version: string | undefined): Shipped {
  const key = `${operator} ${part} ${version}`;
  const shipped = shippedByKey.get(key) ?? lookUp(operator, part, version);
  shippedByKey.set(key, shipped);
  return shipped;
}

function lookUp(operator: string | undefined, part: Part, version: string | undefined): Shipped {
  const match = (candidate: string, wanted = ""): string | undefined =>
    newestMatch(bundledVersions(candidate, part), wanted);
  const known = operator && nearestPatch(operator);
  const exact = known !== undefined && version !== undefined && match(known, version) === version;
  const minor = minorOf(version ?? operator ?? NEWEST_OPERATOR);
  const source = exact ? known : (OPERATOR_VERSIONS.findLast((other) => match(other, minor)) ?? NEWEST_OPERATOR);
  const chosen = exact ? version : String(match(source, minor) ?? bundledVersions(source, part).at(-1));
  const release = releaseRecord(source);
  const addons = Object.entries(release?.addons[minorOf(chosen)] ?? {});
  const core = bundleById(release?.[part][chosen]);
  // The Operator refuses a Kafka data plane of another minor. For a minor that the catalog lacks, the release `<minor>.0` is used.
  const forMinor = (bundle: Bundle): Bundle =>
    bundle.release && minorOf(bundle.release) !== minor ? { ...bundle, release: `${minor}.0` } : bundle;
  const newerPatch = known && known !== operator && !exact && version && isExact(version) && minorOf(chosen) === minor;
  return {
    imagesKnown: exact || Boolean(newerPatch),
    core: newerPatch ? { ...core, images: retagged(core.images, version) } : core,
    addons: Object.fromEntries(addons.map(([name, id]) => [name, forMinor(bundleById(id))])),
  };
}

/** The images of a patch release that the catalog lacks. Their digests are not known, but Knative also tags them with the version. */
function retagged({ overrides, config }: Images, version: string): Images {
  const retag = (images: Labels): Labels =>
    Object.fromEntries(
      Object.entries(images).map(([key, image]) => [
        key,
        image.replace(/(?<=\/knative\.dev\/[^@]+)@sha256:\w+$/, `:v${version}`),
      ]),
    );
  return {
    overrides: retag(overrides),
    config: Object.fromEntries(Object.entries(config).map(([name, images]) => [name, retag(images)])),
  };
}

/** The Operator's own Deployments; the nearest known where the catalog lacks the release. */
export function operatorBundle(operator: string): Bundle {
  return bundleById(releaseRecord(nearestPatch(operator) ?? NEWEST_OPERATOR)?.operator);
}

/** The fields of a KnativeServing's or a KnativeEventing's `spec` under an Operator; the nearest known where the catalog lacks the release. */
export function specFields(operator: string | undefined, part: Part): FieldType {
  const release = releaseRecord(nearestPatch(operator ?? "") ?? NEWEST_OPERATOR);
  return fields[release?.fields[part] ?? ""] ?? "any";
}
