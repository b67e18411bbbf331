// Where the CRDs and Kubernetes' types say more or less than the webhooks take. This is the one hand-written part of the tables.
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

  // These are in the CRDs as other kinds, or a status, share their Go types. The webhooks refuse them in these specs.
  remove("TrafficTarget", "configurationName", "url");
  remove("ChannelSpec", "subscribers");

  // Of Eventing's own CRDs, only the Subscription's keeps these two fields of a reference, and it does not list them.
  set("SubscriptionReference", pick(fieldsOf("Reference"), ["address", "group"]));
  remove("Reference", "address", "group");

  // A Parallel's CRD lists only some fields of a delivery, and keeps the others.
  set("BranchDelivery", fieldsOf("Delivery"));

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

  // The inside of these objects is left to Kubernetes, as no check of ours reads it: all that Serving forbids in a pod, all of
  // a Job but the single values of its spec, and the claim of an ephemeral volume.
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
