// Refuses an update that deletes a Broker, a Service or anything else with an address, while events are still sent there.
// engine/guards/program-end.ts does so for the objects that the program's applications name. This guard starts from what
// is deleted, and so also finds those that only have its URL, and the objects that are not in the program at all.
//
// The package's index loads this file at once, as the update may remove the program's last application. The state tells what
// is deleted. Unless something is, no cluster is asked, and the rest of this folder is not loaded.
import * as pulumi from "@pulumi/pulumi";
import { STACK_CLASS } from "../../core/component";
import { waiversFromEnvironment } from "../../core/environment";
import { isSameObject, refOf } from "../../core/objects";
import { hasUnknown } from "../../core/unknown";
import { readProgram } from "../../engine/program";
import { Reporter } from "../../engine/report";
import { readStateAtEnd, type StoredObject } from "../../engine/state";
import type { Update } from "../../engine/update";
import { hasSkippedApply } from "../../pulumi/program-notes";
import { engineAddress, onEachProgram, perRun } from "../../pulumi/run";
import { checkBeforeDeletions } from "../../pulumi/run-end";
import type { AppPlan } from "../pipeline/plan";

type App = Update<AppPlan>;

/** The applications that the program has. */
const apps = perRun((): Promise<App | undefined>[] => []);

onEachProgram((root) => {
  if (!engineAddress()) return;
  checkBeforeDeletions(async () =>
    checkProgram(
      root,
      (await Promise.all(apps())).filter((each) => each !== undefined),
    ),
  );
});

/** Call it in the constructor of a program's application. */
export function guardDeletions(update: Promise<App>): void {
  // The component reports its own failure.
  apps().push(update.catch(() => undefined));
}

/** Gives an error for each refusal. */
async function checkProgram(root: pulumi.Resource, staying: App[]): Promise<unknown[]> {
  // A component that is removed has no `skipChecks` any more, so those of any other application count.
  const waivers = [...new Set([...waiversFromEnvironment(), ...staying.flatMap(({ plan }) => plan.waivers)])];
  const reportAs = (name = pulumi.getStack(), className = STACK_CLASS): Reporter =>
    new Reporter(root, name, { waivers, circumstances: [] }, className);

  const stored = await readStateAtEnd(reportAs());
  const program = stored && readProgram(await hasSkippedApply());
  if (!program) return [];
  const deleted: StoredObject[] = [];
  for (const object of stored) if (await program.deletes(object)) deleted.push(object);
  if (deleted.length === 0) return [];
  const { checkDeleted } = await import("./refusals.js");
  return checkDeleted(deleted, { apps: staying, program, stored, waivers, reportAs });
}

/** For a plugin, where the only deletion that shows is that of the object which an application moves away from. */
export async function guardMove({ plan, cluster, report }: App): Promise<void> {
  const previous = plan.facts.previous?.ref;
  const current = refOf(plan.main);
  if (!cluster || !previous || hasUnknown(current) || isSameObject(previous, current)) return;
  const { checkMove } = await import("./refusals.js");
  await checkMove(previous, report);
}
