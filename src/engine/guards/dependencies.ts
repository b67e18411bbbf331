// The objects that a component uses and does not write, and the wait for them before a write that could do harm.
import type { Dependency } from "../../core/owned-objects";
import { isWaived } from "../../core/judge";
import { describeObject, groupOf } from "../../core/objects";
import type { ClusterClient } from "../../kube/client";
import { FORBIDDEN } from "../../kube/errors";
import type { Pending } from "../../kube/health";
import type { Condition, KubeObject } from "../../kube/objects";
import { waitUntilReady } from "../readiness-wait";
import { readProgram } from "../program";
import type { Update } from "../update";

type Used = KubeObject<unknown, { observedGeneration?: number; conditions?: Condition[] }>;

export interface ObservedDependency extends Dependency {
  /** Undefined where it does not exist, or is being deleted. */
  found: Used | undefined;
}

/** As long as the provider waits for a namespace that another resource is creating. */
const ABSENT_MS = 30_000;

/** What may not be read is left out. */
export async function readDependencies(
  client: ClusterClient,
  dependencies: Dependency[],
): Promise<ObservedDependency[]> {
  const reads = dependencies.map(async (dependency) => {
    const found = await client
      .find<Used>(dependency.ref)
      .catch(client.unlessForbidden(`whether each ${dependency.ref.kind} that is used exists and stays`));
    return found === FORBIDDEN ? [] : { ...dependency, found: found?.metadata.deletionTimestamp ? undefined : found };
  });
  return (await Promise.all(reads)).flat();
}

function isWanted({ ref, path, required }: Dependency, waivers: readonly string[]): boolean {
  return required && !isWaived(waivers, "prerequisite", path, ref.name);
}

export function adviceFor({ ref, ifAbsent }: Dependency): string {
  const usual = `Check its name, its namespace and the provider. If the program makes it, add that to dependsOn.`;
  return `${ifAbsent ?? usual} To go on without it, waive "prerequisite:${ref.name}".`;
}

/** In `up`, holds back a write that would harm what runs, until all that it requires is there and ready. */
export async function waitForDependencies(
  update: Update,
  title: string,
  client: ClusterClient,
  all: ObservedDependency[],
): Promise<void> {
  const dependencies = all.filter((dependency) => isWanted(dependency, update.plan.waivers));
  if (dependencies.flatMap(pendingDependency).length === 0) return;
  await waitUntilReady(update, title, "name", async () => ({
    pending: (await readDependencies(client, dependencies)).flatMap(pendingDependency),
    written: true,
  }));
}

function pendingDependency(dependency: ObservedDependency): Pending[] {
  const { ref, path, user, found, usableWhen = "Ready" } = dependency;
  const what = `${describeObject(ref)}, for ${user ?? path}`;
  const pending = {
    what,
    stuck: false,
    neverRolledOut: true,
    advice: `Nothing of it was changed. ${adviceFor(dependency)}`,
  };
  const isToCome = dependency.isSlow && readProgram()?.mayMake(ref) !== false;
  if (!found) return [{ ...pending, detail: "it does not exist", refused: !isToCome, patienceMs: ABSENT_MS }];
  const ready = found.status?.conditions?.find(({ type }) => type === usableWhen);
  const hasStatus = groupOf(ref).endsWith(".knative.dev") && ref.namespace !== undefined;
  if (!hasStatus || ready?.status === "True") return [];
  const detail = `it is not ready${ready?.reason ? ` (${ready.reason})` : ""}`;
  return [{ ...pending, detail, refused: ready?.status === "False", patienceMs: ABSENT_MS }];
}
