// No Envoy can be had here, so the bootstraps that we write go through the validators of its API.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { bundledVersions, OPERATOR_VERSIONS } from "../../src/catalog/releases";
import { start } from "../sandbox/processes";
import { tool } from "../sandbox/tools";
import { scratch, servingSpec } from "../unit/support";

const everyBootstrap = OPERATOR_VERSIONS.flatMap((operator) =>
  bundledVersions(operator, "serving").map((version) => {
    const spec = servingSpec({ version, namespace: "apps" }, { operator: { version: operator } });
    return spec.config["kourier-bootstrap"]["envoy-bootstrap.yaml"] as string;
  }),
);
const bootstraps = [...new Set(everyBootstrap)];

async function validate(text: string) {
  const file = join(scratch(), "bootstrap.yaml");
  writeFileSync(file, text);
  return start(join(await tool("knative-programs"), "dev.local/validate-bootstrap"), [file]).ended;
}

it("accepts each bootstrap that any release gets", async () => {
  expect(bootstraps).toHaveLength(3);
  for (const text of bootstraps) expect(await validate(text)).toMatchObject({ code: 0, output: "" });
});

it.each([
  ["a misspelt field", "connect_timeout", "connect_time", /unknown field/],
  ["a value out of bounds", "port_value: 9000", "port_value: 90000", /PortValue/],
  ["a mistake inside a typed config", "stat_prefix: stats_server", "stat_prefix: ''", /StatPrefix/],
])("would not accept %s", async (_, from, to, reason) => {
  expect(await validate(bootstraps[0].replace(from, to))).toMatchObject({
    code: 1,
    output: expect.stringMatching(reason),
  });
});
