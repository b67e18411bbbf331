// A Service's outputs: how each is read from the status, whether a preview can know it, and its value under mocks.
import { sameData } from "../../core/data";
import { afterOurWrite } from "../../core/managed-fields";
import type { Labels } from "../../core/objects";
import { hasUnknown, UNKNOWN } from "../../core/unknown";
import { nameOfTemplate } from "../pod/contents";
import type { AppSettings } from "../shared/args";
import type { Kind, PreviewedChange } from "../shared/kind";
import type { ServiceSpec, TrafficTarget } from "../shared/specs";
import { readImageDigest } from "./digest";
import { httpProtocolIn } from "./render";
import { type LiveService, type Service, type ServiceStatus, targetsOf } from "./types";

/** A share of a Service's requests, as it is served. */
export interface ServedTraffic {
  /** The revision that gets it. */
  readonly revision: string;
  /** The share. */
  readonly percent: number;
  /** The target's tag, where it has one. */
  readonly tag?: string;
  /** The URL of that tag. */
  readonly url?: string;
}

export interface ServiceOutputs {
  url: string;
  internalUrl: string;
  revision: string;
  imageDigest: string | undefined;
  traffic: ServedTraffic[];
  tagUrls: Record<string, string>;
}

interface ServiceChange extends PreviewedChange<ServiceSpec> {
  live: LiveService;
}

export const serviceOutputs: Kind<AppSettings, ServiceOutputs, ServiceSpec>["outputs"] = {
  url: { read: ({ url }) => url, stays: keepsUrl, mock: localUrl },
  internalUrl: { read: ({ address }) => address?.url, stays: ({ movesUrls }) => !movesUrls, mock: localUrl },
  revision: {
    read: (status: ServiceStatus) => status.latestReadyRevisionName,
    stays: keepsRevision,
    mock: firstRevision,
  },
  imageDigest: {
    lookUp: readImageDigest,
    reveals: imageOf,
    stays: (change: ServiceChange) =>
      keepsRevision(change) && change.live.status?.latestReadyRevisionName !== undefined,
    mock: mockDigest,
  },
  traffic: {
    read: servedTraffic,
    stays: (change) => !change.changesSpec && keepsRevision(change) && keepsUrl(change),
    mock: mockTraffic,
  },
  tagUrls: {
    read: (status: ServiceStatus) => status.traffic && urlsByTag(servedTraffic(status)),
    stays: (change) => keepsTags(change) && keepsUrl(change),
    mock: (service) => urlsByTag(mockTraffic(service)),
  },
};

function servedTraffic({ traffic }: ServiceStatus): ServedTraffic[] | undefined {
  return traffic?.map(({ revisionName, percent = 0, tag, url }) => ({
    revision: revisionName,
    percent,
    ...(tag && { tag, url }),
  }));
}

function urlsByTag(traffic: ServedTraffic[] = []): Record<string, string> {
  return Object.fromEntries(traffic.flatMap(({ tag, url }) => (tag && url ? [[tag, url]] : [])));
}

function localUrl({ metadata: { name, namespace } }: Service): string {
  return `http://${name}.${namespace}.svc.cluster.local`;
}

function firstRevision({ metadata, spec }: Service): string {
  return nameOfTemplate(spec) ?? `${metadata.name}-00001`;
}

function imageOf({ spec }: Service): string | undefined {
  return spec.template?.spec?.containers?.[0]?.image;
}

/** As Serving does, it keeps an image that has a digest, and otherwise puts a digest in the tag's place. */
function mockDigest(service: Service): string {
  const image = imageOf(service) ?? UNKNOWN;
  return image.includes("@") ? image : `${image.replace(/:[^:/]*$/, "")}@sha256:${"0".repeat(64)}`;
}

function mockTraffic(service: Service): ServedTraffic[] {
  const given = targetsOf(service.spec);
  const targets: TrafficTarget[] = given.length > 0 ? given : [{ percent: 100 }];
  return targets.map(({ revisionName, percent = 0, tag }) => ({
    revision: revisionName ?? firstRevision(service),
    percent: percent as number,
    ...(tag && { tag, url: localUrl(service).replace("//", `//${tag}-`) }),
  }));
}

/** Serving chooses the URL's domain by the Service's labels, such as its visibility. An annotation bears on the URL's scheme. */
function keepsUrl({ planned, live, movesUrls }: ServiceChange): boolean {
  const afterWrite = (field: "labels" | "annotations"): Labels =>
    afterOurWrite(live, ["metadata", field], planned.metadata[field]) as Labels;
  return (
    !movesUrls &&
    sameData(afterWrite("labels"), live.metadata.labels) &&
    sameData(httpProtocolIn(afterWrite("annotations")), httpProtocolIn(live.metadata.annotations))
  );
}

/** The output `revision` also changes without an edit, when a revision that is still starting becomes ready. */
function keepsRevision({ planned, live: { status = {} }, changesTemplate }: ServiceChange): boolean {
  return !planned.release && !changesTemplate && status.latestCreatedRevisionName === status.latestReadyRevisionName;
}

function keepsTags({ planned, live, changesSpec }: ServiceChange): boolean {
  if (planned.release) return false;
  if (!changesSpec) return true;
  if (hasUnknown(planned.spec.traffic)) return false;
  return sameData(sortedTags(targetsOf(planned.spec)), sortedTags(live.status?.traffic));
}

function sortedTags(targets: { tag?: string }[] = []): string[] {
  return targets.flatMap(({ tag }) => tag ?? []).sort();
}
