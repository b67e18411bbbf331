// How a KnativeStack tells the applications that depend on it what it changes in this update. The stack is looked up by
// its URN, because in a plugin a component gets only the URNs of its `dependsOn`.
import * as pulumi from "@pulumi/pulumi";
import type { StackChange } from "../core/component";
import { merge } from "../core/merge";
import { providerOf } from "./provider";
import { awaitOutput } from "../pulumi/await-output";
import { urnOf } from "../pulumi/resources";
import { perRun } from "../pulumi/run";

interface Publication {
  /** The URN of the publisher's provider, which tells the stacks of several clusters apart. */
  provider: string | undefined;
  change: StackChange;
}

const publications = perRun(() => new Map<string, Promise<Publication>>());

async function providerUrn(component: pulumi.Resource): Promise<string | undefined> {
  const provider = providerOf(component);
  return provider && urnOf(provider);
}

/** `children` are the resources that a `dependsOn` may name in place of the stack, such as `stack.serving`. */
export function publish(component: pulumi.Resource, children: pulumi.Resource[], change: Promise<StackChange>): void {
  const byUrn = publications();
  const publication = change.then(async (own) => ({ provider: await providerUrn(component), change: own }));
  // The component reports its own failure, and no application that depends on it gets as far as asking.
  const ignore = (): void => undefined;
  publication.catch(ignore);
  for (const resource of [component, ...children]) urnOf(resource).then((urn) => byUrn.set(urn, publication), ignore);
}

/**
 * What the stacks in a component's `dependsOn` have published, if they have the component's provider. There may be two,
 * one for Serving and one for Eventing, so their publications are merged.
 */
export async function publishedFor(
  component: pulumi.Resource,
  { dependsOn = [] }: pulumi.ComponentResourceOptions,
): Promise<StackChange> {
  if (Array.isArray(dependsOn) && dependsOn.length === 0) return {};
  const byUrn = publications();
  // A component gets its URN only after the resources that it depends on, so by then the stacks have published.
  await urnOf(component);
  const isPlainList = Array.isArray(dependsOn) && dependsOn.every(pulumi.Resource.isInstance);
  const resources = isPlainList ? dependsOn : [(await awaitOutput(pulumi.output(dependsOn))).value].flat();
  const urns = await Promise.all(resources.filter(pulumi.Resource.isInstance).map(urnOf));
  const [provider, ...found] = await Promise.all([
    providerUrn(component),
    ...urns.flatMap((urn) => byUrn.get(urn) ?? []),
  ]);
  return merge({}, ...found.filter((each) => each.provider === provider).map(({ change }) => change));
}
