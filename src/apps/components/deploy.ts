// Carries out the plan of an application of any kind: writes its objects in turn, and gives its outputs.
import * as pulumi from "@pulumi/pulumi";
import { mapValues } from "../../core/data";
import { type ObjectRef, refOf } from "../../core/objects";
import { isUnknown, UNKNOWN } from "../../core/unknown";
import { complete } from "../../engine/completion";
import { unretainedAmong } from "../../engine/guards/program-end";
import { outputOf, storedStatus } from "../../pulumi/outputs";
import type { KubernetesResource } from "../../engine/register";
import { underMocks } from "../../pulumi/run";
import type { AppSettings } from "../shared/args";
import type { Reference } from "../shared/destination";
import type { Kind, StatusOutput } from "../shared/kind";
import type { AppStatus } from "../shared/readiness";
import { giveOwners, writeContents } from "../pipeline/apply/contents";
import { referenceOf } from "../pipeline/links";
import { placeApp } from "../pipeline/placement";
import { previewedChange } from "../pipeline/apply/previewed";
import { type AppUpdate, startApp } from "../pipeline";
import { guardContents, untilNeedsAreMet, writeObject, type Written } from "../pipeline/apply/object";

/** The outputs that every kind has. They come from the args, so a first preview knows them too. */
interface Names {
  name: pulumi.Output<string>;
  namespace: pulumi.Output<string>;
  ref: pulumi.Output<Reference>;
}

export type AppOutputs<Outputs> = Names & { [Name in keyof Outputs]: pulumi.Output<Outputs[Name]> };

/** All that a class does after `super`. Each output depends on the object, and in `up` resolves when that is ready. */
export function deploy<Settings extends AppSettings, Outputs>(
  component: pulumi.ComponentResource,
  record: Kind<Settings, Outputs>,
  name: string,
  args: unknown,
  opts: pulumi.ComponentResourceOptions,
): AppOutputs<Outputs> {
  const kind = record as Kind;
  const started = startApp(component, kind, name, args, opts);
  const ready = started.update.then((update) => writeAll(component, kind, update));
  const output = <T>(valueOf: (update: AppUpdate, own: Written) => unknown): pulumi.Output<T> =>
    outputOf(ready.then(async ({ update, own }) => ({ resources: [own.resource], value: await valueOf(update, own) })));
  const planned = <T>(part: (ref: ObjectRef) => unknown): pulumi.Output<T> =>
    output(({ input }) => input(({ objects }) => part(refOf(objects[0]))));
  referenceOf.set(component, () => planned((ref) => ref));
  const outputs = {
    name: planned((ref) => ref.name),
    namespace: planned((ref) => ref.namespace),
    ...(kind.addressable && { ref: planned((ref) => ref) }),
    ...mapValues(kind.outputs, (each) => output((update, own) => fromStatus(update, each, own))),
  };
  // These are no outputs for programs. They are registered so that the next update can read them.
  const notes = {
    namedNamespace: output(({ input }) => input((plan) => plan.namedNamespace)),
    unretained: output(({ cluster }) => unretainedAmong(cluster?.dependencies ?? [])),
  };
  complete(started, ready, { ...outputs, ...notes });
  return outputs as AppOutputs<Outputs>;
}

/** In turn, so that an object has what it needs, and a domain leads to a Service only once that is ready. */
async function writeAll(
  component: pulumi.Resource,
  kind: Kind,
  checked: AppUpdate,
): Promise<{ update: AppUpdate; own: Written }> {
  const placement = checked.cluster?.placement ?? (await placeApp(component, checked.plan, checked.report));
  const writeCompanions = async (
    update: AppUpdate,
    first: boolean,
    after: pulumi.Resource[],
  ): Promise<pulumi.Resource[]> => {
    let last = after;
    for (const [index, { comesFirst = false }] of update.plan.objects.entries()) {
      if (index === 0 || comesFirst !== first) continue;
      await untilNeedsAreMet({ update, kind, placement, index });
      last = [(await writeObject({ update, kind, placement, index }, last)).resource];
    }
    return last;
  };
  await untilNeedsAreMet({ update: checked, kind, placement, index: 0 });
  await guardContents({ update: checked, kind, placement, index: 0 });
  const needed = await writeCompanions(checked, true, []);
  const { update, holders } = await writeContents(checked);
  const meanwhile = (resource: KubernetesResource): Promise<void> => giveOwners(update, kind, holders, resource);
  const write = { update, kind, placement, index: 0, meanwhile };
  const own = await writeObject(write, [...needed, ...holders.map(({ resource }) => resource)]);
  await writeCompanions(update, false, [own.resource]);
  return { update, own };
}

/** Where the gate waits, the status that Pulumi has stored is from before the object was ready, so the cluster's counts. */
async function fromStatus(update: AppUpdate, output: StatusOutput, { resource, live }: Written): Promise<unknown> {
  const [planned] = update.plan.objects;
  if (!update.waitsForReadiness) {
    const mocked = underMocks() ? output.mock(planned) : undefined;
    return pulumi.unsecret(
      storedStatus<AppStatus>(resource).apply((status) => (status ? output.read(status) : mocked)),
    );
  }
  if (!live) return UNKNOWN;
  const value = output.read(live.status ?? {});
  if (pulumi.runtime.isDryRun()) {
    const change = { ...update.loaded, planned, live, ...(await previewedChange(resource, planned, live)) };
    if (!value || output.stays?.(change) === false) return UNKNOWN;
  }
  // A URL holds the namespace, which may be a secret.
  return update.input(({ objects }) => (isUnknown(objects[0].metadata.namespace) ? UNKNOWN : value));
}
