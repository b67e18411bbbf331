// `send`: explains the way of one CloudEvent, and posts the event.
import { APP_KINDS } from "../../apps/kinds";
import { isDerived, type ListedApp } from "../../apps/shared/listing";
import { describeObject } from "../../core/objects";
import { UserError } from "../../core/problems";
import { namespaceName } from "../../core/shapes";
import { listed, quote } from "../../core/text";
import { ClusterError } from "../../kube/errors";
import { contextNamespace } from "../../kube/kubeconfig";
import { EXIT_CODES } from "../exit-codes";
import { type ClusterOptions, connect } from "../live";
import { explainUnreadable, type Format, print, tell } from "../output";
import { adviceFor, type AppName, findNamed, parseName } from "../status/named";
import { entranceOf } from "./entrance";
import { attributesOf, type EventOptions, headersOf, readData } from "./event";
import { conclusion, deliveryText, wayText } from "./format";
import { Objects } from "./objects";
import { type Delivery, post } from "./post";
import { firstNotReady, type Hop, isChannel, reachesAnyone, Way } from "./way";

export interface SendOptions extends ClusterOptions, EventOptions {
  output: Format;
  namespace?: string;
  dryRun?: boolean;
  /** In seconds. */
  timeout: number;
}

type State = "healthy" | "unhealthy" | "not-installed" | "unreachable" | "unrouted";

const TARGETS = APP_KINDS.filter(({ addressable }) => addressable).map(({ kind }) => kind);

const FAILURES = {
  "not-sent": "the event was not sent to",
  refused: "the event was not accepted by",
  unknown: "it is not known whether the event has reached",
};

export async function runSend(name: string, options: SendOptions): Promise<number> {
  const { output, kubeconfig, context } = options;
  const wanted = parseName(name);
  if (options.namespace !== undefined && !namespaceName.safeParse(options.namespace).success)
    throw new UserError({
      path: "--namespace",
      cause: `${quote(options.namespace)} is no namespace's name`,
      fix: "Correct it.",
    });
  const data = await readData(options);
  const event = attributesOf(options, data, new Date());
  const fail = async (state: State, reason: string): Promise<number> => {
    tell(`error: ${reason}`);
    if (output !== "table") await print(output, { state, reason }, () => []);
    return EXIT_CODES[state].code;
  };

  try {
    const objects = new Objects(connect(options), { kubeconfig, context });
    const namespace = options.namespace ?? contextNamespace({ file: kubeconfig, context }) ?? "default";
    const target = await findTarget(objects, namespace, wanted);
    if (typeof target === "string") return await fail("not-installed", target);
    const way = await new Way(objects).from(target, { event, isCertain: true });
    // The way comes first, as the answer can take as long as the slowest subscriber.
    if (output === "table") process.stdout.write(`${wayText(way)}\n`);

    const entrance = options.dryRun ? undefined : await entranceOf(objects, target);
    const request = {
      target,
      headers: headersOf(event),
      body: data ?? Buffer.alloc(0),
      timeoutMs: 1000 * options.timeout,
    };
    const delivery: Delivery | undefined =
      entrance &&
      ("obstacle" in entrance ? { result: "not-sent", ...entrance } : await post(options, { ...request, entrance }));
    if (output === "table" && delivery)
      process.stdout.write(`${deliveryText(way, delivery, String(event.get("id")))}\n`);

    const state = stateOf(way, delivery);
    const stop = firstNotReady(way);
    const notReady = stop && { kind: stop.kind, namespace: stop.namespace, name: stop.name, problems: stop.problems };
    const result = { state, event: Object.fromEntries(event), delivery, firstNotReady: notReady, way };
    await print(output, result, () => [conclusion(way, delivery).replace(/^(?=.)/, "\n")]);
    if (delivery && delivery.result !== "accepted")
      tell(`error: ${FAILURES[delivery.result]} ${describeObject(way)}: ${delivery.cause}.\n  ${delivery.fix}`);
    return EXIT_CODES[state].code;
  } catch (error) {
    if (!(error instanceof ClusterError)) throw error;
    return fail("unreachable", explainUnreadable(error.message));
  }
}

/** The target, or why there is none. A Trigger may have the name of its Service, so the kinds that take events come first. */
async function findTarget(objects: Objects, namespace: string, wanted: AppName): Promise<ListedApp | string> {
  const { objects: all, forbidden } = await objects.of(namespace);
  if (all.length === 0 && forbidden.length > 0) throw new ClusterError(`you may not list ${listed(forbidden, 3)}`);
  const own = all.filter((each) => !isDerived(each));
  const targets = own.filter((each) => TARGETS.includes(each.kind) || isChannel(each));
  const target = findNamed(wanted, targets, forbidden);
  const other = target ? undefined : findNamed(wanted, own, []);
  if (other)
    throw new UserError({
      cause: `a ${other.kind} takes no events`,
      fix: `Name one of these kinds: ${TARGETS.join(", ")}.`,
    });
  return (
    target ??
    `there is no ${quote(wanted.text)} that takes events in the namespace ${namespace}. ${adviceFor(wanted, targets)}`
  );
}

function stateOf(way: Hop, delivery: Delivery | undefined): State {
  if (firstNotReady(way) || delivery?.obstacle === "no-address") return "unhealthy";
  if (delivery?.obstacle) return "unreachable";
  if (delivery && delivery.result !== "accepted") return "unhealthy";
  return reachesAnyone(way) ? "healthy" : "unrouted";
}
