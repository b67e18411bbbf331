// Serving's own defaulting and validation as the judge of our verdict. KNATIVE_STACK_SERVICES sets how many Services are generated.
import fc from "fast-check";
import { beforeAll, expect, it } from "vitest";
import { SERVICE } from "../../src/apps/serving";
import { planApp } from "../unit/pipeline";
import { isError, judge } from "../../src/core/judge";
import { formatProblem } from "../../src/core/problems";
import { anyManifest, anyServingConfig, anyTypedArgs } from "../arbitrary-services";
import { admit } from "./admission";

const COUNT = Number(process.env.KNATIVE_STACK_SERVICES ?? 6000);
const SEED = Number(process.env.KNATIVE_STACK_SERVICE_SEED ?? 24);

/** Our own rules, for what Serving admits and then drops, cannot run, or does in place of what was meant. */
const OWN_RULES = [
  "unknown-field",
  "never-ready",
  "no-certificate",
  "derived-name",
  "request-above-limit",
  "replaced-container",
];

/** The form of an arg is a rule of ours too. What has the wrong one is left out, so that Serving would never see it. */
const isOfForm = ({ id, cause }) =>
  id === "unknown-arg" || /is not valid|not one of the choices|has the wrong type|this field is required/.test(cause);

/** The CRD requires these of a container, and says nothing of the same fields in an init container or the pod. */
const REQUIRED_BY_KUBERNETES = /\.(seccompProfile\.type|fieldPath|resource)$|KeyRef\.key$/;

/** Only `mounts`, `files` and `canary` have these. */
const OF_OUR_ARGS = /^(canary|.*\b(mounts|files)\b)/;

const CONTEXT = { resourceName: "app", defaultNamespace: "default", contentNames: { ConfigMap: "app-files" } };
const objectOf = ({ annotations, spec }: any) => ({
  ...{ apiVersion: SERVICE.apiVersion, kind: "Service", spec },
  metadata: { name: "app", annotations },
});

/** The app's own container is the first, and its image and its name are args. */
function asArgs({ annotations, spec }: any) {
  const copy = structuredClone(spec);
  const [own] = Array.isArray(copy?.template?.spec?.containers) ? copy.template.spec.containers : [];
  const { image, name } = own ?? {};
  if (image && name) delete own.image;
  return { annotations, spec: copy, image: name ? image : undefined };
}

interface Case {
  args: any;
  config: any;
  /** The manifest that the args were made from, where there is one. */
  manifest?: any;
  errors: ReturnType<typeof judge>;
  ofRendered: string;
  ofManifest: string;
}

const errorsOf = (args, config) => {
  const plan = planApp(SERVICE, args, { ...CONTEXT, config });
  return { own: plan.objects[0], errors: judge(plan.problems, plan).filter(isError) };
};

let cases: Case[];

beforeAll(async () => {
  const anyCase = fc.oneof(
    { weight: 2, arbitrary: anyManifest.map((manifest) => ({ manifest, args: asArgs(manifest) })) },
    { weight: 1, arbitrary: anyTypedArgs.map((args) => ({ args })) },
  );
  const planned = fc
    .sample(fc.noBias(fc.tuple(anyCase, anyServingConfig)), { seed: SEED, numRuns: COUNT })
    .map(([each, config]) => ({ ...each, config, ...errorsOf(each.args, config) }) as any);
  const judged = (objectFor) =>
    admit(
      "serving",
      planned.map((each) => ({ object: objectOf(objectFor(each)), config: each.config })),
    );
  const rendered = ({ own }) => ({ annotations: own.metadata.annotations, spec: own.spec });
  const [ofRendered, ofManifest] = [await judged(rendered), await judged((each) => each.manifest ?? rendered(each))];
  cases = planned.map((each, index) => ({
    ...each,
    ofRendered: ofRendered[index].refusal,
    ofManifest: ofManifest[index].refusal,
  }));
});

const shown = ({ args, config, errors, ofRendered }: Case) =>
  [ofRendered, ...errors.map(formatProblem), JSON.stringify({ args, config })].join("\n");

it("refuses no Service that Serving admits, except by a rule of our own", () => {
  const admitted = cases.filter(({ ofRendered, ofManifest }) => !ofRendered && !ofManifest);
  const isOurs = ({ manifest }: Case, error) =>
    OWN_RULES.includes(error.id) ||
    REQUIRED_BY_KUBERNETES.test(error.path) ||
    (manifest ? !error.path.startsWith("spec") && isOfForm(error) : isOfForm(error) || OF_OUR_ARGS.test(error.path));

  const wronglyRefused = admitted.filter((each) => each.errors.some((error) => !isOurs(each, error)));

  expect(wronglyRefused.slice(0, 12).map(shown)).toEqual([]);
  expect(admitted.length).toBeGreaterThan(COUNT / 4);
});

it("catches all that Serving refuses", () => {
  const refused = cases.filter(({ ofRendered, ofManifest, errors }) => ofRendered || (ofManifest && errors.length > 0));
  const missed = refused.filter(({ errors }) => errors.length === 0);
  const byOwnRule = cases.filter(
    ({ ofRendered, ofManifest, errors }) => !ofRendered && !ofManifest && errors.length > 0,
  );
  console.log(
    `Of ${COUNT} Services, Serving refuses ${refused.length}, and we miss ${missed.length}. Our own rules refuse ${byOwnRule.length} more.`,
  );

  expect(missed.slice(0, 12).map(shown)).toEqual([]);
  expect(refused.length).toBeGreaterThan(COUNT / 4);
});

it("refuses, where the config is not known, nothing that some config admits", () => {
  const passing = cases.filter(({ errors }) => errors.length === 0);

  expect(passing.filter(({ args }) => errorsOf(args, undefined).errors.length > 0).map(shown)).toEqual([]);
});
