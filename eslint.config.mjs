import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import ts from "typescript-eslint";

/** Imports point one way: a folder of src/ may import only the folders listed for it. */
const layers = {
  args: [],
  catalog: [],
  net: [],
  plan: ["args", "catalog"],
  release: ["args", "catalog", "plan", "net"],
  cluster: ["args", "catalog", "plan", "net"],
  cli: ["args", "catalog", "plan", "release", "cluster"],
  resources: ["args", "catalog", "plan", "release", "cluster"],
};

function importRules(layer, allowed) {
  const forbidden = [...Object.keys(layers), "stack", "index", "project"].filter(
    (name) => name !== layer && !allowed.includes(name),
  );
  const patterns = [{ regex: `^(\\.\\./)+(${forbidden.join("|")})(/|$)`, message: "Imports point one way." }];
  if (layer !== "resources") {
    patterns.push({ regex: "^@pulumi/", allowTypeImports: true, message: "Only resources/ loads Pulumi." });
  }
  if (["args", "catalog", "plan"].includes(layer)) {
    patterns.push({ regex: "^node:(?!crypto|util)", message: "This layer does no I/O." });
  }
  return { files: [`src/${layer}/**`], rules: { "@typescript-eslint/no-restricted-imports": ["error", { patterns }] } };
}

export default defineConfig(
  { ignores: ["dist"] },
  js.configs.recommended,
  ts.configs.recommended,
  { rules: { "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true }] } },
  {
    files: ["src/**/*.ts", "scripts/**/*.ts"],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/no-floating-promises": "error",
    },
  },
  // Pulumi's schema inference takes `any`, and not `unknown`, for a value of mixed type.
  { files: ["src/args/**", "test/**"], rules: { "@typescript-eslint/no-explicit-any": "off" } },
  {
    files: ["**/*.js"],
    languageOptions: { sourceType: "commonjs", globals: { process: "readonly" } },
    rules: { "@typescript-eslint/no-require-imports": "off" },
  },
  Object.entries(layers).map(([layer, allowed]) => importRules(layer, allowed)),
);
