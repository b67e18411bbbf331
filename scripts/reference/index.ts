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
const OUTPUTS =
  "An arg marked † also takes a Pulumi Output. Each other arg decides which resources exist, and so must be a plain value.";

const PAGES = {
  stack: [
    "# KnativeStack",
    "Every arg and output of the component that [installs Knative](../guides/install.md).",
    OUTPUTS,
    argsAndOutputs(STACK_CLASS),
  ],
  applications: [
    "# Applications",
    "Every arg and output of the components that deploy [Services](../guides/services.md) and [event flows](../guides/event-flows.md).",
    OUTPUTS,
    argsAndOutputs(...APP_KINDS.map(({ className }) => className), RESOURCE_CLASS),
  ],
  checks: [
    "# Checks",
    "Each refusal and each warning ends in the id of its check, such as `[in-use]`. An error stops the preview or the update, and a warning does not. You can [waive](../troubleshooting.md#waiving-a-check) any check by its id.",
    "A check marked ‡ relies on this package's catalog of Knative's releases. It only warns with `operator.enabled: false`, and is skipped for a minor version that the catalog lacks.",
    ...checks(),
  ],
  command: [
    "# The command",
    "In a project that has this package, run the command as `npx --no -- knative-stack`. `--no` keeps npx from downloading a package of that name, and `--` passes every flag on to the command.",
    "Only `send`, `rollback` and `resume` write to a cluster, and [Roles](roles.md) has the rights that they need. Results go to standard output, and notes and errors to standard error.",
    ...commands(),
  ],
  limits: ["# Limits", "Input above these sizes is refused.", ...limits()],
  environment: [
    "# Environment variables",
    ...environment(),
    "`KUBECONFIG`, `HTTPS_PROXY`, `HTTP_PROXY`, `NO_PROXY`, `SSL_CERT_FILE`, `SSL_CERT_DIR` and `NO_COLOR` work as they do with kubectl.",
  ],
  restarts: [
    "# Config keys that restart pods",
    "Knative's pods read these keys of `config` only when they start. So when you change such a key, `up` restarts the workloads that read it. A section is a ConfigMap's name without `config-`.",
    ...startSettings(),
  ],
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
