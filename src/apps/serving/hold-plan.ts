// What an update does about traffic that a person has set. held.ts tells whether there is any.
//
//   The update                                     What happens
//   asks for the traffic that the person has set   The hold ends
//   makes no revision                              The traffic is left alone, with a warning
//   makes a revision, and has `canary`             The held revision becomes the stable one, and the hold ends
//   makes a revision that the hold would starve    It is refused
import { at, entriesOf, tidy } from "../../core/data";
import { isOurField } from "../../core/managed-fields";
import { ANNOTATIONS } from "../../core/ownership";
import { problem, type Problem } from "../../core/problems";
import { hasUnknown, isUnknown } from "../../core/unknown";
import { withoutBinding } from "../pod/binding";
import { isZero } from "../shared/stored";
import type { ServiceSettings } from "./args";
import { hasCanaryTraffic, stableRevision } from "./canary";
import {
  addedTags,
  ALL_TO_LATEST,
  describeTraffic,
  fulfils,
  isHeld,
  isSameTraffic,
  lastWritten,
  noteIn,
  shareOf,
  type Target,
  trafficIn,
  withTrafficLeft,
  withTrafficNoted,
} from "./held";
import { digestOfFields, type MakesRevision, nextRevisionName } from "./template";
import type { LiveService, Service } from "./types";

interface Update {
  /** The Service as the program has it. */
  service: Service;
  /** The same with the traffic that is planned for it where nothing is held. */
  planned: Service;
  canary: ServiceSettings["canary"];
  makesRevision: MakesRevision;
}

/** `main` has `ignoreChanges` if the update leaves the traffic alone. */
export function planHold(update: Update): { main: Service; problems: Problem[] } {
  const { service, planned, canary } = update;
  const { live } = service;
  if (!live || !isHeld(live) || takesOver(update, live)) return { main: withoutHold(update), problems: [] };

  const makesRevision = update.makesRevision || dropsFields(service, live);
  if (update.makesRevision && canary) return { main: withTrafficNoted(planned), problems: [endsHold(service, live)] };

  const isCanarys = hasCanaryTraffic(live) && service.spec.traffic === undefined;
  const digest = isCanarys && { [ANNOTATIONS.template]: digestOfFields(service.spec.template) };
  const metadata = { ...service.metadata, annotations: { ...service.metadata.annotations, ...digest } };
  const isRefused = makesRevision && starves(service, live, nextRevisionName(service, live));
  return {
    main: withTrafficLeft({ ...service, metadata }, live, trafficToResume(update, live)),
    problems: [isRefused ? starved(service, live, "the revision that this update makes") : leftAlone(service, live)],
  };
}

/** For the Service once it is ready. The traffic may have been set during the update, or the revision was not foreseen. */
export function checkNotStarved(service: Service, written: LiveService): Problem[] {
  const newest = written.status?.latestCreatedRevisionName;
  const isNew = newest !== service.live?.status?.latestCreatedRevisionName;
  const asked = { ...service, spec: { traffic: lastWritten(written) } };
  return isNew && isHeld(written) && starves(asked, written, newest) ? [starved(service, written, `${newest}`)] : [];
}

/** Whether the program adopts the Service and says where its requests go, or now asks for what the person has set. */
function takesOver({ service, canary }: Update, live: LiveService): boolean {
  const hasOwnTraffic = service.spec.traffic !== undefined;
  if (!live.metadata.annotations?.[ANNOTATIONS.owner] && (hasOwnTraffic || canary)) return true;
  if (isUnknown(service.spec) || hasUnknown(service.spec.traffic)) return false;
  const asked = canary?.percent === undefined ? trafficIn(service.spec) : lastCanaryAt(canary, live);
  return asked !== undefined && fulfils(trafficIn(live.spec), asked);
}

/** The canary of our last write, with the share that the program has now. */
function lastCanaryAt({ percent, tag }: NonNullable<Update["canary"]>, live: LiveService): Target[] | undefined {
  const [stable, newest] = noteIn(live) ?? [];
  if (!stable?.revisionName || !hasCanaryTraffic(live) || typeof percent !== "number") return undefined;
  const toNewest = percent || tag ? [tidy({ revisionName: newest?.revisionName, percent, tag })] : [];
  return [{ revisionName: stable.revisionName, percent: 100 - percent }, ...toNewest];
}

/**
 * What `resume` is to write. Undefined keeps the note. It follows the program's `traffic`, and a canary's share downwards
 * only, as a revision that is kept from the requests may not have passed its checks.
 */
function trafficToResume({ service, planned, canary }: Update, live: LiveService): Target[] | undefined {
  if (service.spec.traffic !== undefined) return trafficIn(service.spec);
  const last = lastWritten(live);
  if (!last) return canary && trafficIn(planned.spec);
  const edited = canary && lastCanaryAt(canary, live);
  return edited && Number(edited[0]?.percent) > Number(last[0]?.percent) ? edited : undefined;
}

function withoutHold({ planned, makesRevision }: Update): Service {
  const { live, spec } = planned;
  if (!live || makesRevision !== false || isHeld(live) || isUnknown(spec) || hasUnknown(spec.traffic))
    return withTrafficNoted(planned);
  const asked = trafficIn(spec);
  const last = lastWritten(live) ?? ALL_TO_LATEST;
  if (!isSameTraffic(last, asked)) return withTrafficNoted(planned);

  // The traffic stays as we last wrote it. Each of the cases below keeps the preview of an unchanged program empty.
  const noted = noteIn(live);
  if (addedTags(live).length > 0) return withTrafficLeft(planned, live, noted ?? (spec.traffic && asked));
  if (!noted) return live.metadata.annotations?.[ANNOTATIONS.owner] ? planned : withTrafficNoted(planned);
  const wasSpeltOut = noted.length > 0 && spec.traffic === undefined;
  const traffic = [{ latestRevision: true, percent: 100 }];
  return withTrafficNoted(wasSpeltOut ? { ...planned, spec: { ...spec, traffic } } : planned);
}

/** The fields of a container that Serving never fills in. */
const WITHOUT_DEFAULT = ["args", "command", "env", "envFrom", "livenessProbe", "startupProbe", "volumeMounts"];

/** The removals from the template that can be told without a digest, for which see `changesTemplate`. */
function dropsFields({ spec }: Service, live: LiveService): boolean {
  const planned = withoutBinding(spec.template);
  const stored = withoutBinding(live.spec?.template);
  if (hasUnknown(planned)) return false;
  const dropsOwnKey = [["metadata", "annotations"], ["metadata", "labels"], ["spec"]].some((path) =>
    Object.entries(at(stored, ...path) ?? {}).some(
      ([key, value]) =>
        !isZero(value) &&
        at(planned, ...path, key) === undefined &&
        // Serving may fill in the same timeout again.
        key !== "timeoutSeconds" &&
        isOurField(live.metadata, ["spec", "template", ...path, key]),
    ),
  );
  const containers = entriesOf(at(planned, "spec", "containers"));
  const dropsFromContainer = entriesOf(at(stored, "spec", "containers")).some((container, index) =>
    WITHOUT_DEFAULT.some((field) => !isZero(container[field]) && isZero(containers[index]?.[field])),
  );
  return dropsOwnKey || dropsFromContainer;
}

/** Whether the held traffic gives the newest revision, which has this name, less than the program asks for. */
function starves({ spec }: Service, live: LiveService, newest: string | undefined): boolean {
  if (isUnknown(spec) || hasUnknown(spec.traffic)) return false;
  return shareOf(trafficIn(live.spec), newest) < shareOf(trafficIn(spec), newest);
}

function heldTraffic({ metadata }: Service, live: LiveService, rest: string, fix: string): Problem {
  const cause = `the traffic of ${metadata.name} was set by hand, and is held at ${describeTraffic(trafficIn(live.spec))}${rest}`;
  return problem("held-traffic", { path: "traffic", cause, fix, subject: metadata.name });
}

function resumeCommand({ metadata }: Service): string {
  return `knative-stack resume ${metadata.name} -n ${metadata.namespace}`;
}

function leftAlone(service: Service, live: LiveService): Problem {
  const fix = `An update that makes no revision leaves it so. To end the hold, release a new revision with canary, or run: ${resumeCommand(service)}`;
  return { ...heldTraffic(service, live, "", fix), circumstances: ["nothing-starved"] };
}

function endsHold(service: Service, live: LiveService): Problem {
  const fix = `This update's canary ends the hold, with ${stableRevision(live)} as its stable revision.`;
  return { ...heldTraffic(service, live, "", fix), circumstances: ["nothing-starved"] };
}

function starved(service: Service, live: LiveService, revision: string): Problem {
  const inPlaceOfTraffic = service.spec.traffic ? " in place of traffic" : "";
  const fix = [
    `Release beside the held revision with canary${inPlaceOfTraffic}, such as canary: { percent: 10 }, which ends the hold.`,
    `Or first hand the traffic back to the program: ${resumeCommand(service)}`,
    'If another tool runs the traffic, such as Flagger, add skipChecks: ["held-traffic"].',
  ].join("\n");
  return heldTraffic(service, live, `, so ${revision} does not get the requests that the program asks for`, fix);
}
