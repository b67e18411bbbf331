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
import { checkMetrics, type SeenForRelease } from "./release/access";
import { checkWasReleased, keepsReleasedTemplate, planRelease } from "./release/plan";
import { withDefaultsRepeated } from "./repeated-defaults";
import { pinnedRevisions, urlsOfPinned } from "./sink-dependencies";
import { changesTemplate, checkRevisionName, type MakesRevision } from "./template";
import type { Service, ServiceOnCluster } from "./types";

interface Version {
  main: Service;
  /** The spec once the update is over. In a release, its traffic differs from that of `main`. */
  atEnd: ServiceSpec;
  problems: Problem[];
}

/** `seen` is undefined where the cluster is not read. */
export function planService(
  app: ServiceOnCluster,
  seen: { revisions: NamedRevisions; release: SeenForRelease } | undefined,
): KindPlan<ServiceSpec> {
  const revisions = seen?.revisions;
  const service = asStored(app.main, app.settings);
  const isClusterRead = revisions !== undefined;
  // Only the cluster can tell which revision serves now. A new Service is known to have none.
  const isStableUnknown = !isClusterRead && app.facts.previous !== undefined;

  const planFor = (makesRevision: MakesRevision): Version => {
    const { canary } = app.settings;
    const planned = withCanaryTraffic(service, canary, { makesRevision, isStableUnknown });
    const held = planHold({ service, planned, canary, makesRevision });
    const { main, problems, isSettled } = planRelease({
      app,
      service,
      atEnd: held.main,
      makesRevision,
      seen: seen?.release,
    });
    const whole = makesRevision === false ? withDefaultsRepeated(main) : main;
    return {
      main: isSettled ? { ...whole, ignoreChanges: ["spec.traffic"] } : whole,
      atEnd: held.main.spec,
      problems: [...held.problems, ...problems, ...(makesRevision ? checkRevisionName(service) : [])],
    };
  };

  // Changed files or secret variables get a ConfigMap or a Secret with a new name, and a new name in the template makes
  // a revision. Only `apply` learns the names. So if nothing else makes a revision, there is a plan for either case.
  const keptNames = runningContentNames(service);
  const hasContents = Object.keys(keptNames).length > 0;
  const specIfKept = hasContents ? withContentNames(service.spec, keptNames) : service.spec;
  const makesRevisionIfKept = service.live && !keepsReleasedTemplate(app) && changesTemplate(specIfKept, service.live);
  const ifKept = planFor(makesRevisionIfKept);
  const ifNew = hasContents && !makesRevisionIfKept ? planFor(true) : undefined;

  const domains = planDomains(app, service, isClusterRead);
  return {
    main: (ifNew ?? ifKept).main,
    contentsChoice: ifNew && {
      keptNames,
      mainIfKept: ifKept.main,
      problemsIfKept: ifKept.problems.filter(isOnlyIfKept),
      problemsIfNew: ifNew.problems,
    },
    companions: domains.companions,
    problems: [
      ...(isClusterRead ? checkNamedRevisions({ ...app, main: service }, revisions) : []),
      ...domains.problems,
      ...(app.isUpWithoutCluster && isStableUnknown ? checkCanaryWithoutCluster(app.settings) : []),
      ...checkMetrics(app.settings, seen?.release.observability),
      ...ifKept.problems.filter((each) => !ifNew || !isOnlyIfKept(each)),
    ],
    checkReady: (ready) => [...checkNotStarved(service, ready), ...checkWasReleased(app, ready)],
    readNewestRevision: (client, timeoutMs) => readNewestRevision(client, refOf(service), timeoutMs),
    readRevisions: (client) => readRevisions(client, refOf(service)),
    keptUrls: revisions && urlsOfPinned(app, [ifKept.atEnd, (ifNew ?? ifKept).atEnd], revisions),
    passesOn: {
      subjectService: {
        name: service.metadata.name,
        hasSink: app.settings.sink !== undefined,
        pinned: pinnedRevisions(ifKept.atEnd),
      },
    },
  };
}

/** New files or secrets may be just what mends a failed release. */
function isOnlyIfKept({ id }: Problem): boolean {
  return id === "failed-release";
}

/** The names that the running template has where the planned template has placeholders for its ConfigMap and its Secret. */
function runningContentNames({ spec, live }: Service): ContentNames {
  return live ? contentNamesIn(withoutBinding(live.spec?.template), withoutBinding(spec.template)) : {};
}
