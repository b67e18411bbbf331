// What a Service's Ready condition does not tell: which revisions cannot start or have failed, and who has the traffic.
import { isHeld } from "../../apps/serving/held";
import type { LiveService, ServicePoll } from "../../apps/serving/types";
import { pending } from "../../apps/shared/readiness";
import type { ObjectRef } from "../../core/objects";
import { ANNOTATIONS } from "../../core/ownership";
import { listed } from "../../core/text";
import type { Pending } from "../../kube/health";
import { type ClusterOptions, serviceCommand } from "../live";
import { SECRET, touchesSecret } from "../flow/secrets";
import { type Look, whyCannotStart } from "./cannot-start";
import { brokenDestinations, sinkOf } from "./destinations";
import {
  allRevisionNames,
  currentRevisionNames,
  describeRevisions,
  type Revisions,
  type RevisionStatus,
} from "./revisions";

export interface ServiceLook extends Look {
  revisions: Revisions;
  /** Whether to look at every revision, and not only at those that get requests. */
  inFull: boolean;
  /** Such as `cluster.local`. */
  clusterDomains: Set<string>;
  onForbidden(resource: string): void;
}

export async function lookAtService(
  reading: ServicePoll,
  look: ServiceLook,
): Promise<{ revisions: RevisionStatus[]; held: boolean; findings: Pending[] }> {
  const { ref, live } = reading;
  const names = look.inFull ? allRevisionNames(live, look.revisions) : currentRevisionNames(live);
  const revisions = await Promise.all(
    describeRevisions(live, names, look.revisions).map(async (each) => {
      const revision = look.inFull || each.percent > 0 ? look.revisions.get(each.name) : undefined;
      return {
        ...each,
        ...hiddenOf(live, each),
        cannotStart: revision && (await whyCannotStart(reading, revision, look)),
      };
    }),
  );
  const ofSinks = revisions.map(async ({ name, percent }) => {
    const revision = percent > 0 && look.revisions.get(name);
    const broken = revision
      ? await brokenDestinations(sinkOf(revision, live, look.clusterDomains), look.inventory)
      : [];
    return broken.map((detail) => pending(`Revision ${name}`, detail));
  });
  // A Service that no component manages has no program to take its traffic back.
  const held = live.metadata.annotations?.[ANNOTATIONS.owner] !== undefined && isHeld(live);
  const findings = [
    ...revisions.flatMap(({ name, percent, cannotStart }) =>
      percent > 0 && cannotStart ? pending(`Revision ${name}`, cannotStart) : [],
    ),
    ...(await Promise.all(ofSinks)).flat(),
    ...failedReleases(live, revisions, held),
    ...(held ? [heldTraffic(ref, look)] : []),
  ];
  return { revisions, held, findings };
}

/** Where the Service's image or its tags are a secret, those of its older revisions are taken for one too. */
function hiddenOf(live: LiveService, { tags }: RevisionStatus): Partial<RevisionStatus> {
  const hasSecretImage = touchesSecret(live, "spec.template.spec.containers[0].image");
  const hasSecretTags = Object.keys(tags).length > 0 && touchesSecret(live, "spec.traffic");
  return {
    ...(hasSecretImage && { image: SECRET, imageDigest: undefined }),
    ...(hasSecretTags && { tags: { [SECRET]: undefined } }),
  };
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

function heldTraffic(service: ObjectRef, options: ClusterOptions): Pending {
  const resume = serviceCommand("resume", service, options);
  return warning(
    `Service ${service.name}`,
    `its traffic was set by hand, and is held. To hand it back to the program: ${resume}`,
  );
}

function warning(what: string, detail: string): Pending {
  return { ...pending(what, detail), neverRolledOut: false };
}
