// What a KnativeStack publishes for the applications that depend on it.
import * as pulumi from "@pulumi/pulumi";
import type { Part } from "../../catalog/types";
import type { PartConfig, StackChange } from "../../core/component";
import { pick, sameData } from "../../core/data";
import { isUnknown, UNKNOWN, UNKNOWN_OBJECT } from "../../core/unknown";
import { ADDON_NAMES, ADDONS, switchPath } from "../addons";
import { canonicalConfig, type Spec } from "../model/spec";
import type { Target } from "../model/target";
import { scheduleOf } from "../plan/live/cluster-plan";
import type { StackUpdate } from "./update";

export function stackChangeOf({ plan, cluster }: StackUpdate): StackChange {
  const liveSpecOf = (part: Part): Spec | undefined =>
    pulumi.runtime.isDryRun() && cluster ? scheduleOf(cluster, part)?.live?.spec : undefined;
  const parts = plan.parts.map(({ part, spec, version }) => {
    const live = liveSpecOf(part);
    return [part, { version, config: configOf(spec), live: live && configOf(live) }];
  });
  const serving = plan.parts.find(({ part }) => part === "serving");
  const eventing = plan.parts.find(({ part }) => part === "eventing");
  const urlSettings = (spec: Spec): unknown => pick(configOf(spec), ["domain", "network"]);
  const liveServing = liveSpecOf("serving");
  return {
    parts: Object.fromEntries(parts),
    movesUrls: serving && liveServing && !sameData(urlSettings(liveServing), urlSettings(serving.spec)),
    ...(eventing && { brokerDefaults: brokerDefaultsOf(eventing.spec), ...additionsOf(eventing) }),
  };
}

function configOf(spec: Spec): PartConfig {
  return [spec, spec.config].some(isUnknown) ? { [UNKNOWN]: UNKNOWN_OBJECT } : canonicalConfig(spec.config);
}

function brokerDefaultsOf(spec: Spec): string {
  const config = configOf(spec);
  return [config, config["br-defaults"]].some(isUnknown)
    ? UNKNOWN
    : (config["br-defaults"]?.["default-br-config"] ?? "");
}

/** Which kinds and Broker classes Eventing lacks, each with the arg that turns its add-on on. */
function additionsOf({ addons, own, raw }: Target): Pick<StackChange, "lacks" | "mayBringMore"> {
  // A source and a data plane may both list a kind. The data plane is what the kind needs, and it comes later, so it
  // wins.
  const owners = ADDON_NAMES.eventing.flatMap((name) => {
    const { userKinds = [], brokerClasses = [] } = ADDONS[name];
    return [...userKinds, ...brokerClasses].map((brought) => [brought, name] as const);
  });
  const lacking = [...new Map(owners)].filter(([, name]) => !addons.includes(name));
  return {
    lacks: Object.fromEntries(lacking.map(([brought, name]) => [brought, switchPath(name)])),
    mayBringMore: Boolean(
      own.additionalManifests?.length || raw.additionalManifests || raw.manifests || isUnknown(raw),
    ),
  };
}
