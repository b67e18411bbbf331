// The component's outputs. Each resolves when what it names can be used.
import * as pulumi from "@pulumi/pulumi";
import { isUnknown, UNKNOWN } from "../args/unknown";
import { isExact } from "../catalog/releases";
import type { Part } from "../catalog/types";
import { componentOf } from "../plan";
import { effectiveIngressClass, type Spec } from "../plan/spec";
import { findAddress } from "./address";
import type { Component } from "./component";
import type { Namespaces } from "./namespaces";
import { unknownOutput } from "./runtime";
import type { Scope } from "./scope";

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
  scope: Scope,
  part: keyof Namespaces,
  namespaces: Promise<Namespaces>,
): pulumi.Output<string> {
  if (!scope.outline.parts.some((planned) => planned.part === part)) return ABSENT;
  return pulumi.output(namespaces.then(({ [part]: { resources, name } }) => after(resources, name)));
}

export function operatorVersion(scope: Scope, operator: Promise<pulumi.Resource[]> | undefined): pulumi.Output<string> {
  if (!operator) return ABSENT;
  return pulumi.output(operator.then((resources) => after(resources, scope.outline.operator?.version)));
}

export function componentVersion(scope: Scope, part: Part, component: Component | undefined): pulumi.Output<string> {
  if (!component) return ABSENT;
  const { version } = componentOf(scope.outline, part).target;
  const reported = component.running.then(({ before, after: now }): pulumi.Input<string | undefined> => {
    if (version && isExact(version)) return version;
    const unchanged = before && before.spec.version === version ? before : undefined;
    return (now ?? unchanged)?.version ?? (pulumi.runtime.isDryRun() ? unknownOutput() : version);
  });
  return after([component.resource], pulumi.output(reported) as pulumi.Output<string>);
}

export function ingressClass(scope: Scope, serving: Component | undefined): pulumi.Output<string> {
  if (!serving) return ABSENT;
  const classOf = (spec: Spec): string =>
    [spec, spec.config, spec.config?.network].some(isUnknown) ? UNKNOWN : effectiveIngressClass(spec);
  const value = serving.running.then(async () =>
    (await scope.cleared).input((plan) => classOf(componentOf(plan, "serving").spec)),
  );
  return after([serving.resource], value);
}

export interface IngressAddress {
  ip: pulumi.Output<string>;
  hostname: pulumi.Output<string>;
  found: Promise<unknown>;
}

export function ingressAddress(scope: Scope, serving: Component | undefined): IngressAddress {
  if (!serving) return { ip: ABSENT, hostname: ABSENT, found: Promise.resolve() };
  const found = findAddress(scope, serving);
  const field = (name: "ip" | "hostname"): pulumi.Output<string> => {
    const value = found.then((address) => (address ? address[name] : unknownOutput<string>()));
    return after([serving.resource], pulumi.output(value) as pulumi.Output<string>);
  };
  return { ip: field("ip"), hostname: field("hostname"), found };
}
