// Finds out which cluster the component's Kubernetes provider writes to.
import { version as sdkVersion } from "@pulumi/kubernetes/package.json";
import * as pulumi from "@pulumi/pulumi";
import { coerce, lt } from "semver";
import type { ClusterChoice } from "../cluster/kubeconfig";
import { engineAddress, settleSetting } from "./runtime";

const SETTINGS = ["kubeconfig", "context", "cluster", "renderYamlToDirectory", "upsertExistingObjects"] as const;

/** From here on, creating an object that exists fails unless the provider is told otherwise. */
const FIRST_STRICT_PROVIDER = "4.29.0";

export interface ProviderTarget {
  choice: ClusterChoice;
  upserts: boolean;
}

/**
 * `never` where no cluster may be read, as under mocks and when rendering to files. `later` in a preview in which
 * the kubeconfig is still unknown.
 */
export async function providerTarget(component: pulumi.Resource): Promise<ProviderTarget | "never" | "later"> {
  if (!engineAddress()) return "never";
  const provider = component.getProvider("kubernetes:core/v1:Namespace") as
    Record<string, pulumi.Output<unknown>> | undefined;
  // A bare reference to a provider says nothing of its cluster, which need not be the ambient one.
  if (provider && !("kubeconfig" in provider)) return "never";
  const settled = await Promise.all(
    SETTINGS.map((name) =>
      settleSetting(provider ? provider[name] : pulumi.output(pulumi.runtime.getConfig(`kubernetes:${name}`))),
    ),
  );
  const [kubeconfig, context, cluster, renders, upserts] = settled.map(({ value }) =>
    typeof value === "object" && value !== null ? JSON.stringify(value) : String(value ?? ""),
  );
  if (settled.some(({ known }) => !known)) return "later";
  if (renders) return "never";
  const strict = !lt(coerce(sdkVersion) ?? FIRST_STRICT_PROVIDER, FIRST_STRICT_PROVIDER);
  return {
    choice: { kubeconfig, context, cluster },
    upserts: !strict || (upserts || process.env.PULUMI_K8S_UPSERT_EXISTING_OBJECTS) === "true",
  };
}
