// Checks a Service's spec against the fields that Serving allows.
import { FIELDS } from "../../catalog/spec-fields";
import { conformer } from "../../core/conform";
import type { Data } from "../../core/data";
import type { Problem } from "../../core/problems";
import type { ServiceSpec } from "../shared/specs";

/** Fields that people bring along from a Deployment, listed under what to do about them. */
const FORBIDDEN_BY_FIX = {
  "Remove it.": [
    "activeDeadlineSeconds appArmorProfile fsGroupChangePolicy hostIP hostPort hostname lifecycle nfs nodeName priority",
    "procMount readinessGates restartPolicy seLinuxOptions stdin subPathExpr subdomain sysctls tty volumeDevices windowsOptions",
  ].join(" "),
  "Remove it. A pod's grace period is the Service's timeoutSeconds.": "terminationGracePeriodSeconds",
  "Set scale.min and scale.max.": "replicas",
  "Use serviceAccountName.": "serviceAccount",
  "Put it into podSecurityContext.": "fsGroup supplementalGroups",
  "Put it among the sources of a projected volume.": "downwardAPI",
};

const conform = conformer({
  ifUnknown(key) {
    const [fix] = Object.entries(FORBIDDEN_BY_FIX).find(([, fields]) => fields.split(" ").includes(key)) ?? [];
    return fix ? { cause: "Serving does not allow this field here", fix } : { cause: "a Service has no such field" };
  },
});

/** Returns the spec without its values of a wrong type. The problems have the paths of the rendered object, not of the args. */
export function conformService(spec: Data, problems: Problem[]): ServiceSpec {
  return conform(spec, FIELDS.ServiceSpec, "spec", problems);
}
