// Reads the ingress's public address, and waits for it where a domain needs one.
import * as pulumi from "@pulumi/pulumi";
import { sameData } from "../../core/data";
import { describeObject } from "../../core/objects";
import { poll } from "../../core/poll";
import { type Problem, problem } from "../../core/problems";
import { underMocks } from "../../pulumi/run";
import { asClusterError } from "../../kube/errors";
import { addressSource, gatewaysOf, servingIngress } from "../addons";
import { type Address, readAddress, readGatewayFaults } from "../cluster/address";
import { canonicalConfig, type Spec } from "../model/spec";
import { partOf, type Plan } from "../plan";
import { type InstalledPart, wasWritten } from "./install-part";
import { mockAddress } from "./mocks";
import type { StackUpdate, StartedStack } from "./update";

/** Cloud load balancers take up to a few minutes. */
const ADDRESS_SECONDS = 300;

/** Undefined in a preview that cannot tell what the address will be. */
export async function findAddress(
  started: StartedStack,
  serving: InstalledPart,
): Promise<Partial<Address> | undefined> {
  const address = await awaitAddress(started, serving);
  await checkGateways(await started.update).catch(started.report.unreadable);
  return address;
}

/** This only warns, because a program may create its Gateways after the component. */
async function checkGateways({ plan, masked, cluster, report }: StackUpdate): Promise<void> {
  if (!cluster) return;
  const check = async (each: Plan): Promise<Problem[]> => {
    const faults = await readGatewayFaults(cluster.client, gatewaysOf(partOf(each, "serving").spec));
    return faults.map(({ gateway, missing, fault }) => {
      const consequence =
        missing || gateway.needsAddress ? "no Knative Service becomes ready" : "it may not be reachable";
      const cause = `${fault}, so ${consequence}`;
      const fix = missing
        ? "Create it, or name your own Gateway here. If this program creates it, name that resource in the component's dependsOn."
        : "See its conditions with `kubectl describe gateway`. Where it gets no address, name its service here.";
      return problem("gateway", { path: gateway.arg, cause, fix, subject: gateway.name });
    });
  };
  report.problems(await check(plan), masked === plan ? undefined : await check(masked));
}

async function awaitAddress(
  { update, report }: StartedStack,
  serving: InstalledPart,
): Promise<Partial<Address> | undefined> {
  const [{ plan, cluster }, { before, after }] = await Promise.all([update, serving.running]);
  const { spec, namespace } = partOf(plan, "serving");
  const source = addressSource(spec, namespace);
  const preview = pulumi.runtime.isDryRun();
  const exposure = (each: Spec): unknown => [addressSource(each, namespace), servingIngress(each)?.exposure?.(each)];
  const keepsAddress = (): boolean => before !== undefined && sameData(exposure(before.spec), exposure(spec));
  if (preview && !keepsAddress()) return undefined;
  if (source && underMocks()) return mockAddress(spec);
  if (!cluster || !source) return {};

  // With a domain, Knative Services get public names, and a DNS record for those needs the address.
  const hasDomain = Object.keys(canonicalConfig(spec.config).domain ?? {}).some(
    (name) => !name.endsWith("cluster.local"),
  );
  const seconds = after && wasWritten(before, after) && hasDomain ? Math.min(ADDRESS_SECONDS, plan.timeoutSeconds) : 0;
  try {
    const address = await poll(() => readAddress(cluster.client, source), {
      until: ({ awaited }) => !awaited,
      timeoutMs: 1000 * seconds,
      meanwhile: () => report.progress(`Waiting for the address of ${describeObject(source)}`),
    });
    if (address.awaited && hasDomain && source.kind !== "Gateway") {
      const cause = `${describeObject(source)} has no address, so ingressIp and ingressHostname are undefined`;
      const fix = "Run the update again when it has one. On a cluster without load balancers, use a NodePort Service.";
      report.problems([problem("no-address", { path: "serving.domain", cause, fix })]);
    }
    return address;
  } catch (error) {
    const message = `The address of ${describeObject(source)} cannot be read: ${asClusterError(error).message}`;
    if (!preview) throw report.error(message);
    report.warn(message);
    return undefined;
  }
}
