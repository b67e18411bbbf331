// A component's dependencies are the objects that it uses and does not write, such as the Secret of an environment
// variable. A write that could harm what runs waits for them.
import type { Dependency } from "../../core/owned-objects";
import { isWaived, judge } from "../../core/judge";
import { describeObject, groupOf } from "../../core/objects";
import type { ClusterClient } from "../../kube/client";
import { FORBIDDEN } from "../../kube/errors";
import type { Pending } from "../../kube/health";
import type { Condition, KubeObject } from "../../kube/objects";
import { waitUntilReady } from "../readiness-wait";
import { readProgram } from "../program";
import type { Update } from "../update";

type UsedObject = KubeObject<unknown, { observedGeneration?: number; conditions?: Condition[] }>;

export interface ObservedDependency extends Dependency {
  /** Undefined where it does not exist, or is being deleted. */
  found: UsedObject | undefined;
}

/**
 * How long a dependency may be absent. The provider waits as long for a namespace that another resource is creating.
 */
const ABSENT_MS = 30_000;

/** A dependency that the provider's user may not read is left out. */
export async function readDependencies(
  client: ClusterClient,
  dependencies: Dependency[],
): Promise<ObservedDependency[]> {
  const reads = dependencies.map(async (dependency) => {
    const found = await client
      .find<UsedObject>(dependency.ref)
      .catch(client.unlessForbidden(`whether each ${dependency.ref.kind} that is used exists and stays`));
    return found === FORBIDDEN ? [] : { ...dependency, found: found?.metadata.deletionTimestamp ? undefined : found };
  });
  return (await Promise.all(reads)).flat();
}

function isAwaited({ ref, path, required }: Dependency, waivers: readonly string[]): boolean {
  return required && !isWaived(waivers, "prerequisite", path, ref.name);
}

/** What a user can do about a dependency that does not exist. */
export function adviceFor({ ref, ifAbsent }: Dependency): string {
  const usual = `Check its name, its namespace and the provider. If the program makes it, add that to dependsOn.`;
  return `${ifAbsent ?? usual} To go on without it, waive "prerequisite:${ref.name}".`;
}

/** In `up`, holds back a write that would harm what runs, until each required dependency exists and is ready. */
export async function waitForDependencies(
  update: Update,
  title: string,
  client: ClusterClient,
  all: ObservedDependency[],
): Promise<void> {
  const dependencies = all.filter((dependency) => isAwaited(dependency, update.plan.waivers));
  const pendingAmong = (observed: ObservedDependency[]): Pending[] =>
    observed.flatMap((each) => [...pendingDependency(each), ...pendingFlaw(each, update.plan.waivers)]);
  if (pendingAmong(dependencies).length === 0) return;
  await waitUntilReady(update, title, "name", async () => ({
    pending: pendingAmong(await readDependencies(client, dependencies)),
    written: true,
  }));
}

/** Empty once the dependency can be used. */
function pendingDependency(dependency: ObservedDependency): Pending[] {
  const { ref, path, user, found, usableWhen = "Ready" } = dependency;
  const what = `${describeObject(ref)}, for ${user ?? path}`;
  const pending = {
    what,
    stuck: false,
    neverRolledOut: true,
    advice: `Nothing of it was changed. ${adviceFor(dependency)}`,
  };
  // A slow object that the program may be making, such as a certificate's Secret, gets the whole timeout.
  const isToCome = dependency.isSlow && readProgram()?.mayMake(ref) !== false;
  if (!found) return [{ ...pending, detail: "it does not exist", refused: !isToCome, patienceMs: ABSENT_MS }];
  const ready = found.status?.conditions?.find(({ type }) => type === usableWhen);
  const reportsReadiness = groupOf(ref).endsWith(".knative.dev") && ref.namespace !== undefined;
  if (!reportsReadiness || ready?.status === "True") return [];
  const detail = `it is not ready${ready?.reason ? ` (${ready.reason})` : ""}`;
  return [{ ...pending, detail, refused: ready?.status === "False", patienceMs: ABSENT_MS }];
}

/** The same update may still mend the object, so a flaw is refused only once it has lasted. */
function pendingFlaw({ ref, path, found, flawIn }: ObservedDependency, waivers: readonly string[]): Pending[] {
  const flaw = found && flawIn?.(found.spec);
  return judge(flaw ? [flaw] : [], { waivers, circumstances: [] }).map(({ id, cause, fix }) => ({
    what: `${describeObject(ref)}, for ${path}`,
    detail: `${cause} [${id}]`,
    advice: `Nothing of it was changed. ${fix}`,
    stuck: false,
    neverRolledOut: true,
    refused: true,
    patienceMs: ABSENT_MS,
  }));
}
