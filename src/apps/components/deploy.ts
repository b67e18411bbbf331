// Carries out the plan of an application of any kind: registers its objects, waits until each is ready, and gives its outputs.
import type * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { at, mapValues, pick } from "../../core/data";
import { describeObject, type ObjectRef, refOf } from "../../core/objects";
import { STAMPS } from "../../core/ownership";
import { isUnknown, UNKNOWN } from "../../core/unknown";
import { complete } from "../../engine/completion";
import { awaitRollout } from "../../engine/gate";
import { outputOf, storedStatus } from "../../engine/outputs";
import { FOREGROUND, MANAGED, NO_WAIT, registerAtOnce, waitForReady } from "../../engine/register";
import { hasId, settle, underMocks } from "../../engine/sdk";
import type { AppSettings } from "../args";
import type { Reference } from "../destination";
import { type Kind, objectTypeOf, type PlannedObject, type StatusOutput } from "../kind";
import type { AppPlan } from "../plan";
import { type AppStatus, type LiveApp, pendingApp } from "../readiness";
import { type AppUpdate, startApp, type StartedApp } from "./update";

type Resource = k8s.apiextensions.CustomResource;

/** The outputs that every kind has. They come from the args, so a first preview knows them too. */
interface Names {
  name: pulumi.Output<string>;
  namespace: pulumi.Output<string>;
  ref: pulumi.Output<Reference>;
}

export type AppOutputs<Output extends string> = Names & Record<Output, pulumi.Output<string>>;

/** All that a class does after `super`. Each output depends on the object, and in `up` resolves when that is ready. */
export function deploy<Settings extends AppSettings, Output extends string>(
  component: pulumi.ComponentResource,
  record: Kind<Settings, Output>,
  name: string,
  args: unknown,
  opts: pulumi.ComponentResourceOptions,
): AppOutputs<Output> {
  const kind = record as Kind;
  const started = startApp(component, kind, name, args, opts);
  const resources: Resource[] = [];
  for (const index of started.plainPlan.objects.keys())
    resources.push(register(started, kind, index, resources.slice(-1)));
  const own = resources[0] as Resource;

  const ready = started.update.then(async (update) => {
    const objects: (LiveApp | undefined)[] = [];
    // In turn, as a domain reports a fault for as long as its Service is not ready.
    for (const [index, resource] of resources.entries())
      objects.push(await untilObjectIsReady(update, kind, index, resource));
    return { update, live: objects[0] };
  });
  const output = <T>(valueOf: (update: AppUpdate, live: LiveApp | undefined) => unknown): pulumi.Output<T> =>
    outputOf(ready.then(async ({ update, live }) => ({ resources: [own], value: await valueOf(update, live) })));
  const planned = <T>(part: (ref: ObjectRef) => unknown): pulumi.Output<T> =>
    output(({ input }) => input(({ objects }) => part(refOf(objects[0]))));
  const outputs = {
    name: planned((ref) => ref.name),
    namespace: planned((ref) => ref.namespace),
    ...(kind.addressable && { ref: planned((ref) => ref) }),
    ...mapValues(kind.outputs, (each) => output((update, live) => fromStatus(update, each, own, live))),
  };
  complete(started, ready, outputs);
  return outputs as AppOutputs<Output>;
}

function register(started: StartedApp, kind: Kind, index: number, dependsOn: Resource[]): Resource {
  const objectOf = ({ objects }: AppPlan): PlannedObject => objects[index] as PlannedObject;
  const plain = objectOf(started.plainPlan);
  const { readiness, replaceOnChange } = objectTypeOf(kind, plain);

  const metadata = started.update.then(({ input, stamp, gated }) =>
    input((plan) => {
      const { metadata: given } = objectOf(plan);
      // In the foreground, the object outlasts its routes and channels, whose finalizers need Knative to be there still.
      const steering = { ...MANAGED, ...FOREGROUND, ...(readiness ? waitForReady(gated) : NO_WAIT) };
      return { ...given, annotations: { ...given.annotations, ...steering, ...pick(stamp, [STAMPS.owner]) } };
    }),
  );
  const spec = started.update.then(({ input, plan: full, cluster }) => {
    const live = pulumi.runtime.isDryRun() && cluster?.before[index]?.spec;
    const isReplaced = replaceOnChange && live && live[replaceOnChange] !== objectOf(full).spec[replaceOnChange];
    // The provider would try a known replacement on the object that is still there, and the webhook would refuse it.
    return input((plan) => ({ ...objectOf(plan).spec, ...(isReplaced && { [replaceOnChange]: UNKNOWN }) }));
  });
  const options = { replaceOnChanges: replaceOnChange ? [`spec.${replaceOnChange}`] : undefined };
  return registerAtOnce(started, { ...plain, metadata, spec, dependsOn, options });
}

/** Gives the object: ready after `up`, and in a preview as it is now. Undefined where it is not read, or is still to be created. */
async function untilObjectIsReady(
  update: AppUpdate,
  kind: Kind,
  index: number,
  resource: Resource,
): Promise<LiveApp | undefined> {
  const { plan, cluster, children, gated } = update;
  const object = plan.objects[index] as PlannedObject;
  const [ref, { readiness }] = [refOf(object), objectTypeOf(kind, object)];
  children.track(object.path, ref, resource);
  const [exists] = await Promise.all([hasId(resource), children.verify([resource])]);
  if (!cluster || !gated || !exists) return undefined;
  const [client, before] = [cluster.client, cluster.before[index]];
  if (pulumi.runtime.isDryRun() || !readiness) return before;

  const last = await awaitRollout(update, describeObject(ref), object.path, async () => {
    const live = await client.find<LiveApp>(ref);
    const written =
      live?.metadata.uid !== before?.metadata.uid || live?.metadata.generation !== before?.metadata.generation;
    // Nothing is pending for an object that has gone meanwhile, which is then reported as missing.
    const isThere = live && !live.metadata.deletionTimestamp;
    return { live, written, pending: isThere ? await pendingApp(readiness, { client, ref, live, before }) : [] };
  });
  return last.live;
}

/** Where the gate waits, the status that Pulumi has stored is from before the object was ready, so the cluster's counts. */
async function fromStatus(
  update: AppUpdate,
  output: StatusOutput,
  resource: Resource,
  live: LiveApp | undefined,
): Promise<unknown> {
  const [planned] = update.plan.objects;
  if (!update.gated) {
    const mocked = underMocks() ? output.mock(refOf(planned)) : undefined;
    return storedStatus<AppStatus>(resource).apply((status) => (status ? output.read(status) : mocked));
  }
  if (!live) return UNKNOWN;
  const value = output.read(live.status ?? {});
  if (pulumi.runtime.isDryRun()) {
    const change = { ...update.loaded, planned, live, changesSpec: await changesSpec(resource, live) };
    if (!value || output.stays?.(change) === false) return UNKNOWN;
  }
  // A URL holds the namespace, which may be a secret.
  return update.input(({ objects }) => (isUnknown(objects[0].metadata.namespace) ? UNKNOWN : value));
}

/** In a preview the generation is the stored one where nothing changes, and otherwise comes from the provider's dry run. */
async function changesSpec(resource: Resource, live: LiveApp): Promise<boolean> {
  const { known, value } = await settle(resource.metadata);
  return !(known && Number(at(value, "generation")) <= Number(live.metadata.generation));
}
