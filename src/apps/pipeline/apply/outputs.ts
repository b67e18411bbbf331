// The values of an application's outputs, once its main object is written. Each is plain data or an Input.
import * as pulumi from "@pulumi/pulumi";
import { type Data, mapValues } from "../../../core/data";
import { mapBoth } from "../../../core/masked";
import { type ObjectRef, refOf } from "../../../core/objects";
import { isUnknown, UNKNOWN } from "../../../core/unknown";
import { unretainedAmong } from "../../../engine/guards/program-end";
import type { Update } from "../../../engine/update";
import { inputOf } from "../../../pulumi/inputs";
import { storedStatus } from "../../../pulumi/outputs";
import { underMocks } from "../../../pulumi/run";
import type { Kind } from "../../shared/kind";
import type { AppStatus } from "../../shared/readiness";
import type { AppPlan } from "../plan";
import type { Applied } from ".";
import { previewedChange } from "./previewed";

/** The outputs that the kind's class has. */
export function outputNamesOf(kind: Kind): string[] {
  return ["name", "namespace", ...(kind.addressable ? ["ref"] : []), ...Object.keys(kind.outputs)];
}

/** It comes from the args, so a first preview knows it too. */
export function referenceOf({ write }: Applied): ObjectRef {
  return inputOf(mapBoth(write, refOf));
}

/** Beside the class's outputs, the result has those that only the next update reads, as its `PreviousOutputs`. */
export async function outputValuesOf(kind: Kind, update: Update<AppPlan>, applied: Applied): Promise<Data> {
  const ref = referenceOf(applied);
  return {
    name: ref.name,
    namespace: ref.namespace,
    ...(kind.addressable && { ref }),
    ...(update.waitsForReadiness ? await fromCluster(kind, update.plan, applied) : fromStoredStatus(kind, applied)),
    namedNamespace: update.input((plan) => plan.namedNamespace),
    unretained: unretainedAmong(update.plan.dependencies),
  };
}

/** Where we wait for readiness ourselves, the status in Pulumi's state is from before that wait. */
async function fromCluster(kind: Kind, { facts }: AppPlan, { write, resource, result }: Applied): Promise<Data> {
  if (!result || Object.keys(kind.outputs).length === 0) return mapValues(kind.outputs, () => UNKNOWN);
  const planned = write.real;
  const change = pulumi.runtime.isDryRun()
    ? { movesUrls: facts.movesUrls, planned, live: result, ...(await previewedChange(resource, planned, result)) }
    : undefined;
  // A URL has the namespace in it, so the URL is a secret where the namespace is one.
  const isSecret = isUnknown(write.masked.metadata.namespace);
  return mapValues(kind.outputs, (output) => {
    const value = output.read(result.status ?? {});
    if (change && (!value || output.stays?.(change) === false)) return UNKNOWN;
    return inputOf({ real: value, masked: isSecret ? UNKNOWN : value });
  });
}

function fromStoredStatus(kind: Kind, { write, resource }: Applied): Data {
  return mapValues(kind.outputs, (output) => {
    const mocked = underMocks() ? output.mock(write.real) : undefined;
    return pulumi.unsecret(
      storedStatus<AppStatus>(resource).apply((status) => (status ? output.read(status) : mocked)),
    );
  });
}
