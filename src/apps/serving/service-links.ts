// Serving gives `enableServiceLinks` its default only when a Service is created. Where an edit removes that arg, the pods would
// get Kubernetes' own default, which is the opposite of Serving's. So such a Service goes on writing the field, with Serving's default.
import { at, nested } from "../../core/data";
import { isOurField } from "../../core/managed-fields";
import { overlay } from "../../core/merge";
import { isUnknown } from "../../core/unknown";
import type { ClusterClient } from "../../kube/client";
import { readSection } from "../shared/knative-config";
import type { Service, ServiceOnCluster } from "./types";

const KEYS = ["template", "spec", "enableServiceLinks"];

/** Undefined unless the Service has lost the arg, and where Serving's config leaves the default to Kubernetes. */
export async function readServiceLinksDefault(
  { main: { spec, live }, facts }: ServiceOnCluster,
  client: ClusterClient,
): Promise<boolean | undefined> {
  const isLeftOut = at(spec, ...KEYS) === undefined && ![spec, spec.template, spec.template?.spec].some(isUnknown);
  if (!live || !isLeftOut || !isOurField(live.metadata, ["spec", ...KEYS])) return undefined;
  const ofStack = facts.parts?.serving?.config;
  const defaults = ofStack ? ofStack.defaults : await readSection(client, "serving", "defaults");
  const given = defaults?.["enable-service-links"] ?? "false";
  return given === "true" || given === "false" ? given === "true" : undefined;
}

export function withServiceLinks(service: Service, value: boolean | undefined): Service {
  return value === undefined ? service : { ...service, spec: overlay(service.spec, nested(KEYS, value)) };
}
