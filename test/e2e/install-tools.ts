import { REAL_TOOLS } from "../sandbox/tool-list";
import { tools } from "../sandbox/tools";

/** Runs before the suite, so that a first build counts against no test's time limit. */
export default async function installTools() {
  await tools([...REAL_TOOLS, "actionlint"]);
}
