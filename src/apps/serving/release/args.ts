// The args that say how a new revision is released: `canary` and `smokeTests`.
import type * as pulumi from "@pulumi/pulumi";
import { z } from "zod";
import { entriesOf, knownEntries } from "../../../core/data";
import { checkRequired, invalid, problem, type Problem, type Problems } from "../../../core/problems";
import * as is from "../../../core/shapes";
import { fields, input, inputObject, type Of } from "../../../core/shapes";
import { pathTo } from "../../../core/text";
import { hasUnknown, isUnknown, UNKNOWN } from "../../../core/unknown";
import { DOT_SEGMENT, UNPROXIED_HEADER } from "../../../kube/pod-proxy";

/**
 * Tries the newest revision on a share of the requests, while the revision that served before gets the rest. Set either
 * `steps`, for a release that `up` carries out and judges, or `percent`, for a share that you change yourself.
 */
export interface CanaryArgs {
  /**
   * The shares of the requests, in percent, that each new revision gets one after the other. It then gets all requests.
   * If it fails more requests than the stable revision does, the traffic goes back at once and `up` fails.
   *
   * A request has failed if its status is 500 or above. The counts come from Serving's request metrics, which must have
   * the protocol `prometheus`. A revision that gets too few requests for a verdict is released with a warning.
   *
   * @example
   * steps: [5, 25, 50]
   */
  readonly steps?: pulumi.Input<pulumi.Input<number>[]>;
  /** How long each of the `steps` lasts. Default: `60`. */
  readonly stepSeconds?: pulumi.Input<number>;
  /**
   * How much more of its requests the new revision may fail in a step than the stable revision does, in percentage
   * points. So an outage that hits both revisions alike does not count against the new one. Default: `1`.
   */
  readonly maxErrorPercent?: pulumi.Input<number>;
  /** The newest revision's share of the requests, in percent. Raise it to widen the canary, or set it to 0 to abort. */
  readonly percent?: pulumi.Input<number>;
  /**
   * Gives the newest revision a URL of its own, which is in the output `tagUrls`. With `percent: 0`, only requests to
   * that URL reach the revision.
   */
  readonly tag?: pulumi.Input<string>;
}

/** The methods that a smoke test may use. Neither changes anything. */
export const SmokeTestMethod = {
  Get: "GET",
  Head: "HEAD",
} as const;
export type SmokeTestMethod = (typeof SmokeTestMethod)[keyof typeof SmokeTestMethod];

/** A request that a new revision must answer well before it gets any user's request. */
export interface SmokeTestArgs {
  /** The path to ask for, with its query, such as `/api/items?limit=1`. */
  readonly path: pulumi.Input<string>;
  /** The request's method. Default: `"GET"`. */
  readonly method?: pulumi.Input<SmokeTestMethod>;
  /**
   * The request's headers. No message shows their values. The request passes through the API server, which keeps
   * `Authorization` and `Host` for itself, so send a token in another header or in a cookie.
   */
  readonly headers?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /** The status that the answer must have. A redirect is not followed. Default: any from 200 to 299. */
  readonly status?: pulumi.Input<number>;
  /** A text that the first 4 MiB of the answer's body must contain. Default: any body will do. */
  readonly contains?: pulumi.Input<string>;
}

export const DEFAULT_STEP_SECONDS = 60;
export const DEFAULT_MAX_ERROR_PERCENT = 1;

/** A Service's name or a tag. Each becomes part of the name of a Kubernetes Service, which must start with a letter. */
export const hostLabel = is.matching(
  `(?=[a-z])${is.LABEL}`,
  "a name of at most 63 lower-case letters, digits and dashes that starts with a letter",
);

export const share = { percent: input(is.whole(0, 100)), tag: input(hostLabel) };

const canary = fields({
  steps: inputObject(z.array(input(is.whole(1, 100)), { error: "a list" }), [UNKNOWN]),
  stepSeconds: input(is.whole(5, 86_400)),
  maxErrorPercent: input(z.number({ error: "a number from 0 to 100" }).min(0).max(100)),
  ...share,
} satisfies Of<CanaryArgs>);

const smokeTest = fields({
  path: input(is.matching("/[^#]*", "a path that starts with / and has no #, such as /healthz")),
  method: input(z.enum(SmokeTestMethod)),
  headers: is.mapOf(
    is.scalarText(is.matching("[\\t\\x20-\\x7e]*", "one line of ASCII text")),
    is.matching("[\\w!#$%&'*+.^`|~-]+", "the name of a header, such as X-Api-Key"),
  ),
  status: input(is.whole(200, 599)),
  contains: is.text,
} satisfies Of<SmokeTestArgs>);

export const releaseFields = { canary: inputObject(canary), smokeTests: is.listOf(inputObject(smokeTest)) };

export type Canary = z.output<typeof canary>;
export type SmokeTest = z.output<typeof smokeTest>;

export interface ReleaseSettings {
  canary?: Canary;
  smokeTests?: SmokeTest[];
}

export function* checkCanarySteps(canary: Canary, found: Problem[]): Problems {
  const { steps, percent } = canary;
  if (!steps) {
    const fix = "Set steps, such as [5, 25, 50], or the newest revision's share, from 0 to 100.";
    const lacksSteps = !found.some(({ path }) => path.startsWith("canary.steps"));
    if (lacksSteps) yield* checkRequired("canary.percent", percent, fix, found);
    for (const arg of ["stepSeconds", "maxErrorPercent"] as const)
      if (lacksSteps && canary[arg] !== undefined)
        yield invalid(
          `canary.${arg}`,
          "this has an effect only beside steps",
          "Use steps in place of percent, or remove it.",
        );
    return;
  }
  if (percent !== undefined)
    yield invalid("canary.percent", "steps moves the traffic by itself", "Keep one of steps and percent.");
  if (hasUnknown(steps)) return;
  const isRising = steps.every((step, index) => index === 0 || Number(step) > Number(steps[index - 1]));
  if (!isRising || !steps.some((step) => Number(step) < 100)) {
    const cause = isRising
      ? "no step leaves the stable revision any requests to compare with"
      : "the shares do not rise";
    const fix = "Give rising shares below 100, such as [5, 25, 50]. The revision then gets all requests.";
    yield problem("traffic-split", { path: "canary.steps", cause, fix });
  }
}

export function* checkSmokeTests({ smokeTests }: ReleaseSettings, found: Problem[]): Problems {
  for (const [index, test] of (entriesOf(smokeTests) as SmokeTest[]).entries()) {
    if (isUnknown(test)) continue;
    const at = (...keys: string[]): string => pathTo("smokeTests", index, ...keys);
    yield* checkRequired(at("path"), test.path, "Set the path to ask for, such as /healthz.", found);
    if (DOT_SEGMENT.test(test.path ?? ""))
      yield invalid(at("path"), "the path has the segment . or ..", "Write the path without it.");
    if (test.method === "HEAD" && test.contains !== undefined)
      yield invalid(at("contains"), "the answer to a HEAD request has no body", "Use GET, or remove contains.");
    for (const [name] of knownEntries(test.headers).filter(([each]) => UNPROXIED_HEADER.test(each))) {
      const cause = "a smoke test passes through the API server, which keeps this header for itself";
      const fix =
        "Use another header or a cookie, or test a path that does without it, such as by expecting the status 401.";
      yield invalid(at("headers", name), cause, fix);
    }
  }
}
