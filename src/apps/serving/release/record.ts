// The verdicts on a Service's last releases. They are kept in an annotation of the Service, and not of each revision, as
// Serving copies a revision's annotations to its pods and would restart those.
import { entriesOf, jsonObject } from "../../../core/data";
import { ANNOTATIONS } from "../../../core/ownership";
import type { LiveService } from "../types";

/**
 * `verified`: the revision passed all that the program asks of it. `unverified`: it failed nothing and got the requests,
 * but too few of them for a verdict. `failed`: it failed a check.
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
  /** Digests of the program's template and checks, with every secret left out. They tell whether a later program differs. */
  digests: Partial<Record<"template" | CheckName, string>>;
}

const MOST_RECORDS = 20;

/** The newest comes first. A revision that was released with no check has no record. */
export function recordsOf(live: Pick<LiveService, "metadata"> | undefined): ReleaseRecord[] {
  const { releases } = jsonObject(live?.metadata.annotations?.[ANNOTATIONS.releases] ?? "");
  return entriesOf(releases).filter(({ revision, digests }) => revision && digests) as unknown[] as ReleaseRecord[];
}

/** The annotation's value, once `record` has taken the place of any earlier record of its revision. */
export function withRecord(live: LiveService | undefined, record: ReleaseRecord): string {
  const others = recordsOf(live).filter(({ revision }) => revision !== record.revision);
  return JSON.stringify({ releases: [record, ...others].slice(0, MOST_RECORDS) });
}
