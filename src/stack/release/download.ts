import { LIMITS } from "../../core/limits";
import { retry } from "../../core/poll";
import { agentFor, basicAuthorization, networkReason, retryAfterMsOf, send } from "../../kube/http";
import { downloadProxy } from "../../kube/proxy";

export const MAX_BYTES = LIMITS.download.bytes;

const MOST_REDIRECTS = 10;

export interface Timing {
  /** The longest silence from the server, and the longest `Retry-After` that is honoured. */
  silenceMs: number;
  /** The pause before each further attempt. */
  retryAfterMs: number[];
}

export const TIMING: Timing = { silenceMs: 20_000, retryAfterMs: [500, 2_000] };

export class DownloadError extends Error {
  constructor(
    message: string,
    /** Whether another attempt might succeed. */
    readonly passing = false,
    readonly status?: number,
    /** How long the server asked us to wait. */
    readonly retryAfterMs = 0,
  ) {
    super(message);
  }
}

/** A URL without its credentials and query, which may hold a token. */
export function publicUrl(url: URL): string {
  return url.origin + url.pathname;
}

export function download(url: URL, timing: Timing): Promise<Buffer> {
  return retry(
    () => attempt(url, timing),
    (error, round) => {
      const { passing, retryAfterMs } = error as DownloadError;
      const pause = timing.retryAfterMs[round];
      return passing && pause !== undefined ? Math.max(pause, Math.min(retryAfterMs, timing.silenceMs)) : undefined;
    },
  );
}

async function attempt(start: URL, { silenceMs }: Timing): Promise<Buffer> {
  const credentials = basicAuthorization(decodeURIComponent(start.username), decodeURIComponent(start.password));
  let url = start;
  for (let hops = 0; hops <= MOST_REDIRECTS; hops++) {
    // Each hop chooses its own proxy, and only the first host sees the credentials.
    const agent = agentFor(url, downloadProxy(url));
    const signIn = start.username && url.origin === start.origin;
    try {
      const authorization = signIn ? credentials : undefined;
      const body = await send(url, { agent, headers: { authorization }, silenceMs, timeoutMs: 6 * silenceMs });
      const { statusCode = 0, headers } = body;
      body.on("error", () => undefined); // An unread body fails when its connection is closed below.
      if (statusCode >= 300 && statusCode < 400 && headers.location) {
        const next = new URL(String(headers.location), url);
        if (url.protocol === "https:" && next.protocol !== "https:")
          throw new DownloadError("it redirects away from HTTPS");
        url = next;
        continue;
      }
      if (statusCode !== 200) {
        throw new DownloadError(
          `HTTP ${statusCode}`,
          statusCode >= 500 || [408, 429].includes(statusCode),
          statusCode,
          retryAfterMsOf(headers),
        );
      }
      return await readLimited(body, Number(headers["content-length"]));
    } catch (error) {
      throw error instanceof DownloadError ? error : new DownloadError(networkReason(error), true);
    } finally {
      agent.destroy();
    }
  }
  throw new DownloadError(`more than ${MOST_REDIRECTS} redirects`);
}

async function readLimited(body: AsyncIterable<Buffer>, announced: number): Promise<Buffer> {
  const tooLarge = new DownloadError("it is larger than 16 MiB");
  if (announced > MAX_BYTES) throw tooLarge;
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of body) {
      size += chunk.length;
      if (size > MAX_BYTES) throw tooLarge;
      chunks.push(chunk);
    }
  } catch (error) {
    throw error === tooLarge ? error : new DownloadError(`the body was cut off after ${size} bytes`, true);
  }
  return Buffer.concat(chunks);
}
