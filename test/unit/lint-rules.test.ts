// The linter's rules that keep resources in the engine, and the SDK's hidden members in the adapter.
import { ESLint } from "eslint";
import ts from "typescript-eslint";
import { expect, it } from "vitest";

// These rules need no types, and the files below do not exist.
const eslint = new ESLint({ overrideConfig: [ts.configs.disableTypeChecked as any] });

async function complaints(filePath: string, code: string) {
  const [{ messages }] = await eslint.lintText(code, { filePath });
  return messages
    .filter(({ ruleId, fatal }) => fatal || ruleId === "no-restricted-syntax")
    .map(({ message }) => message);
}

const FILES = ["engine/a", "stack/install/a", "apps/pipeline/apply/a", "apps/components/a"].map((a) => `src/${a}.ts`);

it.each([
  'import * as k8s from "@pulumi/kubernetes";',
  'export { core } from "@pulumi/kubernetes";',
  'import { CustomResource } from "@pulumi/pulumi";',
  'new pulumi.CustomResource("type", "name");',
  "new pulumi.dynamic.Resource(provider);",
  "class Own extends pulumi.CustomResource {}",
])("lets only register.ts have: %s", async (code) => {
  for (const file of [...FILES, "src/pulumi/a.ts"])
    expect(await complaints(file, code)).toEqual([expect.stringContaining("constructs resources")]);
  expect(await complaints("src/engine/register.ts", code)).toEqual([]);
});

it.each([
  "resource.__aliases;",
  'resource["__aliases"];',
  "const { __remote: remote } = resource;",
  "interface Hidden { __remote: boolean }",
  "pulumi.runtime.getMonitor();",
  "(output as unknown as { isKnown: boolean }).isKnown;",
])("lets only the adapter have: %s", async (code) => {
  for (const file of [...FILES, "src/engine/register.ts"])
    expect(await complaints(file, code)).toEqual([expect.stringContaining("hidden members")]);
  expect(await complaints("src/pulumi/a.ts", code)).toEqual([]);
});

it("lets any file name the provider's types, define a component, and ask whether this is a preview", async () => {
  const code = `import type * as k8s from "@pulumi/kubernetes";
    class Own extends pulumi.ComponentResource { preview = pulumi.runtime.isDryRun(); }`;

  expect(await complaints("src/stack/install/a.ts", code)).toEqual([]);
});
