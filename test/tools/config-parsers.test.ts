// Knative's own parsers as the judge of our tables. KNATIVE_STACK_CONFIGS sets how many configs are generated.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { beforeAll, expect, it } from "vitest";
import { minorNumber } from "../../src/catalog/releases";
import { type Part, PARTS } from "../../src/catalog/types";
import { CONFIG_SECTIONS } from "../../src/stack/addons";
import { sectionName } from "../../src/stack/model/spec";
import { partOf, plan } from "../../src/stack/plan";
import { isRead, shippedSection } from "../../src/stack/plan/check/config-sections";
import { anyConfig, anyTemplate } from "../arbitrary-config";
import { run } from "../sandbox/processes";
import { tool } from "../sandbox/tools";
import { scratch } from "../unit/support";
import { shippedObjects, VERSION } from "./admission";

const CONFIGS = Number(process.env.KNATIVE_STACK_CONFIGS ?? 1000);
const SEED = Number(process.env.KNATIVE_STACK_CONFIG_SEED ?? 14);

const JUDGED = {
  serving:
    "autoscaler certmanager defaults deployment domain features gc leader-election logging network observability",
  eventing:
    "br-default-channel br-defaults default-ch-webhook features imc-event-dispatcher leader-election logging observability ping-defaults sugar",
};
const MADE_UP = { domain: ["a.com", "b.com"], logging: ["loglevel.mine"] };

interface Case {
  part: Part;
  section: string;
  keys: Record<string, unknown>;
}

const sections = PARTS.flatMap((part) =>
  JUDGED[part].split(" ").map((section) => {
    const shipped = shippedSection(partOf(plan({ version: VERSION }), part), section)!;
    const reads = (name: string) => isRead(shipped, name, minorNumber(VERSION));
    const table = CONFIG_SECTIONS[part].get(section)!;
    return { part, section, table, reads, rows: Object.entries(table.keys).filter(([name]) => reads(name)) };
  }),
);

const shippedData: Record<string, object> = {};

beforeAll(async () => {
  for (const part of PARTS) {
    const objects = await shippedObjects(part);
    for (const { metadata, data } of objects.filter(({ kind }) => kind === "ConfigMap"))
      shippedData[`${part}/${sectionName(metadata.name)}`] = data;
  }
});

/** For each case, what we find, and what Knative makes of the ConfigMap that the Operator would write. */
async function judged(cases: Case[]) {
  const planned = cases.map(({ part, section, keys }) => {
    const others = { [part === "serving" ? "eventing" : "serving"]: { enabled: false } };
    const { parts, problems } = plan({ version: VERSION, ...others, [part]: { config: { [section]: keys } } });
    const data = { ...shippedData[`${part}/${section}`], ...parts[0].spec.config?.[section] };
    return { section: `${part}/${section}`, data, problems };
  });
  const file = join(scratch(), "cases.json");
  writeFileSync(file, JSON.stringify(planned.map(({ section, data }) => ({ section, data }))));
  const { stdout } = await run(join(await tool("knative-programs"), "dev.local/parse-config"), [file]);
  return (JSON.parse(stdout) as { error?: string; parsed?: string }[]).map((knative, index) => {
    const found = (id: string) => planned[index].problems.find((each) => each.id === id)?.cause;
    return { ...cases[index], ...knative, refusal: found("config-value"), ignored: found("ignored-value") };
  });
}

/** The same, with whether Knative reads each as it reads a section with nothing set. */
async function judgedAgainstNothing(cases: Case[]) {
  const results = await judged([...cases, ...cases.map((each) => ({ ...each, keys: {} }))]);
  return results
    .slice(0, cases.length)
    .map(({ parsed, ...result }, index) => ({ ...result, changes: parsed !== results[cases.length + index].parsed }));
}

/** An action that prints a field, a label or an annotation. */
const PLAIN_ACTION = /\{\{(- )? *(\.[a-z]\w*(\.[a-z]\w*)?|index \.(Labels|Annotations) "\w*") *( -)?\}\}/gi;

/** We do not run a template with any other action, so Knative may reject one that we let through. */
function hasTemplateLogic({ keys }: Case): boolean {
  const withoutPlain = (text: string) =>
    text.replace(PLAIN_ACTION, (action, _, source) => (/^\.(Labels|Annotations)$/.test(source) ? action : ""));
  return Object.entries(keys).some(
    ([name, value]) => /template$/i.test(name) && withoutPlain(String(value)).includes("{{"),
  );
}

function disagreementsIn(results: Awaited<ReturnType<typeof judged>>): string[] {
  return results
    .filter((result) => (result.refusal ? !result.error : result.error && !hasTemplateLogic(result)))
    .map(({ parsed, ...rest }) => JSON.stringify(rest));
}

it(`refuses exactly what Knative rejects, apart from the logic of templates, in ${CONFIGS} configs`, async () => {
  const anyCase = fc.oneof(
    ...sections.map(({ part, section, table, reads, rows }) => ({
      weight: Math.min(rows.length, 10) + 4,
      arbitrary: anyConfig(table, reads, MADE_UP[section]).map((keys): Case => ({ part, section, keys })),
    })),
  );

  const results = await judged(fc.sample(anyCase, { seed: SEED, numRuns: CONFIGS, unbiased: true }));

  expect(disagreementsIn(results)).toEqual([]);
  const rejected = results.filter(({ error }) => error).length;
  console.log(`Knative rejected ${rejected} of ${CONFIGS}.`);
  expect(Math.min(rejected, CONFIGS - rejected)).toBeGreaterThan(CONFIGS / 4);
});

it(`refuses no template that Knative takes, and every plain one that it rejects, in ${CONFIGS} templates`, async () => {
  const anyCase = fc
    .tuple(
      fc.constantFrom("network/domain-template", "network/tag-template", "defaults/container-name-template"),
      anyTemplate,
    )
    .map(([where, text]): Case => {
      const [section, key] = where.split("/");
      return { part: "serving", section, keys: { [key]: text } };
    });

  const results = await judged(fc.sample(anyCase, { seed: SEED, numRuns: CONFIGS, unbiased: true }));

  expect(disagreementsIn(results)).toEqual([]);
  const rejected = results.filter(({ error }) => error).length;
  const refused = results.filter(({ refusal }) => refusal).length;
  console.log(`Knative rejected ${rejected} of ${CONFIGS} templates, and we refused ${refused}.`);
  expect(Math.min(refused, CONFIGS - rejected)).toBeGreaterThan(CONFIGS / 10);
});

it("has the defaults that Knative has", async () => {
  const cases = sections.flatMap(({ part, section, rows }) =>
    rows
      .filter(([, key]) => key.default !== undefined)
      .map(([name, key]) => ({ part, section, keys: { [name]: key.default } })),
  );

  const results = await judgedAgainstNothing(cases);

  expect(results.length).toBeGreaterThan(100);
  expect(results.filter(({ error, refusal, ignored, changes }) => error || refusal || ignored || changes)).toEqual([]);
});

it("writes a boolean so that Serving acts on it, and warns of the same word as text, which Serving ignores", async () => {
  const { rows } = sections.find(({ part, section }) => part === "serving" && section === "features")!;
  const flipped = (spell: (on: boolean) => unknown) =>
    rows.map(([name, key]): Case => ({
      part: "serving",
      section: "features",
      keys: { [name]: spell(key.default !== "enabled") },
    }));

  const [booleans, texts] = [await judgedAgainstNothing(flipped(Boolean)), await judgedAgainstNothing(flipped(String))];

  expect(rows.length).toBeGreaterThan(30);
  expect(booleans.filter(({ changes, ignored }) => !changes || ignored)).toEqual([]);
  expect(texts.filter(({ changes, ignored }) => changes || !ignored)).toEqual([]);
});
