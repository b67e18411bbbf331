// Adapts a rendered Service to the one that runs: its spelling, its traffic and its domains.
import { refOf } from "../../core/objects";
import type { Problem } from "../../core/problems";
import { withoutBinding } from "../pod/binding";
import { contentNamesIn, withContentNames } from "../pod/contents";
import type { AppObject } from "../shared/app";
import type { AppOnCluster, KindPlan } from "../shared/kind";
import type { ServiceSettings } from "./args";
import { asStored, withDefaultsRepeated } from "./as-stored";
import { checkCanaryWithoutCluster, withCanaryTraffic } from "./canary";
import { planDomains } from "./domains";
import { checkRevisions, readNewestRevision, type Revisions } from "./revisions";
import { changesTemplate, checkRevisionName } from "./template";

/** `revisions` is undefined where the cluster is not read. */
export function planService(app: AppOnCluster<ServiceSettings>, revisions: Revisions | undefined): KindPlan {
  const service = asStored(app.main, app.settings);
  const { live } = service;
  // Without the cluster, the revision that serves is not known, unless the Service is new and has none.
  const isStableUnknown = revisions === undefined && app.facts.previous !== undefined;

  /** All that is left to plan depends on whether the update makes a revision. Undefined says that this is not known yet. */
  const plannedFor = (makesRevision: boolean | undefined): { main: AppObject; problems: Problem[] } => {
    const withTraffic = withCanaryTraffic(service, app.settings.canary, { makesRevision, isStableUnknown });
    return {
      main: makesRevision === false ? withDefaultsRepeated(withTraffic) : withTraffic,
      problems: makesRevision ? [...checkRevisionName(service)] : [],
    };
  };

  // The template has placeholders for the names of its contents, and a new name makes a revision.
  const keptNames = live
    ? contentNamesIn(withoutBinding(live.spec?.template), withoutBinding(service.spec.template))
    : {};
  const hasContents = Object.keys(keptNames).length > 0;
  const specIfKept = hasContents ? withContentNames(service.spec, keptNames) : service.spec;
  const makesRevision = live && changesTemplate(specIfKept, live);
  const ifKept = plannedFor(makesRevision);
  const ifNew = hasContents && !makesRevision ? plannedFor(true) : undefined;

  const domains = planDomains(app, service, revisions !== undefined);
  return {
    main: (ifNew ?? ifKept).main,
    contentsChoice: ifNew && { keptNames, mainIfKept: ifKept.main, problemsIfNew: ifNew.problems },
    companions: domains.companions,
    problems: [
      ...(revisions ? checkRevisions({ ...app, main: service }, revisions) : []),
      ...domains.problems,
      ...(app.writesUnread && isStableUnknown ? checkCanaryWithoutCluster(app.settings) : []),
      ...ifKept.problems,
    ],
    readNewestRevision: (client, timeoutMs) => readNewestRevision(client, refOf(service), timeoutMs),
  };
}
