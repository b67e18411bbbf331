// The record of a Knative Service.
import { at, type Data, sameData } from "../../../core/data";
import type { ObjectRef } from "../../../core/objects";
import { afterOurWrite } from "../../../kube/objects";
import { defineKind, type PreviewedChange } from "../../kind";
import { hostLabel, serviceShape, Visibility } from "./args";
import { checkService } from "./checks";
import { DOMAIN_TYPES, inspectDomains, renderDomains } from "./domains";
import { checkFeatures } from "./features";
import { serviceReadiness } from "./readiness";
import { renderSpec, VISIBILITY_LABEL } from "./render";
import { inspectRevisions } from "./revisions";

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
  async inspect(inspection) {
    const [domains, { needs, problems }] = [inspectDomains(inspection), await inspectRevisions(inspection)];
    return { ...domains, needs: [...needs, ...domains.needs], problems: [...problems, ...domains.problems] };
  },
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
  return (
    !movesUrls && sameData(afterOurWrite(live, ["metadata", "labels"], planned.metadata.labels), live.metadata.labels)
  );
}

function keepsRevision({ live: { status = {} }, changesSpec }: PreviewedChange): boolean {
  return !changesSpec && status.latestCreatedRevisionName === status.latestReadyRevisionName;
}
