// `rollback` and `resume`: each chooses a Service's traffic, checks its revisions, writes it, and waits until it is served.
import { describeTraffic, fulfils, isHeld, type Target, trafficIn } from "../../apps/serving/held";
import type { LiveService } from "../../apps/serving/types";
import { sameData } from "../../core/data";
import { poll } from "../../core/poll";
import { UserError } from "../../core/problems";
import type { ClusterClient } from "../../kube/client";
import { contextNamespace } from "../../kube/kubeconfig";
import { hasCondition } from "../../kube/objects";
import { EXIT_CODES } from "../exit-codes";
import { type ClusterOptions, connect, serviceCommand } from "../live";
import { type Format, print, tell } from "../output";
import { whyStuck } from "../status/cannot-start";
import { failureOf, type History, RELEASE_A_FIX, resumptionOf, revisionNameOf, rollbackOf } from "./choice";
import { readHistory, readingOf, whyUnfit } from "./revisions";
import { type TrafficWrite, writeTraffic } from "./write";

const MOST_ATTEMPTS = 8;
const PAUSE_MS = 250;

/** Within this time the autoscaler asks for a pod if requests arrive. It looks every two seconds. */
const IDLE_MS = 3_000;

interface Options extends ClusterOptions {
  namespace?: string;
  output: Format;
  /** In seconds. */
  timeout: number;
}

interface Move {
  choose(history: History): TrafficWrite;
  ifCannotStart(live: LiveService): string;
}

export function runRollback(name: string, options: Options & { to?: string }): Promise<number> {
  return run(name, options, {
    choose: (history) => rollbackOf(history, options),
    ifCannotStart: ({ metadata }) =>
      `Mend that, or name another revision with --to. To list them: ${serviceCommand("status", metadata, options)}`,
  });
}

export function runResume(name: string, options: Options & { latest?: boolean }): Promise<number> {
  return run(name, options, {
    choose: ({ live }) => resumptionOf(live, options.latest),
    ifCannotStart: () => RELEASE_A_FIX,
  });
}

async function run(name: string, options: Options, move: Move): Promise<number> {
  const client = connect(options);
  const namespace =
    options.namespace ?? contextNamespace({ file: options.kubeconfig, context: options.context }) ?? "default";
  const service = { name, namespace };
  const read = (): Promise<History> => readHistory(client, service, options);

  const { before, written } = await write(client, service, options, move);
  const { history, waitsFor } = await untilServed(client, read, written, options);
  if (waitsFor) {
    const status = serviceCommand("status", written.metadata, options);
    tell(`error: the traffic of ${name} is written, and is not served: ${waitsFor}.\n  See: ${status}`);
    return EXIT_CODES.unhealthy.code;
  }

  const { live } = history;
  const result = { name, namespace, before: servedBy(before), traffic: servedBy(live), held: isHeld(live) };
  const idle = revisionsWithShare(history).flatMap(({ metadata, status }) =>
    status?.actualReplicas ? [] : metadata.name,
  );
  await print(options.output, result, () => {
    const [from, to] = [before, live].map((each) => describeTraffic((each.status?.traffic as Target[]) ?? []));
    const lines = [
      from === to ? `${name} serves ${to}, as before.` : `${name} now serves ${to}, in place of ${from || "nothing"}.`,
      ...idle.map((revision) => `${revision} is scaled to zero, and starts with its first request.`),
      result.held
        ? `pulumi up leaves this traffic alone. To hand it back to the program: ${serviceCommand("resume", live.metadata, options)}`
        : "This is the program's own traffic, so nothing is held.",
    ];
    return [lines.join("\n")];
  });
  return EXIT_CODES.healthy.code;
}

function servedBy({ status }: LiveService): object[] {
  return status?.traffic?.map(({ revisionName: revision, percent = 0, tag }) => ({ revision, percent, tag })) ?? [];
}

/** The write fails if the Service has changed since it was read, as each update of its status does. It is then tried anew. */
async function write(
  client: ClusterClient,
  service: { name: string; namespace: string },
  options: Options,
  move: Move,
): Promise<{ before: LiveService; written: LiveService }> {
  let first: Target | undefined;
  for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
    const history = await readHistory(client, service, options);
    const { live } = history;
    const chosen = move.choose(history);
    // Two people who roll back at once must not go back by two revisions.
    if (first && !sameData(first, chosen.traffic[0])) break;
    if (!first) await checkRevisions(client, history, chosen.traffic, move, options);
    first = chosen.traffic[0];
    if (sameData(chosen.traffic, trafficIn(live.spec))) return { before: live, written: live };
    const written = await writeTraffic(options, live, chosen);
    if (written) return { before: live, written };
  }
  const cause = "someone else is changing the Service, so nothing was written";
  throw new UserError({ cause, fix: `Look before you try again: ${serviceCommand("status", service, options)}` });
}

async function checkRevisions(
  client: ClusterClient,
  history: History,
  traffic: Target[],
  move: Move,
  options: ClusterOptions,
): Promise<void> {
  const { live } = history;
  for (const target of traffic) {
    const name = revisionNameOf(target, live) ?? String(live.status?.latestCreatedRevisionName);
    // A target without a share needs no pod. It must be ready all the same, or Serving leaves the route as it is.
    const isReady = history.revisions.some(
      ({ metadata, status }) => metadata.name === name && hasCondition(status, "Ready"),
    );
    const why = target.percent > 0 || !isReady ? await whyUnfit(client, history, name, options) : undefined;
    if (why)
      throw new UserError({
        cause: `${name} cannot start, so nothing was written: ${why}`,
        fix: move.ifCannotStart(live),
      });
    const failure = target.percent > 0 && failureOf(live, name);
    if (failure) tell(`warning: the release of ${name} has failed: ${failure}.`);
  }
}

function revisionsWithShare({ live, revisions }: History): History["revisions"] {
  const names = live.status?.traffic?.flatMap(({ revisionName, percent }) => (percent ? revisionName : []));
  return revisions.filter(({ metadata }) => names?.includes(metadata.name));
}

interface Progress {
  history: History;
  /** Undefined once the traffic is served. */
  waitsFor?: string;
  isHopeless?: boolean;
}

/** Served means that the ingress has the route, and that each revision with a share has a ready pod or gets no request. */
function untilServed(
  client: ClusterClient,
  read: () => Promise<History>,
  written: LiveService,
  options: ClusterOptions & { timeout: number },
): Promise<Progress> {
  let routedAt: number | undefined;
  const look = async (): Promise<Progress> => {
    const history = await read();
    const { spec, status, metadata } = history.live;
    if (!fulfils(trafficIn(spec), trafficIn(written.spec))) {
      const waitsFor = `someone has since changed it to ${describeTraffic(trafficIn(spec))}`;
      return { history, waitsFor, isHopeless: true };
    }
    if (status?.observedGeneration !== metadata.generation || !hasCondition(status, "RoutesReady")) {
      const reason = status?.conditions?.find(({ type }) => type === "RoutesReady")?.reason;
      return { history, waitsFor: `its route is not ready${reason ? ` (${reason})` : ""}` };
    }
    routedAt ??= Date.now();
    const mayBeIdle = Date.now() - routedAt >= IDLE_MS;
    const starting = revisionsWithShare(history).find(
      ({ status: pods }) => !pods?.actualReplicas && (pods?.desiredReplicas || !mayBeIdle),
    );
    if (!starting) return { history };
    const why = mayBeIdle ? await whyStuck(readingOf(client, history), starting, options) : undefined;
    return { history, waitsFor: `${starting.metadata.name} has no ready pod${why ? `: ${why}` : ""}` };
  };

  const started = Date.now();
  let told: string | undefined;
  return poll(look, {
    until: ({ waitsFor, isHopeless = false }) => !waitsFor || isHopeless,
    timeoutMs: options.timeout * 1000,
    pauseMs: (round) => Math.min(PAUSE_MS + 25 * round, 2_000),
    meanwhile({ waitsFor }) {
      if (waitsFor !== told && Date.now() - started > 2 * IDLE_MS) tell(`Waiting, as ${(told = waitsFor)}.`);
    },
  });
}
