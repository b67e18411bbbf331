// Corrects the fields where the CRDs and Kubernetes' types list more, or less, than Knative's webhooks accept.
import { pick } from "../../../src/core/data";
import { type Definitions, nameIn, type Type } from "./definitions";

const TEXT_MAP: Type = { map: "string" };

export function correct(definitions: Definitions): void {
  const fieldsOf = (name: string): Record<string, Type> => definitions.named(name).fields;
  const set = (name: string, fields: Record<string, Type>): void => void Object.assign(fieldsOf(name), fields);
  const remove = (name: string, ...keys: string[]): void => keys.forEach((key) => delete fieldsOf(name)[key]);
  const insistOn = (name: string, ...keys: string[]): void => void (definitions.named(name).required = keys);

  // Kubernetes refuses these in the template of a pod.
  remove("PodSpec", "ephemeralContainers");

  // Serving's CRD takes anything for a field behind a feature flag, but the webhook allows only some fields of these.
  set("ServingPodSpec", { initContainers: { list: { named: "ServingContainer" } } });
  const security = definitions.named("PodSecurityContext");
  const allowed = ["fsGroup", "runAsGroup", "runAsNonRoot", "runAsUser", "seccompProfile", "supplementalGroups"];
  definitions.set("ServingPodSecurityContext", { ...security, fields: pick(security.fields, allowed) });
  set("ServingPodSpec", { securityContext: { named: "ServingPodSecurityContext" } });

  // The CRD keeps any metadata of a template, and the webhook has a rule for this field.
  set("TemplateMetadata", { generateName: "string" });

  // The CRDs list these only because another kind, or a status, has the same Go type. The webhooks refuse them here.
  remove("TrafficTarget", "configurationName", "url");
  remove("ChannelSpec", "subscribers");

  // Eventing's own CRDs keep any field of a delivery, and none of them lists these two.
  set("Delivery", { retryAfterMax: "string", timeout: "string" });
  set("BranchDelivery", fieldsOf("Delivery"));

  // A KafkaSource lacks this field, which its record refuses with a message of its own.
  set("KafkaSourceDelivery", { format: "string" });

  // The CRDs take any object for these, or do not list them. A CRD cannot describe a filter, which holds further filters.
  const filters: Type = { list: { named: "Filter" } };
  set("Filter", { all: filters, any: filters, not: { named: "Filter" } });
  set("Filter", { exact: TEXT_MAP, prefix: TEXT_MAP, suffix: TEXT_MAP });
  set("ApiServerSourceSpec", { filters });
  set("TriggerFilter", { attributes: TEXT_MAP });
  set("ChannelTemplate", { spec: { map: "any" } });
  set("JobSinkSpec", { job: { named: "Job" } });
  // src/apps/pod/workload.ts checks a pod's template, and so knows which arg each of its fields came from.
  set("ContainerSourceSpec", { template: { unchecked: { named: "PodTemplateSpec" } } });

  // An object that lacks one of these fields is reported and then dropped. The checks of each kind report the other required fields.
  insistOn("ConfigMapKeySelector", "key");
  insistOn("SecretKeySelector", "key");
  insistOn("ObjectFieldSelector", "fieldPath");
  insistOn("ResourceFieldSelector", "resource");
  insistOn("HTTPHeader", "name", "value");
  insistOn("SeccompProfile", "type");
  insistOn("SecretReference", "name");

  // The fields inside these objects are left to the cluster to check: each object of a pod that Serving forbids, such as a
  // container's `lifecycle`, each object of a Job but its spec, and the claim of an ephemeral volume.
  const leaveUnchecked = (name: string, except: string[] = []): void => {
    for (const [key, type] of Object.entries(fieldsOf(name)))
      if (nameIn(type) && !except.includes(key)) set(name, { [key]: { unchecked: type } });
  };
  for (const [name, { fields }] of definitions)
    if (name.startsWith("Serving")) leaveUnchecked(name.slice("Serving".length), Object.keys(fields));
  leaveUnchecked("Job", ["spec"]);
  leaveUnchecked("JobSpec");
  leaveUnchecked("EphemeralVolumeSource");
}
