// What a Service's Ready condition does not tell: which revisions cannot start or have failed, and who has the traffic.
import { isHeld } from "../../apps/serving/held";
import type { LiveService, ServicePoll } from "../../apps/serving/types";
import { pending } from "../../apps/shared/readiness";
import type { ObjectRef } from "../../core/objects";
import { ANNOTATIONS } from "../../core/ownership";
import { listed } from "../../core/text";
import type { Pending } from "../../kube/health";
import { type ClusterOptions, resumeCommand } from "../live";
import { missingObjects, reportedFault } from "./cannot-start";
import {
  allRevisionNames,
  currentRevisionNames,
  describeRevisions,
  type Revisions,
  type RevisionStatus,
} from "./revisions";

export interface ServiceLook extends ClusterOptions {
  revisions: Revisions;
  /** Whether to look at every revision, and at the objects that each needs. */
  inFull: boolean;
  onForbidden(resource: string): void;
}

export async function lookAtService(
  reading: ServicePoll,
  look: ServiceLook,
): Promise<{ revisions: RevisionStatus[]; held: boolean; findings: Pending[] }> {
  const { ref, live } = reading;
  const whyCannotStart = async (each: RevisionStatus): Promise<string | undefined> => {
    const revision = look.revisions.get(each.name);
    if (!revision || (!look.inFull && each.percent === 0)) return undefined;
    const fault = await reportedFault(reading, each);
    return fault ?? (look.inFull ? missingObjects(reading, revision, look.onForbidden) : undefined);
  };
  const names = look.inFull ? allRevisionNames(live, look.revisions) : currentRevisionNames(live);
  const revisions = await Promise.all(
    describeRevisions(live, names, look.revisions).map(async (each) => ({
      ...each,
      cannotStart: await whyCannotStart(each),
    })),
  );
  // A Service that no component manages has no program to take its traffic back.
  const held = live.metadata.annotations?.[ANNOTATIONS.owner] !== undefined && isHeld(live);
  const findings = [
    ...revisions.flatMap(({ name, percent, cannotStart }) =>
      percent > 0 && cannotStart ? pending(`Revision ${name}`, cannotStart) : [],
    ),
    ...failedReleases(live, revisions, held),
    ...(held ? [heldTraffic(ref, look)] : []),
  ];
  return { revisions, held, findings };
}

/**
 * A newest revision that has failed its release is a problem, like one that cannot start: what was deployed does not work.
 * Either only warns while the traffic is held, as a person has then chosen what serves.
 */
function failedReleases(live: LiveService, revisions: RevisionStatus[], held: boolean): Pending[] {
  const serving = revisions.filter(({ percent }) => percent > 0).map(({ name }) => name);
  return revisions.flatMap(({ name, percent, release }) => {
    const isNewest = name === live.status?.latestCreatedRevisionName;
    if (release?.verdict !== "failed" || (!isNewest && percent === 0)) return [];
    const what = `Revision ${name}`;
    // After a failed first deploy, there is no other revision to take the requests.
    const outcome =
      percent > 0
        ? `and it gets ${percent}% of the requests`
        : `so the requests go to ${listed(serving) || "no revision"}`;
    const failed = `it did not pass its release (${release.reason}), ${outcome}.`;
    return isNewest && !held
      ? pending(what, `${failed} Mend or revert the change, and run pulumi up.`)
      : warning(what, failed);
  });
}

function heldTraffic({ name, namespace }: ObjectRef, options: ClusterOptions): Pending {
  const resume = resumeCommand(name, String(namespace), options);
  return warning(
    `Service ${name}`,
    `its traffic was set by hand, and is held. To hand it back to the program: ${resume}`,
  );
}

function warning(what: string, detail: string): Pending {
  return { ...pending(what, detail), neverRolledOut: false };
}
