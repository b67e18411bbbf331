// One connection to an API server, for any number of readers: one login, few requests at a time, and retries.
import type { Agent, IncomingMessage } from "node:http";
import { jsonObject } from "../core/data";
import { retry } from "../core/poll";
import { ClusterError } from "./errors";
import { agentFor, exchange, networkReason, retryAfterMsOf, send } from "./http";
import { type ClusterAccess, serverUrl } from "./kubeconfig";
import { type Login, logIn } from "./login";
import { clusterProxy } from "./proxy";

const REQUEST_TIMEOUT_MS = 20_000;
const MOST_IN_FLIGHT = 8;

/** The pause before each further attempt, unless the server asks for a longer one. */
const RETRY_PAUSES_MS = [200, 500, 1_000, 2_000];
const LONGEST_RETRY_AFTER_MS = 10_000;

export const NO_API_SERVER = "this is no answer of an API server";

/**
 * What the API server says of an object that does not fit its CRD. It answers with a status of 500 or more, as if the
 * fault were its own.
 */
export const NOT_IN_SCHEMA = "failed to create typed patch object";

export interface ConnectionOptions {
  /** Whether each answer is kept. That suits a preview, during which nothing is written. */
  keepsAnswers?: boolean;
  /**
   * Whether a request that got no answer at all is sent again. Without this, a cluster that is down is reported
   * quickly.
   */
  retriesSilence?: boolean;
}

interface Request {
  path: string;
  accept: string;
  /** The time counts from when the request is sent, and not while the request waits in the queue. */
  timeoutMs?: number;
  /** Whether to make only one attempt. */
  once?: boolean;
  /** A patch to send as a dry run, which stores nothing. */
  dryRun?: { contentType: string; body: string };
}

/** A request whose answer is not the API server's own, as that server only passes it on. */
export interface ProxiedRequest {
  path: string;
  method?: "GET" | "HEAD";
  headers?: Record<string, string>;
  timeoutMs: number;
}

/** The body of an answer, or undefined for a 404. */
type Answer = string | undefined;

interface Waiting {
  request: Request;
  readers: { resolve(answer: Answer): void; reject(error: unknown): void }[];
}

interface Session extends Login {
  agent: Agent;
}

/** A failure after which another attempt may succeed. */
class PassingError extends ClusterError {
  constructor(
    message: string,
    /** How many further attempts it is worth. */
    readonly retries: number,
    readonly retryAfterMs = 0,
    answer?: ClusterError["answer"],
  ) {
    super(message, true, answer);
  }
}

function pauseAfter(error: unknown, round: number): number | undefined {
  const pause = RETRY_PAUSES_MS[round];
  if (!(error instanceof PassingError) || round >= error.retries || pause === undefined) return undefined;
  return Math.max(pause, Math.min(error.retryAfterMs, LONGEST_RETRY_AFTER_MS));
}

/** Stores a promise for later callers, and takes it out again if it fails, so that they try anew. */
export function keepUnlessFailed<T>(kept: Map<string, Promise<T>>, key: string, promise: Promise<T>): Promise<T> {
  kept.set(key, promise);
  promise.catch(() => kept.get(key) === promise && kept.delete(key));
  return promise;
}

export class Connection {
  /** The API server's URL, without a slash at its end. */
  readonly server: string;
  private readonly url: URL;
  private readonly kept = new Map<string, Promise<Answer>>();
  private readonly waiting = new Map<string, Waiting>();
  private inFlight = 0;
  /** How many requests have had a final answer, whether a success or a refusal. */
  private answered = 0;
  private session: { opened: Promise<Session>; expiresAt: number } | undefined;

  constructor(
    private readonly access: ClusterAccess,
    private readonly options: ConnectionOptions,
  ) {
    this.url = serverUrl(access);
    this.server = this.url.origin + this.url.pathname.replace(/\/$/, "");
  }

  read(request: Request): Promise<Answer> {
    const key = `${request.accept} ${request.path} ${request.dryRun?.body}`;
    if (!this.options.keepsAnswers) return this.enqueue(key, request);
    return this.kept.get(key) ?? keepUnlessFailed(this.kept, key, this.enqueue(key, request));
  }

  /**
   * Sends a request at once, and only once. Any status is an answer. The request takes no place in the queue, as a slow
   * pod must not hold up the reads of other components.
   */
  async open({ path, method, headers, timeoutMs }: ProxiedRequest): Promise<IncomingMessage> {
    const { agent, tls, headers: credentials } = await this.currentSession().opened;
    const options = { agent, tls, headers: { ...headers, ...credentials }, timeoutMs };
    return send(new URL(this.server + path), method === "HEAD" ? { ...options, method } : options);
  }

  /**
   * Readers of the same thing share a request that is still in the queue. They never share a request that has been
   * sent, as its answer may be older than something that the reader has just written.
   */
  private enqueue(key: string, request: Request): Promise<Answer> {
    return new Promise((resolve, reject) => {
      const waiting = this.waiting.get(key) ?? { request, readers: [] };
      waiting.readers.push({ resolve, reject });
      this.waiting.set(key, waiting);
      if (this.inFlight < MOST_IN_FLIGHT) void this.work();
    });
  }

  /**
   * Sends waiting requests until the queue is empty. A request counts as in flight while it pauses before a retry, so
   * that a server in trouble gets fewer requests.
   */
  private async work(): Promise<void> {
    this.inFlight++;
    for (const [key, waiting] of this.waiting) {
      this.waiting.delete(key);
      const { request, readers } = waiting;
      const answeredBefore = this.answered;
      try {
        const answer = await retry(
          () => this.send(request),
          (error, round) => (request.once ? undefined : pauseAfter(error, round)),
        );
        for (const { resolve } of readers) resolve(answer);
      } catch (error) {
        for (const { reject } of readers) reject(error);
        if (this.answered === answeredBefore && !request.once) this.failWaiting(error);
      }
    }
    this.inFlight--;
  }

  /**
   * Fails the whole queue. If the server answered nothing while one request used up its retries, the waiting requests
   * would only fail in the same way, one after the other.
   */
  private failWaiting(error: unknown): void {
    for (const { readers } of this.waiting.values()) for (const { reject } of readers) reject(error);
    this.waiting.clear();
  }

  private async send({ path, accept, dryRun, timeoutMs = REQUEST_TIMEOUT_MS }: Request): Promise<Answer> {
    const session = this.currentSession();
    const { agent, tls, headers: credentials } = await session.opened;
    const url = new URL(this.server + path);
    // Every request other than a GET gets `dryRun` here, so no caller can write through this connection.
    if (dryRun) url.searchParams.set("dryRun", "All");
    const { statusCode, headers, text } = await exchange(url, {
      agent,
      tls,
      headers: { ...credentials, accept, "content-type": dryRun?.contentType },
      ...(dryRun && { method: "PATCH", body: dryRun.body }),
      timeoutMs,
    }).catch((error: unknown) => {
      // A server may close an idle connection just as a request sets out on it, so that is always worth one more attempt.
      const wasClosed = ["ECONNRESET", "EPIPE"].includes(String((error as NodeJS.ErrnoException).code));
      const retries = this.options.retriesSilence ? Infinity : Number(wasClosed);
      throw new PassingError(`${this.server} cannot be reached: ${networkReason(error)}`, retries);
    });
    const passing = (statusCode >= 500 && !text.includes(NOT_IN_SCHEMA)) || [401, 429].includes(statusCode);
    if (!passing) this.answered++;
    if (statusCode === 404) return undefined;
    if (statusCode === 200 || statusCode === 201) return text;
    const answer = { statusCode, message: String(jsonObject(text).message ?? NO_API_SERVER) };
    const message = `${this.server} answered ${statusCode} to ${dryRun ? "a dry run of" : "GET"} ${path}: ${answer.message}`;
    if (!passing) throw new ClusterError(message, false, answer);
    if (statusCode !== 401) throw new PassingError(message, Infinity, retryAfterMsOf(headers), answer);
    // After a 401, log in again and retry once. That helps if the token has expired, and more attempts would help no
    // other token.
    session.expiresAt = 0;
    throw new PassingError(message, 1);
  }

  /**
   * All requests share one login, until its credential expires or the server rejects it. A login that failed is not
   * kept.
   */
  private currentSession(): { opened: Promise<Session>; expiresAt: number } {
    if (this.session && Date.now() < this.session.expiresAt) return this.session;
    const session = { opened: this.openSession(), expiresAt: Infinity };
    session.opened.then(
      ({ expiresAt = Infinity }) => (session.expiresAt = expiresAt),
      () => (session.expiresAt = 0),
    );
    return (this.session = session);
  }

  private async openSession(): Promise<Session> {
    const login = await logIn(this.access);
    const proxy = String(this.access.cluster.fields["proxy-url"] || clusterProxy(this.url));
    try {
      return { ...login, agent: agentFor(this.url, proxy) };
    } catch (error) {
      throw new ClusterError(`${this.server} cannot be reached: ${networkReason(error)}`);
    }
  }
}
