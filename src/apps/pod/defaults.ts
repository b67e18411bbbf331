// What Kubernetes fills in when it stores the pod template of a Deployment.
import { at, isData } from "../../core/data";

/** By the name of a field at any depth, the value that Kubernetes gives it. */
const DEFAULTS: Record<string, unknown> = {
  restartPolicy: "Always",
  terminationGracePeriodSeconds: 30,
  dnsPolicy: "ClusterFirst",
  schedulerName: "default-scheduler",
  terminationMessagePath: "/dev/termination-log",
  terminationMessagePolicy: "File",
  protocol: "TCP",
  // In a probe or a hook.
  path: "/",
  scheme: "HTTP",
  service: "",
  timeoutSeconds: 1,
  periodSeconds: 10,
  successThreshold: 1,
  failureThreshold: 3,
  // In a variable's source or a volume.
  apiVersion: "v1",
  divisor: "0",
  optional: false,
  defaultMode: 0o644,
  expirationSeconds: 3600,
  type: "",
  volumeMode: "Filesystem",
};

/** An old name of `serviceAccountName`, the pull policy of an image volume, and old kinds of volumes with many defaults. */
const ALWAYS_FILLED_IN = ["serviceAccount", "pullPolicy", "azureDisk", "iscsi", "rbd", "scaleIO"];

/** A template, or any part of one, without the fields that Kubernetes may have filled in. */
export function withoutKubernetesDefaults(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutKubernetesDefaults);
  if (!isData(value)) return value;
  const defaults: typeof DEFAULTS = { ...DEFAULTS, imagePullPolicy: defaultPullPolicy(String(at(value, "image"))) };
  const kept = Object.entries(value).filter(
    ([key, inner]) => inner !== defaults[key] && !ALWAYS_FILLED_IN.includes(key),
  );
  return Object.fromEntries(kept.map(([key, inner]) => [key, withoutKubernetesDefaults(inner)]));
}

/** Kubernetes always pulls an image whose tag is `latest`, or that has neither a tag nor a digest. */
function defaultPullPolicy(image: string): string {
  const [name = "", digest] = image.split("@");
  const tag = /:([^/]+)$/.exec(name)?.[1];
  return tag === "latest" || (!tag && !digest) ? "Always" : "IfNotPresent";
}
