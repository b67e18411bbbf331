// Type-checks the examples, and each TypeScript block of every page as a file of its own.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";
import { APP_KINDS } from "../src/apps/kinds";
import { RESOURCE_CLASS } from "../src/apps/resource";
import { STACK_CLASS } from "../src/core/component";
import { PAGES } from "../test/pages";

const ROOT = join(__dirname, "..");
const CLASS_NAMES = [STACK_CLASS, RESOURCE_CLASS, ...APP_KINDS.map(({ className }) => className)];
const IMPORTS = `import * as k8s from "@pulumi/kubernetes"; import * as pulumi from "@pulumi/pulumi"; import { ${CLASS_NAMES.join(", ")} } from "knative-stack";`;

const snippets = new Map(
  PAGES.flatMap((page) => {
    const text = readFileSync(join(ROOT, page), "utf8");
    return [...text.matchAll(/^ *```(?:ts|typescript)\n([^]*?)^ *```/gm)].map(({ 1: code = "", index }) => {
      const line = text.slice(0, index).split("\n").length;
      return [join(ROOT, `${page}-line-${line}.ts`), /^import /m.test(code) ? code : IMPORTS + code] as const;
    });
  }),
);

const examples = join(ROOT, "examples");
const { config } = ts.readConfigFile(join(examples, "tsconfig.json"), ts.sys.readFile);
const { options, fileNames } = ts.parseJsonConfigFileContent(config, ts.sys, examples);
const host = ts.createCompilerHost(options);
host.readFile = (path) => snippets.get(path) ?? ts.sys.readFile(path);

const diagnostics = ts.getPreEmitDiagnostics(ts.createProgram([...fileNames, ...snippets.keys()], options, host));
console.log(
  ts.formatDiagnostics(diagnostics, host) || `${fileNames.length} examples and ${snippets.size} snippets type-check.`,
);
process.exitCode = diagnostics.length > 0 ? 1 : 0;
