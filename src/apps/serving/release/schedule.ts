// What one release does and in which order, and the words that announce it. It is pure.
import { counted, listed } from "../../../core/text";
import { hasUnknown, isUnknown } from "../../../core/unknown";
import { ANNOUNCEMENT } from "../../shared/release";
import { shareOf, type Target, trafficIn } from "../held";
import { rolloutSecondsIn } from "../rollout";
import { nextRevisionName } from "../template";
import type { Service, ServiceOnCluster } from "../types";
import type { SeenForRelease } from "./access";
import { type Canary, DEFAULT_MAX_ERROR_PERCENT, DEFAULT_STEP_SECONDS, type SmokeTest } from "./args";
import { hasLivenessProbe } from "./liveness";
import { describeRequest } from "./smoke-tests";

export interface Schedule {
  asksLiveness: boolean;
  smokeTests: SmokeTest[];
  canary: Canary | undefined;
  /** Undefined where the release cannot keep the requests from the revision, as on a first deploy. */
  traffic?: {
    /** Where the requests go during the checks, and after a failure. */
    before: Target[];
    /** The revision that shares the requests with the new one in the steps. */
    stable: string;
    steps: number[];
    stepSeconds: number;
    /** Undefined for steps that are not judged, as they only stand in for Serving's gradual rollout. */
    maxErrorPercent?: number;
  };
}

/** Serving moves the requests gradually only while "latest" has them, so after a release's checks we do that in its place. */
const ROLLOUT_STEPS = [1, 10, 20, 30, 40, 50, 60, 70, 80, 90];

const MOST_TESTS_NAMED = 5;

interface Move {
  before: Target[];
  atEnd: Service;
  /** Whether the program's template is new. */
  isNew: boolean;
  seen: SeenForRelease;
}

export function scheduleOf({ settings, main }: ServiceOnCluster, move: Move | undefined): Schedule {
  const { canary, smokeTests = [] } = settings;
  const checks = { asksLiveness: hasLivenessProbe(main.spec), smokeTests, canary };
  if (!move) return checks;
  const { before, atEnd, isNew, seen } = move;
  const stable = String(before.find(({ percent }) => percent)?.revisionName);
  const newest = isNew && main.live ? nextRevisionName(main, main.live) : main.live?.status?.latestCreatedRevisionName;
  const without = { ...checks, traffic: { before, stable, steps: [], stepSeconds: 0 } };
  if (newest === stable) return without;

  if (canary?.steps) {
    const { steps, stepSeconds = DEFAULT_STEP_SECONDS, maxErrorPercent = DEFAULT_MAX_ERROR_PERCENT } = canary;
    const judged = { steps: steps.filter((step) => step !== 100), stepSeconds, maxErrorPercent };
    return {
      ...checks,
      traffic: { before, stable, ...(judged as Required<Omit<NonNullable<Schedule["traffic"]>, "before" | "stable">>) },
    };
  }
  const ofCluster = seen.network?.data["rollout-duration"] ?? seen.network?.data.rolloutDuration;
  const seconds = rolloutSecondsIn(main.metadata.annotations) ?? Number(ofCluster);
  const movesAll = shareOf(trafficIn(atEnd.spec), newest) === 100;
  if (!movesAll || !(seconds > 0)) return without;
  return { ...checks, traffic: { before, stable, steps: ROLLOUT_STEPS, stepSeconds: seconds / ROLLOUT_STEPS.length } };
}

export function announcementOf({ metadata }: Service, { asksLiveness, smokeTests, traffic }: Schedule): string {
  const requests = smokeTests.map((test) =>
    hasUnknown([test.path, test.method]) || isUnknown(test) ? "one that is not known yet" : describeRequest(test),
  );
  const checks = listed([
    ...(asksLiveness ? ["its liveness probe"] : []),
    ...(requests.length > 0
      ? [`${counted(requests.length, "smoke test")} (${listed(requests, MOST_TESTS_NAMED)})`]
      : []),
  ]);
  const title = `${ANNOUNCEMENT}${metadata.name}:`;
  if (!traffic)
    return checks
      ? `${title} the revision must pass ${checks}. No other revision takes the requests meanwhile, so a failure only fails the update.`
      : `${title} no other revision serves, so there are no steps.`;

  const { stable, steps, stepSeconds, maxErrorPercent } = traffic;
  const sentences = checks ? [`The newest revision must pass ${checks} while the traffic stays as it is.`] : [];
  if (hasUnknown(traffic)) sentences.push("It goes through steps that are not known yet.");
  else if (steps.length > 0 && maxErrorPercent === undefined)
    sentences.push(`It then gets all requests over ${inTime(steps.length * stepSeconds)}.`);
  else if (steps.length > 0)
    sentences.push(
      `${checks ? "It then" : "The newest revision"} gets ${listed(steps.map((step) => `${step}%`))} of the requests for ${inTime(stepSeconds)}${steps.length > 1 ? ` each, ${inTime(steps.length * stepSeconds)} in all` : ""}, and then 100%.`,
      `The traffic goes back to ${stable} if the share of failed requests is more than ${counted(Number(maxErrorPercent), "percentage point")} above that revision's.`,
    );
  return [title, ...(sentences.length > 0 ? sentences : ["The newest revision gets its requests once it is ready."])]
    .join(" ")
    .replace(/: The /, ": the ");
}

function inTime(seconds: number): string {
  const whole = Math.round(seconds);
  return whole >= 120 && whole % 60 === 0 ? `${whole / 60} min` : `${whole} s`;
}
