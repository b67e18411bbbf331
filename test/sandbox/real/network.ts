// The cluster's network: one bridge, and a network namespace on it for each pod, as Knative's programs share ports.
import { mkdtempSync, writeFileSync } from "node:fs";
import { networkInterfaces, tmpdir } from "node:os";
import { join } from "node:path";
import { removeAfterExit, run, start } from "../processes";
import { assertIsolated } from "./isolation";

const BRIDGE = "pods";
export const NODE_IP = "10.244.0.1";
export const SERVICE_RANGE = "10.96.0.0/16";
export const DNS_IP = "10.96.0.10";
/** Every name under `.test` resolves to this address, which Traefik's public Service has. */
export const PUBLIC_IP = "10.96.0.80";

/** Runs lines of `ip`, here or inside the network namespace of another process. */
function ip(lines: string[], pid?: string) {
  const enter = pid ? `nsenter --net --target ${pid}` : "";
  return run("sh", ["-c", `printf '%s\\n' "$@" | ${enter} ip -batch -`, "sh", ...lines]);
}

/** Sandboxes that follow each other in the same namespaces share what this makes. */
export async function prepareNetwork() {
  assertIsolated(/^(pods|pod\d+|keeper.*)$/);
  if (!(BRIDGE in networkInterfaces())) {
    await ip([
      "link set lo up",
      `link add name ${BRIDGE} type bridge`,
      `addr add ${NODE_IP}/16 dev ${BRIDGE}`,
      // A bridge otherwise takes the address of one of its ports, and changes it when that pod goes.
      `link set ${BRIDGE} address 02:00:00:00:00:01 up`,
      // A bridge without a port has no carrier, and its address is then not listed.
      `link add name keeper master ${BRIDGE} up type veth peer name keeper-peer`,
      "link set keeper-peer up",
      // Every Service's address is this host's, so that a listener can be bound to it.
      `route add local ${SERVICE_RANGE} dev lo`,
    ]);
  }
  // Tests and curl resolve the cluster's names too. The mount is seen in these namespaces alone.
  const folder = mkdtempSync(join(tmpdir(), "knative-resolver-"));
  removeAfterExit(folder);
  const resolver = join(folder, "resolv.conf");
  writeFileSync(resolver, `nameserver ${DNS_IP}\n`);
  await run("mount", ["--bind", resolver, "/etc/resolv.conf"]);
  return () => run("umount", ["/etc/resolv.conf"]);
}

export interface PodNetwork {
  ip: string;
  /** The process that holds the namespace open. */
  pid: string;
  close(): Promise<unknown>;
}

/** Starts at a random place, as the interfaces and neighbour entries of an earlier sandbox may linger. */
let serial = 250 * Math.floor(1 + 200 * Math.random());

export async function createPodNetwork(): Promise<PodNetwork> {
  const number = serial++;
  const address = `10.244.${Math.floor(number / 250)}.${1 + (number % 250)}`;
  let announce: (pid: string) => void;
  const announced = new Promise<string>((resolve) => (announce = resolve));
  const holder = start("unshare", ["--net", "sh", "-c", "echo $$; exec sleep infinity"], {
    onOutput: (text) => announce(text.trim()),
  });
  const pid = await announced;
  await ip([`link add name pod${number} master ${BRIDGE} up type veth peer name eth0 netns ${pid}`]);
  await ip(
    [
      "link set lo up",
      `addr add ${address}/16 dev eth0`,
      "link set eth0 up",
      `route add ${SERVICE_RANGE} via ${NODE_IP}`,
    ],
    pid,
  );
  return { ip: address, pid, close: () => holder.stop() };
}
