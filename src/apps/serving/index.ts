// The record of a Knative Service.
import { SECOND } from "../../catalog/config/go-values";
import { defineKind } from "../shared/kind";
import { checkContents, textsOf, withSecretEnv } from "../pod/contents";
import { hostLabel, type ServiceSettings, serviceShape } from "./args";
import { asStored, withDefaultsRepeated } from "./as-stored";
import { checkCanary, withRelease } from "./canary";
import { checkDomains, DOMAIN_TYPES, inspectDomains, renderDomains } from "./domains";
import { type ServiceOutputs, serviceOutputs } from "./outputs";
import { serviceReadiness } from "./readiness";
import { renderService, ROLLOUT_DURATION } from "./render";
import { inspectRevisions } from "./revisions";
import { checkRevisionName } from "./template";
import { movesOfService, serviceWithoutDefaults } from "./to-args";
import { validateService } from "./validation";
import { Annotations, OF_SERVICE, SERVICE_ANNOTATIONS } from "./validation/annotations";
import { checkTargetsNamed } from "./validation/traffic";

export const SERVICE = defineKind<ServiceSettings, ServiceOutputs>({
  className: "KnativeService",
  apiVersion: "serving.knative.dev/v1",
  kind: "Service",
  plural: "services",
  shape: serviceShape,
  names: hostLabel,
  readiness: serviceReadiness,
  render: renderService,
  validate: validateService,
  complete(rendered, context, settings) {
    const { live } = context;
    const own = withSecretEnv(asStored(rendered, live, settings), context);
    return withDefaultsRepeated(withRelease(own, settings.canary, context), live);
  },
  *check(settings, own, context, found) {
    yield* checkTargetsNamed(settings);
    yield* checkCanary(settings, context, found);
    yield* checkDomains(settings, found);
    yield* checkContents(own, context);
    yield* checkRevisionName(own, context.live);
  },
  texts: textsOf,
  rolloutSeconds: ({ metadata }) =>
    (new Annotations(metadata.annotations, SERVICE_ANNOTATIONS, OF_SERVICE).number(ROLLOUT_DURATION) ?? 0) / SECOND,
  hasRevisions: true,
  companions: { types: DOMAIN_TYPES, render: renderDomains },
  async inspect(inspection) {
    const [domains, { dependencies, problems }] = [inspectDomains(inspection), await inspectRevisions(inspection)];
    return {
      ...domains,
      dependencies: [...dependencies, ...domains.dependencies],
      problems: [...problems, ...domains.problems],
    };
  },
  moves: movesOfService,
  withoutDefaults: serviceWithoutDefaults,
  addressable: true,
  outputs: serviceOutputs,
});
