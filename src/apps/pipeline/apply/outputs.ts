// The values of an application's outputs, once its main object is written. Each is plain data or an Input.
import * as pulumi from "@pulumi/pulumi";
import { type Data, mapValues, sameData } from "../../../core/data";
import { mapBoth, withoutSecrets } from "../../../core/masked";
import { type ObjectRef, refOf } from "../../../core/objects";
import { isUnknown, UNKNOWN } from "../../../core/unknown";
import { unretainedAmong } from "../../../engine/guards/program-end";
import type { Update } from "../../../engine/update";
import { FORBIDDEN } from "../../../kube/errors";
import { inputOf, unknownOutput } from "../../../pulumi/inputs";
import { storedStatus } from "../../../pulumi/outputs";
import { underMocks } from "../../../pulumi/run";
import type { Kind, StatusOutput } from "../../shared/kind";
import type { AppStatus } from "../../shared/readiness";
import { asLastWrite, ifCurrent } from "../last-write";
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
    ...(update.waitsForReadiness ? await fromCluster(kind, update, applied) : fromStoredStatus(kind, applied)),
    namedNamespace: update.input((plan) => plan.namedNamespace),
    unretained: unretainedAmong(update.plan.dependencies),
    ...(update.waitsForReadiness && { lastWrite: lastWriteOf(applied) }),
  };
}

/** An update that leaves the object alone passes on what it was given, as the object may have been edited since. */
function lastWriteOf({ write, result }: Applied): unknown {
  if (pulumi.runtime.isDryRun()) return unknownOutput();
  return pulumi.secret(JSON.stringify(result ? (ifCurrent(write.real.lastWrite, result) ?? asLastWrite(result)) : {}));
}

/** Where we wait for readiness ourselves, the status in Pulumi's state is from before that wait. */
async function fromCluster(kind: Kind, update: Update<AppPlan>, { write, resource, result }: Applied): Promise<Data> {
  const { cluster, plan, report } = update;
  if (!cluster || !result || Object.keys(kind.outputs).length === 0) return mapValues(kind.outputs, () => UNKNOWN);
  const planned = write.real;
  const status = result.status ?? {};
  const change = pulumi.runtime.isDryRun()
    ? { movesUrls: plan.facts.movesUrls, planned, live: result, ...(await previewedChange(resource, planned, result)) }
    : undefined;
  // `up` may yet find a value that a preview does not find.
  const notFound = change ? UNKNOWN : undefined;
  const valueOf = async (output: StatusOutput): Promise<unknown> => {
    if (change && output.stays?.(change) === false) return UNKNOWN;
    if (!output.lookUp) return output.read?.(status) || notFound;
    const found = await output.lookUp(cluster.client, refOf(planned), status).catch((error: unknown) => {
      report.unreadable(error);
      return notFound;
    });
    return found === FORBIDDEN ? notFound : found;
  };
  // A URL has the namespace in it, so the URL is a secret where the namespace is one.
  const hasSecretNamespace = isUnknown(write.masked.metadata.namespace);
  const entries = Object.entries(kind.outputs).map(async ([name, output]) => {
    const value = await valueOf(output);
    if (isUnknown(value)) return [name, UNKNOWN];
    const isSecret = hasSecretNamespace || revealsSecret(output, write);
    return [name, inputOf({ real: value, masked: isSecret ? UNKNOWN : value })];
  });
  return Object.fromEntries(await Promise.all(entries));
}

function fromStoredStatus(kind: Kind, { write, resource }: Applied): Data {
  return mapValues(kind.outputs, (output) => {
    const mocked = underMocks() ? output.mock(write.real) : undefined;
    const value = storedStatus<AppStatus>(resource).apply((status) =>
      status && output.read ? output.read(status) : inputOf(withoutSecrets(mocked)),
    );
    return revealsSecret(output, write) ? pulumi.secret(value) : pulumi.unsecret(value);
  });
}

function revealsSecret({ reveals }: StatusOutput, { real, masked }: Applied["write"]): boolean {
  return reveals !== undefined && !sameData(reveals(real), reveals(masked));
}
