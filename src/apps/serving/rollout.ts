// Serving's own gradual rollout, which moves the requests to a new revision over the time in `rollout-duration`.
import { SECOND } from "../../catalog/config/go-values";
import { overlay } from "../../core/merge";
import type { Labels } from "../../core/objects";
import type { Draft } from "../shared/kind";
import type { ServiceSettings } from "./args";
import { ROLLOUT_DURATION } from "./render";
import { Annotations, OF_SERVICE, SERVICE_ANNOTATIONS } from "./validation/annotations";

/**
 * Adds the rollout's duration to the draft, so that the readiness wait allows for it. The duration is read from the
 * annotation, as the arg `annotations` can set that just as the arg `rolloutSeconds` does.
 */
export function withRolloutSeconds(draft: Draft, settings: ServiceSettings): Draft {
  return { ...draft, rolloutSeconds: rolloutSecondsIn(overlay(draft.annotations, settings.annotations)) ?? 0 };
}

/** Undefined where the Service leaves the duration to Serving's config. */
export function rolloutSecondsIn(annotations: Labels | undefined): number | undefined {
  const duration = new Annotations(annotations, SERVICE_ANNOTATIONS, OF_SERVICE).number(ROLLOUT_DURATION);
  return duration === undefined ? undefined : duration / SECOND;
}
