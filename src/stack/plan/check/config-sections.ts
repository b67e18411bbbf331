// Which keys one version of Knative reads in a config section.
import { findKey, type Section } from "../../../catalog/config/section";
import { CONFIG_SECTIONS } from "../../addons";
import { sectionName } from "../../model/spec";
import { bundlesOf, type Target } from "../../model/target";

/** The part, version and add-ons that read a config. */
export type ConfigReader = Pick<Target, "part" | "version" | "shipped" | "addons"> & Partial<Target>;

export interface ShippedSection {
  configMap: string;
  /** The keys that the ConfigMap ships or shows. */
  documented: Set<string>;
  /** Undefined for a ConfigMap of the user's own, or of a source whose values are not checked. */
  table: Section | undefined;
}

/** Undefined where nothing that is installed has this section. */
export function shippedSection(reader: ConfigReader, section: string): ShippedSection | undefined {
  const mapsOf = (target: ConfigReader): [string, string[]][] =>
    bundlesOf(target)
      .flatMap(({ configMaps }) => Object.entries(configMaps))
      .filter(([name]) => sectionName(name) === section);
  // Some sources carry an old copy of one of Eventing's ConfigMaps, whose example says nothing of this version.
  const withoutAddons = mapsOf({ ...reader, addons: [] });
  const maps = withoutAddons.length > 0 ? withoutAddons : mapsOf(reader);
  const [configMap] = maps[0] ?? [];
  if (configMap === undefined) return undefined;
  const documented = new Set(maps.flatMap(([, keys]) => keys));
  return { configMap, documented, table: CONFIG_SECTIONS[reader.part].get(section) };
}

export function isRead({ documented, table }: ShippedSection, written: string, minor: number): boolean {
  const [name = written, key] = findKey(table, written) ?? [];
  if (documented.has(name)) return true;
  const madeUp = key && !Object.hasOwn(table?.keys ?? {}, name);
  const { from = 0, until = Infinity } = key?.undocumented ?? (madeUp ? {} : { until: -1 });
  return from <= minor && minor <= until;
}
