// The flows that turn ready, and in which no event gets past some point.
import { at, type Data, isData } from "../../../core/data";
import { problem, type Problem, type Problems } from "../../../core/problems";
import { pathTo } from "../../../core/text";
import { isUnknown } from "../../../core/unknown";
import { destinationUrlsIn, LOOPBACK } from "../../shared/addresses";
import type { AppObject } from "../../shared/app";

const EVENTING_NAMESPACE = "knative-eventing";

/** The kinds whose events are sent from a pod of their own, in their own namespace. */
const SENDS_ITSELF = ["ApiServerSource", "ContainerSource", "SinkBinding", "JobSink"];

/** Eventing's own kinds take an event with 202 and no body. */
export function mayAnswer(kind: string): boolean {
  return !/^(Broker|\w*Channel|Sequence|Parallel|JobSink|KafkaSink)$/.test(kind);
}

export function* checkDeadEnds({ kind, metadata, spec }: AppObject): Problems {
  for (const [destination, path, next] of awaitedAnswers(kind, spec)) {
    const target = String(at(destination, "ref", "kind"));
    if (
      next &&
      /^(eventing|messaging|flows|sinks)\.knative\.dev\//.test(String(at(destination, "ref", "apiVersion"))) &&
      !mayAnswer(target)
    )
      yield noEvents(
        path,
        `a ${target} never answers with an event, so nothing goes on to ${next}`,
        `Make the ${target} the last destination, and go on from there.`,
      );
  }
  const sharesNamespace = metadata.namespace === EVENTING_NAMESPACE || isUnknown(metadata.namespace);
  for (const { url, path } of SENDS_ITSELF.includes(kind) ? [] : destinationUrlsIn(spec, "spec")) {
    // The host is not quoted, as the URL may be a secret.
    const { hostname = "" } = URL.canParse(url) ? new URL(url) : {};
    const fix =
      'Give a KnativeService, another resource, or a URL with the namespace in its host, such as "http://web.shop.svc".';
    if (LOOPBACK.test(hostname))
      yield noEvents(path, "a pod of Eventing's sends the events, and to that pod this host is the pod itself", fix);
    else if (/^[a-z\d-]+$/.test(hostname) && !sharesNamespace)
      yield noEvents(
        path,
        "a pod of Eventing's sends the events, and looks a host without a dot up in Eventing's own namespace",
        fix,
      );
  }
}

function noEvents(path: string, cause: string, fix: string): Problem {
  return problem("no-events", { path, cause, fix });
}

/** Each destination with its path, and with what waits for its answer, if anything does. */
function awaitedAnswers(kind: string, spec: Data): [destination: unknown, path: string, next?: string][] {
  const replyOf = ({ reply }: Data): string | undefined =>
    isData(reply) && (reply.ref || reply.uri) ? "reply" : undefined;
  const listAt = (field: string): unknown[] => (Array.isArray(spec[field]) ? spec[field] : []);
  if (kind === "Subscription") return [[spec.subscriber, "spec.subscriber", replyOf(spec)]];
  if (kind === "Sequence")
    return listAt("steps").map((step, index, { length }) => [
      step,
      pathTo("spec.steps", index),
      index < length - 1 ? "the next step" : replyOf(spec),
    ]);
  // A Parallel's own reply may be meant for its other branches.
  return (kind === "Parallel" ? listAt("branches") : []).flatMap((branch, index) =>
    isData(branch)
      ? [
          [branch.filter, pathTo("spec.branches", index, "filter"), "the subscriber"],
          [branch.subscriber, pathTo("spec.branches", index, "subscriber"), replyOf(branch)],
        ]
      : [],
  );
}
