import { loadAll } from "js-yaml";
import { expect, it } from "vitest";
import { plan } from "../../src/stack/plan";
import { lines } from "./support";

const MAP = "apiVersion: v1\nkind: ConfigMap\nmetadata: { name: config-extra }\n";
const workload = (pod) =>
  `{ apiVersion: apps/v1, kind: Deployment, metadata: { name: a }, spec: { template: { spec: ${pod} } } }`;
const bomb = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`).join("\n");

const read = (text) => plan({ serving: { additionalManifests: ["a.yaml"] } }, { readFile: () => ({ text }) });

it.each([
  [`${MAP}a0: &a0 x\n${bomb}\ndata: { k: *a12 }`, "has aliases that"],
  [`${MAP}data: &a { k: *a }`, "has aliases that"],
  [`${MAP}data:\n  a: {{ .Values.a }}`, "is a template that has not been rendered at line 5"],
  [`{{- if .Values.on }}\n${MAP}{{- end }}`, "is a template that has not been rendered at line 1"],
  [`${MAP}{% if a %}\ndata: {}\n{% endif %}`, "is a template that has not been rendered at line 4"],
  [workload("{ containers: { name: x } }"), 'spec.template.spec.containers of Deployment "a" must be a list'],
  [workload("{ containers: [x] }"), 'containers[0] of Deployment "a" must be an object'],
  [workload("{ containers: [{ name: x, env: { A: b } }] }"), 'containers[0].env of Deployment "a" must be a list'],
  ["{ apiVersion: v1, kind: List, items: [words] }", "object 1 lacks apiVersion, kind or metadata.name"],
  ["{ apiVersion: v1, kind: List, items: [] }", "it is empty"],
  ["[".repeat(100_000), "is not valid YAML"],
])("refuses a local manifest with its file and the cause: %#", (text, message) => {
  const found = lines(read(text).problems);

  expect(found).toEqual([expect.stringContaining(message)]);
  expect(found[0]).toMatch(/^error serving.additionalManifests\[0\]: "a.yaml" /);
});

it("mounts a List as its items, which is all that the Operator can apply", () => {
  const items = [
    { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "config-extra" }, data: { a: "yes", b: "1.20" } },
    { apiVersion: "v1", kind: "Secret", metadata: { name: "b" } },
  ];

  const { problems, parts } = read(JSON.stringify({ apiVersion: "v1", kind: "List", items }));

  const [file] = parts[0].localManifests;
  expect([problems, loadAll(file.text), file.holdsSecret]).toEqual([[], items, true]);
  expect(file.bundle.configMaps).toEqual({ "config-extra": ["a", "b"] });
});

it("mounts any other file as it is, with templates in its texts, and a kind of its own unchecked", () => {
  const text = `# ours\n${MAP}data:\n  a: "{{ .Name }}"\n  b: |\n    {{ .Domain }}\n---\n{ apiVersion: a.test/v1, kind: B, metadata: { name: c }, spec: { template: d } }\n---\n`;

  expect(read(text)).toMatchObject({ problems: [], parts: [{ localManifests: [{ text }] }, {}] });
});
