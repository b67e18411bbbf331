// The outputs of an application. Each depends on the main object's resource, and in `up` resolves once that object is ready.
import * as pulumi from "@pulumi/pulumi";
import { mapValues } from "../../../core/data";
import { mapBoth, withoutSecrets } from "../../../core/masked";
import { type ObjectRef, refOf } from "../../../core/objects";
import { isUnknown, UNKNOWN } from "../../../core/unknown";
import { unretainedAmong } from "../../../engine/guards/program-end";
import type { Update } from "../../../engine/update";
import { inputOf } from "../../../pulumi/inputs";
import { outputOf, storedStatus } from "../../../pulumi/outputs";
import { underMocks } from "../../../pulumi/run";
import type { Kind, PreviewedChange, StatusOutput } from "../../shared/kind";
import type { AppStatus } from "../../shared/readiness";
import type { AppPlan } from "../plan";
import type { Applied } from ".";
import { previewedChange } from "./previewed";

export interface Finished extends Applied {
  update: Update<AppPlan>;
}

type Outputs = Record<string, pulumi.Output<unknown>>;

function outputFrom<T>(finished: Promise<Finished>, valueOf: (finished: Finished) => unknown): pulumi.Output<T> {
  return outputOf(finished.then(async (each) => ({ resources: [each.resource], value: await valueOf(each) })));
}

/** A part of the main object's reference. It comes from the args, so a first preview knows it too. */
export function referenceOutput<T>(finished: Promise<Finished>, part: (ref: ObjectRef) => T): pulumi.Output<T> {
  return outputFrom(finished, ({ write }) => inputOf(mapBoth(write, (each) => part(refOf(each)))));
}

/** The outputs of the kind's class. */
export function publicOutputs(kind: Kind, finished: Promise<Finished>): Outputs {
  return {
    name: referenceOutput(finished, (ref) => ref.name),
    namespace: referenceOutput(finished, (ref) => ref.namespace),
    ...(kind.addressable && { ref: referenceOutput(finished, (ref) => ref) }),
    ...mapValues(kind.outputs, (output) => outputFrom(finished, (each) => fromStatus(output, each))),
  };
}

/** No program sees these. They are registered so that the next update can read them as `PreviousOutputs`. */
export function outputsForNextUpdate(finished: Promise<Finished>): Outputs {
  return {
    namedNamespace: outputFrom(finished, ({ update }) => update.input((plan) => plan.namedNamespace)),
    unretained: outputFrom(finished, ({ update }) => unretainedAmong(update.plan.dependencies)),
  };
}

/** Where we wait for readiness ourselves, the status in Pulumi's state is from before that wait, so the cluster's counts. */
async function fromStatus(output: StatusOutput, { update, write, resource, result }: Finished): Promise<unknown> {
  const planned = write.real;
  if (!update.waitsForReadiness) {
    const mocked = underMocks() ? output.mock(planned) : undefined;
    return pulumi.unsecret(
      storedStatus<AppStatus>(resource).apply((status) => (status ? output.read(status) : mocked)),
    );
  }
  if (!result) return UNKNOWN;
  const value = output.read(result.status ?? {});
  if (pulumi.runtime.isDryRun()) {
    const { movesUrls } = update.plan.facts;
    const change: PreviewedChange = {
      movesUrls,
      planned,
      live: result,
      ...(await previewedChange(resource, planned, result)),
    };
    if (!value || output.stays?.(change) === false) return UNKNOWN;
  }
  // A URL has the namespace in it, so the URL is a secret where the namespace is one.
  return inputOf(isUnknown(write.masked.metadata.namespace) ? { real: value, masked: UNKNOWN } : withoutSecrets(value));
}
