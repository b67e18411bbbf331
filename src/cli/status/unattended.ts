// The applications that nothing runs any more. An object keeps its last status after its controller has gone.
import { DEPLOYMENTS_OF_KIND } from "../../apps/eventing/data-planes";
import { CLASS_ANNOTATION, statusAnnotationsOf } from "../../apps/eventing/shared/channel-based";
import type { ListedApp } from "../../apps/shared/listing";
import type { Part } from "../../catalog/types";
import { at } from "../../core/data";
import { groupOf } from "../../core/objects";
import { INGRESSES } from "../../stack/addons/registry";
import { TITLES } from "../../stack/model/spec";
import type { PartStatus } from "./part";

/** The Deployments without which Serving or Eventing does not work at all. The first is the main controller. */
export const VITAL: Record<Part, [string, ...string[]]> = {
  serving: ["controller", "webhook", "activator", "autoscaler"],
  eventing: ["eventing-controller", "eventing-webhook"],
};

/** `parts` are all that the cluster has. */
export function whyUnattended(live: ListedApp, parts: PartStatus[]): string | undefined {
  const part = partOf(live);
  if (!part) return undefined;
  const installs = parts.filter((each) => each.part === part);
  const outcome = "so this object's status is out of date";
  if (installs.length === 0) return `${TITLES[part]} is not installed, ${outcome}`;

  const workloads = installs.flatMap((each) => each.workloads);
  const [controller] = VITAL[part];
  if (!workloads.some(({ name }) => name === controller))
    return `${TITLES[part]} has no Deployment ${controller}, ${outcome}`;
  const needed = [...VITAL[part], ...kindsBehind(live).flatMap((kind) => DEPLOYMENTS_OF_KIND[kind] ?? [])];
  const stopped = workloads.find(
    ({ name, replicas }) => replicas === 0 && (needed.includes(name) || isOfIngress(name)),
  );
  return stopped && `it needs ${TITLES[part]}'s Deployment ${stopped.name}, which is scaled to zero`;
}

/** Whether a Deployment programs an ingress or carries its requests. Each such Deployment has the ingress in its name. */
function isOfIngress(name: string): boolean {
  return Object.keys(INGRESSES).some((ingress) => name.includes(ingress));
}

/** Undefined for the kinds of other projects, which bring their own controllers. */
function partOf(live: ListedApp): Part | undefined {
  const [group = ""] = groupOf(live).split(".knative.dev");
  if (group === "serving") return "serving";
  return ["eventing", "messaging", "flows", "sources", "sinks"].includes(group) ? "eventing" : undefined;
}

/** The object's own kind, a Broker's class, and the kind of the channels that it has. */
function kindsBehind(live: ListedApp): string[] {
  return [
    live.kind,
    live.kind === "Broker" && live.metadata.annotations?.[CLASS_ANNOTATION],
    statusAnnotationsOf(live)["knative.dev/channelKind"],
    at(live.spec, "channelTemplate", "kind"),
  ].filter((kind) => typeof kind === "string");
}
