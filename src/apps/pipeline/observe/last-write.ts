// Finds out what we last wrote to an application's main object.
import { isWaived } from "../../../core/judge";
import { isSameObject, refOf } from "../../../core/objects";
import type { Reporter } from "../../../engine/report";
import { readState } from "../../../engine/state";
import type { AppOnCluster } from "../../shared/kind";
import { asLastWrite, editorsOf, ifCurrent, type LastWrite, parseLastWrite } from "../last-write";

/**
 * The component's outputs tell, except after an update that failed or that an older release made. The state is then
 * read, but only if someone else has edited the object.
 */
export async function observeLastWrite(
  { main, facts, waivers }: AppOnCluster,
  report: Reporter,
): Promise<LastWrite | undefined> {
  const { live } = main;
  if (!live) return undefined;
  const fromOutputs = ifCurrent(parseLastWrite(facts.previous?.lastWrite), live);
  if (fromOutputs || editorsOf(live).length === 0 || !facts.previous || isWaived(waivers, "hand-edit"))
    return fromOutputs;
  const stored = (await readState(report))?.find((each) => isSameObject(each, refOf(main)));
  return stored && ifCurrent(asLastWrite(stored.outputs), live);
}
