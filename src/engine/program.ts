// Which Kubernetes objects the rest of the program has.
import * as pulumi from "@pulumi/pulumi";
import { at } from "../core/data";
import { groupOf, type ObjectRef } from "../core/objects";
import { parseUrn } from "../core/ownership";
import { asClusterError } from "../kube/errors";
import { chooseCluster, serverUrl } from "../kube/kubeconfig";
import { isRetained } from "../pulumi/program-notes";
import { providerOf, providerTarget } from "./provider";
import { awaitOutput } from "../pulumi/await-output";
import { isRemote, outputNamed, programResources } from "../pulumi/resources";

/** The types that make objects which are no resources of the program. */
const OPAQUE = /^(kubernetes:(helm\.sh|yaml|kustomize)|command:)/;

const MAKES_SECRETS = /^kubernetes:.*:(Certificate|\w+Secret|SecretProviderClass)$/;

/** What the provider appends to the name of a resource, to name its object. */
export const RANDOM_SUFFIX = /-[0-9a-f]{8}$/;

/** Undefined in a plugin, which sees no program. */
export function readProgram(hasSkippedApply = false): Program | undefined {
  const resources = programResources();
  return resources && new Program(resources, hasSkippedApply);
}

export class Program {
  private readonly opaqueTypes: Set<string>;

  constructor(
    private readonly resources: pulumi.Resource[],
    /** Whether this is a preview that has skipped an `apply`, in which the update may construct any resource. */
    readonly hasSkippedApply: boolean,
  ) {
    this.opaqueTypes = new Set(
      resources.filter((each) => isRemote(each) || OPAQUE.test(pulumi.resourceType(each))).map(pulumi.resourceType),
    );
  }

  /** Whether it has a resource that may lead to the object, as a Helm chart may to any, and a Certificate to a Secret. */
  mayMake({ kind }: ObjectRef): boolean {
    return (
      this.hasSkippedApply ||
      this.opaqueTypes.size > 0 ||
      (kind === "Secret" && this.resources.some((each) => MAKES_SECRETS.test(pulumi.resourceType(each))))
    );
  }

  /** Whether a resource of the state is the child of one of those. */
  hides(urn: string): boolean {
    return parseUrn(urn).types.some((type) => this.opaqueTypes.has(type));
  }

  /** Whether one of its resources is this object on the cluster of `neighbour`, or may turn out to be. It waits for them. */
  async has(ref: ObjectRef, uid: string | undefined, neighbour: pulumi.Resource): Promise<boolean> {
    for (const resource of this.ofKind(ref)) {
      const { value } = await awaitOutput(outputNamed(resource, "metadata"));
      // This holds also where two providers reach one cluster by different addresses.
      if (uid && at(value, "uid") === uid) return true;
      const mayBe = (field: "name" | "namespace"): boolean =>
        typeof at(value, field) !== "string" || at(value, field) === ref[field];
      if (mayBe("name") && mayBe("namespace") && (await mayShareCluster(resource, neighbour))) return true;
    }
    return false;
  }

  /** The resource that an auto-named object was made for. */
  makerOf(ref: ObjectRef): { retains: boolean } | undefined {
    const maker = this.ofKind(ref).find((each) => pulumi.resourceName(each) === ref.name.replace(RANDOM_SUFFIX, ""));
    return maker && { retains: isRetained(maker) };
  }

  private ofKind(ref: ObjectRef): pulumi.Resource[] {
    const [start, end] = [`kubernetes:${groupOf(ref) || "core"}/`, `:${ref.kind}`];
    return this.resources.filter(
      (each) => pulumi.resourceType(each).startsWith(start) && pulumi.resourceType(each).endsWith(end),
    );
  }
}

async function mayShareCluster(...pair: [pulumi.Resource, pulumi.Resource]): Promise<boolean> {
  if (providerOf(pair[0]) === providerOf(pair[1])) return true;
  const [one, other] = await Promise.all(pair.map(serverOf));
  return !one || !other || one === other;
}

async function serverOf(resource: pulumi.Resource): Promise<string | undefined> {
  const target = await providerTarget(resource);
  try {
    return target.is === "known" ? serverUrl(chooseCluster(target.choice)).href.replace(/\/$/, "") : undefined;
  } catch (error) {
    return void asClusterError(error);
  }
}
