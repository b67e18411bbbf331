// A sandbox on loopback whose pods only report a status, except the Operator's. See docs/contributing.md.
import { join } from "node:path";
import { openSandbox } from "../base";
import { CORE_TOOLS } from "../tool-list";
import { tools } from "../tools";
import { Kubelet } from "./kubelet";
import { OperatorPods } from "./operator-pods";

export async function startSimulatedSandbox({ briefCrds = true } = {}) {
  const paths = await tools(CORE_TOOLS);
  // A conversion webhook is called at its Service's address, which must stay on this machine.
  const base = await openSandbox(
    paths,
    { address: "127.0.0.1", serviceRange: "127.96.0.0/16", hasNode: false },
    briefCrds,
  );
  const operator = new OperatorPods(base.api, paths["knative-operator"], join(base.folder, "pods"));
  const kubelet = new Kubelet(base.api, operator);
  return {
    ...base,
    kubelet,
    operator,
    async stop() {
      kubelet.stop();
      await operator.stop();
      await base.stop();
    },
  };
}
