// What the preview would say of an imported application. Where it would refuse a placeholder such as `${IMAGE}`, the import fails.
import { planOffline } from "../../../apps/pipeline/offline";
import { isData } from "../../../core/data";
import { isError, judge } from "../../../core/judge";
import { formatProblem, isFaulty, UserError } from "../../../core/problems";
import { listed, pathTo, quote } from "../../../core/text";
import { describe } from "../install";
import type { Imported } from "./domains";
import { differenceOf } from "./typed";

/** The ways in which templates and manuals mark what is to be filled in. */
const PLACEHOLDER = /\$\{[^}]+\}|\$\(?[A-Z_][A-Z\d_]+\)?|\{\{.*\}\}|\{[\w.-]+\}|<[\w ./:@|-]+>|%[A-Z_]+%|__[A-Z_]+__/;

/** The forms that are a placeholder for sure, wherever they stand. */
const SURE_PLACEHOLDER = /\$\{\w+(:?-[^}]*)?\}|^ko:\/\/\S+/g;

export function review({ app, args }: Imported, notes: string[]): void {
  const { problems } = planOffline(app.kind, args, {
    resourceName: app.name,
    defaultNamespace: app.namespace ?? "default",
  });
  const texts = textsByPath({ ...args, name: app.name }, "");
  for (const found of judge(problems, { waivers: [], circumstances: [] })) {
    const isWithin = (path: string): boolean => isFaulty(found.path, [{ ...found, path }]);
    const [path, text] =
      (isError(found) && texts.find(([each, value]) => isWithin(each) && PLACEHOLDER.test(value))) || [];
    const where = `${app.found.where()}: ${describe(app.found)}`;
    if (path) {
      const cause = `${path} has the placeholder ${quote(PLACEHOLDER.exec(String(text))?.[0])}, so this is a template that has not been filled in`;
      throw new UserError({
        path: where,
        cause,
        fix: "Fill it in first, as with envsubst, or import from the cluster.",
      });
    }
    notes.push(
      `${where}: the preview will ${isError(found) ? "refuse this until it is mended" : "warn of this"}: ${formatProblem(found)}`,
    );
  }
  const difference = differenceOf(app, args);
  if (difference)
    notes.push(
      `${app.found.where()}: ${describe(app.found)}: the program gives it another ${difference}. Compare the two.`,
    );
  const variables = new Set(texts.flatMap(([, text]) => text.match(SURE_PLACEHOLDER) ?? []));
  if (variables.size > 0 && app.found.written)
    notes.push(
      `${app.found.where()}: ${listed([...variables])}: kept as text. If this is a template whose placeholders a shell or ko was to fill in, do that in the program.`,
    );
}

export function textsByPath(value: unknown, path: string): [path: string, text: string][] {
  if (typeof value === "string") return [[path, value]];
  const entries = Array.isArray(value) ? [...value.entries()] : Object.entries(isData(value) ? value : {});
  return entries.flatMap(([key, inner]) => textsByPath(inner, pathTo(path, key)));
}
