// Reads the ingress's public address, and waits for it where a domain needs one.
import { setTimeout as sleep } from "node:timers/promises";
import * as pulumi from "@pulumi/pulumi";
import { type Address, readAddress } from "../cluster/address";
import { ClusterError } from "../cluster/kubeconfig";
import { componentOf } from "../plan";
import { addressSource, hasDomain } from "../plan/address";
import { sameData } from "../plan/data";
import { describeObject } from "../plan/live/facts";
import { problem } from "../plan/problems";
import type { Spec } from "../plan/spec";
import { type Component, wasWritten } from "./component";
import type { Scope } from "./scope";

/** Cloud load balancers take up to a few minutes. */
const ADDRESS_SECONDS = 300;

/** Undefined in a preview that cannot tell what the address will be. */
export async function findAddress(scope: Scope, serving: Component): Promise<Partial<Address> | undefined> {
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
