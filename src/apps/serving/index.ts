// The record of a Knative Service.
import { SECOND } from "../../catalog/config/go-values";
import type { Data } from "../../core/data";
import { overlay } from "../../core/merge";
import type { Labels } from "../../core/objects";
import { defineKind } from "../shared/kind";
import { hostLabel, type ServiceSettings, serviceShape } from "./args";
import { checkCanary } from "./canary";
import { checkDomains, dependenciesOfDomains, DOMAIN_TYPES, renderDomains } from "./domains";
import { serviceOutputs, type ServiceOutputs } from "./outputs";
import { planService } from "./plan";
import { serviceReadiness } from "./readiness";
import { renderService, ROLLOUT_DURATION } from "./render";
import { dependenciesOfRevisions, readRevisions, type Revisions } from "./revisions";
import { movesOfService, serviceWithoutDefaults } from "./to-args";
import { validateService } from "./validation";
import { Annotations, OF_SERVICE, SERVICE_ANNOTATIONS } from "./validation/annotations";
import { checkTargetsNamed } from "./validation/traffic";

export const SERVICE = defineKind<ServiceSettings, ServiceOutputs, Data, Revisions>({
  className: "KnativeService",
  apiVersion: "serving.knative.dev/v1",
  kind: "Service",
  plural: "services",
  readiness: serviceReadiness,
  shape: serviceShape,
  names: hostLabel,
  render(settings, facts, origins) {
    const draft = renderService(settings, facts, origins);
    return { ...draft, rolloutSeconds: rolloutSecondsIn(overlay(draft.annotations, settings.annotations)) };
  },
  validate: validateService,
  *check(settings, _main, _facts, found) {
    yield* checkTargetsNamed(settings);
    yield* checkCanary(settings, found);
    yield* checkDomains(settings, found);
  },
  companions: { types: DOMAIN_TYPES, render: renderDomains },
  podAt: [],
  async observe(app, client) {
    const revisions = await readRevisions(app, client);
    return {
      seen: revisions,
      dependencies: [...dependenciesOfRevisions(app, revisions), ...dependenciesOfDomains(app)],
    };
  },
  plan: planService,
  addressable: true,
  outputs: serviceOutputs,
  moves: movesOfService,
  withoutDefaults: serviceWithoutDefaults,
});

/** Serving's `rollout-duration`, which the arg `rolloutSeconds` or the user's own annotations may set. */
function rolloutSecondsIn(annotations: Labels | undefined): number {
  return (new Annotations(annotations, SERVICE_ANNOTATIONS, OF_SERVICE).number(ROLLOUT_DURATION) ?? 0) / SECOND;
}
