// The CloudEvent that the flags of `send` describe, and the headers that carry it.
import { isUtf8 } from "node:buffer";
import { randomUUID } from "node:crypto";
import type { Attributes } from "../../apps/eventing/shared/cesql-evaluate";
import { toBytes } from "../../apps/eventing/shared/cesql-values";
import { timestampOf } from "../../apps/eventing/shared/match";
import type { Labels } from "../../core/objects";
import { UserError } from "../../core/problems";
import { quote } from "../../core/text";
import { readBytes } from "../input";

export interface EventOptions {
  type: string;
  source: string;
  id?: string;
  subject?: string;
  contentType?: string;
  /** Each is such as `total=120`. */
  extension?: string[];
  data?: string;
}

const MOST_DATA_MIB = 16;

/** The names that no extension may have, with the flag that sets each. */
const RESERVED = new Map([
  ...["type", "source", "id", "subject", "data"].map((name) => [name, `Use --${name}.`] as const),
  ["datacontenttype", "Use --content-type."],
  ["specversion", "Leave it out. It is always 1.0."],
  ["time", "Leave it out. It is the time of sending."],
]);

/** Eventing would escape any other character, and filters would then see another source than the one that was typed. */
const URI_REFERENCE = /^([\w\-.~:/?#@!$&'()*+,;=[\]]|%[\da-f]{2})+$/i;

function refuse(path: string, cause: string, fix: string): never {
  throw new UserError({ path, cause, fix });
}

/** `--data` is the data itself, `@` and a file, or `-` for standard input. */
export async function readData({ data }: EventOptions): Promise<Buffer | undefined> {
  if (data === undefined) return undefined;
  return data === "-" || data.startsWith("@") ? readBytes(data.replace(/^@/, ""), MOST_DATA_MIB) : Buffer.from(data);
}

/** The attributes as the receiver reads them. */
export function attributesOf(options: EventOptions, data: Buffer | undefined, time: Date): Attributes {
  const { type, source, id = randomUUID(), subject, contentType = data && contentTypeOf(data) } = options;
  if (/^\s*application\/cloudevents/i.test(contentType ?? ""))
    refuse("--content-type", "this type makes the data a whole event", "Give the type of the event's data alone.");
  const attributes = new Map([
    ["specversion", "1.0"],
    ["type", required("--type", type)],
    ["source", uriOf("--source", required("--source", source))],
    ["id", required("--id", id)],
    ["time", timestampOf(time)],
  ]);
  if (subject?.trim()) attributes.set("subject", required("--subject", subject));
  if (contentType?.trim()) attributes.set("datacontenttype", required("--content-type", contentType));
  for (const [name, value] of (options.extension ?? []).map(extensionOf)) {
    if (attributes.has(name)) refuse("--extension", `${name} is given twice`, "Give it once.");
    attributes.set(name, name === "dataschema" ? uriOf("--extension dataschema", value) : value);
  }
  return attributes;
}

/** The binary mode of CloudEvents. Node writes one byte for each character of a header. */
export function headersOf(attributes: Attributes): Labels {
  const nameOf = (name: string): string => (name === "datacontenttype" ? "content-type" : `ce-${name}`);
  return Object.fromEntries([...attributes].map(([name, value]) => [nameOf(name), toBytes(value)]));
}

function extensionOf(text: string): [name: string, value: string] {
  const [, name, value = ""] = /^([^=]*)=([^]*)$/.exec(text) ?? [];
  if (name === undefined)
    refuse("--extension", "there is no = between the name and the value", "Write it like total=120.");
  if (!/^[a-z0-9]+$/.test(name))
    refuse("--extension", `${quote(name)} is no attribute's name`, "Use lower-case letters and digits only.");
  const fix = RESERVED.get(name);
  if (fix) refuse("--extension", `${name} is no extension`, fix);
  return [name, headerValue(`--extension ${name}`, value)];
}

/** HTTP drops the spaces around a header's value. */
function headerValue(flag: string, value: string): string {
  if (/\p{Cc}/u.test(value)) refuse(flag, "an attribute cannot have a line break or a control character", "Remove it.");
  return value.replace(/^ +| +$/g, "");
}

/** Eventing drops all kinds of space around the attributes that CloudEvents defines. */
function required(flag: string, value: string): string {
  return headerValue(flag, value.trim()) || refuse(flag, "it is empty", "Give it a value.");
}

/** Eventing writes a URI's scheme in lower case, and drops an empty fragment. */
function uriOf(flag: string, text: string): string {
  const uri = text.replace(/^[a-z][a-z\d+.-]*:/i, (scheme) => scheme.toLowerCase()).replace(/^([^#]*)#$/, "$1");
  if (URI_REFERENCE.test(uri)) return uri;
  return refuse(flag, `${quote(text)} is no URI`, "Write it like /shop/orders, with %20 for a space.");
}

function contentTypeOf(data: Buffer): string {
  if (!isUtf8(data)) return "application/octet-stream";
  try {
    JSON.parse(data.toString());
    return "application/json";
  } catch {
    return "text/plain";
  }
}
