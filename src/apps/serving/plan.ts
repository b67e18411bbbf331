// Adapts a rendered Service to the Service that runs: its spelling, its traffic and its domains.
import { refOf } from "../../core/objects";
import type { Problem } from "../../core/problems";
import { withoutBinding } from "../pod/binding";
import { contentNamesIn, withContentNames } from "../pod/contents";
import type { ContentNames } from "../shared/app";
import type { KindPlan } from "../shared/kind";
import type { ServiceSpec } from "../shared/specs";
import { asStored } from "./as-stored";
import { checkCanaryWithoutCluster, withCanaryTraffic } from "./canary";
import { planDomains } from "./domains";
import { checkNotStarved, planHold } from "./hold-plan";
import { checkNamedRevisions, type NamedRevisions } from "./named-revisions";
import { readNewestRevision, readRevisions } from "./owning-revisions";
import { withDefaultsRepeated } from "./repeated-defaults";
import { pinnedRevisions, urlsOfPinned } from "./sink-dependencies";
import { changesTemplate, checkRevisionName, type MakesRevision } from "./template";
import type { Service, ServiceOnCluster } from "./types";

/** `revisions` is undefined where the cluster is not read. */
export function planService(app: ServiceOnCluster, revisions: NamedRevisions | undefined): KindPlan<ServiceSpec> {
  const service = asStored(app.main, app.settings);
  const isClusterRead = revisions !== undefined;
  // Only the cluster can tell which revision serves now. A new Service is known to have none.
  const isStableUnknown = !isClusterRead && app.facts.previous !== undefined;

  const planFor = (makesRevision: MakesRevision): { main: Service; problems: Problem[] } => {
    const { canary } = app.settings;
    const planned = withCanaryTraffic(service, canary, { makesRevision, isStableUnknown });
    const { main, problems } = planHold({ service, planned, canary, makesRevision });
    return {
      main: makesRevision === false ? withDefaultsRepeated(main) : main,
      problems: [...problems, ...(makesRevision ? checkRevisionName(service) : [])],
    };
  };

  // Changed files or secret variables get a ConfigMap or a Secret with a new name, and a new name in the template makes
  // a revision. Only `apply` learns the names. So if nothing else makes a revision, there is a plan for either case.
  const keptNames = runningContentNames(service);
  const hasContents = Object.keys(keptNames).length > 0;
  const specIfKept = hasContents ? withContentNames(service.spec, keptNames) : service.spec;
  const makesRevisionIfKept = service.live && changesTemplate(specIfKept, service.live);
  const ifKept = planFor(makesRevisionIfKept);
  const ifNew = hasContents && !makesRevisionIfKept ? planFor(true) : undefined;

  const domains = planDomains(app, service, isClusterRead);
  return {
    main: (ifNew ?? ifKept).main,
    contentsChoice: ifNew && { keptNames, mainIfKept: ifKept.main, problemsIfNew: ifNew.problems },
    companions: domains.companions,
    problems: [
      ...(isClusterRead ? checkNamedRevisions({ ...app, main: service }, revisions) : []),
      ...domains.problems,
      ...(app.isUpWithoutCluster && isStableUnknown ? checkCanaryWithoutCluster(app.settings) : []),
      ...ifKept.problems,
    ],
    checkReady: (ready) => checkNotStarved(service, ready),
    readNewestRevision: (client, timeoutMs) => readNewestRevision(client, refOf(service), timeoutMs),
    readRevisions: (client) => readRevisions(client, refOf(service)),
    keptUrls: revisions && urlsOfPinned(app, [ifKept.main.spec, (ifNew ?? ifKept).main.spec], revisions),
    passesOn: {
      subjectService: {
        name: service.metadata.name,
        hasSink: app.settings.sink !== undefined,
        pinned: pinnedRevisions(ifKept.main.spec),
      },
    },
  };
}

/** The names that the running template has where the planned template has placeholders for its ConfigMap and its Secret. */
function runningContentNames({ spec, live }: Service): ContentNames {
  return live ? contentNamesIn(withoutBinding(live.spec?.template), withoutBinding(spec.template)) : {};
}
