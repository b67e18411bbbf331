// Eventing's own defaulting and validation as the judge of our verdict. KNATIVE_STACK_OBJECTS sets how many objects are generated.
import fc from "fast-check";
import { expect, it } from "vitest";
import { planApp } from "../unit/pipeline";
import { isError, judge } from "../../src/core/judge";
import { FIELD_MANAGER } from "../../src/core/ownership";
import { formatProblem } from "../../src/core/problems";
import { anyEventingConfig, anyEventingEdit, anyEventingManifest } from "../arbitrary-events";
import { recordOf } from "../unit/events/support";
import { admit, eventingConfigWith } from "./admission";

const COUNT = Number(process.env.KNATIVE_STACK_OBJECTS ?? 6000);
const SEED = Number(process.env.KNATIVE_STACK_OBJECT_SEED ?? 25);

/** Our own rules, for what Eventing admits and then drops or cannot run. */
const OWN_RULES = ["unknown-field", "never-ready", "undeliverable", "event-loop", "replaced-container"];

/** The API server refuses a Job without a proper image, and Eventing the Subscription of a branch that lacks a flag. */
const isOwnRule = ({ id, path }) =>
  OWN_RULES.includes(id) || /(^|\.)image$/.test(path) || (id === "feature-flag" && path.startsWith("spec.branches"));

const objectOf = (kind: string, spec: object) => ({
  ...{ apiVersion: recordOf(kind).apiVersion, kind, spec },
  metadata: { name: "app", namespace: "shop" },
});

async function asEventing(cases: any[], specOf) {
  const requests = cases.map(async (each) => ({
    ...{ object: objectOf(each.kind, specOf(each)), old: each.live },
    config: await eventingConfigWith(each.config),
  }));
  return admit("eventing", await Promise.all(requests));
}

/** A pod's own container is the first, and its image is an arg. */
function asArgs(spec: any) {
  const copy = structuredClone(spec);
  const [own] = [(copy.job?.spec ?? copy)?.template?.spec?.containers].flat();
  const image = own?.name ? own.image : undefined;
  if (image) delete own.image;
  return { spec: copy, image };
}

function planned({ kind, spec, config, live }: any) {
  const plan = planApp(recordOf(kind), asArgs(spec), {
    resourceName: "app",
    defaultNamespace: "shop",
    parts: { eventing: { config } },
    live,
    inheritedRetries: {},
  });
  return { rendered: plan.objects[0].spec, errors: judge(plan.problems, plan).filter(isError) };
}

async function compared(samples: any[]) {
  const cases = samples.map((each) => ({ ...each, ...planned(each) }));
  const [ofRendered, ofManifest] = [
    await asEventing(cases, ({ rendered }) => rendered),
    await asEventing(cases, ({ spec }) => spec),
  ];
  return cases.map((each, index) => ({
    ...each,
    refusal: ofRendered[index].refusal || (each.errors.length > 0 ? ofManifest[index].refusal : ""),
  }));
}

const sampled = (arbitrary, numRuns: number) =>
  fc
    .sample(fc.noBias(fc.tuple(arbitrary, anyEventingConfig)), { seed: SEED, numRuns })
    .map(([each, config]: any) => ({ ...each, config }));

const shown = (cases: any[]) =>
  cases
    .slice(0, 25)
    .map(({ kind, spec, before, config, errors, refusal }) =>
      [kind, refusal, ...errors.map(formatProblem), JSON.stringify({ spec, before, config })].join("\n"),
    );

it("refuses what Eventing refuses, and nothing else except by a rule of our own", async () => {
  // A link to another namespace turns on the rights of whoever makes it.
  const cases = (await compared(sampled(anyEventingManifest, COUNT))).filter(
    ({ refusal }) => !/userInfo/.test(refusal),
  );
  const refused = cases.filter(({ refusal }) => refusal);
  const missed = refused.filter(({ errors }) => errors.length === 0);
  const onlyByUs = cases.filter(({ refusal, errors }) => !refusal && errors.length > 0);
  console.log(
    `Of ${COUNT} objects, Eventing refuses ${refused.length}, and we miss ${missed.length}. Our own rules refuse ${onlyByUs.length} more.`,
  );

  expect.soft(shown(missed)).toEqual([]);
  expect.soft(shown(onlyByUs.filter(({ errors }) => !errors.every(isOwnRule)))).toEqual([]);
  expect(Math.min(refused.length, COUNT - refused.length)).toBeGreaterThan(COUNT / 4);
  const passing = cases.filter(({ errors }) => errors.length === 0);
  expect(shown(passing.filter((each) => planned({ ...each, config: undefined }).errors.length > 0))).toEqual([]);
});

it("refuses the edits that Eventing refuses, or replaces the object", async () => {
  const edits = sampled(anyEventingEdit, COUNT / 3);
  const stored = await asEventing(edits, ({ before }) => before);
  const written = (spec: object) => Object.fromEntries(Object.keys(spec).map((key) => [`f:${key}`, {}]));
  const running = edits.flatMap((each, index) => {
    const { stored: live } = stored[index];
    if (live) live.metadata.managedFields = [{ manager: FIELD_MANAGER, fieldsV1: { "f:spec": written(each.before) } }];
    const replacing = recordOf(each.kind).replaceOnChange;
    const isReplaced = replacing && JSON.stringify(each.before[replacing]) !== JSON.stringify(each.spec[replacing]);
    return live && !isReplaced ? { ...each, live } : [];
  });
  const cases = await compared(running);
  const immutable = cases.filter(({ refusal }) => /Immutable/.test(refusal));
  // Eventing admits a flow's new channels, and then loses the events in the old ones.
  const isOurs = (error) => isOwnRule(error) || /cannot follow/.test(error.cause);

  expect.soft(shown(cases.filter(({ refusal, errors }) => refusal && errors.length === 0))).toEqual([]);
  expect.soft(shown(cases.filter(({ refusal, errors }) => !refusal && !errors.every(isOurs)))).toEqual([]);
  expect(immutable.length).toBeGreaterThan(COUNT / 200);
});
