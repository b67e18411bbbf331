import bundleData from "./data/bundles.json";
import fieldData from "./data/fields.json";
import pieceData from "./data/pieces.json";
import shapeData from "./data/shapes.json";
import {
  bundledVersions,
  isExact,
  minorOf,
  NEWEST_OPERATOR,
  nearestPatch,
  newestMatch,
  OPERATOR_VERSIONS,
  releaseRecord,
} from "./releases";
import {
  type Bundle,
  type FieldType,
  type Images,
  INGRESSES,
  type Labels,
  type Part,
  type Shape,
  type WorkloadFacts,
} from "./types";

interface ShapeRecord extends Omit<Shape, "workloads" | "configMaps"> {
  workloads: string[];
  configMaps: Labels;
}

const bundles = bundleData as unknown as Record<string, { shape: string; images: Images }>;
const shapes = shapeData as unknown as Record<string, ShapeRecord>;
const pieces = pieceData as Record<string, unknown>;
const fields = fieldData as unknown as Record<string, FieldType>;

/** What the catalog knows of one version of a part under one Operator. */
export interface Facts {
  /** False where the images are only those of the nearest release that the catalog has. */
  imagesKnown: boolean;
  core: Bundle;
  /** The ingresses or sources that exist for this version, on or off. */
  plugins: Record<string, Bundle>;
}

function bundleById(id: string | undefined): Bundle {
  const record = bundles[id ?? ""];
  const shape = shapes[record?.shape ?? ""];
  if (!record || !shape) throw new Error(`The catalog lacks bundle ${id}. Reinstall knative-stack.`);
  return {
    ...shape,
    workloads: shape.workloads.map((piece) => pieces[piece] as WorkloadFacts),
    configMaps: Object.fromEntries(
      Object.entries(shape.configMaps).map(([name, piece]) => [name, pieces[piece] as string[]]),
    ),
    images: record.images,
  };
}

const looked = new Map<string, Facts>();

/** The result is shared: do not change it. */
export function factsFor(operator: string | undefined, part: Part, version: string | undefined): Facts {
  const key = `${operator} ${part} ${version}`;
  const facts = looked.get(key) ?? lookUp(operator, part, version);
  looked.set(key, facts);
  return facts;
}

function lookUp(operator: string | undefined, part: Part, version: string | undefined): Facts {
  const match = (candidate: string, wanted = ""): string | undefined =>
    newestMatch(bundledVersions(candidate, part), wanted);
  const known = operator && nearestPatch(operator);
  const exact = known !== undefined && version !== undefined && match(known, version) === version;
  const minor = minorOf(version ?? operator ?? NEWEST_OPERATOR);
  const source = exact ? known : (OPERATOR_VERSIONS.findLast((other) => match(other, minor)) ?? NEWEST_OPERATOR);
  const chosen = exact ? version : String(match(source, minor) ?? bundledVersions(source, part).at(-1));
  const release = releaseRecord(source);
  const plugins = Object.entries(release?.plugins[minorOf(chosen)] ?? {}).filter(
    ([name]) => INGRESSES.includes(name) === (part === "serving"),
  );
  const core = bundleById(release?.[part][chosen]);
  const newerPatch = known && known !== operator && !exact && version && isExact(version) && minorOf(chosen) === minor;
  return {
    imagesKnown: exact || Boolean(newerPatch),
    core: newerPatch ? { ...core, images: retagged(core.images, version) } : core,
    plugins: Object.fromEntries(plugins.map(([name, id]) => [name, bundleById(id)])),
  };
}

/** A patch's digests are not known, but Knative tags the images that it builds from a release with its version. */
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

/** The fields of a part's `spec` in an Operator's CRD; the nearest known where the catalog lacks the release. */
export function specFields(operator: string | undefined, part: Part): FieldType {
  const release = releaseRecord(nearestPatch(operator ?? "") ?? NEWEST_OPERATOR);
  return fields[release?.fields[part] ?? ""] ?? "any";
}

/** The last minor before `version` in which a ConfigMap documented a key. */
export function lastMinorWithKey(part: Part, version: string, configMap: string, key: string): string | undefined {
  const versions = new Set(OPERATOR_VERSIONS.flatMap((operator) => bundledVersions(operator, part).map(minorOf)));
  return [...versions].findLast((minor) => {
    if (minor.localeCompare(minorOf(version), "en", { numeric: true }) >= 0) return false;
    const { core, plugins } = factsFor(undefined, part, minor);
    return [core, ...Object.values(plugins)].some((bundle) => bundle.configMaps[configMap]?.includes(key));
  });
}
