// The verdicts on a Service's last releases. They are kept in an annotation of the Service, and not of each revision, as
// Serving copies a revision's annotations to its pods and would restart those.
import { entriesOf, jsonObject } from "../../../core/data";
import { ANNOTATIONS } from "../../../core/ownership";
import type { LiveService } from "../types";

/**
 * `verified`: the revision passed all that the program asks of it. `failed`: it failed a check. `unverified`: it failed
 * none, but one allowed no verdict, as with too few requests in the steps, or no steps at all in a first deploy.
 */
export type Verdict = "verified" | "unverified" | "failed";

/** The args that can fail a release. */
export type CheckName = "livenessProbe" | "smokeTests" | "canary";

/** It is stored on clusters, so fields may be added and never changed. */
export interface ReleaseRecord {
  revision: string;
  verdict: Verdict;
  /** One line for people, such as `failed 7 of 7 requests at 5%`. It holds nothing that the revision has answered. */
  reason: string;
  /** When the release ended, as an ISO time. */
  at: string;
  failedCheck?: CheckName;
  /** The release's id, which the Service had in its release annotation. */
  release?: string;
}

const MOST_RECORDS = 20;

/** The newest comes first. A revision that was released with no check has no record. */
export function recordsOf(live: Pick<LiveService, "metadata"> | undefined): ReleaseRecord[] {
  const { releases } = jsonObject(live?.metadata.annotations?.[ANNOTATIONS.releases] ?? "");
  return entriesOf(releases).filter(({ revision, verdict }) => revision && verdict) as unknown[] as ReleaseRecord[];
}

/** The annotation's value, once `record` has taken the place of any earlier record of its revision. */
export function withRecord(live: LiveService | undefined, record: ReleaseRecord): string {
  const others = recordsOf(live).filter(({ revision }) => revision !== record.revision);
  return JSON.stringify({ releases: [record, ...others].slice(0, MOST_RECORDS) });
}
