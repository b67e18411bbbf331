// Writes a Service's traffic, for `rollback` and `resume`.
import { asSpecTraffic, noteOf, type Target } from "../../apps/serving/held";
import type { LiveService } from "../../apps/serving/types";
import { jsonObject } from "../../core/data";
import { ANNOTATIONS } from "../../core/ownership";
import { UserError } from "../../core/problems";
import { apiPath } from "../../kube/client";
import { NO_API_SERVER } from "../../kube/connection";
import { networkReason } from "../../kube/http";
import { type ClusterOptions, commandLine, serviceCommand } from "../live";
import { openWriter } from "../write";

const TIMEOUT_MS = 30_000;

/** The field manager of `rollback` and `resume`. It is stored on clusters. */
const MANAGER = "knative-stack";

export interface TrafficWrite {
  traffic: Target[];
  /** Left out, the Service's note of the program's traffic stays as it is. */
  note?: Target[];
}

/** Gives the Service as it was written, or undefined if the Service has changed since `live` was read. */
export async function writeTraffic(
  cluster: ClusterOptions,
  { metadata: { name, namespace, resourceVersion } }: LiveService,
  { traffic, note }: TrafficWrite,
): Promise<LiveService | undefined> {
  const annotations = note && { [ANNOTATIONS.traffic]: noteOf(note) };
  const write = await openWriter(cluster);

  const { statusCode, text } = await write({
    path: `${apiPath("serving.knative.dev/v1", "services", namespace, name)}?fieldManager=${MANAGER}`,
    headers: { accept: "application/json", "content-type": "application/merge-patch+json" },
    method: "PATCH",
    body: JSON.stringify({ metadata: { resourceVersion, annotations }, spec: { traffic: asSpecTraffic(traffic) } }),
    timeoutMs: TIMEOUT_MS,
  }).catch((error: unknown) => {
    const cause = `it is not known whether the traffic was written: ${networkReason(error)}`;
    const status = serviceCommand("status", { name, namespace }, cluster);
    throw new UserError({ cause, fix: `Look before you try again: ${status}` });
  });
  const answer = jsonObject(text);
  if (statusCode === 200 && answer.metadata) return answer as object as LiveService;
  if (statusCode === 409) return undefined;
  const cause = `the API server answered ${statusCode} to the write of the traffic: ${answer.message ?? NO_API_SERVER}`;
  const fix =
    statusCode === 403
      ? `Use a user who may patch services.serving.knative.dev in ${namespace}, as the role edit may.`
      : `Try again once Serving's webhook runs. To see whether it does: ${commandLine(["knative-stack", "status"], cluster)}`;
  throw new UserError({ cause, fix });
}
