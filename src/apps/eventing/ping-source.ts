// The record of a PingSource.
import type * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { FIELDS } from "../../catalog/spec-fields";
import { jsonObject } from "../../core/data";
import { invalid, type Problems } from "../../core/problems";
import * as is from "../../core/shapes";
import { fields, type Of } from "../../core/shapes";
import { type SourceArgs, sourceFields } from "./shared/args";
import { eventingKind, SINK_REQUIRED } from "./shared/record";
import { checkSchedule } from "./shared/schedule";
import { isSet } from "../shared/field-checks";
import type { KnativeConfig } from "../shared/knative-config";
import type { PingSourceSpec } from "../shared/specs";

/** Sends the same event on a schedule. */
export interface KnativePingSourceArgs extends SourceArgs {
  /**
   * When to send the event, as a cron expression of five fields. With six fields, the first is the second.
   *
   * @example
   * schedule: "0 3 * * 1-5"
   */
  readonly schedule: pulumi.Input<string>;
  /** The time zone of `schedule`, such as `Europe/Paris`. Default: the time zone of Eventing's pods, which is UTC. */
  readonly timezone?: pulumi.Input<string>;
  /** The event's data, as text. With neither this nor `dataBase64`, the event has no data. */
  readonly data?: pulumi.Input<string>;
  /** The event's data in Base64, for data that is not text. Use it in place of `data`. */
  readonly dataBase64?: pulumi.Input<string>;
  /** The data's media type, such as `text/plain`. With `application/json`, the data must be a JSON object. */
  readonly contentType?: pulumi.Input<string>;
}

const shape = fields({
  ...sourceFields,
  schedule: is.text,
  timezone: is.text,
  data: is.anyText,
  dataBase64: is.anyText,
  contentType: is.text,
} satisfies Of<KnativePingSourceArgs>);

export const PING_SOURCE = eventingKind<z.output<typeof shape>, object, PingSourceSpec>({
  className: "KnativePingSource",
  apiVersion: "sources.knative.dev/v1",
  kind: "PingSource",
  plural: "pingsources",
  shape,
  fields: FIELDS.PingSourceSpec.fields,
  required: SINK_REQUIRED,
  validate: (spec, config) => [...checkSchedule(spec.schedule, spec.timezone), ...checkData(spec, config)],
  outputs: {},
  // Eventing takes an absent schedule for every minute. The arg is required, so the program must spell that out.
  withoutDefaults: (stored) => ({ ...stored, spec: { ...stored.spec, schedule: stored.spec.schedule || "* * * * *" } }),
});

const PADDED_BASE64 = /^([A-Za-z\d+/]{4})*([A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=)?$/;

function* checkData({ data, dataBase64, contentType }: PingSourceSpec, config: KnativeConfig): Problems {
  if (isSet(data) && isSet(dataBase64))
    return yield invalid("spec.dataBase64", "this and data exclude each other", "Keep one.");
  const path = dataBase64 ? "spec.dataBase64" : "spec.data";
  const given = dataBase64 || data;
  if (!isSet(given)) return;

  // A negative limit means none.
  const maxBytes = config.value<number>("ping-defaults", "data-max-size") ?? -1;
  if (maxBytes >= 0 && Buffer.byteLength(given) > maxBytes)
    yield config.aboveLimit(path, `at most ${maxBytes} bytes`, "ping-defaults", "data-max-size");
  if (dataBase64 && !PADDED_BASE64.test(given.replace(/[\r\n]/g, "")))
    return yield invalid(path, "this is not Base64", "Encode it with its padding, or use data.");
  const text = dataBase64 ? Buffer.from(given, "base64").toString() : given;
  if (contentType === "application/json" && !isJsonObjectOrNull(text)) {
    const cause = "with the type application/json, Eventing takes only a JSON object";
    yield invalid(path, cause, "Write it with JSON.stringify, or use another contentType.");
  }
}

function isJsonObjectOrNull(text: string): boolean {
  return Object.keys(jsonObject(text)).length > 0 || /^\s*(\{\s*\}|null)\s*$/.test(text);
}
