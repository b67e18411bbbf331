// That what the preview refuses does fail on Knative, and that what it mends works.
import { expect, it } from "vitest";
import { until } from "../../sandbox/processes";
import { apps } from "./knative";

it("refuses a tag by the cluster's template, and a channel's name with which Eventing is never ready", async (test) => {
  const { write, get } = await apps("derived", test);
  const traffic = JSON.stringify([{ latest: true, percent: 100, tag: "a".repeat(60) }]);
  expect(await write(`new KnativeService("web", { ...app, traffic: ${traffic} });`).fails("preview")).toMatch(
    /traffic\[0\]\.tag: .*64 characters.*\[derived-name\]/,
  );

  const waived = `skipChecks: ["derived-name"], readyTimeoutSeconds: 3`;
  await write(`new KnativeChannel("a.b", { ...here, ${waived} });`).upFails();
  await until("the refusal of the channel's Service", async () =>
    /"a\.b-kn-channel" is invalid/.test(
      JSON.stringify((await get("InMemoryChannel", "a.b")).status).replaceAll("\\", ""),
    ),
  );
});

it("edits a Service whose args name a creator, sums up a rotation, and refuses a redirect", async (test) => {
  const { project, write, command, request } = await apps("creator", test);
  const program = (word: string, more = "") =>
    write(`new k8s.core.v1.Secret("own", { metadata: { ...here, name: "own" }, stringData: { word: "${word}" } });
      const env = [{ name: "WORD", value: pulumi.secret("${word}") }];
      new KnativeService("web", { ...app, env, annotations: { "serving.knative.dev/creator": "flux" }, ${more} });`);
  await program("one").pulumi("up", "--yes", "--skip-preview");

  program("two");
  project.file("preview.json", (await project.preview()).json);
  const { stdout } = await command("summary", "preview.json");

  expect(stdout).toContain("a new revision starts, for `secrets`");
  expect(stdout).toContain("1 resource: 1 Secret with new data.");
  expect(stdout).not.toMatch(/replace/i);

  await project.pulumi("up", "--yes", "--skip-preview");
  expect((await request("web", "/env/WORD")).body).toBe("two");
  // This changes only an annotation of a running Service.
  expect(await program("two", "redirectHttp: true").fails("preview")).toContain("[no-certificate]");
});
