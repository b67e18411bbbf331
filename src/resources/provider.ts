// Finds out which cluster the component's Kubernetes provider writes to.
import { version as sdkVersion } from "@pulumi/kubernetes/package.json";
import * as pulumi from "@pulumi/pulumi";
import { coerce, lt } from "semver";
import { UNKNOWN } from "../args/unknown";
import type { ClusterChoice } from "../cluster/kubeconfig";
import { DEFAULT_PROVIDER, type ProviderTraits } from "../plan/live/provider";
import {
  aliasesOf,
  engineAddress,
  engineComparesProviders,
  mappedVariables,
  settle,
  type Settled,
  settleSetting,
  urnOf,
} from "./runtime";

const SETTINGS = [
  "kubeconfig",
  "context",
  "cluster",
  "renderYamlToDirectory",
  "upsertExistingObjects",
  "enableServerSideApply",
] as const;

/** From here on, creating an object that exists fails unless the provider is told otherwise. */
const FIRST_STRICT_PROVIDER = "4.29.0";

/** The variables by which a provider without a kubeconfig of its own finds one. */
const AMBIENT_VARIABLES = ["KUBECONFIG", "HOME"];

export interface ProviderTarget {
  choice: ClusterChoice;
  traits: ProviderTraits;
  /** A variable that decides the provider's cluster, and that it sees with another value than the program does. */
  mappedVariable?: string;
}

/**
 * `never` where no cluster may be read, as under mocks and when rendering to files. `later` in a preview in which
 * the kubeconfig is still unknown.
 */
export async function providerTarget(component: pulumi.Resource): Promise<ProviderTarget | "never" | "later"> {
  if (!engineAddress()) return "never";
  const provider = providerOf(component);
  // A bare reference to a provider says nothing of its cluster, which need not be the ambient one.
  if (provider && !("kubeconfig" in provider)) return "never";
  const settled = await Promise.all(SETTINGS.map((name) => providerSetting(component, name)));
  const [kubeconfig, context, cluster, renders, upserts, applies] = settled.map(({ value }) =>
    typeof value === "object" && value !== null ? JSON.stringify(value) : String(value ?? ""),
  );
  if (settled.some(({ known }) => !known)) return "later";
  if (renders) return "never";

  const { KUBECONFIG, PULUMI_K8S_UPSERT_EXISTING_OBJECTS, PULUMI_K8S_ENABLE_SERVER_SIDE_APPLY } = process.env;
  const strict = !lt(coerce(sdkVersion) ?? FIRST_STRICT_PROVIDER, FIRST_STRICT_PROVIDER);
  const serverSideApply = (applies || PULUMI_K8S_ENABLE_SERVER_SIDE_APPLY) !== "false";
  const mapped = provider && (!kubeconfig || kubeconfig === KUBECONFIG) ? mappedVariables(provider) : [];
  const aliases = provider ? await aliasesOf(provider) : [];
  return {
    choice: { kubeconfig, context, cluster },
    mappedVariable: mapped.find((name) => AMBIENT_VARIABLES.includes(name)),
    traits: {
      stamp: await providerStamp(component),
      wasDefault: aliases.some((urn) => /::default(_\w+)?$/.test(urn)),
      comparedByConfig: engineComparesProviders(),
      upserts: serverSideApply && (!strict || (upserts || PULUMI_K8S_UPSERT_EXISTING_OBJECTS) === "true"),
      serverSideApply,
    },
  };
}

/** A setting of the component's provider, or for the default provider of the stack config. */
export function providerSetting(component: pulumi.Resource, name: string): Promise<Settled> {
  const settings = providerOf(component) as Record<string, pulumi.Output<unknown>> | undefined;
  return settleSetting(settings ? settings[name] : pulumi.output(pulumi.runtime.getConfig(`kubernetes:${name}`)));
}

export function providerOf(component: pulumi.Resource): pulumi.ProviderResource | undefined {
  return component.getProvider("kubernetes:core/v1:Namespace");
}

export async function providerStamp(component: pulumi.Resource): Promise<string> {
  const provider = providerOf(component);
  if (!provider) return DEFAULT_PROVIDER;
  const { known, value } = await settle(provider.id);
  return `${await urnOf(provider)}::${known && value ? value : UNKNOWN}`;
}
