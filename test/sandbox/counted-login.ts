// A kubeconfig whose exec plugin notes who has run it.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Sandbox } from "./base";

export function countedLogin({ api, folder }: Sandbox) {
  const log = join(folder, "logins");
  const apiVersion = "client.authentication.k8s.io/v1";
  const credential = JSON.stringify({ apiVersion, kind: "ExecCredential", status: { token: api.token } });
  const args = ["-c", 'readlink "/proc/$PPID/exe" >>"$0"; echo "$1"', log, credential];
  writeFileSync(log, "");
  return {
    kubeconfig: api.kubeconfig({ exec: { apiVersion, interactiveMode: "Never", command: "sh", args } }),
    /** How often a Node program, and so not the provider, has logged in since the last call. */
    takeCount(): number {
      const callers = readFileSync(log, "utf8").split("\n");
      writeFileSync(log, "");
      return callers.filter((caller) => caller === process.execPath).length;
    },
  };
}
