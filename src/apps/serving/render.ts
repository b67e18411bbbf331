// Renders a Service's object from its args.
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
import type { TrafficTarget } from "../shared/specs";
import { podFields, type ServiceSettings, Visibility } from "./args";
import { conformService } from "./fields";
import { withPorts } from "./ports";
import { renderScale } from "./scale";
import { withSink } from "./sink";

export const VISIBILITY_LABEL = "networking.knative.dev/visibility";
export const HTTP_PROTOCOL = "networking.knative.dev/http-protocol";
/** The older name of `HTTP_PROTOCOL`. */
const HTTP_OPTION = "networking.knative.dev/httpOption";
export const ROLLOUT_DURATION = "serving.knative.dev/rollout-duration";
export const PROGRESS_DEADLINE = "serving.knative.dev/progress-deadline";

export const TEMPLATE_ANNOTATIONS = "spec.template.metadata.annotations";

export function renderService(settings: ServiceSettings, facts: AppFacts, origins: Origins): Draft {
  const { visibility = Visibility.External } = settings;
  const volumes = new Volumes(origins, facts);
  const fromTypedArgs = renderTypedSpec(settings, origins, volumes);
  const problems = [...volumes.problems];
  const withRawSpec = mergeRawSpec(fromTypedArgs, settings.spec, origins, problems);
  const fieldProblems: Problem[] = [];
  const spec = conformService(withSink(withPorts(withRawSpec), settings, origins, problems), fieldProblems);
  return {
    labels: visibility === Visibility.External ? undefined : { [VISIBILITY_LABEL]: visibility },
    annotations: renderAnnotations(settings, origins),
    spec,
    contents: volumes.contents,
    problems: [...problems, ...origins.inArgs(fieldProblems)],
  };
}

/** The spec from every arg but the raw `spec`. */
function renderTypedSpec(settings: ServiceSettings, origins: Origins, volumes: Volumes): Data {
  const pod = pick(settings, keysOf(podFields));
  origins.copied(POD, "", pod);
  origins.copied(pathTo(POD, "securityContext"), "podSecurityContext", settings.podSecurityContext);
  origins.derived(pathTo(POD, "containers"), "sidecars");
  if (settings.initContainers) origins.derived(pathTo(POD, "initContainers"), "initContainers");
  return tidy({
    template: {
      metadata: renderTemplateMetadata(settings, origins),
      spec: { ...pod, securityContext: settings.podSecurityContext, ...renderContainers(settings, origins, volumes) },
    },
    traffic: renderTraffic(settings, origins),
  });
}

/** The annotations of the Service itself. A change of these makes no revision. */
function renderAnnotations({ redirectHttp, rolloutSeconds }: ServiceSettings, origins: Origins): Labels | undefined {
  origins.derived(pathTo("metadata.annotations", HTTP_PROTOCOL), "redirectHttp");
  origins.derived(pathTo("metadata.annotations", ROLLOUT_DURATION), "rolloutSeconds");
  const annotations = tidy({
    [HTTP_PROTOCOL]: httpProtocolFor(redirectHttp),
    [ROLLOUT_DURATION]: inSeconds(rolloutSeconds),
  }) as Labels;
  return Object.keys(annotations).length > 0 ? annotations : undefined;
}

function httpProtocolFor(redirectHttp: boolean | Unknown | undefined): string | undefined {
  if (redirectHttp === undefined) return undefined;
  if (isUnknown(redirectHttp)) return UNKNOWN;
  return redirectHttp ? "redirected" : "enabled";
}

/** The annotation that says whether plain HTTP is redirected. If both its names are set, Serving reads the older name. */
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

function renderTraffic({ traffic }: ServiceSettings, origins: Origins): TrafficTarget[] | undefined {
  const targets = traffic?.map(({ latest, revision, ...rest }, index) => {
    origins.derived(pathTo("spec.traffic", index, "revisionName"), pathTo("traffic", index, "revision"));
    return { ...rest, latestRevision: latest, revisionName: revision };
  });
  origins.copied("spec.traffic", "traffic", traffic);
  return targets;
}
