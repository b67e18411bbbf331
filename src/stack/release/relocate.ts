// Turns a release's objects into those to install. It goes by structure, so an object that a later release adds moves too.
import { isData } from "../../core/data";
import type { Manifest } from "../../core/objects";
import type {
  ClusterRole,
  ClusterRoleBinding,
  ConfigMap,
  CustomResourceDefinition,
  ValidatingWebhookConfiguration,
} from "../../kube/types";

/** An object of any kind, with the fields that `relocate` changes where the object has them. */
type Relocatable = Manifest &
  Pick<ClusterRole, "aggregationRule" | "rules"> &
  Pick<ClusterRoleBinding, "subjects"> &
  Pick<ConfigMap, "data"> &
  Pick<CustomResourceDefinition, "spec"> &
  Pick<ValidatingWebhookConfiguration, "webhooks">;

/** The fields of the Operator's CRDs whose types are another project's, and are explained there too. */
const BORROWED = ["affinity", "tolerations", "topologySpreadConstraints", "envVars", "servers"];

/** Copies the objects into a namespace. The Namespace itself is left out: it is a resource of its own. */
export function relocate(release: Manifest[], namespace: string): Manifest[] {
  const homes = new Set(release.flatMap(({ metadata }) => metadata.namespace ?? []));
  return release
    .filter(({ kind }) => kind !== "Namespace")
    .map((shipped) => {
      const object: Relocatable = structuredClone(shipped);
      const references = [
        object.metadata,
        object.spec?.conversion?.webhook?.clientConfig?.service,
        ...(object.subjects ?? []),
        ...(object.webhooks ?? []).map(({ clientConfig }) => clientConfig?.service),
      ];
      for (const reference of references) {
        if (reference?.namespace && homes.has(reference.namespace)) reference.namespace = namespace;
      }
      // Kubernetes fills in an aggregated role's rules, and declaring them would fight it.
      if (object.aggregationRule) delete object.rules;
      // Only documentation, and a change to it would make Pulumi replace the ConfigMap.
      if (object.kind === "ConfigMap" && isData(object.data)) delete object.data._example;
      if (isData(object.data) && Object.keys(object.data).length === 0) delete object.data;
      if (object.kind === "CustomResourceDefinition") dropBorrowedDescriptions(object.spec, false);
      delete object.status;
      return object;
    });
}

/** What is inside those fields is most of a release's bytes, and Pulumi saves them again after every resource. */
function dropBorrowedDescriptions(schema: unknown, inside: boolean, name = ""): void {
  if (typeof schema !== "object" || schema === null) return;
  // A field that is itself called `description` is an object, and stays.
  if (inside && isData(schema) && typeof schema.description === "string") delete schema.description;
  for (const [key, inner] of Object.entries(schema))
    dropBorrowedDescriptions(inner, inside || BORROWED.includes(name), key);
}
