// The programs that the sandbox runs. Each is taken from PATH, or installed once into a cache outside the checkout.
import { createHash } from "node:crypto";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { userCacheFolder } from "../../src/release/cache";
import { run } from "./processes";

const CACHE = process.env.KNATIVE_STACK_TOOLS_DIR || join(userCacheFolder(), "tools");

const CONDA_PACKAGES = {
  etcd: "etcd=3.4.16",
  "kube-apiserver": "kubernetes-server=1.34.3",
  "kube-controller-manager": "kubernetes-server=1.34.3",
  kubectl: "kubernetes-client=1.34.3",
  pulumi: "pulumi-core=3.125.0",
  helm: "kubernetes-helm=3.15.1",
  actionlint: "actionlint=1.7.12",
  bwrap: "bubblewrap=0.11",
};

const PROVIDER = "github.com/pulumi/pulumi-kubernetes/provider/v4";

interface GoTool {
  /** Its folder under go/, whose go.mod pins the version. */
  folder: string;
  main?: string;
  ldflags?: string;
  takes: string;
  /** Files of its module that it needs at run time, and their names beside the program. */
  data?: { module: string; files: Record<string, string> };
}

const GO_TOOLS = {
  "pulumi-language-nodejs": {
    folder: "language-host",
    main: "github.com/pulumi/pulumi/sdk/v3/nodejs/cmd/pulumi-language-nodejs",
    takes: "under a minute",
  },
  "knative-operator": {
    folder: "operator",
    takes: "2 minutes",
    data: { module: "knative.dev/operator", files: { "cmd/operator/kodata": "kodata", config: "config" } },
  },
  "pulumi-resource-kubernetes": {
    folder: "provider",
    ldflags: `-X ${PROVIDER}/pkg/version.Version=4.25.0`,
    takes: "9 minutes",
    data: {
      module: PROVIDER,
      files: { "cmd/pulumi-resource-kubernetes/schema.json": "pulumi-resource-kubernetes.schema.json" },
    },
  },
} satisfies Record<string, GoTool>;

export type Tool = keyof typeof CONDA_PACKAGES | keyof typeof GO_TOOLS;

/** What any sandbox needs. The other tools are installed by the test that uses them. */
export const CORE_TOOLS = [
  "etcd",
  "kube-apiserver",
  "kube-controller-manager",
  "pulumi",
  "pulumi-language-nodejs",
  "pulumi-resource-kubernetes",
  "knative-operator",
] as const;

export class MissingPrerequisite extends Error {}

const installs = new Map<string, Promise<void>>();
let goQueue: Promise<unknown> = Promise.resolve();

function onPath(name: string): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
}

function prerequisite(names: string[], forTool: string, advice: string): string {
  const found = names.map(onPath).find(Boolean);
  if (!found) throw new MissingPrerequisite(`The sandbox needs ${names[0]} to install ${forTool}. ${advice}`);
  return found;
}

/** The path of a tool, installed first if need be. */
export async function tool(name: Tool): Promise<string> {
  // The Operator is always our build: the stock one listens on every interface, and comes without its manifests.
  const present = name === "knative-operator" ? undefined : onPath(name);
  if (present) return present;
  return name in GO_TOOLS ? buildGo(name, GO_TOOLS[name]) : installConda(name, CONDA_PACKAGES[name]);
}

export async function tools<Name extends Tool>(names: readonly Name[]): Promise<Record<Name, string>> {
  return Object.fromEntries(await Promise.all(names.map(async (name) => [name, await tool(name)])));
}

/** A folder counts only once its marker is written, so an interrupted install starts again. */
function installOnce(folder: string, what: string, prepare: () => () => Promise<unknown>): Promise<void> {
  const marker = `${folder}.installed`;
  if (existsSync(marker)) return Promise.resolve();
  if (!installs.has(folder)) {
    const install = prepare();
    const started = Date.now();
    const seconds = () => Math.round((Date.now() - started) / 1000);
    console.error(`Installing ${what} into ${folder}`);
    const ticker = setInterval(() => console.error(`  still at ${what}: ${seconds()} s so far`), 60_000);
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(CACHE, { recursive: true });
    const done = install().then(() => {
      writeFileSync(marker, "");
      console.error(`Installed ${what} after ${seconds()} s`);
    });
    installs.set(
      folder,
      done.finally(() => clearInterval(ticker)),
    );
  }
  return installs.get(folder)!;
}

let condaQueue: Promise<unknown> = Promise.resolve();

async function installConda(name: string, spec: string): Promise<string> {
  const folder = join(CACHE, spec.replace("=", "-"));
  await installOnce(folder, spec, () => {
    const advice = "Get it from https://mamba.readthedocs.io, or put that tool on PATH yourself.";
    const conda = prerequisite(["micromamba", "mamba", "conda"], name, advice);
    const args = ["create", "--yes", "--quiet", "--prefix", folder, "--override-channels", "-c", "conda-forge", spec];
    return () => (condaQueue = condaQueue.then(() => run(conda, args)));
  });
  return join(folder, "bin", name);
}

async function buildGo(name: string, { folder: source, main = ".", ldflags = "", takes, data }: GoTool) {
  const cwd = join(__dirname, "go", source);
  const files = readdirSync(cwd).sort();
  const hash = createHash("sha256").update(files.map((file) => readFileSync(join(cwd, file))).join() + ldflags);
  const folder = join(CACHE, `${name}-${hash.digest("hex").slice(0, 12)}`);
  await installOnce(folder, `${name} (a first build takes ${takes} on two cores)`, () => {
    const go = prerequisite(["go"], name, "Get Go 1.25 or later from https://go.dev/dl.");
    const options = { cwd, env: { ...process.env, CGO_ENABLED: "0", GOGC: "400" } };
    // Without optimisation the build takes a third of the time.
    const flags = ["-buildvcs=false", "-gcflags=all=-N -l -dwarf=false", `-ldflags=-s -w ${ldflags}`];
    return async () => {
      // Downloads overlap with the build that is running; builds take turns, as each uses every core.
      await run(go, ["list", "-deps", main], options);
      await (goQueue = goQueue.then(() => run(go, ["build", ...flags, "-o", join(folder, name), main], options)));
      if (!data) return;
      const module = (await run(go, ["list", "-m", "-f", "{{.Dir}}", data.module], options)).stdout.trim();
      for (const [from, to] of Object.entries(data.files))
        cpSync(join(module, from), join(folder, to), { recursive: true });
      // Go's module cache is read-only, and the copies inherit that.
      await run("chmod", ["-R", "u+w", folder]);
    };
  });
  return join(folder, name);
}
