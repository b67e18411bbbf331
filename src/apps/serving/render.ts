// A Service's object, from its args.
import { type Data, pick, tidy } from "../../core/data";
import type { Labels } from "../../core/objects";
import type { Problem } from "../../core/problems";
import { keysOf } from "../../core/shapes";
import { pathTo } from "../../core/text";
import { isUnknown, type Unknown, UNKNOWN } from "../../core/unknown";
import { POD, renderContainers } from "../pod/containers";
import { mergeRawSpec } from "../pod/raw-spec";
import { Volumes } from "../pod/volumes";
import type { AppFacts } from "../shared/app";
import type { Draft } from "../shared/kind";
import type { Origins } from "../shared/origins";
import { podFields, type ServiceSettings, Visibility } from "./args";
import { conformService } from "./fields";
import { withPorts } from "./ports";
import { renderScale } from "./scale";

export const VISIBILITY_LABEL = "networking.knative.dev/visibility";
export const HTTP_PROTOCOL = "networking.knative.dev/http-protocol";
const HTTP_OPTION = "networking.knative.dev/httpOption";
export const ROLLOUT_DURATION = "serving.knative.dev/rollout-duration";
export const PROGRESS_DEADLINE = "serving.knative.dev/progress-deadline";

export const TEMPLATE_ANNOTATIONS = "spec.template.metadata.annotations";

export function renderService(settings: ServiceSettings, facts: AppFacts, origins: Origins): Draft {
  const { visibility = Visibility.External, redirectHttp } = settings;
  const volumes = new Volumes(origins, facts);
  const pod = pick(settings, keysOf(podFields));
  origins.copied(POD, "", pod);
  origins.copied(pathTo(POD, "securityContext"), "podSecurityContext", settings.podSecurityContext);
  origins.derived(pathTo(POD, "containers"), "sidecars");
  if (settings.initContainers) origins.derived(pathTo(POD, "initContainers"), "initContainers");
  const typed = tidy({
    template: {
      metadata: renderTemplateMetadata(settings, origins),
      spec: { ...pod, securityContext: settings.podSecurityContext, ...renderContainers(settings, origins, volumes) },
    },
    traffic: renderTraffic(settings, origins),
  });
  const problems = [...volumes.problems];
  const ofFields: Problem[] = [];
  const spec = conformService(withPorts(mergeRawSpec(typed, settings.spec, origins, problems)), ofFields);

  origins.derived(pathTo("metadata.annotations", HTTP_PROTOCOL), "redirectHttp");
  origins.derived(pathTo("metadata.annotations", ROLLOUT_DURATION), "rolloutSeconds");
  const protocol = isUnknown(redirectHttp) ? UNKNOWN : redirectHttp ? "redirected" : "enabled";
  const annotations = tidy({
    [HTTP_PROTOCOL]: redirectHttp === undefined ? undefined : protocol,
    [ROLLOUT_DURATION]: inSeconds(settings.rolloutSeconds),
  }) as Labels;
  return {
    labels: visibility === Visibility.External ? undefined : { [VISIBILITY_LABEL]: visibility },
    annotations: Object.keys(annotations).length > 0 ? annotations : undefined,
    spec,
    contents: volumes.contents,
    problems: [...problems, ...origins.inArgs(ofFields)],
  };
}

/** The annotation that says whether plain HTTP is redirected. Its older spelling wins. */
export function httpProtocolIn(annotations: Labels = {}): [key: string, value: string | undefined] {
  const key = annotations[HTTP_OPTION] === undefined ? HTTP_PROTOCOL : HTTP_OPTION;
  return [key, isUnknown(annotations) ? UNKNOWN : annotations[key]];
}

function inSeconds(count: number | Unknown | undefined): string | undefined {
  return count === undefined ? undefined : `${count}s`;
}

function renderTemplateMetadata(settings: ServiceSettings, origins: Origins): Data {
  const { revisionName: name, podLabels: labels, podAnnotations } = settings;
  const annotations = {
    ...renderScale(settings.scale, TEMPLATE_ANNOTATIONS, origins),
    [PROGRESS_DEADLINE]: inSeconds(settings.progressDeadlineSeconds),
    ...podAnnotations,
  };
  origins.derived("spec.template.metadata.name", "revisionName");
  origins.derived(pathTo(TEMPLATE_ANNOTATIONS, PROGRESS_DEADLINE), "progressDeadlineSeconds");
  origins.copied("spec.template.metadata.labels", "podLabels", labels);
  origins.copied(TEMPLATE_ANNOTATIONS, "podAnnotations", podAnnotations);
  return { name, labels, annotations };
}

function renderTraffic({ traffic }: ServiceSettings, origins: Origins): Data[] | undefined {
  const targets = traffic?.map(({ latest, revision, ...rest }, index) => {
    origins.derived(pathTo("spec.traffic", index, "revisionName"), pathTo("traffic", index, "revision"));
    return { ...rest, latestRevision: latest, revisionName: revision };
  });
  origins.copied("spec.traffic", "traffic", traffic);
  return targets;
}
