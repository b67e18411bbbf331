// Validates a Service as Serving's webhook does, without a cluster. The problems have the paths of the rendered object, not of the args.
import { isSubdomain } from "../../../catalog/config/kubernetes";
import { invalid, type Problem, type Problems } from "../../../core/problems";
import { pathTo, quote } from "../../../core/text";
import { POD } from "../../pod/containers";
import type { AppObject } from "../../shared/app";
import { checkRange, checkUnique, ignored, isSet, known } from "../../shared/field-checks";
import type { KnativeConfig } from "../../shared/knative-config";
import type { Pod, ServiceSpec, TemplateMetadata } from "../../shared/specs";
import { hostLabel } from "../release/args";
import { httpProtocolIn, TEMPLATE_ANNOTATIONS } from "../render";
import { Annotations, checkAnnotations, classOf, OF_REVISION, OF_SERVICE, SERVICE_ANNOTATIONS } from "./annotations";
import { checkContainers } from "./containers";
import { checkDeployment } from "./deployment";
import { checkFeatures } from "./features";
import { checkIgnoredMetadata } from "./ignored";
import { checkProbes } from "./probes";
import { checkScaling } from "./scaling";
import { checkTraffic } from "./traffic";
import { checkVolumes } from "./volumes";

export function validateService({ metadata, spec }: AppObject<ServiceSpec>, config: KnativeConfig): Problem[] {
  const { template = {}, traffic } = spec;
  const pod = template.spec ?? {};
  const ofService = new Annotations(metadata.annotations, SERVICE_ANNOTATIONS, OF_SERVICE);
  const ofRevision = new Annotations(template.metadata?.annotations, TEMPLATE_ANNOTATIONS, OF_REVISION);
  const labels = { "metadata.labels": metadata.labels, "spec.template.metadata.labels": template.metadata?.labels };
  return [
    ...checkContainers(pod),
    ...checkProbes(pod),
    ...checkVolumes(pod),
    ...checkPod(pod),
    ...checkLimits(pod, config),
    ...checkFeatures(pod, config),
    ...checkAnnotations(ofService, ofRevision),
    ...checkScaling(ofRevision, pod, config),
    ...checkTemplateName(template.metadata, metadata.name),
    ...checkTraffic(traffic),
    ...checkDeployment(pod, template.metadata, ofRevision, config),
    ...checkRedirect(ofService, config),
    ...checkIgnoredMetadata(ofService, ofRevision, labels),
  ];
}

function* checkPod({
  serviceAccountName: account,
  automountServiceAccountToken,
  securityContext,
  imagePullSecrets,
}: Pod): Problems {
  if (isSet(account) && !isSubdomain(account))
    yield invalid(
      pathTo(POD, "serviceAccountName"),
      `no ServiceAccount can be called ${quote(account)}`,
      "Use lower-case letters, digits, dashes and dots.",
    );
  if (automountServiceAccountToken === true)
    yield invalid(
      pathTo(POD, "automountServiceAccountToken"),
      "Serving lets this only be turned off",
      "Remove it, so that the ServiceAccount decides.",
    );
  const contextPath = pathTo(POD, "securityContext");
  for (const id of ["runAsUser", "runAsGroup", "fsGroup"] as const)
    yield* checkRange(securityContext?.[id], pathTo(contextPath, id), 0);
  for (const [id, path] of known(securityContext?.supplementalGroups, pathTo(contextPath, "supplementalGroups")))
    yield* checkRange(id, path, 0);
  yield* checkUnique(
    known(imagePullSecrets, pathTo(POD, "imagePullSecrets")).map(([{ name }, path]) => [name, path]),
    "pull Secret",
  );
}

/** The timeouts and the concurrency, against each other and against the limits in the cluster's `config-defaults`. */
function* checkLimits(pod: Pod, config: KnativeConfig): Problems {
  const { timeoutSeconds, containerConcurrency } = pod;
  const limits = [
    ["timeoutSeconds", "max-revision-timeout-seconds", "seconds"],
    ["containerConcurrency", "container-concurrency-max-limit", "requests at once"],
  ] as const;
  for (const [field, key, unit] of limits) {
    yield* checkRange(pod[field], pathTo(POD, field), 0);
    const limit = isSet(pod[field]) ? config.value<number>("defaults", key) : undefined;
    if (Number(pod[field]) > Number(limit))
      yield config.aboveLimit(pathTo(POD, field), `at most ${limit} ${unit}`, "defaults", key);
  }
  // Serving gives the cluster's default to a Service that sets no containerConcurrency, and then validates that value too.
  const allowZero = "allow-container-concurrency-zero";
  const isUnlimited =
    containerConcurrency === 0 ||
    (containerConcurrency === undefined && config.isKnown && config.value("defaults", "container-concurrency") === 0);
  if (isUnlimited && config.value("defaults", allowZero) === false)
    yield config.aboveLimit(
      pathTo(POD, "containerConcurrency"),
      "no Service without a bound here",
      "defaults",
      allowZero,
    );
  for (const field of ["responseStartTimeoutSeconds", "idleTimeoutSeconds"] as const) {
    const timeout = isSet(pod[field])
      ? timeoutSeconds || config.value("defaults", "revision-timeout-seconds")
      : undefined;
    if (Number(pod[field]) > Number(timeout))
      yield ignored(
        pathTo(POD, field),
        `every request ends after ${timeout} seconds, before this can count`,
        "Raise timeoutSeconds too.",
      );
  }
}

function* checkTemplateName({ name, generateName }: TemplateMetadata = {}, service: string): Problems {
  const refuse = (field: string, cause: string): Problem =>
    invalid(
      `spec.template.metadata.${field}`,
      cause,
      `Use a name such as "${service}-v2", of at most 63 lower-case letters, digits and dashes.`,
    );
  const isValid = (text: string): boolean => hostLabel.safeParse(text).success;
  if (isSet(name) && !isValid(name)) yield refuse("name", `no revision can be called ${quote(name)}`);
  else if (isSet(name) && !name.startsWith(`${service}-`))
    yield refuse("name", "a revision's name must start with its Service's and a dash");
  if (isSet(generateName) && !isValid(generateName.replace(/-$/, "a")))
    yield refuse("generateName", `no revision's name can start with ${quote(generateName)}`);
}

function* checkRedirect(annotations: Annotations, config: KnativeConfig): Problems {
  const [key, protocol] = httpProtocolIn(annotations.given);
  if (protocol?.toLowerCase() !== "redirected") return;
  if (classOf("ingress", annotations.given, config)?.startsWith("gateway-api."))
    yield ignored(
      annotations.path(key),
      "Knative's controller for the Gateway API makes no redirect",
      "Redirect with an HTTPRoute of your own.",
    );
}
