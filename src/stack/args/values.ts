// The shapes of the values that only the stack has, beside the common ones.
import { dump } from "js-yaml";
import { z } from "zod";
import { input, inputObject, mapOf, matching, plainString } from "../../core/shapes";
import { isUnknown, UNKNOWN } from "../../core/unknown";

export * from "../../core/shapes";

export const network = plainString("text").refine(
  (value) => z.cidrv4().safeParse(value).success || z.cidrv6().safeParse(value).success,
  { error: 'a network such as "203.0.113.0/24", or "203.0.113.7/32" for one address' },
);

/** A list of Kafka's servers. Kafka's clients and hosted services write the list as one text with commas, so that form is taken too. */
export const servers = inputObject(
  z.preprocess(
    (value) => [value].flat().flatMap((each) => (typeof each === "string" ? each.trim().split(/\s*,\s*/) : each)),
    z.array(
      input(
        matching("([\\w.-]+|\\[[\\da-fA-F:]+\\]):\\d{1,5}", 'a host and a port such as "kafka:9092", with no scheme'),
      ),
    ),
  ),
  [UNKNOWN],
);

export const imagePrefix = matching(
  "[A-Za-z0-9][\\w.-]*(:\\d+)?(/[a-z0-9][\\w.-]*)*/?",
  "a registry host with an optional path, such as registry.corp/knative, and no scheme",
);

export const version = z
  .string({ error: 'a version such as "1.23"' })
  .transform((value) => value.trim().replace(/^(knative-)?v/, ""))
  // Stack config reads an unquoted 1.20 as a number, and hands it on as "1.2".
  .pipe(matching("(?!1\\.[23]$)1\\.(0|[1-9]\\d{0,3})(\\.(0|[1-9]\\d{0,3}))?", 'a version such as "1.23" or "1.23.0"'));

export const intOrPercent = input(
  z.preprocess(
    (value) => (typeof value === "string" && /^\d+$/.test(value) ? Number(value) : value),
    z.custom<number | string>((value) => /^(\d+|(100|\d\d?)%)$/.test(String(value)) && !Array.isArray(value), {
      error: 'a number of pods, or a percentage such as "50%"',
    }),
  ),
);

export function toYaml(value: unknown): string {
  return isUnknown(value) ? UNKNOWN : dump(value, { sortKeys: true, noRefs: true, lineWidth: -1, skipInvalid: true });
}

const configValue = z
  .custom((value) => typeof value !== "function", { error: "text, a number, a boolean, a list or a plain object" })
  .transform((value) => (typeof value === "object" ? toYaml(value) : String(value)));

export const config = mapOf(mapOf(configValue, matching("[-.\\w]{1,253}", "a key of letters, digits, - . and _")));
