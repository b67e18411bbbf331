// The record of a Knative Service.
import { SECOND } from "../../../catalog/config/go-values";
import { CHECKS } from "../../../core/checks";
import type { ServingConfig } from "../../../core/component";
import { sameData } from "../../../core/data";
import { type AppContext, defineKind, type Inspection, type PlannedObject } from "../../kind";
import { hostLabel, serviceShape } from "./args";
import { checkCanary, withRelease } from "./canary";
import { checkContents, textsOf, withSecretEnv } from "./contents";
import { checkDomains, DOMAIN_TYPES, inspectDomains, renderDomains } from "./domains";
import { serviceOutputs } from "./outputs";
import { serviceReadiness } from "./readiness";
import { renderService, ROLLOUT_DURATION } from "./render";
import { inspectRevisions } from "./revisions";
import { changesTemplate, checkRevisionName } from "./template";
import { judgeService } from "./verdict";
import { Annotations, OF_SERVICE, SERVICE_ANNOTATIONS } from "./verdict/annotations";
import { readServingConfig, Rules } from "./verdict/config";
import { checkTargetsNamed } from "./verdict/traffic";

export const SERVICE = defineKind({
  className: "KnativeService",
  apiVersion: "serving.knative.dev/v1",
  kind: "Service",
  plural: "services",
  shape: serviceShape,
  names: hostLabel,
  readiness: serviceReadiness,
  render: renderService,
  judge: (own, { servingConfig, clusterConfig }) =>
    judgeService(own, new Rules(servingConfig ?? clusterConfig, servingConfig === undefined)),
  complete: (own, context, { canary }) => withRelease(withSecretEnv(own, context), canary, context),
  *check(settings, own, context, found) {
    yield* checkTargetsNamed(settings);
    yield* checkCanary(settings, context, found);
    yield* checkDomains(settings, found);
    yield* checkContents(own, context);
    yield* checkRevisionName(own, context.live ?? undefined);
  },
  texts: textsOf,
  rolloutSeconds: ({ metadata }) =>
    (new Annotations(metadata.annotations, SERVICE_ANNOTATIONS, OF_SERVICE).number(ROLLOUT_DURATION) ?? 0) / SECOND,
  unknownInPreview: (own, context) => (awaitsConfig(own, context) ? ["template"] : []),
  companions: { types: DOMAIN_TYPES, render: renderDomains },
  async inspect(inspection) {
    const domains = inspectDomains(inspection);
    const [{ needs, problems }, clusterConfig] = await Promise.all([
      inspectRevisions(inspection),
      configIfWanted(inspection),
    ]);
    return {
      ...domains,
      needs: [...needs, ...domains.needs],
      problems: [...problems, ...domains.problems],
      context: { live: inspection.before[0] ?? null, clusterConfig },
    };
  },
  addressable: true,
  outputs: serviceOutputs,
});

/** The provider tries a known spec on the cluster, whose webhook refuses it until this update has changed Serving's config. */
function awaitsConfig(own: PlannedObject, { servingConfig, liveServingConfig }: AppContext): boolean {
  const refusalsUnder = (config?: ServingConfig): number =>
    judgeService(own, new Rules(config)).filter(({ id }) => CHECKS[id].level === "error").length;
  return (
    liveServingConfig !== undefined &&
    !sameData(liveServingConfig, servingConfig) &&
    refusalsUnder(liveServingConfig) > refusalsUnder(servingConfig)
  );
}

/** A template that runs is not judged again, as a limit that was lowered since does not stop it. */
async function configIfWanted({ client, plan, before: [live] }: Inspection): Promise<ServingConfig | undefined> {
  const [own] = plan.objects;
  if (plan.context.servingConfig || (live && !changesTemplate(own, live))) return undefined;
  const rules = new Rules(undefined);
  // The traffic of a canary may not be known yet, and no config bears on it.
  judgeService({ ...own, spec: { template: own.spec.template } }, rules);
  return rules.wereAsked ? readServingConfig(client) : undefined;
}
