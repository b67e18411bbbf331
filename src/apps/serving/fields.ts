// The fields that a Service's spec can have. Where the CRD takes any, Serving drops those that it does not know, so they are here too.
import { conformer } from "../../core/conform";
import type { Data } from "../../core/data";
import type { Problem } from "../../core/problems";
import { all, FLAG, NUMBER, object, objects, TEXT } from "../shared/field-types";
import { SERVED_POD, TEMPLATE_METADATA } from "../pod/fields";

const SERVICE_FIELDS = object({
  template: object({
    metadata: TEMPLATE_METADATA,
    spec: object({
      ...SERVED_POD.fields,
      ...all(NUMBER, "containerConcurrency timeoutSeconds responseStartTimeoutSeconds idleTimeoutSeconds"),
    }),
  }),
  traffic: objects({ ...all(TEXT, "revisionName tag"), latestRevision: FLAG, percent: NUMBER }),
});

/** Fields that people bring along from a Deployment, each with what to do instead where there is a way. */
const NOT_ALLOWED = new Map(
  Object.entries({
    "Remove it.": [
      "activeDeadlineSeconds appArmorProfile fsGroupChangePolicy hostIP hostPort hostname lifecycle nfs nodeName priority",
      "procMount readinessGates restartPolicy seLinuxOptions stdin subPathExpr subdomain sysctls tty volumeDevices windowsOptions",
    ].join(" "),
    "Remove it. A pod's grace period is the Service's timeoutSeconds.": "terminationGracePeriodSeconds",
    "Set scale.min and scale.max.": "replicas",
    "Use serviceAccountName.": "serviceAccount",
    "Put it into podSecurityContext.": "fsGroup supplementalGroups",
    "Put it among the sources of a projected volume.": "downwardAPI",
  }).flatMap(([fix, names]) => names.split(" ").map((name) => [name, fix] as const)),
);

const conform = conformer({
  ifUnknown(key) {
    const fix = NOT_ALLOWED.get(key);
    return fix ? { cause: "Serving does not allow this field here", fix } : { cause: "a Service has no such field" };
  },
});

/** The problems have the paths of the rendered object. */
export function conformService(spec: Data, problems: Problem[]): Data {
  return conform(spec, SERVICE_FIELDS, "spec", problems);
}
