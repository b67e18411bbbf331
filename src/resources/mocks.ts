// What stands in for downloads and for the cluster in a unit test, under Pulumi's `setMocks`.
import { setImmediate as nextTurn } from "node:timers/promises";
import * as k8s from "@pulumi/kubernetes";
import { servingIngress } from "../addons";
import { isUnknown } from "../args/unknown";
import { operatorBundle } from "../catalog/bundles";
import { bundledVersions, newestMatch, OPERATOR_VERSIONS } from "../catalog/releases";
import type { Manifest, Part } from "../catalog/types";
import type { Address } from "../cluster/address";
import { DEPLOYMENT, VERSION_LABEL } from "../model/objects";
import type { Spec } from "../model/spec";
import type { OperatorPlan } from "../plan/operator";
import { underMocks } from "./runtime";

/** These are reserved for documentation and for tests, so they lead nowhere. */
const ADDRESS = { ip: "192.0.2.1", hostname: "ingress.knative.test" };

/**
 * The SDK calls `require` at each use of a class, and Jest fails a file that calls it after its last test. That test
 * may have awaited only an early output, so the children's classes are loaded now and take the place of their getters.
 */
export function loadChildClasses(): void {
  const { apiextensions, apps, core, policy, rbac } = k8s;
  for (const group of [apiextensions.v1, apps.v1, core.v1, policy.v1, rbac.v1]) {
    for (const [name, value] of Object.entries(group)) Reflect.defineProperty(group, name, { value });
  }
}

/**
 * A rejected Output leaves several promises unhandled, and a test runner reports each. So under mocks only `finished`
 * rejects. The rest goes on with the plain args, a turn later, so that the runner has the error before the test ends.
 */
export function pastRefusal<T>(passed: Promise<T>, withPlainArgs: () => Promise<T>): Promise<T> {
  return underMocks() ? passed.catch(() => nextTurn().then(withPlainArgs)) : passed;
}

/** The Operator's Deployments as the catalog knows them, which are the objects that its args change. */
export function mockOperator({ version, namespace }: OperatorPlan): Manifest[] {
  const { workloads, images } = operatorBundle(version);
  const imageOf = (key: string): string =>
    `${images.overrides[key]?.replace("ko://", "gcr.io/knative-releases/")}:v${version}`;
  return workloads.map(({ name, selector, serviceAccount, securityContext, containers }) => ({
    ...DEPLOYMENT,
    metadata: { name, namespace, labels: { [VERSION_LABEL]: version } },
    spec: {
      selector: { matchLabels: selector },
      template: {
        metadata: { labels: selector },
        spec: {
          serviceAccountName: serviceAccount,
          securityContext,
          containers: containers.map((container) => ({
            name: container.name,
            image: imageOf(`${name}/${container.name}`),
            resources: { requests: container.requests, limits: container.limits },
            securityContext: container.securityContext,
          })),
        },
      },
    },
  }));
}

/** Empty where the ingress has no load balancer, as on a cluster. */
export function mockAddress(spec: Spec): Partial<Address> {
  const [type = "LoadBalancer", reserved] = servingIngress(spec)?.exposure?.(spec) ?? [];
  if (type !== "LoadBalancer") return {};
  return reserved && !isUnknown(reserved) ? { ...ADDRESS, ip: String(reserved) } : ADDRESS;
}

/** What someone else's Operator might report when it is asked for a minor, or for no version. */
export function mockVersion(part: Part, asked: string | undefined): string | undefined {
  const versions = OPERATOR_VERSIONS.flatMap((operator) => bundledVersions(operator, part));
  return asked ? (newestMatch(versions, asked) ?? `${asked}.0`) : versions.at(-1);
}
