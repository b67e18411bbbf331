// Carries out an application's plan: checks it, registers its objects, and waits until each is ready.
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { UNKNOWN } from "../args/unknown";
import { liveObject } from "../cluster/client";
import { checkWaivers, isError, isWaived, judge } from "../model/judge";
import { describeObject, STAMPS } from "../model/objects";
import { checkMissing } from "../plan/live/children";
import { waiversFromEnvironment } from "../resources/context";
import { waitFor } from "../resources/custom-resource";
import { FOREGROUND } from "../resources/drain";
import { awaitRollout, type Look } from "../resources/gate";
import { resolveArgs, splitArgs, toInput } from "../resources/inputs";
import { pastRefusal } from "../resources/mocks";
import { MANAGED, NO_WAIT } from "../resources/objects";
import { providerSetting, providerTarget } from "../resources/provider";
import { Reporter } from "../resources/report";
import { settle, urnOf } from "../resources/runtime";
import { servingChange } from "./links";
import { type AppPlan, at, type PlannedObject, type Planner } from "./plan/app";
import { type AppCluster, refTo, runPreflight } from "./preflight";
import { type LiveApp, pendingApp } from "./readiness";

export interface Request {
  className: string;
  name: string;
  planner: Planner;
  args: unknown;
  /** What the resources among the args decide. */
  given?: { [Key in "namespace" | "brokerNamespace"]?: pulumi.Output<string> };
  opts: pulumi.ComponentResourceOptions;
}

/** A preview or an update that has passed every check. */
interface Checked {
  plan: AppPlan;
  /** The plan with every secret unknown. */
  masked: AppPlan;
  cluster: AppCluster | undefined;
  /** Whether `up` waits in the gate. Otherwise the provider does, and the stored status is that of a ready object. */
  gated: boolean;
  movesUrls?: boolean;
  urn: string;
}

export interface Outcome extends Checked {
  /** The component's own object: ready after `up`, and in a preview as it is now. Undefined where it is new or unread. */
  live: LiveApp | undefined;
}

export interface Deployment {
  resource: k8s.apiextensions.CustomResource;
  outcome: Promise<Outcome>;
}

const outcomes = new WeakMap<pulumi.Resource, { outcome: Promise<Outcome>; checked: Promise<void> }>();

/** Resolves when the component is done. It rejects with its refusal, also under mocks. */
export async function untilFinished(component: pulumi.Resource): Promise<void> {
  await outcomes.get(component)?.checked.finally(() => untilReady(component));
}

/** For `initialize`, which makes `dependsOn` wait. That starts inside `super()`, so it first lets the constructor finish. */
export async function untilReady(component: pulumi.Resource): Promise<void> {
  await Promise.resolve();
  await outcomes.get(component)?.outcome;
}

export function deploy(component: pulumi.Resource, request: Request): Deployment {
  const { className, name, planner, args, given = {} } = request;
  const { plain, outputs } = splitArgs(args);
  const plainPlan = planner(plain, { name, namespace: UNKNOWN });
  const fromEnvironment = waiversFromEnvironment();
  const context = { waivers: [...plainPlan.waivers, ...fromEnvironment], circumstances: [] };
  const report = new Reporter(component, name, context, className);
  const found = [...plainPlan.problems, ...checkWaivers(fromEnvironment, () => "KNATIVE_STACK_SKIP_CHECKS")];
  report.problems(judge(found, context).filter(isError));

  const passed = check(component, request, outputs, report, context.waivers);
  const checked = pastRefusal(passed, async () => {
    const plan = planner(plain, { name, namespace: "default" });
    return { plan, masked: plan, cluster: undefined, gated: false, urn: await urnOf(component) };
  });
  const sources = pulumi.all([...outputs.values(), ...Object.values(given)]).apply((): pulumi.Resource[] => []);
  // Each is registered at once. Were it registered after a wait and the program ended early, Pulumi would delete it.
  const resources: k8s.apiextensions.CustomResource[] = [];
  for (const index of plainPlan.objects.keys())
    resources.push(register(component, name, plainPlan, index, checked, [sources, resources.slice(-1)]));

  const outcome = checked.then(async (update) => {
    const ready: (LiveApp | undefined)[] = [];
    // In turn, as a domain reports a fault for as long as its Service is not ready.
    for (const [index, resource] of resources.entries())
      ready.push(await awaitObject({ ...update, plan: { ...update.plan, ...context } }, index, resource, report));
    return { ...update, live: ready[0] };
  });
  outcomes.set(component, { outcome, checked: passed.then(() => undefined) });
  return { resource: resources[0] as k8s.apiextensions.CustomResource, outcome };
}

/** Resolves the Outputs, plans again with their values, and runs preflight. */
async function check(
  component: pulumi.Resource,
  { name, planner, args, given = {}, opts }: Request,
  outputs: Map<string, pulumi.Output<unknown>>,
  report: Reporter,
  waivers: string[],
): Promise<Checked> {
  const ofProvider = providerSetting(component, "namespace").then(({ known, value }) => (known ? value : UNKNOWN));
  const places = { ...given, ofProvider };
  // The URN is known only after the component's own `dependsOn`, so preflight sees what that made.
  const [resolved, place, urn, target, { movesUrls, ...serving }] = await Promise.all([
    resolveArgs(args, outputs),
    resolveArgs(places, splitArgs(places).outputs),
    urnOf(component),
    providerTarget(component),
    servingChange(component, opts),
  ]);
  report.keepSecret({ ...resolved, secretTexts: [...resolved.secretTexts, ...place.secretTexts] });
  const planOf = (view: "values" | "masked"): AppPlan => {
    const { namespace, brokerNamespace, ofProvider: fallback } = place[view] as Record<string, string | undefined>;
    return planner(resolved[view], {
      ...serving,
      name,
      namespace: namespace || fallback || "default",
      brokerNamespace,
    });
  };
  const [plan, masked] = [planOf("values"), planOf("masked")];
  report.problems(plan.problems, masked.problems);
  const cluster = typeof target === "string" ? undefined : await runPreflight(component, plan, target, report);
  const gated = target !== "never" && !isWaived(waivers, "cluster-unreadable", "provider");
  return { plan, masked, cluster: gated ? cluster : undefined, gated, movesUrls, urn };
}

function register(
  component: pulumi.Resource,
  name: string,
  plainPlan: AppPlan,
  index: number,
  checked: Promise<Checked>,
  dependencies: unknown[],
): k8s.apiextensions.CustomResource {
  const objectOf = ({ objects }: AppPlan): PlannedObject => objects[index] as PlannedObject;
  const { apiVersion, kind, suffix, passive, replacedOver } = objectOf(plainPlan);
  const input = (derive: (object: PlannedObject, update: Checked) => unknown): Promise<unknown> =>
    checked.then((update) => toInput(derive(objectOf(update.plan), update), derive(objectOf(update.masked), update)));
  const metadata = input(({ metadata: own }, { urn, gated }) => {
    const wait = passive ? NO_WAIT : waitFor(undefined, gated);
    // In the foreground, the object outlasts its routes and channels, whose finalizers need Knative to be there still.
    return { ...own, annotations: { ...own.annotations, ...MANAGED, ...FOREGROUND, ...wait, [STAMPS.owner]: urn } };
  });
  const spec = input(({ spec: own }, { plan, cluster }) => {
    const live = pulumi.runtime.isDryRun() && cluster?.before[index]?.spec;
    const isReplaced = replacedOver && live && at(live, replacedOver) !== objectOf(plan).spec[replacedOver];
    // The provider would try a known replacement on the object that is still there, and the webhook would refuse it.
    return isReplaced ? { ...own, [replacedOver]: UNKNOWN } : own;
  });
  const timeout = `${plainPlan.timeoutSeconds}s`;
  return new k8s.apiextensions.CustomResource(
    `${name}-${suffix}`,
    { apiVersion, kind, metadata: metadata as never, spec, status: undefined },
    {
      parent: component,
      dependsOn: checked.then(() => dependencies) as never,
      // The name is fixed, so a replacement that was created first would be the old object, which Pulumi then deletes.
      deleteBeforeReplace: true,
      replaceOnChanges: replacedOver ? [`spec.${replacedOver}`] : undefined,
      customTimeouts: { create: timeout, update: timeout, delete: timeout },
    },
  );
}

/** Waits for the write, and in `up` for Ready. Undefined where the object is not read, or is still to be created. */
async function awaitObject(
  { plan, cluster }: Checked,
  index: number,
  resource: pulumi.CustomResource,
  report: Reporter,
): Promise<LiveApp | undefined> {
  const id = await settle(resource.id);
  // There is no id where a preview would create or replace the object, or where --target left it out.
  if (!cluster || !id.known || !id.value) return undefined;
  const [object, before] = [plan.objects[index] as PlannedObject, cluster.before[index]];
  const ref = refTo(object);
  const look = async (): Promise<Look & { live?: LiveApp }> => {
    const live = await cluster.client.find<LiveApp>(ref);
    const written =
      live?.metadata.uid !== before?.metadata.uid || live?.metadata.generation !== before?.metadata.generation;
    const awaited = live && !object.passive && !live.metadata.deletionTimestamp;
    return { live, written, pending: awaited ? await pendingApp(cluster.client, ref, live, before) : [] };
  };
  const waiter = { report, plan, timeoutArg: "readyTimeoutSeconds" };
  const live = pulumi.runtime.isDryRun()
    ? before
    : (await awaitRollout(waiter, describeObject(ref), object.path, look)).live;
  report.problems(checkMissing([{ ...ref, part: object.path, hasId: true, live: live && liveObject(ref.kind, live) }]));
  return live;
}
