// The flags and limits that Serving judges a Service by, as far as they are known.
import { Flaw, type Key } from "../../../../catalog/config/section";
import { SERVING_SECTIONS } from "../../../../catalog/config/tables/serving";
import type { ServingConfig } from "../../../../core/component";
import { at } from "../../../../core/data";
import { type Problem, problem } from "../../../../core/problems";
import { pathTo } from "../../../../core/text";
import { isUnknown, UNKNOWN_OBJECT } from "../../../../core/unknown";
import { apiPath, type ClusterClient } from "../../../../kube/client";
import { asForbidden, FORBIDDEN } from "../../../../kube/errors";
import type { KubeObject } from "../../../../kube/objects";

/** The sections of Serving's config that bear on a Service. */
export const JUDGING_SECTIONS = ["features", "defaults", "autoscaler", "network"] as const;

type SectionName = (typeof JUDGING_SECTIONS)[number];

export class Rules {
  /** Whether any check has turned on the config, so that it is worth reading. */
  wereAsked = false;

  constructor(
    private readonly config: ServingConfig | undefined,
    private readonly isFromCluster = false,
  ) {}

  /** For a check that every Service would meet, and that is not worth a read. */
  get areKnown(): boolean {
    return this.config !== undefined;
  }

  /** The value in force, as Serving reads it. Undefined where that is not known, or there is none. */
  value<Value>(section: SectionName, key: string): Value | undefined {
    const row = SERVING_SECTIONS[section]?.keys[key] as Key;
    const texts = this.knows(section) ? [this.config?.[section]?.[key], row.default] : [];
    if (texts.some(isUnknown)) return undefined;
    const values = texts.flatMap((text) => (text === undefined ? [] : row.kind.read(text, { key, minor: Infinity })));
    return values.find((value) => !(value instanceof Flaw)) as Value | undefined;
  }

  /** Whether a key is known not to be set. */
  lacks(section: SectionName, key: string): boolean {
    return this.knows(section) && !this.config?.[section]?.[key];
  }

  /** The words for where a key is set, which can follow "set". */
  setting(section: SectionName, key: string): string {
    return this.isFromCluster
      ? `${key} in Serving's ConfigMap config-${section}`
      : `${pathTo("serving.config", section, key)} of the KnativeStack`;
  }

  /** `allowed` is what the limit allows, such as "at most 600 seconds". */
  aboveLimit(path: string, allowed: string, section: SectionName, key: string): Problem {
    const fix = `Keep to that, or change ${this.setting(section, key)}.${this.reminder}`;
    return problem("serving-limit", { path, cause: `this Serving allows ${allowed}`, fix });
  }

  /** What ends each fix that names a setting. */
  get reminder(): string {
    return this.isFromCluster ? " Where a KnativeStack of this program sets it, add that to dependsOn." : "";
  }

  private knows(section: SectionName): boolean {
    this.wereAsked = true;
    return this.config !== undefined && !isUnknown(this.config) && !isUnknown(this.config[section]);
  }
}

const USUAL_NAMESPACE = "knative-serving";

/** A section that is absent or may not be read is unknown. */
export async function readServingConfig(client: ClusterClient): Promise<ServingConfig> {
  const installs = await client
    .list<KubeObject>(apiPath("operator.knative.dev/v1beta1", "knativeservings"))
    .catch(asForbidden);
  const namespace = (installs !== FORBIDDEN && installs[0]?.metadata.namespace) || USUAL_NAMESPACE;
  const sections = JUDGING_SECTIONS.map(async (section) => {
    const ref = { apiVersion: "v1", kind: "ConfigMap", namespace, name: `config-${section}` };
    const found = await client.find(ref).catch(asForbidden);
    return [section, !found || found === FORBIDDEN ? UNKNOWN_OBJECT : (at(found, "data") ?? {})];
  });
  return Object.fromEntries(await Promise.all(sections));
}
