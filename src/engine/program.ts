// Which Kubernetes objects the rest of the program has.
import * as pulumi from "@pulumi/pulumi";
import { groupsOf, isData } from "../core/data";
import { groupOf, type ObjectRef } from "../core/objects";
import { ANNOTATIONS, parseUrn } from "../core/ownership";
import { asClusterError } from "../kube/errors";
import { chooseCluster, serverUrl } from "../kube/kubeconfig";
import { awaitOutput } from "../pulumi/await-output";
import { isRetained } from "../pulumi/program-notes";
import { aliasesOf, hasId, isRemote, outputNamed, programResources, urnOf } from "../pulumi/resources";
import { perRun } from "../pulumi/run";
import { providerOf, providerTarget } from "./provider";
import type { StoredObject } from "./state";

/** The types of resources, such as a Helm release, that make objects which the program has no resource for. */
const OPAQUE = /^(kubernetes:(helm\.sh|yaml|kustomize)|command:)/;

/** The kinds from which a controller makes a Secret, such as cert-manager's Certificate or an ExternalSecret. */
const MAKES_SECRETS = /^kubernetes:.*:(Certificate|\w+Secret|SecretProviderClass)$/;

/** Where a program gives an object no name, the provider takes the resource's name and appends this. */
export const RANDOM_SUFFIX = /-[0-9a-f]{8}$/;

/** Undefined in a plugin, which sees no program. */
export function readProgram(hasSkippedApply = false): Program | undefined {
  const resources = programResources();
  return resources && new Program(resources, hasSkippedApply);
}

const lastRead = perRun((): { program?: Program } => ({}));

/** As `Program.makerOf`. A program only ever gains resources, so it is read again only where the last read lacks the maker. */
export function findMaker(ref: ObjectRef): { retains: boolean } | undefined {
  const last = lastRead();
  return last.program?.makerOf(ref) ?? (last.program = readProgram())?.makerOf(ref);
}

/** A resource with the metadata of its object. A field that a preview does not know is not a string. */
interface ProgramObject {
  resource: pulumi.Resource;
  metadata?: Partial<Record<"name" | "namespace" | "uid", unknown>>;
}

export class Program {
  /** The types among its resources whose objects we cannot see: those of `OPAQUE`, and the components of plugins. */
  private readonly opaqueTypes: Set<string>;
  private readonly resourcesByName: Map<string, pulumi.Resource[]>;
  /** By API group and kind, the program's objects. Each of a thousand Triggers may ask about the same Services. */
  private readonly objectsByKind = new Map<string, Promise<ProgramObject[]>>();
  private byUrn?: Promise<Map<string, pulumi.Resource>>;
  private byAlias?: Promise<Map<string, pulumi.Resource>>;

  constructor(
    private readonly resources: pulumi.Resource[],
    /** Whether this is a preview that has skipped an `apply`, in which the update may construct any resource. */
    readonly hasSkippedApply: boolean,
  ) {
    const groups = groupsOf(resources, pulumi.resourceName);
    this.resourcesByName = new Map(groups.map((group) => [pulumi.resourceName(group[0]), group]));
    this.opaqueTypes = new Set(
      resources.filter((each) => isRemote(each) || OPAQUE.test(pulumi.resourceType(each))).map(pulumi.resourceType),
    );
  }

  /**
   * Whether some resource may bring the object about. A Helm chart may make any object, and a Certificate makes a
   * Secret.
   */
  mayMake({ kind }: ObjectRef): boolean {
    return (
      this.hasSkippedApply ||
      this.opaqueTypes.size > 0 ||
      (kind === "Secret" && this.resources.some((each) => MAKES_SECRETS.test(pulumi.resourceType(each))))
    );
  }

  /**
   * Whether a resource in the state is of an opaque type or descends from one, so that the program may have it unseen.
   */
  hides(urn: string): boolean {
    return parseUrn(urn).types.some((type) => this.opaqueTypes.has(type));
  }

  /**
   * Whether a resource of the program is this object, or may turn out to be once its name is known. The object is on
   * the same cluster as `neighbour`. This waits for the program's resources of the object's kind.
   */
  async has(ref: ObjectRef, uid: string | undefined, neighbour: pulumi.Resource): Promise<boolean> {
    for (const { resource, metadata } of await this.objectsOfKind(ref)) {
      // The uid matches also where two providers reach one cluster by different addresses.
      if (uid && metadata?.uid === uid) return true;
      const mayBe = (field: "name" | "namespace"): boolean =>
        typeof metadata?.[field] !== "string" || metadata[field] === ref[field];
      if (mayBe("name") && mayBe("namespace") && (await mayShareCluster(resource, neighbour))) return true;
    }
    return false;
  }

  /** The resource that is known to be this object, on the same cluster as `neighbour`. */
  async resourceFor(ref: ObjectRef, neighbour: pulumi.Resource): Promise<pulumi.Resource | undefined> {
    for (const { resource, metadata } of await this.objectsOfKind(ref)) {
      const isNamedSo = metadata?.name === ref.name && (metadata.namespace ?? ref.namespace) === ref.namespace;
      if (isNamedSo && (await mayShareCluster(resource, neighbour))) return resource;
    }
    return undefined;
  }

  /** Whether Pulumi deletes an object of the state once the program has ended. Without a uid, the object is on no cluster. */
  async deletes(stored: StoredObject): Promise<boolean> {
    if (!stored.uid || stored.annotations[ANNOTATIONS.retained] || this.hides(stored.urn)) return false;
    return (await this.keeperOf(stored)) === undefined;
  }

  /**
   * The resource under which an object of the state lives on. This goes by URNs and
   * aliases, as Pulumi does, and so works where a preview does not know the names of objects.
   */
  async keeperOf(stored: StoredObject): Promise<pulumi.Resource | undefined> {
    const byUrn = await (this.byUrn ??= resourcesBy(this.resources, (each) => [urnOf(each)]));
    if (byUrn.has(stored.urn)) return byUrn.get(stored.urn);
    const byAlias = await (this.byAlias ??= resourcesBy(this.resources, aliasesOf));
    if (byAlias.has(stored.urn)) return byAlias.get(stored.urn);
    // The program does not see an alias that a transform adds.
    return (await this.objectsOfKind(stored)).find(({ metadata }) => stored.uid && metadata?.uid === stored.uid)
      ?.resource;
  }

  /**
   * For an object that the provider has named: whether its resource has `retainOnDelete`. Undefined without such a
   * resource.
   */
  makerOf(ref: ObjectRef): { retains: boolean } | undefined {
    const namesakes = this.resourcesByName.get(ref.name.replace(RANDOM_SUFFIX, "")) ?? [];
    const maker = namesakes.find((each) => isOfKind(each, ref));
    return maker && { retains: isRetained(maker) };
  }

  /** In a preview, the URNs of the resources of this object's kind that get a new object, and do not retain an old one. */
  async createdOrReplaced(ref: ObjectRef): Promise<string[]> {
    const candidates = this.resources.filter((each) => isOfKind(each, ref) && !isRetained(each));
    const urns = candidates.map(async (each) =>
      pulumi.CustomResource.isInstance(each) && !(await hasId(each)) ? [await urnOf(each)] : [],
    );
    return (await Promise.all(urns)).flat();
  }

  private objectsOfKind(ref: ObjectRef): Promise<ProgramObject[]> {
    const withMetadata = async (resource: pulumi.Resource): Promise<ProgramObject> => {
      // A custom resource has outputs only for the keys of its args, so one from `CustomResource.get` lacks this output.
      const output = outputNamed(resource, "metadata");
      const { value } = pulumi.Output.isInstance(output) ? await awaitOutput(output) : { value: undefined };
      return { resource, metadata: isData(value) ? value : undefined };
    };
    const key = `${groupOf(ref)} ${ref.kind}`;
    const objects =
      this.objectsByKind.get(key) ??
      Promise.all(this.resources.filter((each) => isOfKind(each, ref)).map(withMetadata));
    this.objectsByKind.set(key, objects);
    return objects;
  }
}

async function resourcesBy(
  resources: pulumi.Resource[],
  keysOf: (resource: pulumi.Resource) => Promise<string>[],
): Promise<Map<string, pulumi.Resource>> {
  const entries = resources.flatMap((each) => keysOf(each).map(async (key) => [await key, each] as const));
  return new Map(await Promise.all(entries));
}

/** The spec that the update gives to a resource's object. Undefined where a preview does not know it. */
export async function plannedSpecOf(resource: pulumi.Resource): Promise<unknown> {
  const output = outputNamed(resource, "spec");
  const awaited = pulumi.Output.isInstance(output) ? await awaitOutput(output) : undefined;
  return awaited?.known ? awaited.value : undefined;
}

function isOfKind(resource: pulumi.Resource, ref: ObjectRef): boolean {
  const type = pulumi.resourceType(resource);
  return type.startsWith(`kubernetes:${groupOf(ref) || "core"}/`) && type.endsWith(`:${ref.kind}`);
}

async function mayShareCluster(one: pulumi.Resource, other: pulumi.Resource): Promise<boolean> {
  if (providerOf(one) === providerOf(other)) return true;
  const [server, otherServer] = await Promise.all([serverOf(one), serverOf(other)]);
  return !server || !otherServer || server === otherServer;
}

/** The URL of the API server that a resource is written to. Undefined where that is not known. */
async function serverOf(resource: pulumi.Resource): Promise<string | undefined> {
  const target = await providerTarget(resource);
  try {
    return target.is === "known" ? serverUrl(chooseCluster(target.choice)).href.replace(/\/$/, "") : undefined;
  } catch (error) {
    // This throws again unless the kubeconfig is at fault.
    asClusterError(error);
    return undefined;
  }
}
