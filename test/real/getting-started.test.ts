// The README, as written. Its `npm install` needs a registry, so test/package runs that.
import { mkdirSync, writeFileSync } from "node:fs";
import { expect, it } from "vitest";
import { README } from "../sandbox/manual";
import { run, until } from "../sandbox/processes";
import { CHECKOUT, Project } from "../sandbox/project";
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
  project.file("package.json", "{}").file("index.ts", README.program);

  const [output] = await Promise.all([paste(README.deploy), skipTagResolving()]);

  expect(output).toMatch(/"http:\/\/hello.default.example.com"[^]*\nHello World!\n$/);
});

it("shows what runs, and what an edit would do", async () => {
  mkdirSync(`${project.folder}/node_modules/.bin`, { recursive: true });
  writeFileSync(
    `${project.folder}/node_modules/.bin/knative-stack`,
    `#!/bin/sh\nexec node "${CHECKOUT}/dist/cli/main.js" "$@"\n`,
    { mode: 0o755 },
  );
  project.file("index.ts", README.program.replace(':latest"', ':next", canary: { percent: 10 }'));

  expect(await paste(README.look)).toMatch(/Ready: 1 application in default[^]*→ 90% `hello-00001`, 10% new revision/);
});

it("removes it all again", async () => {
  sandbox.shortenDrains();

  await paste(README.remove);

  expect((await sandbox.api.names("Namespace")).join()).not.toContain("knative");
});
