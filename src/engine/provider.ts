// Finds out which cluster the component's Kubernetes provider writes to.
import { version as sdkVersion } from "@pulumi/kubernetes/package.json";
import * as pulumi from "@pulumi/pulumi";
import { coerce, lt } from "semver";
import { DEFAULT_PROVIDER, type ProviderTraits } from "../core/ownership";
import { UNKNOWN } from "../core/unknown";
import { asClusterError } from "../kube/errors";
import { type ClusterChoice, contextNamespace } from "../kube/kubeconfig";
import { mappedVariables } from "../pulumi/program-notes";
import { awaitOutput, type AwaitedOutput, awaitProviderSetting } from "../pulumi/await-output";
import { outputNamed, urnOf } from "../pulumi/resources";
import { engineAddress, perRun } from "../pulumi/run";

const SETTINGS = [
  "kubeconfig",
  "context",
  "cluster",
  "renderYamlToDirectory",
  "upsertExistingObjects",
  "enableServerSideApply",
] as const;

/**
 * From this version on, the provider refuses to create an object that exists, unless `upsertExistingObjects` is set.
 */
const FIRST_STRICT_PROVIDER = "4.29.0";

/** The variables by which a provider without a kubeconfig of its own finds one. */
const AMBIENT_VARIABLES = ["KUBECONFIG", "HOME"];

export interface KnownCluster {
  is: "known";
  choice: ClusterChoice;
  traits: ProviderTraits;
  /**
   * A variable such as KUBECONFIG that decides the cluster, and that `envVarMappings` gives another value in the
   * provider.
   */
  mappedVariable?: string;
}

/** The cluster that a provider writes to. */
export type ProviderTarget =
  | KnownCluster
  // In a preview, the kubeconfig may be an Output of a resource that is still to be created.
  | { is: "not-known-yet" }
  // A bare reference to a provider says nothing of its cluster, which need not be that of the machine's kubeconfig.
  | { is: "hidden" }
  // With `renderYamlToDirectory`, the provider writes each object to a file.
  | { is: "files" }
  // Under mocks there is no cluster.
  | { is: "absent" };

/** The targets that were found so far, by provider. The default provider's key is undefined. */
const targets = perRun(() => new Map<pulumi.ProviderResource | undefined, Promise<ProviderTarget>>());

export function providerTarget(component: pulumi.Resource): Promise<ProviderTarget> {
  const provider = providerOf(component);
  const target = targets().get(provider) ?? findTarget(component);
  targets().set(provider, target);
  return target;
}

async function findTarget(component: pulumi.Resource): Promise<ProviderTarget> {
  if (!engineAddress()) return { is: "absent" };
  const provider = providerOf(component);
  if (provider && !("kubeconfig" in provider)) return { is: "hidden" };
  const settings = await Promise.all(SETTINGS.map((name) => providerSetting(component, name)));
  const [kubeconfig, context, cluster, renders, upserts, applies] = settings.map(({ value }) =>
    typeof value === "object" && value !== null ? JSON.stringify(value) : String(value ?? ""),
  );
  if (settings.some(({ known }) => !known)) return { is: "not-known-yet" };
  if (renders) return { is: "files" };

  const { KUBECONFIG, PULUMI_K8S_UPSERT_EXISTING_OBJECTS, PULUMI_K8S_ENABLE_SERVER_SIDE_APPLY } = process.env;
  const strict = !lt(coerce(sdkVersion) ?? FIRST_STRICT_PROVIDER, FIRST_STRICT_PROVIDER);
  const serverSideApply = (applies || PULUMI_K8S_ENABLE_SERVER_SIDE_APPLY) !== "false";
  const usesAmbientKubeconfig = !kubeconfig || kubeconfig === KUBECONFIG;
  const mapped = provider && usesAmbientKubeconfig ? mappedVariables(provider) : [];
  return {
    is: "known",
    choice: { kubeconfig, context, cluster },
    mappedVariable: mapped.find((name) => AMBIENT_VARIABLES.includes(name)),
    traits: {
      reference: await providerReference(component),
      upserts: serverSideApply && (!strict || (upserts || PULUMI_K8S_UPSERT_EXISTING_OBJECTS) === "true"),
      serverSideApply,
    },
  };
}

/** A setting of the component's provider. The default provider has its settings in the stack's config. */
async function providerSetting(component: pulumi.Resource, name: string): Promise<AwaitedOutput> {
  const provider = providerOf(component);
  const output = provider && outputNamed(provider, name);
  const value = provider ? undefined : pulumi.runtime.getConfig(`kubernetes:${name}`);
  return output ? awaitProviderSetting(output) : { value, known: true, secret: false };
}

/**
 * `own` is the provider's `namespace` setting. `usual` is where the provider puts an object that names no namespace:
 * into `own`, or else into the namespace of the kubeconfig's context.
 */
export async function providerNamespaces(component: pulumi.Resource): Promise<{ own?: string; usual?: string }> {
  const [{ known, value }, target] = await Promise.all([
    providerSetting(component, "namespace"),
    providerTarget(component),
  ]);
  const own = known ? String(value ?? "") : UNKNOWN;
  if (own) return { own, usual: own };
  if (target.is !== "known") return target.is === "not-known-yet" ? { usual: UNKNOWN } : {};
  try {
    return { usual: contextNamespace(target.choice) };
  } catch (error) {
    // Preflight reports what is wrong with the kubeconfig.
    asClusterError(error);
    return {};
  }
}

export function providerOf(component: pulumi.Resource): pulumi.ProviderResource | undefined {
  return component.getProvider("kubernetes:core/v1:Namespace");
}

/** The value of the provider annotation: `<URN>::<id>`, or `default`. */
export async function providerReference(component: pulumi.Resource): Promise<string> {
  const provider = providerOf(component);
  if (!provider) return DEFAULT_PROVIDER;
  const { known, value } = await awaitOutput(provider.id);
  return `${await urnOf(provider)}::${known && value ? value : UNKNOWN}`;
}
