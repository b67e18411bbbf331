// A container's probes and HTTP hooks, asked as the kubelet asks them.
import { once } from "node:events";
import * as http from "node:http";
import * as https from "node:https";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

/** Why a probe or a hook fails, or undefined. One that runs a command succeeds, as the sandbox's images hold no shell. */
export async function ask(host: string, container: any, { httpGet, tcpSocket }: any, seconds: number) {
  const wanted = (httpGet ?? tcpSocket)?.port;
  if (wanted === undefined) return undefined;
  const port = container.ports?.find(({ name }) => name === wanted)?.containerPort ?? Number(wanted);
  const signal = AbortSignal.timeout(1000 * seconds);
  try {
    if (tcpSocket) {
      const socket = connect({ host, port });
      await once(socket, "connect", { signal }).finally(() => socket.destroy());
      return undefined;
    }
    // Knative tells the kubelet's probes from traffic by this User-Agent.
    const headers = { "user-agent": "kube-probe/1.34" };
    for (const { name, value } of httpGet.httpHeaders ?? []) headers[name] = value;
    const path = (httpGet.path ?? "").replace(/^\/?/, "/");
    const options = { host, port, path, headers, agent: false, rejectUnauthorized: false, signal };
    const request = (httpGet.scheme === "HTTPS" ? https : http).get(options).on("error", () => undefined);
    const [response] = await once(request, "response");
    response.on("error", () => undefined).resume();
    return response.statusCode < 400 ? undefined : `HTTP probe failed with statuscode: ${response.statusCode}`;
  } catch (error) {
    return String(error);
  }
}

/**
 * Probes until the signal, and yields undefined on a success, and the failure once its threshold is reached.
 * With `eager` it does not wait out a long period before the first success.
 */
export async function* verdicts(
  host: string,
  container: any,
  probe: any,
  { signal, eager = false }: { signal: AbortSignal; eager?: boolean },
) {
  const pause = (seconds: number) => sleep(1000 * seconds, true, { signal }).catch(() => false);
  let [failures, seconds] = [0, probe.initialDelaySeconds ?? 0];
  while (await pause(seconds)) {
    const failure = await ask(host, container, probe, probe.timeoutSeconds);
    failures = failure ? failures + 1 : 0;
    if (!signal.aborted && (!failure || failures >= probe.failureThreshold)) yield failure;
    eager &&= failure !== undefined;
    seconds = eager ? 1 : probe.periodSeconds;
  }
}
