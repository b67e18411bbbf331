// What Kubernetes refuses in a revision's Deployment because of what Serving adds: its defaults, and the queue-proxy.
import { RESOURCES } from "../../../core/container";
import { at } from "../../../core/data";
import { problem, type Problems } from "../../../core/problems";
import { parseQuantity } from "../../../core/quantity";
import { pathTo } from "../../../core/text";
import { isUnknown, UNKNOWN } from "../../../core/unknown";
import { POD } from "../../pod/containers";
import { checkForKubernetes } from "../../pod/kubernetes";
import { escalates } from "../../pod/kubernetes/containers";
import { checkHugePages } from "../../pod/kubernetes/resources";
import { containersOf, type PlacedContainer } from "../../pod/view";
import { isSet, known, neverReady } from "../../shared/field-checks";
import type { KnativeConfig } from "../../shared/knative-config";
import type { Container, Pod, TemplateMetadata } from "../../shared/specs";
import type { Annotations } from "./annotations";

const SIDES = ["request", "limit"] as const;
type Side = (typeof SIDES)[number];

/** A request or a limit as it reaches Kubernetes. */
interface Amount {
  text: string;
  /** The field of the Service that sets it. */
  path?: string;
  /** The setting that it comes from, where the Service does not give the amount itself. */
  from?: string;
}

export function* checkDeployment(
  pod: Pod,
  metadata: TemplateMetadata | undefined,
  annotations: Annotations,
  config: KnativeConfig,
): Problems {
  yield* checkForKubernetes({ ...pod, containers: pod.containers?.map(asKubernetesWouldTake) }, metadata);
  for (const placed of containersOf(pod)) {
    yield* checkDefaultAmounts(placed, config);
    yield* checkSecureDefaults(placed, pod, config);
    if (placed.role === "serving") yield* checkQueueProxy(placed, annotations, config);
  }
  yield* checkVolumeNames(pod, config);
  const deadline = "serving.knative.dev/progress-deadline";
  if (annotations.text(deadline) === "" || annotations.number(deadline) === 0)
    yield neverReady(
      annotations.path(deadline),
      "Kubernetes refuses a Deployment that has no time to start",
      "Raise it, or remove it.",
    );
}

/**
 * The queue-proxy runs a readiness probe in the kubelet's place, so Kubernetes never sees that probe's request. The queue-proxy takes
 * a scheme in lower case too, and any name of a header that HTTP allows, such as `X_Probe`.
 */
function asKubernetesWouldTake(container: Container): Container {
  const { readinessProbe: probe } = container;
  if (!isSet(probe?.httpGet)) return container;
  const { scheme, httpHeaders } = probe.httpGet;
  const httpGet = {
    ...probe.httpGet,
    scheme: isSet(scheme) ? scheme.toUpperCase() : scheme,
    httpHeaders: httpHeaders?.map((header) =>
      isSet(header.name) ? { ...header, name: header.name.replace(/[!#$%&'*+.^_`|~]/g, "-") } : header,
    ),
  };
  return { ...container, readinessProbe: { ...probe, httpGet } };
}

/** What the container itself sets. */
function givenAmount(
  { container: { resources }, path }: PlacedContainer,
  resource: string,
  side: Side,
): Amount | undefined {
  const amounts = at(resources, `${side}s`);
  const text = [resources, amounts].some(isUnknown) ? UNKNOWN : at(amounts, resource);
  return text === undefined ? undefined : { text: String(text), path: pathTo(path, "resources", `${side}s`, resource) };
}

function configured(config: KnativeConfig, section: "defaults" | "deployment", key: string): Amount | undefined {
  const text = config.text(section, key);
  return text ? { text, from: config.nameOf(section, key) } : undefined;
}

function amountOf(placed: PlacedContainer, resource: string, side: Side, config: KnativeConfig): Amount | undefined {
  return givenAmount(placed, resource, side) ?? configured(config, "defaults", `revision-${resource}-${side}`);
}

function* checkDefaultAmounts(placed: PlacedContainer, config: KnativeConfig): Problems {
  const { container, path, role } = placed;
  const getsDefaults = role !== "init";
  const mayGet = (resource: string): boolean => SIDES.some((side) => amountOf(placed, resource, side, config));
  yield* checkHugePages(
    container.resources ?? {},
    pathTo(path, "resources"),
    () => getsDefaults && ["cpu", "memory"].some(mayGet),
  );
  for (const resource of getsDefaults ? RESOURCES : []) {
    // Two given amounts have been compared already, and so have two defaults, by the KnativeStack.
    if (SIDES.filter((side) => givenAmount(placed, resource, side)).length !== 1) continue;
    const [request, limit] = SIDES.map((side) => amountOf(placed, resource, side, config));
    yield* checkOrder(`the ${resource}`, request, limit, `Set both requests.${resource} and limits.${resource}`);
  }
}

function* checkOrder(whose: string, request: Amount | undefined, limit: Amount | undefined, setBoth: string): Problems {
  const path = request?.path ?? limit?.path;
  if (!request || !limit || !path || !(Number(parseQuantity(request.text)) > Number(parseQuantity(limit.text)))) return;
  const shown = ({ text, from }: Amount): string => (from ? `${text}, from ${from},` : text);
  const cause = `${whose} request ${shown(request)} is above the limit ${shown(limit)}`.replace(/,$/, "");
  yield problem("request-above-limit", { path, cause, fix: `${setBoth}, with the limit no lower.` });
}

const QUEUE = "queue.sidecar.serving.knative.dev";

/** What the flag `queueproxy.resource-defaults` gives the queue-proxy, and the bounds of a `resource-percentage`. */
const QUEUE_AMOUNTS: Record<string, [withFlag: string, least: string, most: string] | undefined> = {
  "cpu-request": ["25m", "25m", "100m"],
  "cpu-limit": ["1000m", "40m", "500m"],
  "memory-request": ["400Mi", "50Mi", "200Mi"],
  "memory-limit": ["800Mi", "200Mi", "500Mi"],
};

function* checkQueueProxy(placed: PlacedContainer, annotations: Annotations, config: KnativeConfig): Problems {
  const percentage = `${QUEUE}/resource-percentage`;
  const keyOf = (resource: string, side: Side): string => `${QUEUE}/${resource}-resource-${side}`;

  /** An annotation wins over a share of the app's own amount, and that wins over Serving's config. */
  const queueAmount = (resource: string, side: Side): Amount | undefined => {
    const given = annotations.text(keyOf(resource, side));
    if (given !== undefined) return { text: given, path: annotations.path(keyOf(resource, side)) };
    const [withFlag, least = "", most = ""] = QUEUE_AMOUNTS[`${resource}-${side}`] ?? [];
    const ofApp = withFlag && annotations.text(percentage) ? amountOf(placed, resource, side, config) : undefined;
    if (ofApp && parseQuantity(ofApp.text) !== 0) {
      const share = (Number(parseQuantity(ofApp.text)) * Number(annotations.number(percentage))) / 100;
      const text =
        share < Number(parseQuantity(least))
          ? least
          : share > Number(parseQuantity(most))
            ? most
            : String(Math.floor(1000 * share) / 1000);
      return { text, path: annotations.path(percentage), from: "the resource-percentage" };
    }
    const ofConfig = configured(config, "deployment", `queue-sidecar-${resource}-${side}`);
    const flag = "queueproxy.resource-defaults";
    const isFlagOn = !ofConfig && withFlag && config.value("features", flag) === "enabled";
    return isFlagOn ? { text: withFlag, from: config.nameOf("features", flag) } : ofConfig;
  };

  for (const resource of RESOURCES) {
    const keys = SIDES.map((side) => keyOf(resource, side));
    if (![percentage, ...keys].some((key) => annotations.keyOf(key))) continue;
    for (const key of keys.filter((each) => Number(annotations.number(each)) < 0))
      yield neverReady(annotations.path(key), "Kubernetes refuses a negative amount", "Use 0 or more.");
    const [request, limit] = SIDES.map((side) => queueAmount(resource, side));
    yield* checkOrder(`the queue-proxy's ${resource}`, request, limit, `Set both ${keys.join(" and ")}`);
  }
}

/** `secure-pod-defaults` fills in `allowPrivilegeEscalation: false`, and where it is `enabled` also `runAsNonRoot: true`. */
function* checkSecureDefaults(
  { container: { securityContext: own }, path }: PlacedContainer,
  pod: Pod,
  config: KnativeConfig,
): Problems {
  if (isUnknown(own) || isUnknown(pod.securityContext)) return;
  const context = { ...pod.securityContext, ...own };
  const flag = "secure-pod-defaults";
  const conflicts = [
    [
      "allowPrivilegeEscalation",
      true,
      escalates({ capabilities: own?.capabilities }),
      ["enabled", "AllowRootBounded"],
      "CAP_SYS_ADMIN",
    ],
    ["runAsNonRoot", false, context.runAsUser === 0, ["enabled"], "the user 0"],
  ] as const;
  for (const [field, needed, applies, levels, what] of conflicts)
    if (applies && context[field] === undefined && levels.some((level) => level === config.value("features", flag)))
      yield neverReady(
        pathTo(path, "securityContext", field),
        `${config.nameOf("features", flag)} makes this ${!needed}, which rules out ${what}`,
        `Set it to ${needed}, or do without ${what}.`,
      );
}

/** The volumes that Serving adds for the queue-proxy, each with the setting that turns it on. */
const ADDED_VOLUMES = [
  ["pod-info", "features", "queueproxy.mount-podinfo"],
  ["server-certs", "network", "system-internal-tls"],
] as const;

function* checkVolumeNames(pod: Pod, config: KnativeConfig): Problems {
  for (const [volume, path] of known(pod.volumes, pathTo(POD, "volumes")))
    for (const [name, section, key] of ADDED_VOLUMES)
      if (volume.name === name && config.text(section, key)?.toLowerCase() === "enabled")
        yield neverReady(
          pathTo(path, "name"),
          `Serving adds a volume ${name} itself, for ${config.nameOf(section, key)}`,
          "Use another name.",
        );
}
