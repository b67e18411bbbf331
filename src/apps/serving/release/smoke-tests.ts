// Asks a pod of the new revision each smoke test.
import { poll } from "../../../core/poll";
import { counted, pathTo, shellWord } from "../../../core/text";
import { askPod, isAnswer, type NoAnswer, type PodAnswer } from "../../../kube/pod-proxy";
import type { Pod } from "../../../kube/types";
import { objectsUsedBy } from "../../pod/used-objects";
import { whyUnreachable } from "./access";
import type { SmokeTest } from "./args";
import type { Candidate } from "./candidate";
import { Failed, NotJudged } from "./outcome";
import { portOf } from "./pods";

const ANSWER_TIMEOUT_MS = 30_000;

/** How long an app that has only just started may say that it is unavailable, or be out of reach. */
const WARM_UP_MS = 10_000;

const SHOWN_CHARACTERS = 300;

export async function runSmokeTests(candidate: Candidate, tests: SmokeTest[]): Promise<void> {
  for (const [index, test] of tests.entries()) {
    const arg = pathTo("smokeTests", index);
    candidate.tools.progress(`Asking ${candidate.name} ${describeRequest(test)}`);
    const isUnavailable = (answer: PodAnswer | NoAnswer): boolean =>
      !isAnswer(answer) || (answer.status === 503 && test.status !== 503);
    const { pod, answer } = await poll(() => ask(candidate, test), {
      until: (asked) => !isUnavailable(asked.answer),
      timeoutMs: WARM_UP_MS,
    });

    const request = `Request: ${describeRequest(test)}${describeHeaders(test)}`;
    if (!isAnswer(answer)) {
      // The queue-proxy answers for an app that has crashed. So only an app that hangs gives no answer, or a proxy that is blocked.
      const why = await whyUnreachable(candidate.tools.client, pod);
      if (why) throw new NotJudged(why);
      throw new Failed("smokeTests", `${arg} got no answer`, [request, `Answer: none (${answer.failure})`]);
    }
    const flaw = flawOf(test, answer);
    if (flaw)
      throw new Failed("smokeTests", `${arg} ${flaw}`, [
        request,
        `Expected: ${describeExpected(test)}`,
        `Answer: ${answer.status}, ${describeBody(candidate, pod, answer)}`,
      ]);
  }
}

async function ask(candidate: Candidate, test: SmokeTest): Promise<{ pod: Pod; answer: PodAnswer | NoAnswer }> {
  const pod = await candidate.readyPod();
  const { path = "/", method, headers } = test;
  const answer = await askPod(candidate.tools.client, {
    pod: pod.metadata,
    port: portOf(pod, "requests"),
    path,
    method: method === "HEAD" ? method : "GET",
    headers,
    timeoutMs: ANSWER_TIMEOUT_MS,
  });
  return { pod, answer };
}

function flawOf({ status, contains }: SmokeTest, answer: PodAnswer): string | undefined {
  const hasStatus = status === undefined ? answer.status >= 200 && answer.status < 300 : answer.status === status;
  if (!hasStatus) return `was answered with ${answer.status}`;
  return contains === undefined || answer.body.includes(contains)
    ? undefined
    : "was answered without the expected text";
}

export function describeRequest({ method = "GET", path }: SmokeTest): string {
  return `${method} ${path}`;
}

function describeHeaders({ headers = {} }: SmokeTest): string {
  const names = Object.keys(headers);
  return names.length > 0 ? `, with ${names.join(", ")}` : "";
}

function describeExpected({ status, contains }: SmokeTest): string {
  return `${status ?? "200 to 299"}${contains === undefined ? "" : `, with the text "${contains}"`}`;
}

/** An app may answer with what it has read from a Secret. We can take out only the values of the Secret that we wrote. */
function describeBody({ tools, spec }: Candidate, pod: Pod, { body }: PodAnswer): string {
  if (body === "") return "with no body";
  if (objectsUsedBy(spec).some(({ kind, name }) => kind === "Secret" && name !== tools.ownSecret)) {
    const logs = `kubectl logs -n ${shellWord(String(pod.metadata.namespace))} ${pod.metadata.name}`;
    return `with ${counted(Buffer.byteLength(body), "byte")} that may hold a secret of the pod's. See: ${logs}`;
  }
  // Cutting comes second, as the start of a secret would not be recognized.
  const text = tools
    .redacted(body)
    .replace(/[\p{Cc}\s]+/gu, " ")
    .trim();
  return text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}...` : text;
}
