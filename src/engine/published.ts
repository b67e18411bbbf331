// How a stack tells the applications that depend on it what it does. It goes by URN, because in a plugin that is all
// that a component learns of its `dependsOn`.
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

/** `children` are those that a program can name in a `dependsOn` in the component's place. */
export function publish(component: pulumi.Resource, children: pulumi.Resource[], change: Promise<StackChange>): void {
  const byUrn = publications();
  const publication = change.then(async (own) => ({ provider: await providerUrn(component), change: own }));
  // The component reports its own failure, and no dependant gets as far as asking.
  const ignore = (): void => undefined;
  publication.catch(ignore);
  for (const resource of [component, ...children]) urnOf(resource).then((urn) => byUrn.set(urn, publication), ignore);
}

/** What the stacks in `dependsOn` that have the same provider have published. Each part is installed by one of them. */
export async function publishedFor(
  component: pulumi.Resource,
  { dependsOn = [] }: pulumi.ComponentResourceOptions,
): Promise<StackChange> {
  if (Array.isArray(dependsOn) && dependsOn.length === 0) return {};
  const byUrn = publications();
  // A component gets its URN only after all that it depends on.
  await urnOf(component);
  const named = Array.isArray(dependsOn) && dependsOn.every(pulumi.Resource.isInstance);
  const resources = named ? dependsOn : [(await awaitOutput(pulumi.output(dependsOn))).value].flat();
  const urns = await Promise.all(resources.filter(pulumi.Resource.isInstance).map(urnOf));
  const [provider, ...found] = await Promise.all([
    providerUrn(component),
    ...urns.flatMap((urn) => byUrn.get(urn) ?? []),
  ]);
  return merge({}, ...found.filter((each) => each.provider === provider).map(({ change }) => change));
}
