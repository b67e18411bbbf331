// Keeps the provider from its dry run in a preview, where that would refuse a write that the update makes without fault.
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
  /** Whether its pod names an object that Kubernetes looks up for a new pod, and that the cluster may lack so far. */
  lacksPodObject?: boolean;
}

/**
 * The metadata to register an object with. The provider makes no dry run of an object that has an unknown input, so
 * the obsolete `selfLink` is unknown where the dry run would mislead. It is absent anywhere else, and always in `up`.
 */
export function metadataForPreview(
  { cluster, children, report }: DryRunContext,
  ref: ObjectRef,
  object: Manifest,
  { isReplaced = false, lacksPodObject = false }: DryRunHints = {},
): Manifest["metadata"] & { selfLink?: Promise<unknown> } {
  const live = children.ownedObject(ref)?.live;
  // The provider replaces a CRD as a whole, so that dry run keeps nothing.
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
