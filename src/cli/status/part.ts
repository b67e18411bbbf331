// What `status` finds of Serving, of Eventing or of the Operator.
import type { Part } from "../../catalog/types";
import type { WorkloadHealth } from "../../kube/health";
import type { AddonName } from "../../stack/model/spec";

export interface PartStatus {
  part: Part | "operator";
  namespace: string;
  name?: string;
  version?: string;
  ready: boolean;
  managedBy: string;
  ingress?: { enabled: AddonName[]; class: string; address?: string; addressPending: boolean };
  sources?: string[];
  workloads: WorkloadHealth[];
  /** By path in the spec. The value of what may be a credential is left out. */
  settings: { path: string; value?: unknown }[];
  /** Why it is not ready. */
  problems: string[];
  /** The faults that leave it ready, such as config values that Knative ignores or that make some objects fail. */
  warnings?: string[];
}
