// The component's outputs. Each resolves when what it names can be used.
import * as pulumi from "@pulumi/pulumi";
import { effectiveIngressClass } from "../addons";
import { UNKNOWN } from "../args/unknown";
import { isExact } from "../catalog/releases";
import type { Part } from "../catalog/types";
import { hasUnknownNetwork, type Spec } from "../model/spec";
import { partOf } from "../plan";
import { findAddress } from "./address";
import type { Context } from "./context";
import type { InstalledPart } from "./install-part";
import { mockVersion } from "./mocks";
import type { Namespaces } from "./namespaces";
import { underMocks, unknownOutput } from "./runtime";

/** The output of a part that is off. */
const ABSENT = pulumi.output(undefined) as unknown as pulumi.Output<string>;

/** A value that depends on a resource, and is known in a preview all the same. */
function after(resources: pulumi.Resource[], value: pulumi.Input<string | undefined>): pulumi.Output<string> {
  return pulumi
    .all([value, pulumi.all(resources.map(({ urn }) => urn))])
    .apply(([text]) => text) as pulumi.Output<string>;
}

/** Resolves as soon as the namespace exists, long before Knative is ready. */
export function namespaceName(
  context: Context,
  part: keyof Namespaces,
  namespaces: Promise<Namespaces>,
): pulumi.Output<string> {
  if (!context.plainPlan.namespaces.some((planned) => planned.part === part)) return ABSENT;
  return pulumi.output(namespaces.then(({ [part]: { resources, name } }) => after(resources, name)));
}

export function operatorVersion(context: Context, operator: Promise<pulumi.Resource[]>): pulumi.Output<string> {
  if (!context.plainPlan.operator) return ABSENT;
  return pulumi.output(operator.then((resources) => after(resources, context.plainPlan.operator?.version)));
}

export function partVersion(context: Context, part: Part, installed: InstalledPart | undefined): pulumi.Output<string> {
  if (!installed) return ABSENT;
  const { version } = partOf(context.plainPlan, part);
  const unread = underMocks() ? mockVersion(part, version) : version;
  const reported = installed.running.then(({ before, after: now }): pulumi.Input<string | undefined> => {
    if (version && isExact(version)) return version;
    const unchanged = before && before.spec.version === version ? before : undefined;
    return (now ?? unchanged)?.version ?? (pulumi.runtime.isDryRun() ? unknownOutput() : unread);
  });
  return after([installed.resource], pulumi.output(reported) as pulumi.Output<string>);
}

export function ingressClass(context: Context, serving: InstalledPart | undefined): pulumi.Output<string> {
  if (!serving) return ABSENT;
  const classOf = (spec: Spec): string => (hasUnknownNetwork(spec) ? UNKNOWN : effectiveIngressClass(spec));
  const value = serving.running.then(async () =>
    (await context.update).input((plan) => classOf(partOf(plan, "serving").spec)),
  );
  return after([serving.resource], value);
}

export interface IngressAddress {
  ip: pulumi.Output<string>;
  hostname: pulumi.Output<string>;
  found: Promise<unknown>;
}

export function ingressAddress(context: Context, serving: InstalledPart | undefined): IngressAddress {
  if (!serving) return { ip: ABSENT, hostname: ABSENT, found: Promise.resolve() };
  const found = findAddress(context, serving);
  const field = (name: "ip" | "hostname"): pulumi.Output<string> => {
    const value = found.then((address) => (address ? address[name] : unknownOutput<string>()));
    return after([serving.resource], pulumi.output(value) as pulumi.Output<string>);
  };
  return { ip: field("ip"), hostname: field("hostname"), found };
}
