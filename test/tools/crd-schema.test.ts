import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import Ajv from "ajv";
import fc from "fast-check";
import { load } from "js-yaml";
import { expect, it } from "vitest";
import { plan } from "../../src/stack/plan";
import { anyArgs } from "../arbitrary-args";
import { tool } from "../sandbox/tools";

it("renders only specs that the Operator's CRD accepts, with no field pruned", async () => {
  const config = join(dirname(await tool("knative-operator")), "config");
  const closed = (schema) => {
    const { format, properties, items, additionalProperties, ...rest } = schema;
    const inner =
      properties && Object.fromEntries(Object.entries(properties).map(([key, value]) => [key, closed(value)]));
    const more = additionalProperties ? closed(additionalProperties) : properties ? false : undefined;
    return { ...rest, properties: inner, items: items && closed(items), additionalProperties: more };
  };
  const validator = (part) => {
    const crd: any = load(readFileSync(join(config, `crd/bases/operator.knative.dev_knative${part}s.yaml`), "utf8"));
    return new Ajv({ strict: false }).compile(closed(crd.spec.versions[0].schema.openAPIV3Schema.properties.spec));
  };
  const validators = { serving: validator("serving"), eventing: validator("eventing") };

  fc.assert(
    fc.property(anyArgs, (args) => {
      for (const { part, spec } of plan(args).parts)
        expect(validators[part](spec) || validators[part].errors).toBe(true);
    }),
    { seed: 4, numRuns: 300 },
  );
});
