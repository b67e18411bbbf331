// The commands of docs/guides/add-to-a-project.md, as written, with each package manager and from each source.
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { beforeAll, describe, it } from "vitest";
import { PINNED, TARBALL_ENTRIES } from "../sandbox/consumer";
import { run } from "../sandbox/processes";
import { CHECKOUT, type Project } from "../sandbox/project";
import { PULUMI_TOOLS } from "../sandbox/tool-list";
import { tool, tools } from "../sandbox/tools";
import { openWorkspace, type Workspace } from "../sandbox/workspace";

const PAGE = readFileSync(join(CHECKOUT, "docs/guides/add-to-a-project.md"), "utf8");
const NEWEST_MANAGERS = ["npm@12.2.3", "pnpm@12.31.0"];

/** The first block of a language after a heading. */
function block(heading: string, language = "sh"): string {
  const [, code] = new RegExp(`^#+ ${heading}\n[^]*?^\`\`\`${language}\n([^]*?)^\`\`\``, "m").exec(PAGE)!;
  return code;
}

let workspace: Workspace;
let newestPath: string;
let vendor: string;

/** An install has the machine's settings for the registry, and a `pulumi` that downloads no provider. */
function install(script: string, cwd: string, path = process.env.PATH) {
  const env = {
    ...process.env,
    PATH: join(workspace.folder, "bin") + delimiter + path,
    npm_config_prefer_offline: "true",
    npm_config_audit: "false",
    npm_config_update_notifier: "false",
  };
  return run("bash", ["-e", "-c", script], { cwd, env });
}

function folder(...path: string[]): string {
  mkdirSync(join(workspace.folder, ...path), { recursive: true });
  return join(workspace.folder, ...path);
}

beforeAll(async () => {
  workspace = await openWorkspace(await tools([...PULUMI_TOOLS, "knative-operator"]));
  // A project must find nothing but what it has installed.
  rmSync(join(workspace.folder, "node_modules"), { recursive: true });
  writeFileSync(join(folder("bin"), "pulumi"), "#!/bin/sh\n", { mode: 0o755 });
  const clone = folder("projects", "knative-stack");
  await run("git", ["clone", "--quiet", CHECKOUT, clone]);
  // This only saves the compiler's time. Each install from git builds from nothing.
  cpSync(join(CHECKOUT, "dist"), join(clone, "dist"), { recursive: true });

  const withNewNode = dirname(await tool("new-node")) + delimiter + process.env.PATH;
  const managers = folder("managers");
  newestPath = join(managers, "node_modules/.bin") + delimiter + withNewNode;
  vendor = join(folder("projects", "packer"), "vendor");
  await Promise.all([
    install(`npm install --prefix . ${NEWEST_MANAGERS.join(" ")}`, managers, withNewNode),
    install(block("Install the tarball"), dirname(vendor)),
  ]);
  return async () => {
    // So many files take too long to remove while Vitest waits for an answer from this worker.
    await run("rm", ["-rf", folder("projects")]);
    workspace.stop();
  };
}, 10 * 60_000);

/** A user's TypeScript project, with the page's program. */
function asExisting(project: Project, name: string) {
  const needed = ["@pulumi/pulumi", "@pulumi/kubernetes", "@types/node", "typescript"];
  const dependencies = Object.fromEntries(needed.map((each) => [each, PINNED[each]]));
  project
    .file("Pulumi.yaml", `name: ${name}\nruntime: nodejs\n`)
    .file("package.json", JSON.stringify({ name, main: "index.ts", dependencies }))
    .file("tsconfig.json", JSON.stringify({ compilerOptions: { strict: true, target: "es2020", module: "nodenext" } }))
    .file("index.ts", block("Try it", "ts"));
}

it("names the versions that the package asks for, and those that run here", ({ expect }) => {
  const { version, peerDependencies } = JSON.parse(readFileSync(join(CHECKOUT, "package.json"), "utf8"));

  expect(new Set(PAGE.match(/[\d.]+\.tgz/g))).toEqual(new Set([`${version}.tgz`]));
  for (const [name, range] of Object.entries<string>(peerDependencies))
    expect(PAGE).toMatch(new RegExp(`\`${name}\` +\\| ${range.slice(1)} or later`));
  for (const manager of NEWEST_MANAGERS) expect(PAGE).toContain(manager.replace("@", " "));
});

describe.concurrent.each([
  { name: "machine-npm", manager: "npm", isNewest: false },
  { name: "newest-npm", manager: "npm", isNewest: true },
  { name: "newest-pnpm", manager: "pnpm", isNewest: true },
])("with the $name", ({ name, manager, isNewest }) => {
  it.for([
    ["tarball", block(`The tarball with ${manager}`)],
    ["git", block("Or install from git") + block(`From git with ${manager}`)],
  ])(
    "installs from the %s source, previews the program and runs the command",
    async ([source, commands], { expect }) => {
      const project = await workspace.project(`${name}-${source}`, (blank) => asExisting(blank, `${name}-${source}`));
      const { folder: cwd } = project;
      if (source === "tarball") cpSync(vendor, join(cwd, "vendor"), { recursive: true });

      await install(commands, cwd, isNewest ? newestPath : process.env.PATH);

      const installed = readdirSync(join(cwd, "node_modules/knative-stack")).filter((each) => each !== "node_modules");
      expect(installed.toSorted()).toEqual(TARBALL_ENTRIES);
      const env = {
        ...project.env,
        PATH: isNewest ? newestPath.replace(process.env.PATH!, project.env.PATH!) : project.env.PATH,
        // pnpm links the package from elsewhere, where its typings must find theirs.
        PULUMI_NODEJS_TRANSPILE_ONLY: String(manager !== "pnpm"),
        npm_config_update_notifier: "false",
      };
      const { stdout } = await run("bash", ["-e", "-o", "pipefail", "-c", block("Try it")], { cwd, env });
      for (const part of block("Try it", "text").split("…")) expect(stdout).toContain(part.trim());
    },
  );
});
