// The component's outputs. Each resolves when what it names can be used.
import { setTimeout as sleep } from "node:timers/promises";
import * as pulumi from "@pulumi/pulumi";
import { isUnknown, UNKNOWN } from "../args/unknown";
import { isExact } from "../catalog/releases";
import type { Part } from "../catalog/types";
import { type Address, readAddress } from "../cluster/address";
import { ClusterError } from "../cluster/kubeconfig";
import { componentOf } from "../plan";
import { addressSource, hasDomain } from "../plan/address";
import { sameData } from "../plan/data";
import { describeObject } from "../plan/live/facts";
import { problem } from "../plan/problems";
import { effectiveIngressClass, type Spec } from "../plan/spec";
import { type Component, wasWritten } from "./component";
import type { Operator } from "./operator";
import { unknownOutput } from "./runtime";
import type { Scope } from "./scope";

/** Cloud load balancers take up to a few minutes. */
const ADDRESS_SECONDS = 300;

/** The output of a part that is off. */
export const ABSENT = pulumi.output(undefined) as unknown as pulumi.Output<string>;

/** A value that depends on a resource, and is known in a preview all the same. */
function after(resources: pulumi.Resource[], value: pulumi.Input<string | undefined>): pulumi.Output<string> {
  return pulumi
    .all([value, pulumi.all(resources.map(({ urn }) => urn))])
    .apply(([text]) => text) as pulumi.Output<string>;
}

export function operatorVersion(scope: Scope, operator: Operator | undefined): pulumi.Output<string> {
  if (!operator) return ABSENT;
  return pulumi.output(operator.resources.then((resources) => after(resources, scope.outline.operator?.version)));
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

/** Undefined in a preview that cannot tell what the address will be. */
async function findAddress(scope: Scope, serving: Component): Promise<Partial<Address> | undefined> {
  const [{ plan, cluster }, { before, after: now }] = await Promise.all([scope.cleared, serving.running]);
  const { spec, namespace } = componentOf(plan, "serving");
  const source = addressSource(spec, namespace.name);
  const preview = pulumi.runtime.isDryRun();
  const exposure = (each: Spec): unknown => {
    const { "service-type": type = "LoadBalancer", "service-load-balancer-ip": ip } = each.ingress?.kourier ?? {};
    return [addressSource(each, namespace.name), type, ip];
  };
  if (preview && !(before && sameData(exposure(before.spec), exposure(spec)))) return undefined;
  if (!cluster || !source) return {};

  const patience =
    now && wasWritten(before, now) && hasDomain(spec) ? Math.min(ADDRESS_SECONDS, plan.timeoutSeconds) : 0;
  const deadline = Date.now() + 1000 * patience;
  try {
    let address = await readAddress(cluster.client, source);
    if (address.awaited && patience > 0) scope.report.progress(`Waiting for the address of ${describeObject(source)}`);
    while (address.awaited && Date.now() < deadline) {
      await sleep(1000);
      address = await readAddress(cluster.client, source);
    }
    if (address.awaited && hasDomain(spec)) {
      const cause = `${describeObject(source)} has no address, so ingressIp and ingressHostname are undefined`;
      const fix = "Run the update again when it has one. On a cluster without load balancers, use a NodePort Service.";
      scope.report.problems([problem("no-address", "serving.domain", cause, fix)]);
    }
    return address;
  } catch (error) {
    if (!(error instanceof ClusterError)) throw error;
    const message = `The address of ${describeObject(source)} cannot be read: ${error.message}`;
    if (!preview) throw scope.report.error(message);
    scope.report.warn(message);
    return undefined;
  }
}
