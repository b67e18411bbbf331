// Writes all that is generated from the source: docs/reference, the API report, the names that editors complete, and the preview role.
// With --check it writes nothing, and fails where a file is out of date.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { format, resolveConfig } from "prettier";
import { APP_KINDS } from "../../src/apps/kinds";
import { RESOURCE_CLASS } from "../../src/apps/resource";
import { previewRole } from "../../src/cli/role";
import { STACK_CLASS } from "../../src/core/component";
import { apiReport, argsAndOutputs } from "./args";
import { completionsSource } from "./completions";
import { checks, commands, environment, limits, startSettings } from "./tables";

const ROOT = join(__dirname, "../..");
const OUTPUTS = "Args marked † take Outputs. The others decide which resources exist, and must be plain.";

const PAGES = {
  stack: ["# KnativeStack", OUTPUTS, argsAndOutputs(STACK_CLASS)],
  applications: [
    "# Applications",
    OUTPUTS,
    argsAndOutputs(...APP_KINDS.map(({ className }) => className), RESOURCE_CLASS),
  ],
  checks: [
    "# Checks",
    "Each can be [waived](../troubleshooting.md#waiving-a-check). Those marked ‡ only warn under `operator.enabled: false`, and are skipped for a minor that the catalog lacks.",
    ...checks(),
  ],
  command: [
    "# The command",
    "Run it as `npx --no -- knative-stack`. Only `send`, `rollback` and `resume` write to a cluster. Results go to standard output, and all else to standard error.",
    ...commands(),
  ],
  limits: ["# Limits", ...limits()],
  environment: [
    "# Environment variables",
    ...environment(),
    "`KUBECONFIG`, `HTTPS_PROXY`, `HTTP_PROXY`, `NO_PROXY`, `SSL_CERT_FILE`, `SSL_CERT_DIR` and `NO_COLOR` work as they do with kubectl.",
  ],
  restarts: ["# Config keys that restart pods", "Pods read these only when they start.", ...startSettings()],
};

async function main(): Promise<void> {
  const pages = Object.entries(PAGES).map(([name, blocks]) => [
    `docs/reference/${name}.md`,
    ["<!-- `npm run reference` writes this page. -->", ...blocks].join("\n\n"),
  ]);
  const files: Record<string, string> = {
    "api/report.txt": apiReport(),
    "src/stack/args/completions.ts": completionsSource(),
    "examples/github-actions/preview-role.yaml": previewRole(),
    ...Object.fromEntries(pages),
  };
  for (const [name, text] of Object.entries(files)) {
    const path = join(ROOT, name);
    const content = name.endsWith(".txt")
      ? text
      : await format(text, { ...(await resolveConfig(path)), filepath: path });
    if (!process.argv.includes("--check")) writeFileSync(path, content);
    else if (!existsSync(path) || readFileSync(path, "utf8") !== content) {
      console.error(`${name} is out of date. Run "npm run reference", and read the difference before you commit it.`);
      process.exitCode = 1;
    }
  }
}

void main();
