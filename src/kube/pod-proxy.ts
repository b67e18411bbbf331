// Asks a pod over HTTP through the API server's proxy, which reaches pods that no ingress leads to.
import type { IncomingMessage } from "node:http";
import { jsonObject } from "../core/data";
import type { Labels } from "../core/objects";
import { apiPath, type ClusterClient } from "./client";
import { networkReason } from "./http";

export interface PodRequest {
  pod: { name: string; namespace?: string };
  port: number;
  isHttps?: boolean;
  /** With its query. */
  path: string;
  method?: "GET" | "HEAD";
  headers?: Labels;
  timeoutMs: number;
}

export interface PodAnswer {
  status: number;
  /** Up to `MOST_BYTES` of it, and as much as came in time. */
  body: string;
}

/** The pod did not answer: the API server refused, could not reach the pod, or was itself out of reach. */
export interface NoAnswer {
  failure: string;
  /** The API server's own status. With 403, the user may not use the proxy. */
  proxyStatus?: number;
}

/** The headers that the API server takes for itself, so that they never reach a pod. */
export const UNPROXIED_HEADER =
  /^(authorization|host|connection|upgrade|impersonate-.*|x-remote-(user|uid|group|extra-.*))$/i;

/** Finds `.` and `..` in a path. They would lead out of the proxy, to the API server's own paths. */
export const DOT_SEGMENT = /^[^?]*(^|[/\\])(\.|%2e){1,2}([/\\?#]|$)/i;

const MOST_BYTES = 4 * 1024 * 1024;

export async function askPod(client: ClusterClient, request: PodRequest): Promise<PodAnswer | NoAnswer> {
  const { pod, port, isHttps, method, headers = {}, timeoutMs } = request;
  // A URL drops line breaks and other control characters, which could leave a `..` behind. So those are escaped first.
  const path = request.path.replace(/^\/?/, "/").replace(/[\s\p{Cc}]/gu, encodeURIComponent);
  if (DOT_SEGMENT.test(path)) return { failure: "its path has the segment . or .." };
  const target = `${isHttps ? "https:" : ""}${pod.name}:${port}`;
  const lowerCase = Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]);
  try {
    const response = await client.proxied({
      path: `${apiPath("v1", "pods", pod.namespace)}/${target}/proxy${path}`,
      method,
      headers: Object.fromEntries(lowerCase),
      timeoutMs,
    });
    const answer = { status: Number(response.statusCode), body: await startOf(response) };
    const { kind, status, message } = answer.status >= 400 ? jsonObject(answer.body) : jsonObject("");
    const isFromApiServer = kind === "Status" && status === "Failure";
    return isFromApiServer ? { failure: String(message), proxyStatus: answer.status } : answer;
  } catch (error) {
    return { failure: networkReason(error) };
  }
}

export function isAnswer(result: PodAnswer | NoAnswer): result is PodAnswer {
  return "status" in result;
}

/** An answer may be a download or a stream that never ends, so only its start is read. */
async function startOf(response: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of response as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes >= MOST_BYTES) break;
    }
  } catch (error) {
    if (bytes === 0) throw error;
  }
  return Buffer.concat(chunks).toString();
}
