// The record of a Knative Service.
import { at, type Data } from "../../../core/data";
import type { ObjectRef } from "../../../core/objects";
import { defineKind, type PreviewedChange } from "../../kind";
import { hostLabel, serviceShape, Visibility } from "./args";
import { checkService } from "./checks";
import { DOMAIN_TYPES, renderDomains } from "./domains";
import { checkFeatures } from "./features";
import { serviceReadiness } from "./readiness";
import { renderSpec } from "./render";

const VISIBILITY_LABEL = "networking.knative.dev/visibility";

const podOf = (spec: Data): unknown => at(spec, "template", "spec");
const localUrl = ({ name, namespace }: ObjectRef): string => `http://${name}.${namespace}.svc.cluster.local`;

export const SERVICE = defineKind({
  className: "KnativeService",
  apiVersion: "serving.knative.dev/v1",
  kind: "Service",
  plural: "services",
  shape: serviceShape,
  names: hostLabel,
  readiness: serviceReadiness,
  render(settings) {
    const { visibility = Visibility.External } = settings;
    const labels = visibility === Visibility.External ? undefined : { [VISIBILITY_LABEL]: visibility };
    return { labels, spec: renderSpec(settings) };
  },
  check: (settings, spec, { features }, found) => [
    ...checkService(settings, spec, found),
    ...checkFeatures(podOf(spec), features),
  ],
  // The provider tries a known spec on the cluster, whose webhook refuses it until this update has turned the flag on.
  unknownInPreview: (spec, { liveFeatures }) =>
    checkFeatures(podOf(spec), liveFeatures).length > 0 ? ["template"] : [],
  companions: { types: DOMAIN_TYPES, render: renderDomains },
  addressable: true,
  outputs: {
    url: { read: ({ url }) => url, stays: keepsUrl, mock: localUrl },
    internalUrl: { read: ({ address }) => address?.url, stays: ({ movesUrls }) => !movesUrls, mock: localUrl },
    revision: {
      read: (status) => status.latestReadyRevisionName,
      stays: keepsRevision,
      mock: ({ name }) => `${name}-00001`,
    },
  },
});

/** Serving chooses the domain by the Service's labels, of which its visibility is one. */
function keepsUrl({ planned, live, movesUrls }: PreviewedChange): boolean {
  const [wanted = {}, now = {}] = [planned.metadata.labels, live.metadata.labels];
  return !movesUrls && [VISIBILITY_LABEL, ...Object.keys(wanted)].every((key) => wanted[key] === now[key]);
}

function keepsRevision({ live: { status = {} }, changesSpec }: PreviewedChange): boolean {
  return !changesSpec && status.latestCreatedRevisionName === status.latestReadyRevisionName;
}
