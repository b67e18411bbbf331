// A Service's revisions as `status` shows them.
import { imageDigestOf } from "../../apps/serving/digest";
import { recordsOf, type Verdict } from "../../apps/serving/release/record";
import type { LiveService, Revision } from "../../apps/serving/types";
import { readyOf } from "../../apps/shared/readiness";

export interface RevisionStatus {
  name: string;
  /** As an ISO time. */
  createdAt?: string;
  percent: number;
  /** Each tag, with its URL. */
  tags: Record<string, string | undefined>;
  image?: string;
  /** The image by digest, where Serving has resolved it. */
  imageDigest?: string;
  /** The pods that are ready, and those that the autoscaler wants. */
  pods: { ready: number; wanted: number };
  ready: boolean;
  /** Left out for a revision that was released with no check. */
  release?: { verdict: Verdict; reason: string; at: string };
  /** Why no pod of the revision can start. Without NAME, `status` looks only at the revisions that get requests. */
  cannotStart?: string;
}

/** The revisions of one namespace, by name. */
export type Revisions = Map<string, Revision>;

/** The newest revision, and those that the route has. */
export function currentRevisionNames({ status = {} }: LiveService): string[] {
  const { traffic = [], latestCreatedRevisionName: newest = [] } = status;
  return [...new Set([newest, ...traffic.map(({ revisionName }) => revisionName)].flat())];
}

/** The newest comes first. Last come the current revisions that another Service has made, or that were not read. */
export function allRevisionNames(live: LiveService, revisions: Revisions): string[] {
  // Two revisions can be made in one second, and one that is named by hand has no number in its name.
  const generationOf = ({ metadata }: Revision): number =>
    Number(metadata.labels?.["serving.knative.dev/configurationGeneration"]);
  const own = [...revisions.values()]
    .filter(({ metadata }) => metadata.labels?.["serving.knative.dev/service"] === live.metadata.name)
    .sort((a, b) => generationOf(b) - generationOf(a));
  return [...new Set([...own.map(({ metadata }) => metadata.name), ...currentRevisionNames(live)])];
}

export function describeRevisions(live: LiveService, names: string[], revisions: Revisions): RevisionStatus[] {
  const records = recordsOf(live);
  return names.map((name) => {
    const revision = revisions.get(name);
    const targets = live.status?.traffic?.filter(({ revisionName }) => revisionName === name) ?? [];
    const record = records.find((each) => each.revision === name);
    const { actualReplicas = 0, desiredReplicas = 0 } = revision?.status ?? {};
    return {
      name,
      createdAt: revision?.metadata.creationTimestamp,
      percent: targets.reduce((sum, { percent = 0 }) => sum + percent, 0),
      tags: Object.fromEntries(targets.flatMap(({ tag, url }) => (tag ? [[tag, url]] : []))),
      image: revision?.spec?.containers?.[0]?.image,
      imageDigest: imageDigestOf(revision),
      pods: { ready: Math.max(0, actualReplicas), wanted: Math.max(0, desiredReplicas) },
      ready: revision ? readyOf(revision)?.status === "True" : targets.length > 0,
      release: record && { verdict: String(record.verdict) as Verdict, reason: String(record.reason), at: record.at },
    };
  });
}
