// Turns the references between imported applications into variables, and puts each after those that it uses.
import { placesMarked } from "../../../apps/shared/destination";
import { APP_KINDS } from "../../../apps/kinds";
import { RESOURCE_CLASS } from "../../../apps/resource";
import { at, type Data, isData, mapValues, pick } from "../../../core/data";
import { mapAt } from "../../../core/marks";
import type { ObjectRef } from "../../../core/objects";
import { describe } from "../install";
import { Names } from "../names";
import { Code } from "../print";
import { camelCase, SecretArg } from "../secrets";
import type { Imported } from "./domains";
import { type App, keyOf } from "./read";

export interface Linked extends Imported {
  /** Its name in Pulumi. */
  resourceName: string;
  /** The name of its variable. Undefined where no other application refers to it. */
  variable?: string;
}

/**
 * The names that no variable may have: JavaScript's reserved words, and the names that the printed program uses itself.
 */
const TAKEN =
  /^(arguments|await|break|case|catch|class|config|const|continue|debugger|default|delete|do|else|enum|eval|export|exports|extends|false|finally|for|function|if|implements|import|in|instanceof|interface|knative|let|module|new|null|package|private|protected|public|pulumi|require|return|static|super|switch|this|throw|true|try|typeof|undefined|var|void|while|with|yield)$/;

export function linked(all: Imported[], notes: string[]): Linked[] {
  const byKey = new Map(
    all.map((each) => [keyOf({ ...each.app.kind, ...pick(each.app, ["name", "namespace"]) }), each]),
  );
  const variables = new Map<Imported, string>();
  const variableNames = new Names("");
  const done = new Map<Imported, Data>();
  const open = new Set<Imported>();

  const visit = (user: Imported): void => {
    if (done.has(user)) return;
    open.add(user);
    const variableFor = (ref: unknown): string | undefined => {
      const {
        apiVersion,
        kind,
        name,
        namespace = user.app.namespace,
        ...more
      } = (isData(ref) ? ref : {}) as unknown as ObjectRef;
      const isWhole = typeof apiVersion === "string" && Object.keys(more).length === 0;
      const target = isWhole ? byKey.get(keyOf({ apiVersion, kind, name, namespace })) : undefined;
      if (!target?.app.kind.addressable) return undefined;
      if (open.has(target)) {
        const cause = `${describe(user.app.found)} and ${describe(target.app.found)} lead to each other, so the first names the second as text`;
        return void notes.push(`${cause}. To create them anew, leave that out of the first update.`);
      }
      visit(target);
      if (!variables.has(target)) variables.set(target, newVariable(target.app, variableNames));
      return variables.get(target);
    };
    const args = withVariables(user, variableFor);
    open.delete(user);
    done.set(user, args);
  };
  all.forEach(visit);

  const names = new Map<string, Names>();
  return [...done].map(([each, args]) => {
    const { name, namespace, kind } = each.app;
    const ofClass = names.get(kind.className) ?? new Names("-");
    names.set(kind.className, ofClass);
    const qualifier = kind.className === RESOURCE_CLASS ? kind.kind.toLowerCase() : namespace;
    const resourceName = ofClass.take(ofClass.has(name) ? `${name}-${qualifier}` : name);
    return {
      app: each.app,
      resourceName,
      variable: variables.get(each),
      args: resourceName === name ? args : { name, ...args },
    };
  });
}

function withVariables({ app, args }: Imported, variableFor: (ref: unknown) => string | undefined): Data {
  const { shape, belongsTo } = app.kind;
  const asCode = (ref: unknown, ending = ""): Code | undefined => {
    const variable = variableFor(ref);
    return variable === undefined ? undefined : new Code(variable + ending);
  };
  let result: unknown = args;
  if (belongsTo) {
    const owner = APP_KINDS.find(({ className }) => className === belongsTo.className);
    const given = args[belongsTo.arg];
    const ref = typeof given === "string" ? { apiVersion: owner?.apiVersion, kind: owner?.kind, name: given } : given;
    const isBeside = (at(ref, "namespace") ?? app.namespace) === app.namespace;
    const code = isBeside && at(ref, "kind") === owner?.kind ? asCode(ref) : undefined;
    if (code) result = { ...args, [belongsTo.arg]: code, namespace: undefined };
  }
  const inCode = (value: unknown, goOn: (inner: unknown) => unknown): unknown =>
    value instanceof Code ? value : goOn(value);
  const asDestination = (value: unknown): unknown => {
    const only = isData(value) && Object.keys(value).length === 1 ? value : {};
    return asCode(only.ref) ?? only.uri ?? value;
  };
  for (const place of placesMarked(shape, "destination")) result = mapAt(result, place, asDestination, inCode);
  for (const place of placesMarked(shape, "reference"))
    result = mapAt(result, place, (ref) => (ref instanceof Code ? ref : (asCode(ref, ".ref") ?? ref)), inCode);
  const inRawSpec = (value: unknown, key = ""): unknown => {
    if (Array.isArray(value)) return value.map((entry) => inRawSpec(entry));
    if (!isData(value) || value instanceof SecretArg) return value;
    const variable = /^(ref|\w+Ref)$/.test(key) ? variableFor(value) : undefined;
    // Some of Knative's references have no namespace, which a whole `ref` would add.
    if (variable)
      return value.namespace ? new Code(`${variable}.ref`) : { ...value, name: new Code(`${variable}.name`) };
    return mapValues(value, inRawSpec);
  };
  return mapAt(result, ["spec"], inRawSpec) as Data;
}

function newVariable({ name, kind }: App, names: Names): string {
  const plain = camelCase([name]).replace(/^(?=\d|$)/, kind.kind.toLowerCase().replace(/\W/g, ""));
  return names.take(TAKEN.test(plain) || names.has(plain) ? camelCase([plain, kind.kind]) : plain);
}
