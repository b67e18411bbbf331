// The annotations that Serving reads on a Service and on its revisions, and the values that its webhook refuses.
import { duration, number, orEmpty, quantity, text, whole, wholeSeconds } from "../../../catalog/config/kinds";
import { Flaw, type Kind } from "../../../catalog/config/section";
import { burstCapacity } from "../../../catalog/config/tables/autoscaler";
import { RESOURCES } from "../../../core/container";
import type { Labels } from "../../../core/objects";
import { invalid, type Problems, unlessNewer } from "../../../core/problems";
import { keysOf } from "../../../core/shapes";
import { pathTo, quote } from "../../../core/text";
import { isUnknown, UNKNOWN } from "../../../core/unknown";
import type { KnativeConfig } from "../../shared/knative-config";
import { checkChoice, neverReady } from "../../shared/field-checks";
import { httpProtocolIn, PROGRESS_DEADLINE, ROLLOUT_DURATION, VISIBILITY_LABEL } from "../render";
import { AUTOSCALING, SCALE_ANNOTATIONS } from "../scale";

export const NETWORKING = "networking.knative.dev";

export const SERVICE_ANNOTATIONS = "metadata.annotations";

const count = whole("int32", { min: 0 });
const anything = text();

/** The annotations of a revision, by their current names. Most have an older name too: `minScale` for `min-scale`. */
export const OF_REVISION: Record<string, Kind> = {
  ...prefixed(AUTOSCALING, {
    class: anything,
    metric: anything,
    "min-scale": count,
    "max-scale": count,
    "initial-scale": whole("int64", { min: 0 }),
    "activation-scale": whole("int32", { min: 2 }),
    target: number({ min: 0.01 }),
    "target-utilization-percentage": number({ min: 1, max: 100 }),
    "target-burst-capacity": burstCapacity,
    window: wholeSeconds({ min: "6s", max: "1h" }),
    "metric-aggregation-algorithm": anything,
    "panic-window-percentage": number({ min: 1, max: 100 }),
    "panic-threshold-percentage": number({ min: 110, max: 1000 }),
    "scale-down-delay": wholeSeconds({ min: "0s", max: "1h" }),
    "scale-to-zero-pod-retention-period": duration({ min: "0s", max: "1h" }),
  }),
  [PROGRESS_DEADLINE]: orEmpty(wholeSeconds({ min: "0s" })),
  "serving.knative.dev/no-gc": anything,
  ...prefixed("queue.sidecar.serving.knative.dev", {
    "resource-percentage": number({ min: 0.1, max: 100 }),
    ...Object.fromEntries(
      RESOURCES.flatMap((resource) => ["request", "limit"].map((side) => [`${resource}-resource-${side}`, quantity])),
    ),
  }),
};

/** The annotations of the Service itself. */
export const OF_SERVICE: Record<string, Kind> = {
  [ROLLOUT_DURATION]: orEmpty(wholeSeconds({ min: "0s" })),
  ...prefixed("serving.knative.dev", { creator: anything, lastModifier: anything }),
  ...prefixed(NETWORKING, {
    "ingress.class": anything,
    "ingress-class": anything,
    "certificate.class": anything,
    "certificate-class": anything,
    disableAutoTLS: anything,
    "disable-auto-tls": anything,
    "disable-external-domain-tls": anything,
    httpOption: anything,
    "http-protocol": anything,
  }),
};

/** The annotations that never had a name in camel case, and those of networking, whose older names are listed above. */
const WITHOUT_CAMEL_CASE = /\/(activation-scale|progress-deadline|no-gc|.*-resource-\w+)$|^networking/;

function prefixed(prefix: string, kinds: Record<string, Kind>): Record<string, Kind> {
  return Object.fromEntries(Object.entries(kinds).map(([name, kind]) => [`${prefix}/${name}`, kind]));
}

/** The names under which Serving reads an annotation, such as `…/min-scale` and `…/minScale`. If both are set, the first wins. */
export function spellingsOf(key: string): string[] {
  const older = key.replace(/-(\w)(?=[^/]*$)/g, (_, letter: string) => letter.toUpperCase());
  return older === key || WITHOUT_CAMEL_CASE.test(key) ? [key] : [key, older];
}

/** The annotations of a Service or of its revisions, as Serving reads them. */
export class Annotations {
  constructor(
    readonly given: Labels = {},
    private readonly place: string,
    readonly kinds: Record<string, Kind>,
  ) {}

  /** The name under which the annotation is set, or undefined. If both its names are set, the one that Serving reads. */
  keyOf(key: string): string | undefined {
    return spellingsOf(key).find((each) => this.given[each] !== undefined);
  }

  /** The annotation's value. It is unknown while the map of annotations is, as that may turn out to have any key. */
  text(key: string): string | undefined {
    return isUnknown(this.given) ? UNKNOWN : this.given[this.keyOf(key) ?? key];
  }

  /** The annotation's value as a number. Undefined where it is absent, unknown or invalid. */
  number(key: string): number | undefined {
    const value = this.read(key);
    return typeof value === "number" ? value : undefined;
  }

  path(key: string): string {
    return pathTo(this.place, this.keyOf(key) ?? key);
  }

  *checkValues(): Problems {
    const isAnyGiven = Object.keys(this.given).some((key) => key.includes(".knative.dev/"));
    for (const [key, { takes }] of isAnyGiven ? Object.entries(this.kinds) : []) {
      const flaw = this.read(key);
      if (!(flaw instanceof Flaw)) continue;
      const { reason, fix = `Use ${takes}.` } = flaw.details;
      yield invalid(this.path(key), `Serving refuses ${quote(this.text(key))}${reason ? `: ${reason}` : ""}`, fix);
    }
  }

  private read(key: string): unknown {
    const given = this.text(key);
    return given === undefined || isUnknown(given) ? undefined : this.kinds[key]?.read(given, { key, minor: Infinity });
  }
}

/** The class of a Service's ingress or of its certificates. Its own annotation wins over Serving's config. */
export function classOf(
  what: "ingress" | "certificate",
  annotations: Labels,
  config: KnativeConfig,
): string | undefined {
  const own = annotations[`${NETWORKING}/${what}.class`] ?? annotations[`${NETWORKING}/${what}-class`];
  return isUnknown(annotations) ? UNKNOWN : own || config.value<string>("network", `${what}-class`);
}

/** The arg that sets an annotation of a revision: `scale.min` for `…/min-scale`, and `podAnnotations` for one that `scale` lacks. */
export function scaleArgFor(key: string): string {
  const arg = keysOf(SCALE_ANNOTATIONS).find((each) =>
    spellingsOf(`${AUTOSCALING}/${SCALE_ANNOTATIONS[each]}`).includes(key),
  );
  return arg ? `scale.${arg}` : "podAnnotations";
}

export function* checkAnnotations(ofService: Annotations, ofRevision: Annotations): Problems {
  yield* ofService.checkValues();
  yield* ofRevision.checkValues();
  for (const key of Object.keys(ofService.given).filter((each) => each.startsWith(AUTOSCALING)))
    yield invalid(
      ofService.path(key),
      "Serving refuses this on the Service, as it belongs to the revision",
      `Move it to ${scaleArgFor(key)}.`,
    );
  for (const key of Object.keys(ofRevision.given).filter((each) => each.startsWith(NETWORKING) && !OF_SERVICE[each])) {
    const fix = key === VISIBILITY_LABEL ? "Use the arg visibility." : "Remove it.";
    const found = invalid(ofRevision.path(key), "Serving knows no such annotation, and refuses it on a revision", fix);
    yield key === VISIBILITY_LABEL ? found : unlessNewer(found);
  }
  const [key, protocol] = httpProtocolIn(ofService.given);
  yield* [...checkChoice(protocol?.toLowerCase(), ofService.path(key), ["enabled", "redirected"], neverReady)].map(
    unlessNewer,
  );
}
