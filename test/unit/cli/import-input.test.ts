import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { command, folderOf, importText, kourier, resource, yaml } from "./command";

const HEAD = "apiVersion: operator.knative.dev/v1beta1\nkind: KnativeServing\nmetadata:\n  name: knative-serving\n";
/** The first line of `body` is line 6. */
const withSpec = (body: string) => `${HEAD}spec:\n${body.replace(/^/gm, "  ")}\n`;

describe("input as people save it", () => {
  const clean = resource("serving", kourier({ version: "1.22", config: { gc: { "min-non-active-revisions": "5" } } }));
  const secret = { apiVersion: "v1", kind: "Secret", metadata: { name: "other" } };
  const read = {
    ...clean,
    metadata: {
      ...clean.metadata,
      uid: "1",
      resourceVersion: "2",
      finalizers: ["knativeservings.operator.knative.dev"],
      managedFields: [{ manager: "kubectl", fieldsV1: { "f:spec": {} } }],
      labels: { "app.kubernetes.io/managed-by": "Helm", "helm.sh/chart": "ours-1" },
      annotations: {
        "kubectl.kubernetes.io/last-applied-configuration": JSON.stringify(clean),
        "pulumi.com/patchForce": "true",
        "knative-stack/owner": "urn",
        "meta.helm.sh/release-name": "ours",
      },
    },
    status: { version: "1.22.1" },
  };

  it.each(
    Object.entries({
      "empty documents": `---\n# nothing\n---\n${yaml(clean)}---\n`,
      "unrelated objects": yaml(secret, clean, { values: true }),
      "a List": yaml({ apiVersion: "v1", kind: "List", items: [secret, clean] }),
      "a resource inside a policy": yaml({ kind: "Policy", spec: { templates: [{ objectDefinition: clean }] } }),
      "JSON with tabs": JSON.stringify(clean, null, "\t"),
      "CRLF and a byte order mark": `\uFEFF${yaml(clean).replaceAll("\n", "\r\n")}`,
      "files joined with their marks": `${yaml(secret)}\uFEFF---\n${yaml(clean)}`,
      "kubectl get": yaml(read),
      "the old API group": yaml({ ...clean, apiVersion: "serving.knative.dev/v1alpha1" }),
      "anchors and merge keys": `on: &on {enabled: true}\n---\n${yaml(clean)}`
        .replace("kind: KnativeServing", "kind: KnativeServing\nstatus: &on {enabled: true}")
        .replace("      enabled: true", "      <<: *on"),
      "the zero values of a Go client": yaml({
        ...clean,
        spec: {
          ...clean.spec,
          "controller-custom-certs": { name: "", type: "" },
          registry: {},
          ingress: { istio: { enabled: false }, kourier: { enabled: true, "http-port": 0 } },
        },
      }),
    }),
  )("gives what a clean file gives: %s", async (_, text) => {
    expect((await importText(text)).args).toEqual({
      serving: { version: "1.22", ingress: "kourier", config: { gc: { "min-non-active-revisions": "5" } } },
      eventing: { enabled: false },
    });
  });

  it("takes scalars as Kubernetes does, and keeps the spelling of text", async () => {
    const { args } = await importText(
      withSpec(`version: 1.20
ingress: {kourier: {enabled: yes}, istio: {enabled: Off}}
high-availability: {replicas: 010}
config: {logging: {a: 1.0, b: 2024-01-02, c: 1:30, d: on, e: 12345678901234567890, f: "no", 1.10: x}}
workloads: [{name: webhook, resources: [{container: webhook, requests: {cpu: 0.20}, limits: {cpu: 1}}]}]`),
    );

    expect(args.serving).toMatchObject({
      version: "1.20",
      ingress: "kourier",
      replicas: 8,
      config: {
        logging: { a: "1.0", b: "2024-01-02", c: "1:30", d: "true", e: "12345678901234567890", f: "no", "1.10": "x" },
      },
      workloads: { webhook: { resources: { requests: { cpu: "0.20" }, limits: { cpu: "1" } } } },
    });
  });

  it("lets the last of a repeated key win, and names the other", async () => {
    const { args, stderr } = await importText(withSpec('config: {gc: {a: "1"}}\nconfig: {gc: {b: "2"}}'));

    expect(args.serving.config).toEqual({ gc: { b: "2" } });
    expect(stderr).toContain("in.yaml:6: spec.config: this key is there again on line 7");
  });

  it("reads standard input", async () => {
    const stdin = Readable.from([Buffer.from(yaml(resource("eventing")))]);
    const spy = vi.spyOn(process, "stdin", "get").mockReturnValue(stdin as never);
    onTestFinished(() => spy.mockRestore());

    expect((await command("import", "-")).stdout).toContain("serving: { enabled: false }");
  });

  it("reads a folder, and passes over what is broken in it and is not Knative's", async () => {
    const folder = folderOf({
      "a/serving.yml": yaml(clean),
      "eventing.json": JSON.stringify(resource("eventing", { defaultBrokerClass: "Kafka" })),
      "chart/app.yaml": "name: {{ .Values.name }}",
      "node_modules/x.yaml": yaml(clean),
      "notes.txt": yaml(clean),
    });

    const { stdout, stderr } = await command("import", folder, join(folder, "eventing.json"), "-o", "json");

    expect(JSON.parse(stdout)).toMatchObject({
      serving: { version: "1.22" },
      eventing: { defaultBrokerClass: "Kafka" },
    });
    expect(stderr).toMatch(/app\.yaml:1: this is a template that has not been rendered\. Skipped/);
  });

  it("follows links in a folder, reads each file once, and names what it passes over", async () => {
    const folder = folderOf({ "base/serving.yaml": yaml(clean), "prod/eventing.yaml": yaml(resource("eventing")) });
    const links = { base: "../base", "again.yaml": "eventing.yaml", loop: ".", "gone.yaml": "nowhere", self: "self" };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, join(folder, "prod", name));
    writeFileSync(join(folder, "prod/menu.yaml"), "name: café", "latin1");

    const { stdout, stderr } = await command("import", join(folder, "prod"), "-o", "json");

    expect(JSON.parse(stdout)).toEqual({ serving: expect.objectContaining({ version: "1.22" }) });
    expect(stderr.replaceAll(join(folder, "prod/"), "").split("\n")).toEqual([
      "note: gone.yaml: this link leads nowhere. Skipped.",
      "note: self: this link leads nowhere. Skipped.",
      "note: menu.yaml: is not UTF-8. Skipped.",
      "",
    ]);
  });

  it.each(["latin1", "utf16le"] as const)("does not pass over a resource that is saved as %s", async (encoding) => {
    const folder = folderOf({ "eventing.yaml": yaml(resource("eventing")) });
    writeFileSync(join(folder, "serving.yaml"), `# café\n${yaml(clean)}`, encoding);

    expect(await command("import", folder)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("serving.yaml: is not UTF-8"),
    });
  });
});

describe("a refusal gives the file, the line and the cause", () => {
  const bomb = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`).join("\n");

  it.each([
    [`{{- if .Values.on }}\n${HEAD}{{- end }}`, "in.yaml:1: this is a template that has not been rendered"],
    [withSpec('version: "{{ .Values.version }}"'), "in.yaml:6: this is a template that has not been rendered"],
    [withSpec("version: {{ version }}"), "in.yaml:6: this is a template that has not been rendered"],
    [
      withSpec('config:\n  domain:\n    "{{ domain }}": ""'),
      "in.yaml:8: this is a template that has not been rendered",
    ],
    [withSpec("{% if ha %}\nversion: 1.23\n{% endif %}"), "in.yaml:6: this is a template that has not been rendered"],
    [withSpec('registry: {default: "{{ .Registry }}/x"}'), "in.yaml:6: this is a template that has not been rendered"],
    [withSpec("version: #@ data.values.version"), "in.yaml:6: this is a template that has not been rendered"],
    [
      withSpec("config:\n  network:\n    domain-template: {{.Name}}.{{.Domain}}"),
      "in.yaml:8: this is a template that has not been rendered",
    ],
    [withSpec('a: "{{.Name}}"\nb: 1\nc: 2\n d: 3'), "in.yaml:9: this is not valid YAML: bad indentation"],
    [withSpec("ingress:\n  - istio"), "in.yaml:6: spec.ingress: the value has the wrong type.\n  Use an object."],
    [withSpec("config:\n  gc:\n    a:\n      b: c"), "in.yaml:8: spec.config.gc.a: the value has the wrong type"],
    [withSpec("workloads:\n  - replicas: 2"), "in.yaml:7: spec.workloads[0].name: this field is required"],
    [`\`\`\`yaml\n${HEAD}\`\`\``, "Remove the Markdown fence on line 1"],
    [HEAD.replace("kind: ", "kind:\u00A0"), "Replace the no-break space on line 2"],
    [`${HEAD}spec: []`, "in.yaml:5: spec: the value has the wrong type"],
    [withSpec("version: ${KNATIVE}"), 'in.yaml:6: spec.version: "${KNATIVE}" is a placeholder'],
    [withSpec("version: 0.26.0"), "in.yaml:6: spec.version: Knative 0.26.0 is from before 1.0"],
    [`${HEAD}  namespace: \${NS}`, /in\.yaml:5: metadata\.namespace: .*\n {2}Fill in the placeholder/],
    [
      withSpec(
        "deployments:\n  - name: webhook\n    resources:\n      - container: webhook\n        limits: {memory: 1GB}",
      ),
      /in\.yaml:\d+: spec\.workloads\.webhook\.resources\.limits\.memory: "1GB" is not a quantity/,
    ],
    [`${HEAD}---\n${HEAD}`, "in.yaml:7: KnativeServing knative-serving is there twice: the first is at in.yaml:2"],
    [`${HEAD}---\n${HEAD}  namespace: other`, "in.yaml:7: this is a second KnativeServing"],
    [HEAD.replace("v1beta1", "v2"), 'in.yaml:1: apiVersion: "operator.knative.dev/v2" is no API'],
    ["kind: Secret", "in.yaml: there is no KnativeServing or KnativeEventing and no application, only Secret"],
    ["", "in.yaml: there is no KnativeServing or KnativeEventing"],
    [`a0: &a0 x\n${bomb}`, "in.yaml: this has aliases that"],
    [Array.from({ length: 3000 }, (_, n) => `- &a${n} [${n && `*a${n - 1}`}]`).join("\n"), "more than 1000 copies"],
    ["a: &a [*a]", "in.yaml: this has aliases that"],
    ["#".repeat(16 * 1024 * 1024 + 1), "in.yaml: is larger than 16 MiB"],
  ])("%#", async (text, message) => {
    const { code, stdout, stderr } = await importText(text);

    expect(stderr).toMatch(message);
    expect([code, stdout]).toEqual([1, ""]);
  });

  it("does not quote the lines around a fault", async () => {
    expect((await importText("kind: Secret\ndata:\n  token: s3cret\n bad: [")).stderr).not.toContain("s3cret");
  });
});
