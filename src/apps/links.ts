// What an application learns from the resources that it is given: in its args, and in `dependsOn`.
import * as pulumi from "@pulumi/pulumi";
import type { Labels } from "../catalog/types";
import { type Data, isData, pick, sameData } from "../model/data";
import { canonicalConfig, type Spec } from "../model/spec";
import { scheduleOf } from "../plan/live/situation";
import { stackUpdates } from "../resources/context";
import type { KubernetesResource } from "../resources/objects";
import { providerOf } from "../resources/provider";
import { parentOf, settle } from "../resources/runtime";
import { isUnknown, UNKNOWN_OBJECT } from "../args/unknown";
import type { Reference } from "./args";

/** The `ref` of one of our components or of a Kubernetes resource. It depends on the resource, which gives the order. */
export function referenceTo(value: unknown): pulumi.Output<Reference> | undefined {
  if (!pulumi.Resource.isInstance(value)) return undefined;
  if ("ref" in value) return value.ref as pulumi.Output<Reference>;
  if (!("metadata" in value && "kind" in value)) return undefined;
  const { apiVersion, kind, metadata } = value as KubernetesResource;
  return pulumi.output({ apiVersion, kind, name: metadata.name, namespace: metadata.namespace });
}

/** A copy of the args in which a resource, at any of the places that take a destination, has become its `ref`. */
export function withDestinations(args: unknown): unknown {
  if (!isData(args)) return args;
  const destination = (value: unknown): unknown => {
    const ref = referenceTo(value);
    return ref ? { ref } : value;
  };
  const delivery = (value: unknown): unknown => {
    if (pulumi.Output.isInstance(value) || value instanceof Promise) return pulumi.output(value).apply(delivery);
    return isData(value) ? { ...value, deadLetter: destination(value.deadLetter) } : value;
  };
  return { ...args, subscriber: destination(args.subscriber), delivery: delivery(args.delivery) } satisfies Data;
}

/** The options, with the provider of the first of these resources that has one, unless they name their own. */
export function withProviderOf(
  candidates: unknown[],
  opts: pulumi.ComponentResourceOptions,
): pulumi.ComponentResourceOptions {
  const provider = candidates.filter(pulumi.Resource.isInstance).map(providerOf).find(Boolean);
  return provider ? pulumi.mergeOptions({ providers: [provider] }, opts) : opts;
}

/** What the KnativeStack in `dependsOn` does to Serving in this update. */
export interface ServingChange {
  features?: Labels;
  liveFeatures?: Labels;
  /** Whether it changes a setting that URLs are made from. */
  movesUrls?: boolean;
}

export async function servingChange(
  component: pulumi.Resource,
  { dependsOn = [] }: pulumi.ComponentResourceOptions,
): Promise<ServingChange> {
  const resources = [(await settle(pulumi.output(dependsOn))).value].flat().filter(pulumi.Resource.isInstance);
  // The parent is for `stack.serving`, and the provider tells the stacks of several clusters apart.
  const stacks = resources.flatMap((each) => [each, parentOf(each) ?? each]);
  for (const stack of stacks.filter((each) => providerOf(each) === providerOf(component))) {
    const update = await stackUpdates.get(stack);
    const spec = update?.plan.parts.find(({ part }) => part === "serving")?.spec;
    if (!spec) continue;
    const live = pulumi.runtime.isDryRun() && update.cluster ? scheduleOf(update.cluster, "serving")?.live : undefined;
    const urlSettings = ({ config }: Spec): unknown => pick(canonicalConfig(config), ["domain", "network"]);
    return {
      features: featuresOf(spec),
      liveFeatures: live && featuresOf(live.spec),
      movesUrls: live && !sameData(urlSettings(live.spec), urlSettings(spec)),
    };
  }
  return {};
}

function featuresOf(spec: Spec): Labels {
  return [spec, spec.config].some(isUnknown) ? UNKNOWN_OBJECT : (canonicalConfig(spec.config).features ?? {});
}
