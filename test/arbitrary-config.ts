// Config of one section as users might type it: right, nearly right, and meant for another key.
import fc from "fast-check";
import { dump } from "js-yaml";
import type { Key, Section } from "../src/catalog/config/section";

const of = fc.constantFrom;
const words = (text: string) => of(...text.split(" "));
const some = (fields) => fc.record(fields, { requiredKeys: [], noNullPrototype: true });
const joined = (parts, separator = "", maxLength = 4) =>
  fc.array(parts, { minLength: 1, maxLength }).map((each) => each.join(separator));

const number = fc.oneof(
  fc.integer({ min: -2, max: 12 }).map(String),
  words("0 1 19 20 21 99 100 101 299 300 301 600 601 1000 1001 0.5 0.01 0.009 1.0 1.5 -0.5 -1.0 .5 5. 1e2 1e-3 1e999"),
  words("+3 007 1_000 0x10 0x1p4 NaN Inf -inf 10% 2147483647 2147483648 4294967296 9223372036854775808"),
);
const amount = words("0 1 5 6 9 10 12 30 40 59 60 61 90 1000 3600 0.5 1.5 .25 2. 9999999");
const duration = fc.oneof(
  {
    weight: 4,
    arbitrary: joined(
      fc.tuple(amount, words("s s s m h ms us µs ns")).map(([n, unit]) => n + unit),
      "",
      2,
    ),
  },
  words("0 -0 30 -1s +5s 1d 1S s disabled Disabled infinity PT30S"),
);
const quantity = fc
  .tuple(of("", "-", "+", "", ""), fc.oneof(amount, of("")), of("", ..."m M Mi Gi k K Ki MB e3 E E3 n e".split(" ")))
  .map((parts) => parts.join(""));
const truth = words("true false True FALSE tRue 1 0 t F yes no on enabled Disabled allowed");

const field = words(
  ".Name .Namespace .Domain .Tag .Name .Namespace .name .Nmae .Labels.sub .Name.Length .UID $.Name . $x",
);
const expression = fc.oneof(
  { weight: 3, arbitrary: field },
  of(
    'index .Annotations "sub"',
    'index .Labels "sub"',
    'printf "%s-%s" .Name .Name',
    ".Name | print",
    'or (index .Labels "sub") "a"',
  ),
  of(
    'eq .Name "name"',
    "not .Labels",
    '"text"',
    "`raw`",
    "7",
    "nil",
    "len .Name",
    "lower .Name",
    "Name",
    "",
    '.Name "x"',
    "(.Name",
    '.Name | "x"',
  ),
);
const action = fc.tuple(of("{{", "{{ ", "{{- "), expression, of("}}", " }}", " -}}")).map((parts) => parts.join(""));
const piece = fc.oneof(
  { weight: 3, arbitrary: action },
  words("a app x1 A a_b :80 /p { }} {{end}} {{else}} {{/*c*/}} {{break}}"),
);
const block = fc
  .tuple(
    words("if with"),
    expression,
    piece,
    of("", "{{else}}b", "{{else if .Name}}c", "{{else}}b{{else}}"),
    of("{{end}}", "{{ end }}", ""),
  )
  .map(([keyword, condition, ...rest]) => `{{${keyword} ${condition}}}${rest.join("")}`);
const template = fc
  .tuple(of("", "", "", "{{$x := .Name}}"), joined(fc.oneof({ weight: 4, arbitrary: piece }, block), ".", 3))
  .map((parts) => parts.join(""));

const scalar = of<any>(
  "a",
  "a",
  "b-c",
  "In",
  "Exists",
  "in",
  "v1",
  "x y",
  "PT1S",
  "linear",
  "",
  3,
  -1,
  1.5,
  true,
  null,
);
/** Mostly of the right shape. */
const loose = (right) => fc.oneof({ weight: 8, arbitrary: right }, scalar, of([], ["a"], {}, { a: "b" }));
const text = loose(scalar);
const byName = (value) => loose(fc.dictionary(words("a b.c Big a/b"), value, { maxKeys: 2, noNullPrototype: true }));
const list = (item) => loose(fc.array(item, { maxLength: 2 }));
const selector = loose(
  some({
    matchLabels: byName(text),
    MatchExpressions: list(loose(some({ key: text, operator: text, values: list(text) }))),
    other: text,
  }),
);
const channel = loose(some({ apiVersion: text, kind: text, spec: text }));
const broker = {
  name: text,
  Kind: text,
  delivery: loose(
    some({ retry: text, backoffDelay: text, deadLetterSink: loose(some({ ref: loose(some({ name: text })) })) }),
  ),
};
const brokerDefault = loose(
  some({
    ...broker,
    brokerClass: text,
    brokerClasses: byName(loose(some(broker))),
    disallowDifferentNamespaceConfig: text,
  }),
);
const defaultsOf = (entry) => loose(some({ clusterDefault: entry, namespaceDefaults: byName(entry) }));
const labelled = loose(some({ selector: byName(text), type: text }));

const asYaml = (data) =>
  fc.oneof(
    {
      weight: 8,
      arbitrary: fc.tuple(data, of(-1, -1, 0)).map(([value, flowLevel]) => dump(value, { flowLevel, noRefs: true })),
    },
    of(
      "# nothing",
      "---\n",
      "a: [",
      "a: b\n c: d",
      "a: b\na: c",
      "\ta: b",
      "{{.Name}}",
      "kind: yes",
      "kind: &x a\nname: *x",
      "kind: *x",
      "- a",
      "a: b: c",
      "<<: {kind: 3}",
    ),
  );

const YAML_OF: [RegExp, fc.Arbitrary<unknown>][] = [
  [/-selector$/, selector],
  [/^runtime-class-name$/, byName(labelled)],
  [/ssuerRef$/, loose(some({ kind: text, name: text, group: text }))],
  [/^default-br-config$/, defaultsOf(brokerDefault)],
  [/^default-ch-config$/, defaultsOf(channel)],
  [/^channel-?template-?spec$/i, channel],
  [/\.com$/, labelled],
];

const POOL_OF: [RegExp, fc.Arbitrary<string>][] = [
  [/template/, template],
  [/duration/, duration],
  [/quantity/, quantity],
  [/number/, number],
  [/true or false|"enabled"/, truth],
];

const anything = fc.oneof(number, duration, quantity, truth, words("none grpc http://a.test:4317 a,b x"), of(""));

/** What a slip of the finger makes of a text. */
const slipped = (texts: fc.Arbitrary<string>) =>
  fc
    .tuple(texts, fc.nat(), of("", " ", "\n", ".", "-", "0", "A", '"', "|"), of(0, 1))
    .map(([typed, at, added, dropped]) => {
      const place = at % (typed.length + 1);
      return typed.slice(0, place) + added + typed.slice(place + dropped);
    });

export const anyTemplate = fc.oneof({ weight: 3, arbitrary: template }, slipped(template));

function valueOf(name: string, { kind, default: fallback }: Key): fc.Arbitrary<string> {
  const data = YAML_OF.find(([pattern]) => pattern.test(name))?.[1];
  const named = [...kind.takes.matchAll(/"([^"]*)"/g)].map(([, word]) => word);
  const known = of("", fallback ?? "", ...named, ...named.map((word) => word.toUpperCase()));
  const fitting = data ? asYaml(data) : (POOL_OF.find(([pattern]) => pattern.test(kind.takes))?.[1] ?? known);
  const likely = fc.oneof({ weight: 2, arbitrary: fitting }, known);
  return fc.oneof({ weight: 8, arbitrary: likely }, slipped(likely), anything);
}

/** `reads` says which of the table's keys count. `madeUp` are names that fit its patterns. */
export function anyConfig(section: Section, reads: (name: string) => boolean, madeUp: string[] = []) {
  const rows = Object.entries(section.keys).filter(([name]) => reads(name));
  const named = [
    ...rows,
    ...rows.flatMap(([, key]) => (key.legacy ? [[key.legacy, key] as const] : [])),
    ...madeUp.map((name) => [name, section.patterns!.find(([pattern]) => pattern.test(name))![1]] as const),
  ];
  const values = Object.fromEntries(named.map(([name, key]) => [name, valueOf(name, key)]));
  const names = Object.keys(values);
  const related = [
    ...(section.rules ?? []).map(({ keys }) => keys),
    ...rows.flatMap(([name, { legacy }]) => (legacy ? [[name, legacy]] : [])),
  ].filter((keys) => keys.every((name) => name in values));
  const chosen = fc.oneof(
    fc.subarray(names, { minLength: 1, maxLength: 1 }),
    fc.shuffledSubarray(names, { minLength: 1, maxLength: Math.min(3, names.length) }),
    ...(related.length > 0 ? [of(...related)] : []),
  );
  return chosen.chain((keys) =>
    fc.record(Object.fromEntries(keys.map((name) => [name, values[name]])), { noNullPrototype: true }),
  );
}
