import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import ts from "typescript-eslint";

/** Imports point one way: a folder of src/ may import only the folders listed for it. */
const shared = ["args", "catalog", "model"];
const layers = {
  args: [],
  catalog: [],
  net: [],
  model: ["args", "catalog"],
  config: shared,
  addons: [...shared, "config"],
  plan: [...shared, "config", "addons"],
  release: [...shared, "net"],
  cluster: [...shared, "plan", "net"],
  cli: [...shared, "addons", "plan", "release", "cluster"],
  resources: [...shared, "addons", "plan", "release", "cluster"],
  apps: [...shared, "config", "addons", "plan", "cluster", "resources"],
};

/** The same holds inside plan/, from the bottom up: render, check, the files of its root, and live. */
const insidePlan = {
  "src/plan/render/**": "^\\.\\.($|/(?!\\.\\./))",
  "src/plan/check/**": "^\\.\\.($|/(?!\\.\\./|render))",
  "src/plan/*.ts": "^\\./live",
};

const APP_PLANS = "src/apps/plan/**";

function importRules(layer, files = `src/${layer}/**`) {
  const forbidden = [...Object.keys(layers), "stack", "index", "project"].filter(
    (name) => name !== layer && !layers[layer].includes(name),
  );
  const patterns = [{ regex: `^(\\.\\./)+(${forbidden.join("|")})(/|$)`, message: "Imports point one way." }];
  if (files in insidePlan) patterns.push({ regex: insidePlan[files], message: "Imports point one way inside plan/." });
  if (layer !== "addons") {
    patterns.push({ regex: "/addons/(?!addon$|registry$)", message: "Reach an add-on through the registry." });
  }
  const plansApps = files === APP_PLANS;
  if (plansApps) patterns.push({ regex: "^\\.\\./(?!args$|\\.\\./(?!cluster|resources))", message: "A plan is pure." });
  if (plansApps || !["resources", "apps"].includes(layer)) {
    patterns.push({ regex: "^@pulumi/", allowTypeImports: true, message: "Only resources/ and apps/ load Pulumi." });
  }
  if (plansApps || [...shared, "config", "addons", "plan"].includes(layer)) {
    patterns.push({ regex: "^node:(?!crypto|util)", message: "This layer does no I/O." });
  }
  return { files: [files], rules: { "@typescript-eslint/no-restricted-imports": ["error", { patterns }] } };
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
  { files: ["src/args/**", "src/apps/args.ts", "test/**"], rules: { "@typescript-eslint/no-explicit-any": "off" } },
  {
    files: ["**/*.js"],
    languageOptions: { sourceType: "commonjs", globals: { process: "readonly" } },
    rules: { "@typescript-eslint/no-require-imports": "off" },
  },
  Object.keys(layers).map((layer) => importRules(layer)),
  Object.keys(insidePlan).map((files) => importRules("plan", files)),
  importRules("apps", APP_PLANS),
);
