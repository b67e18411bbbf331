// A Service's outputs, from its status.
import { entriesOf, sameData } from "../../core/data";
import { afterOurWrite } from "../../core/managed-fields";
import type { Labels } from "../../core/objects";
import { hasUnknown } from "../../core/unknown";
import { nameOfTemplate } from "../pod/contents";
import type { AppObject } from "../shared/app";
import type { AppSettings } from "../shared/args";
import type { Kind, PreviewedChange } from "../shared/kind";
import type { AppStatus } from "../shared/readiness";
import type { TrafficTarget } from "../shared/specs";
import { httpProtocolIn } from "./render";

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
  traffic: ServedTraffic[];
  tagUrls: Record<string, string>;
}

export const serviceOutputs: Kind<AppSettings, ServiceOutputs>["outputs"] = {
  url: { read: ({ url }) => url, stays: keepsUrl, mock: localUrl },
  internalUrl: { read: ({ address }) => address?.url, stays: ({ movesUrls }) => !movesUrls, mock: localUrl },
  revision: { read: (status) => status.latestReadyRevisionName, stays: keepsRevision, mock: firstRevision },
  traffic: {
    read: servedTraffic,
    stays: (change) => !change.changesSpec && keepsRevision(change) && keepsUrl(change),
    mock: mockTraffic,
  },
  tagUrls: {
    read: (status) => status.traffic && urlsOf(servedTraffic(status)),
    stays: (change) => keepsTags(change) && keepsUrl(change),
    mock: (object) => urlsOf(mockTraffic(object)),
  },
};

function servedTraffic({ traffic }: AppStatus): ServedTraffic[] | undefined {
  return traffic?.map(({ revisionName, percent = 0, tag, url }) => ({
    revision: revisionName,
    percent,
    ...(tag && { tag, url }),
  }));
}

function urlsOf(traffic: ServedTraffic[] = []): Record<string, string> {
  return Object.fromEntries(traffic.flatMap(({ tag, url }) => (tag && url ? [[tag, url]] : [])));
}

function localUrl({ metadata: { name, namespace } }: AppObject): string {
  return `http://${name}.${namespace}.svc.cluster.local`;
}

function firstRevision({ metadata, spec }: AppObject): string {
  return nameOfTemplate(spec) ?? `${metadata.name}-00001`;
}

function mockTraffic(object: AppObject): ServedTraffic[] {
  const targets = entriesOf(object.spec.traffic) as TrafficTarget[];
  return (targets.length > 0 ? targets : [{ percent: 100 }]).map(({ revisionName, percent = 0, tag }) => ({
    revision: revisionName ?? firstRevision(object),
    percent: percent as number,
    ...(tag && { tag, url: localUrl(object).replace("//", `//${tag}-`) }),
  }));
}

/** Serving chooses the domain by the Service's labels, of which its visibility is one, and the scheme by its annotations too. */
function keepsUrl({ planned, live, movesUrls }: PreviewedChange): boolean {
  const after = (field: "labels" | "annotations"): Labels =>
    afterOurWrite(live, ["metadata", field], planned.metadata[field]) as Labels;
  return (
    !movesUrls &&
    sameData(after("labels"), live.metadata.labels) &&
    sameData(httpProtocolIn(after("annotations")), httpProtocolIn(live.metadata.annotations))
  );
}

function keepsRevision({ live: { status = {} }, changesTemplate }: PreviewedChange): boolean {
  return !changesTemplate && status.latestCreatedRevisionName === status.latestReadyRevisionName;
}

function keepsTags({ planned, live, changesSpec }: PreviewedChange): boolean {
  const tagsOf = (traffic: unknown): unknown[] =>
    entriesOf(traffic)
      .flatMap(({ tag }) => tag ?? [])
      .sort();
  const isKnown = !hasUnknown(planned.spec.traffic);
  return !changesSpec || (isKnown && sameData(tagsOf(planned.spec.traffic), tagsOf(live.status?.traffic)));
}
