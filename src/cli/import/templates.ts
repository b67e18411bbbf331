// Tells a file that still needs rendering from one that holds Knative's own Go templates.
import { UserError } from "../../plan/problems";

const HELM = /\{\{[^}]{0,200}(\.(Values|Release|Chart|Capabilities|Files)\b|\b(include|toYaml|tpl) )/;
const JINJA =
  /\{%[-+]?\s*(if|for|set|include|macro|raw)\b|(?<!\$)\{\{-?\s*(?!(end|else|nil)\b)[a-zA-Z_][\w.]*\s*([|[(]|-?\}\})/;
const GO = /\{\{-?\s*\.\w/;
const YTT = /(^|\s)#@(overlay\/|data\/values| (load\(|if |for |def |data\.values))/;

/** A tag outside quotes and comments, where YAML would take it for a mapping or a key. */
const BARE_TAG = /^[^#"']*?(\{\{|\{%)/;

function templateError(where: string, text: string): UserError {
  const [kind, tool] = YTT.test(text)
    ? ["a ytt", "ytt"]
    : HELM.test(text)
      ? ["a Helm", '"helm template"']
      : JINJA.test(text)
        ? ["a Jinja", "Ansible or Jinja"]
        : ["a Helm or Jinja", "its tool"];
  const fix = `Render it with ${tool} and import the result, or import from the cluster.`;
  return new UserError(`${where}: this is ${kind} template, not plain YAML.\n  ${fix}`);
}

/** For a file that YAML could not make sense of: throws if a template is the reason. */
export function refuseTemplateLines(text: string, name: string, faultLine?: number): void {
  const lines = text.split("\n");
  const foreign = (line: string): boolean => !/^\s*#/.test(line) && (HELM.test(line) || JINJA.test(line));
  const atFault = (line: string, index: number): boolean =>
    BARE_TAG.test(line) && (faultLine === undefined || Math.abs(index + 1 - faultLine) <= 1);
  const index = lines.findIndex((line, at) => foreign(line) || atFault(line, at));
  const line = lines[index];
  if (line === undefined) return;
  if (!foreign(line) && /template["']?\s*:/i.test(line)) {
    throw new UserError(`${name}:${index + 1}: YAML takes a value that starts with { for a mapping.\n  Quote it.`);
  }
  throw templateError(`${name}:${index + 1}`, line);
}

/** ytt's directives are comments, so its templates are valid YAML with the values missing. */
export function refuseYtt(text: string, name: string): void {
  const index = text.includes("#@") ? text.split("\n").findIndex((line) => YTT.test(line)) : -1;
  if (index >= 0) throw templateError(`${name}:${index + 1}`, "#@data/values");
}

/** For a value of a valid file, where the tag stands inside quotes. */
export function refuseTemplateValue(value: string, path: string, where: () => string): void {
  if (!/\{[{%]/.test(value)) return;
  // Knative's own templates are under keys that say so. Other programs read annotations and variables.
  const foreign = /template/i.test(path)
    ? [HELM]
    : /annotations|envVars/.test(path)
      ? [HELM, JINJA]
      : [HELM, JINJA, GO];
  if (foreign.some((pattern) => pattern.test(value))) throw templateError(where(), value);
}
