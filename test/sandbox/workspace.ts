// A folder of projects for the real Pulumi CLI, with its own state and kubeconfig, and the Operator's release on loopback.
import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { removeAfterExit } from "./processes";
import { CHECKOUT, Project } from "./project";
import { serveReleases } from "./release-server";
import { OLD_RELEASE, useRelease } from "./released";

export type Workspace = Awaited<ReturnType<typeof openWorkspace>>;

/** Its kubeconfig does not exist until a control plane writes it. */
export async function openWorkspace(paths: Record<string, string>, { briefCrds = true } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "knative-sandbox-"));
  removeAfterExit(folder);
  const kubeconfig = join(folder, "kubeconfig");
  const config = paths["knative-operator"] && join(dirname(paths["knative-operator"]), "config");
  const releases = await serveReleases(config, briefCrds);

  for (const name of ["home", "state", "tmp", "node_modules"]) mkdirSync(join(folder, name));
  symlinkSync(CHECKOUT, join(folder, "node_modules", "knative-stack"));
  for (const name of ["@pulumi", "typescript"])
    symlinkSync(join(CHECKOUT, "node_modules", name), join(folder, "node_modules", name));
  const programs = [
    paths["pulumi-resource-kubernetes"],
    paths["pulumi-language-nodejs"],
    paths.pulumi,
    process.execPath,
  ];
  // Nothing of the user's environment but PATH: no kubeconfig, no Pulumi login, no proxy.
  const env = {
    PATH: [...programs.map(dirname), process.env.PATH].join(delimiter),
    HOME: join(folder, "home"),
    USER: "sandbox",
    TMPDIR: join(folder, "tmp"),
    KUBECONFIG: kubeconfig,
    // The CLI and the provider are short of CPU here, and not of memory.
    GOGC: "400",
    PULUMI_HOME: join(folder, "home", ".pulumi"),
    PULUMI_BACKEND_URL: `file://${join(folder, "state")}`,
    PULUMI_CONFIG_PASSPHRASE: "sandbox",
    PULUMI_SKIP_UPDATE_CHECK: "true",
    PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true",
    PULUMI_NODEJS_TRANSPILE_ONLY: "true",
    KNATIVE_STACK_RELEASE_URL: releases.url,
    KNATIVE_STACK_KAFKA_RELEASE_URL: `${releases.url}/kafka`,
    KNATIVE_STACK_CACHE_DIR: join(folder, "cache"),
  };

  return {
    folder,
    kubeconfig,
    releases,
    env,
    /** The `config` folder of the Operator's module. */
    config,

    /** A JavaScript project with a new stack. `prepare` may make it any other kind. */
    async project(name: string, prepare?: (project: Project) => unknown): Promise<Project> {
      const project = new Project(join(folder, "projects", name), { ...env });
      const standard = { name, runtime: { name: "nodejs", options: { typescript: false } } };
      project.file("Pulumi.yaml", JSON.stringify(standard)).file("package.json", "{}");
      await prepare?.(project);
      if (OLD_RELEASE) await useRelease(project, OLD_RELEASE);
      await project.pulumi("stack", "init", name);
      return project;
    },

    stop() {
      releases.close();
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
