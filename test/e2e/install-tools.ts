import { CORE_TOOLS, tools } from "../sandbox/tools";

/** Runs before the suite, so that a first build counts against no test's time limit. */
export default async function installTools() {
  await tools([...CORE_TOOLS, "kubectl", "helm", "bwrap", "actionlint"]);
}
