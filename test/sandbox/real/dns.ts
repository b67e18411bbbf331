// CoreDNS, for the names of Services and for the public domain `.test`.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Child, start } from "../processes";
import { DNS_IP, PUBLIC_IP } from "./network";

export function startDns(program: string, folder: string, kubeconfig: string): Child {
  const corefile = join(folder, "Corefile");
  writeFileSync(
    corefile,
    `cluster.local {
      bind ${DNS_IP}
      kubernetes cluster.local {
        kubeconfig ${kubeconfig} sandbox
      }
    }
    test {
      bind ${DNS_IP}
      template IN A {
        answer "{{ .Name }} 60 IN A ${PUBLIC_IP}"
      }
      template IN AAAA
    }`,
  );
  return start(program, ["-conf", corefile], { env: {} });
}
