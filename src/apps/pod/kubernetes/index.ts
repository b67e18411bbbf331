// The mistakes in a pod that Knative's webhooks admit. Kubernetes refuses the pod later, so it never starts.
import { isIpAddress, isSubdomain } from "../../../catalog/config/kubernetes";
import { knownEntries } from "../../../core/data";
import type { Labels } from "../../../core/objects";
import type { Problems } from "../../../core/problems";
import { pathTo } from "../../../core/text";
import { isUnknown } from "../../../core/unknown";
import { isSet, neverReady } from "../../shared/field-checks";
import type { Pod, TemplateMetadata } from "../../shared/specs";
import { POD } from "../containers";
import { containersOf } from "../view";
import { checkContainer, checkPorts, seccompProfile } from "./containers";
import { all, choice, fields, form, isLabelKey, labels, refuse, required, type Rule, unlessEmpty } from "./rules";
import { checkScheduling } from "./scheduling";
import { checkVolume } from "./volumes";

export { IMAGE_AS_URL } from "./containers";

export function* checkForKubernetes(pod: Pod, metadata: TemplateMetadata = {}): Problems {
  yield* fields({ labels, annotations: (given: Labels, path) => checkAnnotations(given, path, pod) })(
    metadata,
    "spec.template.metadata",
  );
  yield* checkPod(pod as never, POD);
  for (const { container, path } of containersOf(pod)) {
    const { runAsNonRoot, runAsUser } = { ...pod.securityContext, ...container.securityContext };
    if (runAsNonRoot === true && runAsUser === 0 && !isUnknown(container.securityContext))
      yield neverReady(
        pathTo(path, "securityContext"),
        "this runs as the user 0, which runAsNonRoot forbids",
        "Change one of the two.",
      );
  }
}

// Kubernetes still takes leading zeros in an IPv4 address.
const ipAddress = form(
  "IP address",
  (text) => isIpAddress(text.replace(/(?<=^|\.)0+(?=\d+(\.|$))/g, "")),
  'Write it like "10.0.0.1".',
);

const DOMAIN_FIX = "Use lower-case letters, digits, dashes and dots.";

/** A search domain may also be a single dot, end in one, and have underscores. */
function isSearchDomain(text: string): boolean {
  return text === "." || isSubdomain(text.replace(/\.$/, "").replaceAll("_", "a"));
}

function atMost(count: number): Rule<unknown[]> {
  return refuse((list) => list.length > count, `Kubernetes takes at most ${count} of these`, "Remove the others.");
}

const checkPod = all(
  checkScheduling,
  fields({
    "containers|initContainers.*": checkContainer,
    "initContainers.*": checkPorts,
    "volumes.*": checkVolume,
    "securityContext.seccompProfile": seccompProfile,
    dnsPolicy: choice("ClusterFirst", "ClusterFirstWithHostNet", "Default", "None"),
    "dnsConfig.nameservers": atMost(3),
    "dnsConfig.nameservers.*": ipAddress,
    "dnsConfig.searches": atMost(32),
    "dnsConfig.searches.*": form("domain", isSearchDomain, DOMAIN_FIX),
    "dnsConfig.options.*": required("name"),
    "hostAliases.*": required("ip"),
    "hostAliases.*.ip": unlessEmpty(ipAddress),
    "hostAliases.*.hostnames.*": form("host name", isSubdomain, DOMAIN_FIX),
  }),
  refuse<Pod>(
    ({ dnsPolicy, dnsConfig }) => dnsPolicy === "None" && !isUnknown(dnsConfig) && !dnsConfig?.nameservers?.length,
    "with the dnsPolicy None, the pod needs a name server of its own",
    "Add nameservers, or use another dnsPolicy.",
    "dnsConfig",
  ),
  refuse<Pod>(
    ({ hostPID, shareProcessNamespace }) => hostPID === true && shareProcessNamespace === true,
    "this and hostPID exclude each other",
    "Keep one.",
    "shareProcessNamespace",
  ),
);

const MOST_ANNOTATION_BYTES = 256 * 1024;
const APP_ARMOR = "container.apparmor.security.beta.kubernetes.io/";

/** The annotations whose values Kubernetes reads, by the start of their keys. */
const ANNOTATIONS: Record<string, Rule<string>> = {
  [APP_ARMOR]: form(
    "AppArmor profile",
    (text) => /^(runtime\/default|unconfined|localhost\/.*|)$/.test(text),
    'Use "runtime/default", "unconfined" or "localhost/<name>".',
  ),
  "controller.kubernetes.io/pod-deletion-cost": form(
    "cost",
    (text) => /^(0|-\d+|[1-9]\d*)$/.test(text) && Number(text) === (Number(text) | 0),
    "Use a whole number of 32 bits.",
  ),
};

function* checkAnnotations(annotations: Labels, base: string, pod: Pod): Problems {
  if (Buffer.byteLength(Object.entries(annotations).flat().join("")) > MOST_ANNOTATION_BYTES)
    yield neverReady(base, "Kubernetes takes at most 256 KiB of annotations", "Put the data into files.");
  // A container that is unknown, or that Knative will name, may turn out to have any name.
  const names = [...(pod.containers ?? []), ...(pod.initContainers ?? [])].map(({ name }) => name);
  const mayHave = (name: string): boolean => name === "queue-proxy" || names.includes(name) || !names.every(isSet);
  for (const [key, value] of knownEntries(annotations)) {
    const path = pathTo(base, key);
    const [, rule] = Object.entries(ANNOTATIONS).find(([start]) => key.startsWith(start)) ?? [];
    if (!isLabelKey(key.toLowerCase()))
      yield neverReady(path, "Kubernetes refuses this key", "Use a key such as example.com/team.");
    else if (key.startsWith(APP_ARMOR) && !mayHave(key.slice(APP_ARMOR.length)))
      yield neverReady(path, "the pod has no container of this name", "End the key with the name of a container.");
    else if (rule && !isUnknown(value)) yield* rule(value, path);
  }
}
