import bundleData from "./data/bundles.json";
import fieldData from "./data/fields.json";
import pieceData from "./data/pieces.json";
import shapeData from "./data/shapes.json";
import { bundledVersions, minorOf, NEWEST_OPERATOR, newestMatch, OPERATOR_VERSIONS, releaseRecord } from "./releases";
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
  /** False when the catalog lacks this pair, and the facts are those of its nearest neighbour. */
  exact: boolean;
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
  const exact = operator !== undefined && version !== undefined && match(operator, version) === version;
  const minor = minorOf(version ?? operator ?? NEWEST_OPERATOR);
  const source = exact ? operator : (OPERATOR_VERSIONS.findLast((other) => match(other, minor)) ?? NEWEST_OPERATOR);
  const chosen = exact ? version : String(match(source, minor) ?? bundledVersions(source, part).at(-1));
  const release = releaseRecord(source);
  const plugins = Object.entries(release?.plugins[minorOf(chosen)] ?? {}).filter(
    ([name]) => INGRESSES.includes(name) === (part === "serving"),
  );
  return {
    exact,
    core: bundleById(release?.[part][chosen]),
    plugins: Object.fromEntries(plugins.map(([name, id]) => [name, bundleById(id)])),
  };
}

/** The Operator's own Deployments; the newest known where the catalog lacks the release. */
export function operatorBundle(operator: string): Bundle {
  return bundleById((releaseRecord(operator) ?? releaseRecord(NEWEST_OPERATOR))?.operator);
}

/** The fields of a part's `spec` in an Operator's CRD; the newest known where the catalog lacks the release. */
export function specFields(operator: string | undefined, part: Part): FieldType {
  const release = releaseRecord(operator ?? "") ?? releaseRecord(NEWEST_OPERATOR);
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
