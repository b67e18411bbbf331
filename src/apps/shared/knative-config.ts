// The feature flags and limits by which the webhook of Serving or Eventing validates an object, as far as they are known.
import { Flaw, type Key } from "../../catalog/config/section";
import { EVENTING_SECTIONS } from "../../catalog/config/tables/eventing";
import { SERVING_SECTIONS } from "../../catalog/config/tables/serving";
import type { Part } from "../../catalog/types";
import type { PartConfig } from "../../core/component";
import type { Labels } from "../../core/objects";
import { problem, type Problem } from "../../core/problems";
import { pathTo } from "../../core/text";
import { hasUnknown, isUnknown, UNKNOWN, UNKNOWN_OBJECT } from "../../core/unknown";
import { apiPath, ClusterClient } from "../../kube/client";
import { FORBIDDEN } from "../../kube/errors";
import type { ConfigMap, KubeObject } from "../../kube/types";

/** For Serving and for Eventing: the tables of all config keys, and the names of the sections that bear on an application. */
const PARTS = {
  serving: {
    title: "Serving",
    tables: SERVING_SECTIONS,
    sections: ["features", "defaults", "autoscaler", "network", "deployment", "domain"],
  },
  eventing: { title: "Eventing", tables: EVENTING_SECTIONS, sections: ["features", "ping-defaults"] },
} as const;

type SectionName = (typeof PARTS)[Part]["sections"][number];

/** Whether a kind belongs to Serving or to Eventing. */
export function partOf({ apiVersion }: { apiVersion: string }): Part {
  return /^(serving|autoscaling|networking|caching)\./.test(apiVersion) ? "serving" : "eventing";
}

export function titleOf(part: Part): string {
  return PARTS[part].title;
}

/** The config of Serving or of Eventing, for a validation. A check must refuse nothing because of a value that is not known. */
export class KnativeConfig {
  /** Whether any check has depended on the config, in which case a config that is not known is worth reading from the cluster. */
  wasAsked = false;

  constructor(
    private readonly part: Part,
    /** Undefined where no KnativeStack has told the config, and it has not been read from the cluster either. */
    private readonly config?: PartConfig,
    /** Whether a fix should name the ConfigMap on the cluster, and not the arg of a KnativeStack. */
    private readonly isFromCluster = false,
  ) {}

  /** Asking this does not set `wasAsked`. It is for a check that applies to every object, and is not worth a read of the cluster. */
  get isKnown(): boolean {
    return this.config !== undefined;
  }

  /** A key's value as Knative reads it, or else its default. Undefined where the value is not known, or the key has none. */
  value<Value>(section: SectionName, key: string): Value | undefined {
    const row = PARTS[this.part].tables[section]?.keys[key] as Key;
    const given = this.config?.[section]?.[key] ?? (row.legacy && this.config?.[section]?.[row.legacy]);
    const texts = this.knows(section) ? [given, row.default] : [];
    if (texts.some(isUnknown)) return undefined;
    const values = texts.flatMap((text) => (text === undefined ? [] : [row.kind.read(text, { key, minor: Infinity })]));
    const [value, defaultValue] = values;
    // Eventing treats a feature flag with an invalid value as disabled. Any other invalid value gives way to the default.
    if (value instanceof Flaw && this.part === "eventing" && section === "features") return "disabled" as Value;
    return (value instanceof Flaw ? defaultValue : value) as Value | undefined;
  }

  /** All the keys that are set in a section. Undefined where any of them is not known. */
  section(section: SectionName): Labels | undefined {
    const data = this.knows(section) ? (this.config?.[section] ?? {}) : undefined;
    return hasUnknown(data) ? undefined : data;
  }

  /** A key's text as it is set, or else its default. It is the stand-in for an unknown value where the config is not known. */
  text(section: SectionName, key: string): string | undefined {
    const { legacy = key, default: shipped } = PARTS[this.part].tables[section]?.keys[key] as Key;
    return this.knows(section)
      ? (this.config?.[section]?.[key] ?? this.config?.[section]?.[legacy] ?? shipped)
      : UNKNOWN;
  }

  /** A key as the user knows it: as an arg of the KnativeStack, or in the cluster's ConfigMap. */
  nameOf(section: SectionName, key: string): string {
    return this.isFromCluster
      ? `${key} in ${titleOf(this.part)}'s ConfigMap config-${section}`
      : `${pathTo(this.part, "config", section, key)} of the KnativeStack`;
  }

  /** Whether a key is known not to be set. */
  lacks(section: SectionName, key: string): boolean {
    return this.knows(section) && !this.config?.[section]?.[key];
  }

  /** Whether a feature flag has one of these values, or has a value that is not known. */
  mayBe(flag: string, ...values: string[]): boolean {
    return [undefined, ...values].includes(this.value<string>("features", flag));
  }

  /** The problem for a field at `path` that the webhook accepts only with a feature flag which is off. */
  needsFlag(path: string, flag: string): Problem {
    const cause = `${titleOf(this.part)} accepts this only with the feature flag ${flag}`;
    return problem("feature-flag", {
      path,
      cause,
      fix: this.fix("Set", "features", flag, ' to "enabled"'),
      subject: flag,
    });
  }

  /** The problem for a value beyond a limit in the config. `allowed` is a text such as "at most 600 seconds". */
  aboveLimit(path: string, allowed: string, section: SectionName, key: string): Problem {
    const cause = `this ${titleOf(this.part)} allows ${allowed}`;
    return problem("above-limit", { path, cause, fix: this.fix("Stay within that limit, or change", section, key) });
  }

  /** A sentence that tells where to change a key: in the args of the KnativeStack, or in the ConfigMap on the cluster. */
  fix(verb: string, section: SectionName, key: string, value = ""): string {
    const hint = this.isFromCluster ? " Where a KnativeStack of this program sets it, add that to dependsOn." : "";
    return `${verb} ${this.nameOf(section, key)}${value}.${hint}`;
  }

  private knows(section: SectionName): boolean {
    this.wasAsked = true;
    return this.config !== undefined && !isUnknown(this.config) && !isUnknown(this.config[section]);
  }
}

/** Reads the sections that bear on an application. A section whose ConfigMap is absent or may not be read is unknown. */
export async function readConfig(client: ClusterClient, part: Part): Promise<PartConfig> {
  const sections = PARTS[part].sections.map(async (section) => [
    section,
    (await readSection(client, part, section)) ?? UNKNOWN_OBJECT,
  ]);
  return Object.fromEntries(await Promise.all(sections));
}

/** The data of the ConfigMap `config-<section>`, in the namespace of Serving or Eventing. Undefined where it is absent or may not be read. */
export async function readSection(client: ClusterClient, part: Part, section: string): Promise<Labels | undefined> {
  const found = await readConfigMap(client, part, section);
  return found && (found.data ?? {});
}

export async function readConfigMap(
  client: ClusterClient,
  part: Part,
  section: string,
): Promise<ConfigMap | undefined> {
  const title = titleOf(part);
  const installs = await client
    .list<KubeObject>(apiPath("operator.knative.dev/v1beta1", `knative${part}s`))
    .catch(client.unlessForbidden(`where ${title} is installed, so knative-${part} is assumed`));
  const namespace = (installs !== FORBIDDEN && installs[0]?.metadata.namespace) || `knative-${part}`;
  const found = await client
    .find<ConfigMap>({ apiVersion: "v1", kind: "ConfigMap", namespace, name: `config-${section}` })
    .catch(client.unlessForbidden(`${title}'s feature flags, limits and defaults`));
  return found === FORBIDDEN ? undefined : found;
}
