import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { bundledVersions, minorNumber, minorOf, OPERATOR_VERSIONS } from "../../src/catalog/releases";
import { bundlesMinor, legsBetween } from "../../src/catalog/route";
import { PARTS } from "../../src/catalog/types";
import { partOf, plan } from "../../src/stack/plan";
import { pendingFor } from "../../src/stack/plan/live/rollout";
import { planSteps, scheduleFor, stepSpec } from "../../src/stack/plan/live/steps";
import { installed } from "./live";

const at = (version, more = {}) => ({ version, operator: { version: "1.23" }, ...more });
const serving = (args) => partOf(plan(args), "serving");
const undone = (name) => (workload) => ({ ...workload, done: !workload.name.startsWith(name) });
const asking = (version) => (live) => ({
  ...live,
  spec: { ...live.spec, version },
  annotations: { "knative-stack/step": "hop" },
});
const same = (value) => value;

describe("the steps", () => {
  // prettier-ignore
  it.each<[string, object, object, string[], any?, any?]>([
    ["no change", at("1.23"), at("1.23"), []],
    ["one minor", at("1.22"), at("1.23"), []],
    ["three minors up", at("1.20"), at("1.23"), ["hop 1.21.3 kourier", "hop 1.22.1 kourier"]],
    ["three minors down", at("1.23"), at("1.20"), ["hop 1.22.1 kourier", "hop 1.21.3 kourier"]],
    ["a first install that never finished", at("1.20"), at("1.23"), [], (live) => ({ ...live, version: undefined })],
    ["a write under way, onwards", at("1.20"), at("1.23"), ["hop 1.21.3 kourier", "hop 1.22.1 kourier"], asking("1.21.3")],
    ["a write under way, backwards", at("1.21"), at("1.20"), ["hop 1.21.3 kourier"], asking("1.22.1")],
    ["a step that has not rolled out", at("1.22"), at("1.23"), ["hop 1.22.1 kourier"], asking("1.22.1"), undone("activator")],
    ["a migration that still runs", at("1.22"), at("1.23"), ["hop 1.22.1 kourier"], same, undone("storage")],
    ["a rollback from a broken version", at("1.23"), at("1.22"), [], same, undone("storage")],
    ["a swap", at("1.23"), at("1.23", { serving: { ingress: "istio" } }), ["overlap 1.23.0 kourier,istio"]],
    ["a swap from an external ingress", at("1.23", { serving: { ingress: "external", ingressClass: "a" } }), at("1.23"), ["overlap 1.23.0 kourier"]],
    ["a swap from Istio in another namespace", at("1.23", { serving: { ingress: "istio", istio: { namespace: "mesh" } } }), at("1.23"), ["overlap 1.23.0 istio,kourier", "prune 1.23.0 kourier"]],
    ["a swap in an upgrade", at("1.21"), at("1.23", { serving: { ingress: "istio" } }), ["hop 1.22.1 kourier,istio", "overlap 1.23.0 kourier,istio"]],
    ["a swap from a broken ingress", at("1.23"), at("1.23", { serving: { ingress: "istio" } }), ["drop 1.23.0 "], same, undone("3scale")],
    ["new scheduling", at("1.23"), at("1.23", { scheduling: { nodeSelector: { a: "b" } } }), ["jobs 1.23.0 kourier"]],
    ["someone else's Operator", at("1.20"), { version: "1.23", operator: { enabled: false } }, ["hop 1.21 kourier", "hop 1.22 kourier"]],
  ])("for %s", (_, from, to, expected, changeLive = same, changeWorkload = same) => {
    const { live, workloads } = installed(from);
    const steps = planSteps(serving(to), changeLive(live), workloads.map(changeWorkload));
    expect(steps.map(({ purpose, version, addons }) => `${purpose} ${version} ${addons}`)).toEqual(expected);
  });

  it("keep the old ingress's settings and class until the new one is up", () => {
    const old = {
      kourier: { serviceType: "NodePort" },
      config: { kourier: { "trusted-hops-count": 1 }, gc: { "min-non-active-revisions": 1 } },
    };
    const { live, workloads } = installed(at("1.23", { serving: old }));
    const component = serving(at("1.23", { serving: { ingress: "contour" } }));

    const spec = stepSpec(component, planSteps(component, live, workloads)[0]);

    expect(spec.ingress).toMatchObject({
      kourier: { enabled: true, "service-type": "NodePort" },
      contour: { enabled: true },
    });
    expect(spec.config).toEqual({
      kourier: { "trusted-hops-count": "1" },
      network: { "ingress-class": "kourier.ingress.networking.knative.dev" },
    });
  });

  it("pull each version's own images from the mirror", () => {
    const mirror = { registry: { mirror: "m.test" } };
    const { live, workloads } = installed(at("1.20", mirror));
    const component = serving(at("1.23", mirror));

    const specs = planSteps(component, live, workloads).map((step) => stepSpec(component, step));

    expect(specs).toEqual(["1.21", "1.22"].map((version) => serving(at(version, mirror)).spec));
    expect(specs[0].registry).not.toEqual(specs[1].registry);
  });

  it("never move more than one minor, use only the newest bundled patches, and pass each minor on the way once", () => {
    const journeys = fc
      .tuple(fc.constantFrom(...OPERATOR_VERSIONS), fc.constantFrom(...PARTS))
      .chain(([operator, part]) => {
        const version = fc.constantFrom(...bundledVersions(operator, part));
        return fc.record({
          operator: fc.constant(operator),
          part: fc.constant(part),
          from: version,
          asked: version,
          to: version,
        });
      });
    fc.assert(
      fc.property(journeys, ({ operator, part, from, asked, to }) => {
        const args = (version) => ({ operator: { version: operator }, [part]: { version } });
        const { live, workloads } = installed(args(from), part);
        const component = partOf(plan(args(to)), part);
        const bundled = bundledVersions(operator, part);

        const way = [
          ...planSteps(component, asking(asked)(live), workloads).map(({ version }) => version!),
          component.spec.version!,
        ];

        // A write that the Operator accepts may finish before the first step.
        const starts = Math.abs(minorNumber(asked) - minorNumber(from)) === 1 ? [from, asked] : [from];
        for (const start of starts) {
          [start, ...way].reduce(
            (a, b) => (expect(Math.abs(minorNumber(a) - minorNumber(b))).toBeLessThanOrEqual(1), b),
          );
        }
        // The steps alone pass each minor between the two once, and no other but the installed one.
        const steps = way.slice(0, -1).map(minorNumber);
        const between = (minor) => (minor - minorNumber(from)) * (minorNumber(to) - minor) > 0;
        expect(steps.filter(between)).toHaveLength(Math.max(0, Math.abs(minorNumber(to) - minorNumber(from)) - 1));
        expect(steps.filter((minor) => !between(minor) && minor !== minorNumber(from))).toEqual([]);
        for (const version of way.slice(0, -1)) {
          expect([...starts, bundled.findLast((other) => minorOf(other) === minorOf(version))]).toContain(version);
        }
      }),
      { seed: 7, numRuns: 300 },
    );
  });
});

it("plans legs whose Operator bundles both their ends", () => {
  const minor = fc.integer({ min: 13, max: 30 }).map((number) => `1.${number}`);
  fc.assert(
    fc.property(minor, minor, (from, to) => {
      const end = legsBetween(from, to).reduce((start, { operator, knative }) => {
        expect([bundlesMinor(operator, start), bundlesMinor(operator, knative)]).toEqual([true, true]);
        return knative;
      }, from);
      expect(end).toBe(to);
    }),
    { seed: 8 },
  );
});

it("finds an install off course when its version or ingress is not the program's", () => {
  const mayDifferFromState = (live) => scheduleFor(serving(at("1.22")), installed(live).live, []).mayDifferFromState;
  expect([at("1.22"), at("1.21"), at("1.22", { serving: { ingress: "istio" } })].map(mayDifferFromState)).toEqual([
    false,
    true,
    true,
  ]);
});

it.each<[string, object, any, object, string[]]>([
  ["all is rolled out", {}, same, { version: "1.23", jobs: true }, []],
  ["Ready is left from the generation before", { observed: false }, same, {}, ["the Operator"]],
  ["Ready is left from the version before", { version: "1.22.1" }, same, { version: "1.23.0" }, ["the Operator"]],
  ["a pod is not new yet", {}, undone("activator"), {}, ["Deployment activator"]],
  ["a Job runs after the last step", {}, undone("cleanup"), {}, []],
  ["a Job runs between steps", {}, undone("cleanup"), { jobs: true }, ["Job cleanup-serving-serving-1.23.0"]],
])("awaits the right things when %s", (_, status, changeWorkload, goal, expected) => {
  const { live, workloads } = installed({});
  const pending = pendingFor({ resource: { ...live, ...status }, workloads: workloads.map(changeWorkload) }, goal);
  expect(pending.map(({ what }) => what)).toEqual(expected);
});
