// Runs an application's pure steps, and gives the objects with the problems of all of them.
import { keyOf, NOTHING_OBSERVED, type Observed } from "../../src/apps/pipeline/observed";
import { parse } from "../../src/apps/pipeline/parse";
import { plan, versionFor } from "../../src/apps/pipeline/plan";
import { renderWithSecrets } from "../../src/apps/pipeline/render";
import { mapBoth } from "../../src/core/masked";
import { PLAIN_PROVIDER } from "../../src/core/ownership";
import { FORBIDDEN } from "../../src/kube/errors";

const identity = { urn: "urn:pulumi:dev::shop::knative-stack:index:App::app", aliases: [], provider: PLAIN_PROVIDER };

/** A Service's revisions may not be read, so none is missed. */
const ANY_REVISION = { get: () => FORBIDDEN };

/**
 * Beside the facts, `given` may have: `live`, the main object, or null for a cluster without it; `config`, as read from the
 * cluster; `masked`, the args with each secret unknown; `contentNames`; and `observed`, which overrides what is observed.
 */
export function planApp(kind, args, given): any {
  const { live, config, masked, contentNames, observed: more = {}, ...facts } = given;
  const inputs = mapBoth({ real: args, masked: masked ?? args }, (each) => ({ parsed: parse(kind, each), facts }));
  const rendered = renderWithSecrets(kind, inputs, false).real;
  const cluster = {
    ...{ identity, servesKind: true, hasPart: true, doomedWithEvents: [], dependencies: [], lacksPodObject: false },
    objects: new Map([[keyOf(rendered.main), { live: live ?? undefined }]]),
    config,
    seen: kind.className === "KnativeService" ? { revisions: ANY_REVISION, release: {} } : undefined,
    ...more.cluster,
  };
  const isRead = live !== undefined || config !== undefined;
  const observed: Observed = { ...NOTHING_OBSERVED, ...more, cluster: isRead ? cluster : undefined };
  const planned = plan(kind, rendered, observed);
  const { write, problems } = contentNames
    ? versionFor(planned.main, contentNames)
    : { write: planned.main, problems: [] };
  // Unless a test says who runs the update, whose the live object is does not matter.
  const isOfInterest = ({ id }) => more.cluster?.identity || !["already-installed", "adoption"].includes(id);
  return {
    ...planned,
    objects: [write, ...planned.writes.filter((each) => each !== planned.main)],
    contents: write.contents?.data,
    problems: [...rendered.problems, ...planned.problems.filter(isOfInterest), ...problems],
  };
}
