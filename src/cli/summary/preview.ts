// Reads the output of `pulumi preview --json`.
import { z } from "zod";
import { type Data, isData, mapValues } from "../../core/data";
import { parseUrn } from "../../core/ownership";
import { UserError } from "../../core/problems";
import { pathTo } from "../../core/text";

/** What the engine writes in the place of a secret. */
export const SECRET = "[secret]";
/** A secret that the provider found to differ from the one before. */
export const NEW_SECRET = "[new secret]";
/** What the engine writes in the place of a value that only the update will tell. */
export const COMPUTED = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";

/** Marks a secret's envelope, whether that holds ciphertext or plain text. */
const SIGNATURE_KEY = "4dabf18193072939515e22adb298388d";

/** The deepest of the Operator's CRDs has about 25 levels. */
const MAX_DEPTH = 100;

/** To `forget` is to drop a retained resource from Pulumi's state, which leaves the object as it is. */
export const ACTIONS = ["create", "import", "update", "replace", "delete", "forget"] as const;
export type Action = (typeof ACTIONS)[number];

/** The engine's operations that change something, with the action that each stands for. */
const OPERATIONS = new Map<string, Action>([
  ["create", "create"],
  ["import", "import"],
  ["update", "update"],
  ["replace", "replace"],
  ["create-replacement", "replace"],
  ["import-replacement", "replace"],
  ["delete-replaced", "replace"],
  ["delete", "delete"],
]);

const state = z.object({
  parent: z.string().optional(),
  retainOnDelete: z.boolean().optional(),
  ignoreChanges: z.array(z.string()).optional(),
  inputs: z.record(z.string(), z.unknown()).optional(),
});
const step = z.object({
  op: z.string(),
  urn: z.string(),
  oldState: state.optional(),
  newState: state.optional(),
  detailedDiff: z.record(z.string(), z.unknown()).nullish(),
});
const diagnostic = z.object({ urn: z.string().optional(), message: z.string().default(""), severity: z.string() });
const digest = z.object({
  steps: z.array(step).optional(),
  diagnostics: z.array(diagnostic).optional(),
  changeSummary: z.record(z.string(), z.number()).optional(),
});

export type Diagnostic = z.infer<typeof diagnostic>;

export interface Change {
  action: Action;
  type: string;
  name: string;
  /** The parent's URN. */
  parent: string;
  /** Whether Pulumi leaves the object on the cluster when it is done with the resource. */
  retained: boolean;
  /** The paths that the update leaves as they are on the cluster, whatever the inputs have there. */
  ignored?: string[];
  /** The inputs, with every secret masked. Empty on the side where the resource does not exist. */
  before: Data;
  after: Data;
}

export interface Preview {
  changes: Change[];
  /** Knative's objects that stay as they are, where the preview ran with `--show-sames`. Each has the action `update`. */
  unchanged: Change[];
  diagnostics: Diagnostic[];
  failed: boolean;
}

/**
 * `source` names the input in errors. No error quotes the input, which may be the wrong file, and full of credentials.
 */
export function parsePreview(text: string, source: string): Preview {
  const refuse = (cause: string): never => {
    throw new UserError({
      path: source,
      cause,
      fix: 'Pass the standard output of "pulumi preview --json", and only that.',
    });
  };
  if (text.trim() === "") refuse("is empty, as when Pulumi fails before it starts the preview");
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    refuse("is not one JSON document");
  }
  if (isDeeperThan(json, MAX_DEPTH)) refuse(`is nested more than ${MAX_DEPTH} levels deep`);
  const { data, error } = digest.safeParse(json);
  if (!data)
    return refuse(
      `is not a preview: ${pathTo("", ...(error.issues[0]?.path.slice(0, 3) ?? [])) || "it"} has the wrong form`,
    );
  const { steps = [], diagnostics = [], changeSummary } = data;
  if (steps.length + diagnostics.length === 0 && !changeSummary) refuse("is not a preview: it has no steps");

  // A replacement may come as three steps, and a refresh comes before the step that counts.
  const changes = new Map<string, Change>();
  for (const each of steps) {
    const action = OPERATIONS.get(each.op);
    if (action && changes.get(each.urn)?.action !== "replace") changes.set(each.urn, changeOf(each, action));
  }
  const failed = !changeSummary || diagnostics.some(({ severity }) => severity === "error");
  const unchanged = steps
    .filter(({ op, urn }) => op === "same" && urn.includes(".knative.dev/"))
    .map((each) => changeOf({ ...each, oldState: each.newState }, "update"));
  return { changes: [...changes.values()], unchanged, diagnostics, failed };
}

function isDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => isDeeperThan(inner, levels - 1));
}

function changeOf({ urn, oldState, newState, detailedDiff }: z.infer<typeof step>, action: Action): Change {
  const { type, name } = parseUrn(urn);
  const retained = (oldState ?? newState)?.retainOnDelete === true;
  const after = mapValues(newState?.inputs, masked);
  for (const path of Object.keys(detailedDiff ?? {})) markNewSecret(after, keysOf(path));
  return {
    action: action === "delete" && retained ? "forget" : action,
    type,
    name,
    parent: (newState ?? oldState)?.parent ?? "",
    retained,
    ignored: newState?.ignoreChanges,
    before: mapValues(oldState?.inputs, masked),
    after,
  };
}

function masked(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(masked);
  if (!isData(value)) return value;
  return SIGNATURE_KEY in value ? SECRET : mapValues(value, masked);
}

/** The keys of one of the engine's paths, such as `spec.workloads[0].labels["a.b"]`. */
function keysOf(path: string): string[] {
  return [...path.matchAll(/\["((?:[^"\\]|\\.)*)"\]|[^.[\]]+/g)].map(
    ([whole, quoted]) => quoted?.replace(/\\(.)/g, "$1") ?? whole,
  );
}

/**
 * Two masked secrets look alike, so the engine's diff tells which changed. Its path is followed only as far as the
 * secret.
 */
function markNewSecret(parent: unknown, [key, ...rest]: string[]): void {
  if (key === undefined || typeof parent !== "object" || parent === null || !Object.hasOwn(parent, key)) return;
  const fields = parent as Data;
  if (fields[key] === SECRET) fields[key] = NEW_SECRET;
  else markNewSecret(fields[key], rest);
}

export function isSecret(value: unknown): boolean {
  return value === SECRET || value === NEW_SECRET;
}

/** Whether a secret or a computed value stands in for a value, or for a whole entry of a list. */
export function isHidden(value: unknown): boolean {
  return [value].flat().some((each) => isSecret(each) || each === COMPUTED);
}

/**
 * The value at a path. Where an object on the way is a secret or is computed, it gives the engine's text for that
 * object.
 */
export function at(value: unknown, ...keys: string[]): unknown {
  return keys.reduce(
    (inner, key) => (isData(inner) ? inner[key] : typeof inner === "string" ? inner : undefined),
    value,
  );
}

/** Whether a value is `mark`, or has it anywhere inside. `mark` is `SECRET`, `NEW_SECRET` or `COMPUTED`. */
export function holds(value: unknown, mark: string): boolean {
  return JSON.stringify(value ?? null).includes(mark);
}
