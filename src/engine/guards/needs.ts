// The objects that a component uses and does not write, and the wait for them before a write that could do harm.
import type { Need } from "../../core/claims";
import { isWaived } from "../../core/judge";
import { describeObject, groupOf } from "../../core/objects";
import type { ClusterClient } from "../../kube/client";
import { FORBIDDEN } from "../../kube/errors";
import type { Pending } from "../../kube/health";
import type { Condition, KubeObject } from "../../kube/objects";
import { awaitRollout } from "../gate";
import { readProgram } from "../program";
import type { Update } from "../update";

type Used = KubeObject<unknown, { observedGeneration?: number; conditions?: Condition[] }>;

export interface FoundNeed extends Need {
  /** Undefined where it does not exist, or is being deleted. */
  found: Used | undefined;
}

/** As long as the provider waits for a namespace that another resource is creating. */
const ABSENT_MS = 30_000;

/** What may not be read is left out. */
export async function readNeeds(client: ClusterClient, needs: Need[]): Promise<FoundNeed[]> {
  const reads = needs.map(async (need) => {
    const found = await client
      .find<Used>(need.ref)
      .catch(client.unlessForbidden(`whether each ${need.ref.kind} that is used exists and stays`));
    return found === FORBIDDEN ? [] : { ...need, found: found?.metadata.deletionTimestamp ? undefined : found };
  });
  return (await Promise.all(reads)).flat();
}

function isWanted({ ref, path, required }: Need, waivers: readonly string[]): boolean {
  return required && !isWaived(waivers, "prerequisite", path, ref.name);
}

export function adviceFor({ ref, ifAbsent }: Need): string {
  const usual = `Check its name, its namespace and the provider. If the program makes it, add that to dependsOn.`;
  return `${ifAbsent ?? usual} To go on without it, waive "prerequisite:${ref.name}".`;
}

/** In `up`, holds back a write that would harm what runs, until all that it requires is there and ready. */
export async function awaitNeeds(
  update: Update,
  title: string,
  client: ClusterClient,
  all: FoundNeed[],
): Promise<void> {
  const needs = all.filter((need) => isWanted(need, update.plan.waivers));
  if (needs.flatMap(pendingNeed).length === 0) return;
  await awaitRollout(update, title, "name", async () => ({
    pending: (await readNeeds(client, needs)).flatMap(pendingNeed),
    written: true,
  }));
}

function pendingNeed(need: FoundNeed): Pending[] {
  const { ref, path, user, found, usableWhen = "Ready" } = need;
  const what = `${describeObject(ref)}, for ${user ?? path}`;
  const pending = { what, stuck: false, unfinished: true, advice: `Nothing of it was changed. ${adviceFor(need)}` };
  const isToCome = need.isSlow && readProgram()?.mayMake(ref) !== false;
  if (!found) return [{ ...pending, detail: "it does not exist", refused: !isToCome, patienceMs: ABSENT_MS }];
  const ready = found.status?.conditions?.find(({ type }) => type === usableWhen);
  const hasStatus = groupOf(ref).endsWith(".knative.dev") && ref.namespace !== undefined;
  if (!hasStatus || ready?.status === "True") return [];
  const detail = `it is not ready${ready?.reason ? ` (${ready.reason})` : ""}`;
  return [{ ...pending, detail, refused: ready?.status === "False", patienceMs: ABSENT_MS }];
}
