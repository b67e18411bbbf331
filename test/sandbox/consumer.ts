// Projects that install the package as users do. Its dependencies are the one thing that tests take from the npm registry.
import { chmodSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { run } from "./processes";
import { CHECKOUT, type Project } from "./project";
import type { Workspace } from "./workspace";

const { devDependencies: pinned, peerDependencies: peers } = JSON.parse(
  readFileSync(join(CHECKOUT, "package.json"), "utf8"),
);
export const OLDEST_KUBERNETES = peers["@pulumi/kubernetes"].slice(1);
export const NEWEST_KUBERNETES = pinned["@pulumi/kubernetes"];
export const OLDEST_SDK = peers["@pulumi/pulumi"].slice(1);

/** The versions that this repository is developed with. */
export const PINNED: Record<string, string> = pinned;

/** What the installed package's folder holds. docs/releasing.md says who needs each. */
export const TARBALL_ENTRIES = [
  "CHANGELOG.md",
  "LICENSE",
  "PulumiPlugin.yaml",
  "README.md",
  "action.sh",
  "action.yml",
  "dist",
  "docs",
  "examples",
  "package.json",
  "scripts",
  "src",
  "tsconfig.json",
];

type Host = Pick<Workspace, "folder" | "project">;

/** No script runs, as that of @pulumi/kubernetes would download the provider. */
const npm = (cwd: string, ...args: string[]) =>
  run("npm", [...args, "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund"], { cwd });

/** Packs the checkout as it is built, and gives the tarball's path. */
export async function pack(host: Host): Promise<string> {
  const { stdout } = await npm(CHECKOUT, "pack", "--silent", "--pack-destination", host.folder);
  return join(host.folder, stdout.trim().split("\n").at(-1)!);
}

/** A project with a node_modules of its own, which hides the workspace's links to the checkout. */
export async function consumer(
  host: Host,
  name: string,
  source: string,
  kubernetes: string,
  manifest: object = {},
  sdk: string = pinned["@pulumi/pulumi"],
) {
  const project = await host.project(name);
  project.file("package.json", JSON.stringify({ name, private: true, ...manifest }));
  const types = Object.keys(pinned).filter((each) => each.startsWith("@types/"));
  const others = ["typescript", ...types].map((each) => `${each}@${pinned[each]}`);
  await npm(project.folder, "install", source, `@pulumi/kubernetes@${kubernetes}`, `@pulumi/pulumi@${sdk}`, ...others);
  return project;
}

/** The sandbox's language host cannot start plugins, so a script on PATH does what it would. Gives that script. */
export function addPlugin(project: Project): string {
  const [bin, modules] = ["bin", "node_modules"].map((name) => join(project.folder, name));
  const plugin = join(bin, "pulumi-resource-knative-stack");
  mkdirSync(bin);
  writeFileSync(
    plugin,
    `#!/bin/sh\ncd '${modules}/knative-stack' && exec node '${modules}/@pulumi/pulumi/cmd/run-plugin' . "$@"\n`,
  );
  chmodSync(plugin, 0o755);
  project.env.PATH = bin + delimiter + project.env.PATH;
  return plugin;
}
