import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { load } from "js-yaml";
import { expect, it } from "vitest";
import { plan } from "../../src/stack/plan";
import { anyArgs } from "../arbitrary-args";
import { tool } from "../sandbox/tools";
import { validatorOf } from "./admission";

it("renders only specs that the Operator's CRD accepts, with no field pruned", async () => {
  const config = join(dirname(await tool("knative-operator")), "config");
  const validator = (part) => {
    const crd: any = load(readFileSync(join(config, `crd/bases/operator.knative.dev_knative${part}s.yaml`), "utf8"));
    return validatorOf(crd.spec.versions[0].schema.openAPIV3Schema.properties.spec);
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
