// In a preview, the provider tries each write in a dry run. This skips a dry run that would fail although the update
// works.
import * as pulumi from "@pulumi/pulumi";
import { hasFieldsToMove } from "../core/managed-fields";
import type { Manifest, ObjectRef } from "../core/objects";
import { hasUnknown } from "../core/unknown";
import { isDryRunMisleading } from "./guards/dry-runs";
import { resolveArgs, unknownOutput } from "../pulumi/inputs";
import type { ClusterClient } from "../kube/client";
import type { Children } from "./children";
import type { Reporter } from "./report";

/** What is needed of an update to tell whether a dry run would mislead. */
export interface DryRunContext {
  /** Undefined where the cluster is not read. */
  cluster: { client: ClusterClient } | undefined;
  children: Children;
  report: Reporter;
}

/** What a component knows of a write, beside the object. */
export interface DryRunHints {
  /** Whether the object is deleted and made again. The dry run would meet the object that is still there. */
  isReplaced?: boolean;
  /**
   * Whether its pod names an object, such as a ServiceAccount, that Kubernetes requires and the cluster may still lack.
   */
  lacksPodObject?: boolean;
}

/**
 * The metadata to register an object with. The provider makes no dry run of an object that has an unknown input, so
 * the obsolete field `selfLink` is set to an unknown value where the dry run would mislead. `up` never sets it.
 */
export function metadataForPreview(
  { cluster, children, report }: DryRunContext,
  ref: ObjectRef,
  object: Manifest,
  { isReplaced = false, lacksPodObject = false }: DryRunHints = {},
): Manifest["metadata"] & { selfLink?: Promise<unknown> } {
  const live = children.ownedObject(ref)?.live;
  // A dry run can keep fields that the update removes. Not so for a CRD, which the provider writes as a whole.
  const mayKeepFields = live && hasFieldsToMove(live) && ref.kind !== "CustomResourceDefinition";
  const isInDoubt = isReplaced || lacksPodObject || mayKeepFields;
  if (!cluster || !pulumi.runtime.isDryRun() || !isInDoubt) return object.metadata;

  const misleads = async (): Promise<boolean> => {
    const planned = (await resolveArgs(object)).values as Manifest;
    if (hasUnknown(planned)) return false;
    return isReplaced || isDryRunMisleading({ client: cluster.client, object: planned, live }, lacksPodObject);
  };
  const selfLink = misleads()
    .catch(report.unreadable)
    .then((isSkipped) => (isSkipped ? unknownOutput() : undefined));
  return { ...object.metadata, selfLink };
}
