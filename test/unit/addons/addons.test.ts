import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { shorthandMoves } from "../../../src/cli/import/moves";
import { addressSource } from "../../../src/stack/addons";
import { plan } from "../../../src/stack/plan";
import { preflight } from "../../../src/stack/plan/live/preflight";
import { planSteps } from "../../../src/stack/plan/live/steps";
import { EMPTY, installed, WE } from "../live";
import { lines } from "../support";

vi.mock("../../../src/stack/addons/registry", async (original) => {
  const registry = await original<any>();
  return { ...registry, INGRESSES: { ...registry.INGRESSES, teapot: (await import("./teapot")).teapot } };
});

describe("an add-on with one file and one line of registration", () => {
  // No Operator bundles it, so the catalog knows neither it nor its ConfigMap.
  const base = { version: "1.23", skipChecks: ["version-not-bundled:teapot", "unknown-config-section:teapot"] };
  const planned = (serving = {}) => plan({ ...base, serving: { ingress: "teapot", ...serving } });

  it("is accepted and rendered, with its class, its certificate and its address", () => {
    const { problems, parts } = planned({ tls: { external: { secret: "cosy" } } });

    expect(problems).toEqual([]);
    expect(parts[0].spec).toMatchObject({
      ingress: { teapot: { enabled: true }, kourier: { enabled: false } },
      config: {
        teapot: { home: "knative-serving", lid: "cosy" },
        network: { "ingress-class": "teapot.ingress.networking.knative.dev" },
      },
    });
    expect(addressSource(parts[0].spec, "apps")).toMatchObject({ kind: "Service", namespace: "apps", name: "spout" });
    expect(plan(base).parts[0].spec.ingress).not.toHaveProperty("teapot");
  });

  it.each([
    [{ ingress: "teapt" }, 'Did you mean "teapot"?'],
    [{ config: { teapot: { brew: "coffee" } } }, "it is a teapot"],
    [{ tls: { systemInternal: {} } }, 'the ingress "teapot" does not support this'],
  ])("is checked: %j", (serving, message) => {
    expect(lines(planned(serving).problems)).toEqual([expect.stringContaining(message)]);
  });

  it("has its prerequisite checked, and overlaps with the ingress before it", () => {
    const { live, workloads } = installed(base);

    expect(lines(preflight(planned(), EMPTY, WE).problems)).toEqual([expect.stringContaining("this needs a kettle")]);
    expect(planSteps(planned().parts[0], live, workloads)).toMatchObject([
      { purpose: "overlap", addons: ["kourier", "teapot"] },
    ]);
  });

  it("restarts the reader of its start-up setting", () => {
    const { workloads } = planned({ config: { teapot: { brew: "tea" } } }).parts[0].spec;
    expect(workloads).toEqual([{ name: "controller", annotations: { "knative-stack/config": expect.any(String) } }]);
  });

  it("gives `import` its typed args", () => {
    const [serving] = planned({ tls: { external: { secret: "cosy" } } }).parts;
    expect(shorthandMoves(serving.spec, serving).flatMap(({ to }) => to)).toEqual([
      [["serving", "tls", "external", "secret"], "cosy"],
    ]);
  });
});

it("names no add-on outside its module, its args, the catalog, the applications, their roles and the list of checks", () => {
  const source = join(__dirname, "../../../src");
  const files = readdirSync(source, { recursive: true, encoding: "utf8" }).filter((file) =>
    /^(?!apps|core\/(roles|checks)|stack\/(addons|args)|catalog\/(?!config)|index).*\.ts$/.test(file),
  );
  // A check's id and the command's flags are public, and its help has examples.
  const allowed =
    /KNATIVE_STACK_KAFKA|"kourier-service"|"--kafka|options\.kafka|kafka\w*\?: string|--ingress istio --source kafka|such as kafka,redis|such as `kourier\./;

  const mentions = files.flatMap((file) =>
    readFileSync(join(source, file), "utf8")
      .split("\n")
      .filter(
        (line) =>
          /istio|kourier|contour|gateway.api|kafka|rabbitmq|\b(redis|ceph|gitlab)/i.test(line) && !allowed.test(line),
      )
      .map((line) => `${file}: ${line.trim()}`),
  );

  expect(files.length).toBeGreaterThan(50);
  expect(mentions).toEqual([]);
});
