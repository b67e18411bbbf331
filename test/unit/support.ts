import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { minorNumber, NEWEST_OPERATOR } from "../../src/catalog/releases";
import { isError, judge } from "../../src/core/judge";
import { formatProblem } from "../../src/core/problems";
import { partOf, plan } from "../../src/stack/plan";

export { releaseYaml, sha256 } from "../sandbox/small-release";

/** The args at the minor that the tests assume, so that a new release in the catalog changes no result. */
export const pinned = (args: any = {}) =>
  args.operator?.version || args.operator?.enabled === false ? args : { version: "1.23", ...args };

/** A minor that the catalog does not have yet. */
export const NEXT_MINOR = `1.${minorNumber(NEWEST_OPERATOR) + 1}`;

export const servingSpec = (serving = {}, more = {}): any => partOf(plan(pinned({ serving, ...more })), "serving").spec;
export const eventingSpec = (eventing = {}, more = {}): any =>
  partOf(plan(pinned({ eventing, ...more })), "eventing").spec;

/** Each problem on one line, led by its level. */
export const lines = (problems) =>
  [...problems]
    .map((found) => (found.level ? found : judge([found], { waivers: [], circumstances: [] })[0]))
    .map((found) => `${isError(found) ? "error" : "warning"} ${formatProblem(found).replace(/\n\s*/g, " ")}`);

export function scratch(): string {
  const folder = mkdtempSync(join(tmpdir(), "knative-stack-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export async function serve(listener: RequestListener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { server, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

export const kubeconfigOf = (server, user = {}, name = "a", cluster = {}) =>
  JSON.stringify({
    "current-context": name,
    contexts: [{ name, context: { cluster: name, user: name } }],
    clusters: [{ name, cluster: { server, ...cluster } }],
    users: [{ name, user }],
  });
