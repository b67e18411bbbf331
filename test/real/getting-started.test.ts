// The first page of the manual, as written. Its `npm install` needs a registry, so test/package runs that.
import { expect, it } from "vitest";
import { GETTING_STARTED } from "../sandbox/manual";
import { run, until } from "../sandbox/processes";
import { Project } from "../sandbox/project";
import { useRealSandbox } from "./support";

const sandbox = useRealSandbox();
let project: Project;

const paste = async (commands: string) =>
  (await run("bash", ["-e", "-c", commands], { cwd: project.folder, env: project.env })).stdout;

/** Serving would ask the image's registry for a digest, and the sandbox has no route there. */
async function skipTagResolving() {
  const data = { "registries-skipping-tag-resolving": "ghcr.io" };
  await until(
    "Serving's config",
    () => sandbox.api.patch("ConfigMap", "knative-serving/config-deployment", { data }),
    120,
  );
}

it("ends with an answer from the app", async () => {
  project = new Project(`${sandbox.folder}/projects/hello-knative`, sandbox.env);
  project.file("package.json", "{}").file("index.ts", GETTING_STARTED.program);

  const [output] = await Promise.all([paste(GETTING_STARTED.deploy), skipTagResolving()]);

  expect(output).toMatch(/"http:\/\/hello.default.example.com"[^]*\nHello from hello-00001\n$/);
});

it("removes it all again", async () => {
  await paste(GETTING_STARTED.remove);

  expect((await sandbox.api.names("Namespace")).join()).not.toContain("knative");
});
