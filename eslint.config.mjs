import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import ts from "typescript-eslint";

const restrict = (message, ...selectors) => selectors.map((selector) => ({ selector, message }));

/** The folders that may load Pulumi at all, which .dependency-cruiser.js holds. */
const USERS_OF_PULUMI = ["src/{engine,stack/install,apps/pipeline,apps/components}/**/*.ts"];

const NO_RESOURCES = restrict(
  "Only src/engine/register.ts constructs resources. Call registerChild or registerPatch.",
  'ImportDeclaration[source.value="@pulumi/kubernetes"][importKind!="type"]',
  ':matches(ExportNamedDeclaration, ExportAllDeclaration)[source.value="@pulumi/kubernetes"][exportKind!="type"]',
  'ImportExpression[source.value="@pulumi/kubernetes"]',
  'ImportDeclaration[source.value="@pulumi/pulumi"][importKind!="type"] > ImportSpecifier[importKind!="type"][imported.name=/Resource$/]',
  'NewExpression > MemberExpression.callee[object.name="pulumi"][property.name=/Resource$/]',
  'NewExpression > MemberExpression.callee[object.property.name="dynamic"]',
  ":matches(ClassDeclaration, ClassExpression)[superClass.property.name=/^(Custom|Provider)?Resource$/]",
);

const NO_HIDDEN_MEMBERS = [
  ...restrict(
    "Only src/pulumi knows the SDK's hidden members. Add a function there.",
    ":matches(MemberExpression > .property, ObjectPattern > Property > .key, TSPropertySignature > .key):matches([name=/^__/], [value=/^__/])",
    'MemberExpression[object.property.name="runtime"][property.name!=/^(isDryRun|getConfig|allConfig)$/]',
    'ImportDeclaration[source.value="@pulumi/pulumi"] > ImportSpecifier[imported.name="runtime"]',
  ),
  ...restrict(
    "A double cast can reach the SDK's hidden members. Do that in src/pulumi, and give plain data a type.",
    "TSAsExpression > TSAsExpression.expression > :matches(TSUnknownKeyword, TSNeverKeyword).typeAnnotation",
  ),
];

const forbidSyntax = (files, ...restrictions) => ({
  files,
  rules: { "no-restricted-syntax": ["error", ...restrictions.flat()] },
});

// The layers, and that there are no circles, are held by .dependency-cruiser.js.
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
  forbidSyntax(USERS_OF_PULUMI, NO_RESOURCES, NO_HIDDEN_MEMBERS),
  forbidSyntax(["src/pulumi/**/*.ts"], NO_RESOURCES),
  forbidSyntax(["src/engine/register.ts"], NO_HIDDEN_MEMBERS),
  // Pulumi's schema inference takes `any`, and not `unknown`, for a value of mixed type.
  {
    files: ["src/stack/args/**", "src/apps/**/args.ts", "test/**"],
    rules: { "@typescript-eslint/no-explicit-any": "off" },
  },
  {
    files: ["**/*.js"],
    languageOptions: { sourceType: "commonjs", globals: { process: "readonly", __dirname: "readonly" } },
    rules: { "@typescript-eslint/no-require-imports": "off" },
  },
);
