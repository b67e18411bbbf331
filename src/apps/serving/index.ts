// The record of a Knative Service.
import { defineKind } from "../shared/kind";
import type { ServiceSpec } from "../shared/specs";
import { type ServiceSettings, serviceShape } from "./args";
import { checkCanary } from "./canary";
import { dependenciesOfRevisions } from "./dependencies";
import { checkDomains, dependenciesOfDomains, DOMAIN_TYPES, renderDomains } from "./domains";
import { SERVICE_HAND_EDITS } from "./hand-edits";
import { type NamedRevisions, readNamedRevisions } from "./named-revisions";
import { serviceOutputs, type ServiceOutputs } from "./outputs";
import { planService } from "./plan";
import { serviceReadiness } from "./readiness";
import { checkMetrics, observeForRelease, sectionOfStack, type SeenForRelease } from "./release/access";
import { checkSmokeTests, hostLabel } from "./release/args";
import { renderService } from "./render";
import { withRolloutSeconds } from "./rollout";
import { readServiceLinksDefault, withServiceLinks } from "./service-links";
import { checkSink } from "./sink";
import { readSink, type SeenSink, withSinkAddress } from "./sink-address";
import { dependenciesOfSinks } from "./sink-dependencies";
import { CONFIGURABLE_FIELDS, movesOfService, serviceWithoutDefaults } from "./to-args";
import { validateService } from "./validation";
import { checkHosts } from "./validation/hosts";
import { checkOverruled } from "./validation/overruled";
import { checkStart } from "./validation/start";
import { checkTargetsNamed } from "./validation/traffic";

interface Seen {
  revisions: NamedRevisions;
  /** Undefined for a Service without the arg `sink`. */
  sink?: SeenSink;
  /** The value of `enableServiceLinks` for a Service that has lost that arg. */
  serviceLinks?: boolean;
  release: SeenForRelease;
}

export const SERVICE = defineKind<ServiceSettings, ServiceOutputs, ServiceSpec, Seen>({
  className: "KnativeService",
  apiVersion: "serving.knative.dev/v1",
  kind: "Service",
  plural: "services",
  readiness: serviceReadiness,
  shape: serviceShape,
  names: hostLabel,
  plannedPaths: { "canary.tag": "spec.traffic" },
  resolvesSink: true,
  render: (settings, facts, origins) => withRolloutSeconds(renderService(settings, facts, origins), settings),
  validate: validateService,
  checkUnderConfig: (app, config) => [
    ...checkStart(app, config),
    ...checkHosts(app, config),
    ...checkOverruled(app, config),
  ],
  *check(settings, _main, facts, found) {
    yield* checkTargetsNamed(settings);
    yield* checkCanary(settings, found);
    yield* checkSmokeTests(settings, found);
    yield* checkMetrics(settings, sectionOfStack(facts, "observability"));
    yield* checkDomains(settings, found);
    yield* checkSink(settings);
  },
  companions: { types: DOMAIN_TYPES, render: renderDomains },
  podAt: [],
  async observe(app, client) {
    const [revisions, sink, serviceLinks, release] = await Promise.all([
      readNamedRevisions(app, client),
      readSink(app, client),
      readServiceLinksDefault(app, client),
      observeForRelease(app, client),
    ]);
    return {
      seen: { revisions, sink, serviceLinks, release },
      dependencies: [
        ...dependenciesOfRevisions(app, revisions),
        ...dependenciesOfDomains(app),
        ...dependenciesOfSinks(app, revisions),
      ],
    };
  },
  fillIn: (app, seen) => withSinkAddress(app, seen?.sink),
  plan: (app, seen) => planService({ ...app, main: withServiceLinks(app.main, seen?.serviceLinks) }, seen),
  handEdits: SERVICE_HAND_EDITS,
  addressable: true,
  outputs: serviceOutputs,
  moves: movesOfService,
  withoutDefaults: serviceWithoutDefaults,
  configurableFields: CONFIGURABLE_FIELDS,
});
