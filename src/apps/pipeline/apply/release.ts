// Runs the release that follows an object's own write. Each of its writes is a retained patch.
import * as pulumi from "@pulumi/pulumi";
import { mapValues } from "../../../core/data";
import { withoutSecrets } from "../../../core/masked";
import { asWork, untilOthersRest } from "../../../engine/others";
import { FORCED, NO_WAIT, registerPatch } from "../../../engine/register";
import type { Update } from "../../../engine/update";
import { inputOf } from "../../../pulumi/inputs";
import { urnOf } from "../../../pulumi/resources";
import type { LiveApp } from "../../shared/readiness";
import type { Release, ReleasePatch } from "../../shared/release";
import { RETAINED_PATCH } from "./patches";

/** `ready` is the object after its readiness wait. It throws where the release fails. */
export async function runRelease(
  update: Update,
  release: Release,
  ready: LiveApp | undefined,
  ownSecret: string | undefined,
): Promise<void> {
  const { cluster, plan, report } = update;
  const patch = (each: ReleasePatch): Promise<void> => registerReleasePatch(update, each);
  if (pulumi.runtime.isDryRun()) for (const each of release.patches) await patch(each);
  if (pulumi.runtime.isDryRun() || !cluster || !ready) return;

  const failure = await asWork(
    release.run(ready, {
      client: cluster.client,
      timeoutSeconds: plan.timeoutSeconds,
      ownSecret,
      patch,
      progress: (message) => report.progress(message),
      note: (message) => report.note(message),
      warn: (message) => report.warn(message),
      redacted: (text) => report.redacted(text),
    }),
  );
  if (!failure) return;
  // An error ends the whole program, which would leave the releases of other Services at their present steps.
  report.progress(`${failure.split("\n")[0]} Waiting for the rest of the update`);
  await untilOthersRest({});
  throw report.fail(failure);
}

async function registerReleasePatch(update: Update, patch: ReleasePatch): Promise<void> {
  const { apiVersion, kind, name, namespace } = patch.ref;
  // A tag in the traffic may be a secret.
  const asInput = <T>(value: T): pulumi.Output<T> => pulumi.secret(inputOf(withoutSecrets(value))) as pulumi.Output<T>;
  const own = mapValues(patch.annotations, asInput);
  const annotations = { ...FORCED, ...NO_WAIT, "pulumi.com/patchFieldManager": patch.fieldManager, ...own };
  const fields = { metadata: { name, namespace, annotations }, ...(patch.spec && { spec: asInput(patch.spec) }) };
  await urnOf(
    registerPatch(update, {
      child: { role: "release", subject: patch.name },
      patch: { apiVersion, kind, ...fields },
      options: RETAINED_PATCH,
    }),
  );
}
