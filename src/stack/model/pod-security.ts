// The restricted level of Kubernetes' Pod Security Standards.
import type { Part } from "../../catalog/types";
import type { Settings } from "../args/shape";
import type { SecurityContext } from "./pods";

export const ENFORCE_LABEL = "pod-security.kubernetes.io/enforce";

/** What each container must have. `runAsNonRoot` and the seccomp profile may be set on the pod instead. */
export const RESTRICTED_CONTEXT = {
  allowPrivilegeEscalation: false,
  runAsNonRoot: true,
  capabilities: { drop: ["ALL"] },
  seccompProfile: { type: "RuntimeDefault" },
} satisfies SecurityContext;

export function isRestricted(settings: Settings, part: Part | "operator"): boolean {
  return (settings[part]?.namespaceLabels?.[ENFORCE_LABEL] ?? settings.podSecurity) === "restricted";
}
