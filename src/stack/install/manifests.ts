// The files of manifests that are mounted into the Operator's pod, each from a ConfigMap or a Secret.
import * as pulumi from "@pulumi/pulumi";
import { MANAGED } from "../../engine/register";
import {
  isOwnManifest,
  MANIFEST_KEY,
  manifestObjectName,
  manifestIdsIn,
  manifestPath,
  type Mount,
  type MountedManifest,
} from "../model/manifests";
import { operatorOf } from "../plan";
import type { Namespace } from "./namespaces";
import { registerObject } from "./objects";
import type { StackUpdate } from "./update";

function manifestsOf({ plan, loaded }: StackUpdate): MountedManifest[] {
  return [...operatorOf(plan).manifests, ...(loaded?.dataPlanes.manifests ?? [])];
}

/**
 * The manifests of this update, and those that the Operator last applied: it reads the old file
 * once more to learn which objects to remove.
 */
export function mountedManifests(update: StackUpdate): Mount[] {
  const applied = manifestIdsIn(update.cluster?.facts.resources.flatMap(({ manifests }) => manifests) ?? []);
  const own = manifestsOf(update);
  return [...new Set([...own.map(({ id }) => id), ...applied])].sort().map((id) => {
    const file = own.find((each) => each.id === id);
    if (file) return { id, inSecret: file.holdsSecret === true };
    // A user's file that the program no longer has may be in a ConfigMap or in a Secret. Ours are never in a Secret.
    return { id, inSecret: isOwnManifest(manifestPath(id)) ? false : undefined };
  });
}

export function registerManifests(update: StackUpdate, namespace: Namespace): pulumi.Resource[] {
  return manifestsOf(update).map(({ id, text, holdsSecret }) => {
    const annotations = { ...MANAGED, ...update.ownerAnnotations };
    const metadata = { name: manifestObjectName(id), namespace: namespace.name, annotations };
    const object = holdsSecret
      ? { apiVersion: "v1", kind: "Secret", metadata, stringData: { [MANIFEST_KEY]: pulumi.secret(text) } }
      : { apiVersion: "v1", kind: "ConfigMap", metadata, data: { [MANIFEST_KEY]: text } };
    const dependsOn = namespace.resources;
    return registerObject(update, {
      child: { role: "manifest", part: "operator", subject: id },
      object,
      dependsOn,
      transient: true,
    });
  });
}
