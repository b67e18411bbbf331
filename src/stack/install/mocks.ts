// What takes the place of downloads and of the cluster in a unit test, under Pulumi's `setMocks`.
import { operatorBundle } from "../../catalog/bundles";
import { bundledVersions, newestMatch, OPERATOR_VERSIONS } from "../../catalog/releases";
import type { Part } from "../../catalog/types";
import { DEPLOYMENT, type Manifest, VERSION_LABEL } from "../../core/objects";
import { isUnknown } from "../../core/unknown";
import { servingIngress } from "../addons";
import type { Address } from "../cluster/address";
import type { Spec } from "../model/spec";
import type { OperatorPlan } from "../plan/operator";

/** These are reserved for documentation and for tests, so they lead nowhere. */
const ADDRESS = { ip: "192.0.2.1", hostname: "ingress.knative.test" };

/**
 * The Operator's Deployments as the catalog knows them, which are the only objects of its release that the args change.
 */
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
