// The matching that `send` explains, against Eventing's own filter code. Each expression parses, as the webhook admits no other.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { arrivedAtBroker, matchEvent } from "../../src/apps/eventing/shared/match";
import { attributesOf, headersOf } from "../../src/cli/send/event";
import { run } from "../sandbox/processes";
import { tool } from "../sandbox/tools";

const SEED = Number(process.env.KNATIVE_STACK_MATCH_SEED ?? 1);
const PAIRS = Number(process.env.KNATIVE_STACK_MATCH_PAIRS ?? 6000);

const one = fc.constantFrom;
const TYPES = ["order.made", "order.paid", "Order", "a%b", "a_b"];
const NUMBERS = ["0", "1", "2", "3", "-1", "-3", "+7", "007", "120", "2147483647", "-2147483648"];
const WORDS = [...TYPES, "", "true", "FALSE", "1.5", "2147483648", "it's", "a\\b", "Größe", "İΣ", "日本", "\u00a0a b"];
const VALUES = [...WORDS, ...NUMBERS];
const NAMES = [
  ...["type", "type", "total", "total", "region", "flag", "source", "subject", "id", "time", "specversion", "missing"],
  ...["datacontenttype", "datamediatype", "dataschema", "schemaurl", "datacontentencoding", "knativebrokerttl", "2nd"],
];

const events = fc
  .record(
    {
      type: one(...TYPES),
      id: one("1", "true", "a_b"),
      source: one("/shop", "https://shop.example/a%20b?c#d", "HTTP://Shop/#", "urn:shop:1", "120"),
      subject: one(...VALUES),
      contentType: one("application/json", "text/plain ; charset=utf-8"),
      total: one(...NUMBERS, "1.5"),
      region: one(...VALUES, " padded "),
      flag: one("true", "False", "1"),
      "2nd": one(...VALUES),
      dataschema: one("https://shop.example/order"),
    },
    { requiredKeys: ["type", "id", "source", "total", "region"] },
  )
  .map(({ type, id, source, subject, contentType, ...extensions }) => {
    const extension = Object.entries(extensions).map((entry) => entry.join("="));
    return attributesOf({ type, id, source, subject, contentType, extension }, undefined, new Date(1_800_000_000_120));
  });

/** Fills each `{}` of one of the templates. Without brackets around the parts, the operators' precedence decides. */
const shaped = (templates: string[], ...parts: fc.Arbitrary<string>[]) =>
  fc.tuple(one(...templates), ...parts).map(([template, ...texts]) => template.replace(/{}/g, () => texts.shift()!));
const between = (operators: string) => operators.split(" ").map((operator) => `{} ${operator} {}`);
const quoted = (texts: fc.Arbitrary<string>) =>
  fc.tuple(texts, one("'", '"')).map(([text, mark]) => mark + text.replaceAll(mark, `\\${mark}`) + mark);
const patterns = quoted(
  fc
    .array(one("%", "%", "_", "\\%", "\\_", "a", "b", "order", ".", "1", "ö", "e", "''"), { maxLength: 4 })
    .map((all) => all.join("")),
);

const { condition } = fc.letrec<Record<string, string>>((tie) => {
  const nested = { maxDepth: 3, depthIdentifier: "sql" };
  const [text, number, truth, any] = ["text", "number", "condition", "any"].map((name) => tie(name));
  return {
    any: fc.oneof(text, number, truth),
    text: fc.oneof(
      nested,
      fc.oneof(one("type", "Region", "total"), one(...NAMES), quoted(one(...VALUES))),
      shaped(["LOWER({})", "upper({})", "TRIM({})", "CONCAT()", "CONCAT_WS({})"], text),
      shaped(["STRING({})", "CONCAT({}, {})", "CONCAT_WS({}, {}, {})"], any, any, text),
      shaped(["LEFT({}, {})", "RIGHT({}, {})", "SUBSTRING({}, {})", "SUBSTRING({}, {}, {})"], text, number, number),
    ),
    number: fc.oneof(
      nested,
      one(...NUMBERS, "total", "total"),
      shaped([...between("+ - * / %"), "({} + {})", "- {}", "ABS({})"], number, number),
      shaped(["LENGTH({})", "LENGTH({})", "INT({})"], any),
    ),
    condition: fc.oneof(
      nested,
      fc.oneof(one("TRUE", "false", "flag"), shaped(["EXISTS {}"], one(...NAMES, "knativearrivaltime"))),
      shaped([...between("= != <> < <= > >="), "{} IN ({}, {})"], number, number, any),
      shaped([...between("= !="), "{} in ({}, {})", "{} NOT IN ({})"], text, text, any),
      shaped(["{} LIKE {}", "{} not like {}"], text, patterns),
      shaped([...between("AND OR XOR and ="), "({}) AND {}", "NOT {}", "NOT ({})", "! {}"], truth, truth),
      shaped([...between("= < AND"), "BOOL({})", "IS_INT({})", "IS_BOOL({})"], any, any),
      shaped(["{} OR NOPE()", "{} AND LOWER()", "{} OR CONCAT_WS() = ''"], truth),
    ),
  };
});

/** Most values are taken from the event, or few filters would match. */
function specsFor(event: ReadonlyMap<string, string>) {
  const entry = fc.tuple(one(...NAMES), one(...VALUES), fc.nat(5)).map(([name, other, way]) => {
    const own = event.get(name) ?? event.get(name.replace("media", "content"))?.split(" ")[0] ?? other;
    return [name, [own, own, own, own.slice(0, 2), own.slice(-2), other][way]];
  });
  const attributes = fc.array(entry, { maxLength: 2, minLength: 1 }).map(Object.fromEntries);
  const { filter } = fc.letrec((tie) => ({
    filter: fc.oneof(
      { maxDepth: 3 },
      fc.tuple(one("exact", "prefix", "suffix"), attributes).map(([key, value]) => ({ [key]: value })),
      fc.record({ cesql: condition }),
      fc.record({ not: tie("filter") }, { requiredKeys: [] }),
      fc.record({ all: fc.array(tie("filter"), { maxLength: 3 }) }),
      fc.record({ any: fc.array(tie("filter"), { maxLength: 3 }) }),
    ),
  }));
  return fc.oneof(
    fc.record({ filter: fc.record({ attributes }) }),
    fc.record({ filters: fc.array(filter, { maxLength: 2 }), filter: fc.record({ attributes }) }),
    { arbitrary: condition.map((cesql) => ({ filters: [{ cesql }] })), weight: 3 },
    // An error and false both fail. The expression's opposite tells the two apart.
    condition.map((cesql) => ({ filters: [{ cesql: `NOT (${cesql})` }] })),
  );
}

it(`matches as Eventing does, on ${PAIRS} pairs of filter and event`, async () => {
  const pairs = fc.sample(
    events.chain((event) => specsFor(event).map((spec: any) => ({ event, spec }))),
    { seed: SEED, numRuns: PAIRS, unbiased: true },
  );
  // Node writes each character of a header as one byte, which Go reads as UTF-8.
  const onTheWire = (headers: object) => JSON.parse(Buffer.from(JSON.stringify(headers), "latin1").toString());
  const folder = mkdtempSync(join(tmpdir(), "knative-stack-match-"));
  const [program, file] = [join(await tool("knative-programs"), "dev.local/match"), join(folder, "pairs.json")];
  writeFileSync(file, JSON.stringify(pairs.map(({ spec, event }) => ({ spec, headers: onTheWire(headersOf(event)) }))));
  const { stdout } = await run(program, [file]).finally(() => rmSync(folder, { recursive: true }));
  const theirs: string[] = JSON.parse(stdout);

  const differences = pairs.flatMap(({ spec, event }, index) => {
    const ours = matchEvent(spec, arrivedAtBroker(event, new Date()));
    return ours.verdict === theirs[index]
      ? []
      : JSON.stringify({ spec, event: [...event], ours, theirs: theirs[index] });
  });
  expect(differences.sort((a, b) => a.length - b.length).slice(0, 8), `${differences.length} differ`).toEqual([]);
  const share = (verdict: string) => theirs.filter((each) => each === verdict).length / PAIRS;
  expect(Math.min(share("passes"), share("fails"))).toBeGreaterThan(0.25);
  expect(share("panics")).toBeGreaterThan(0);
});
