// Finds the fields that someone has edited on the cluster, and that a write of the planned object overwrites. It is pure.
//
// A write overwrites each field that it has, and a list such as `containers` as a whole. It also removes the fields that
// kubectl has added, as the provider first moves those to our field manager. What any other tool has added stays.
import { z } from "zod";
import { at, type Data, replacedAt } from "../../core/data";
import { differingFields, type Field, valueAt } from "../../core/fields";
import { isTakenOver, ourEntries, ownerOf } from "../../core/managed-fields";
import { describeObject, type ManagedFields, refOf } from "../../core/objects";
import { ANNOTATIONS } from "../../core/ownership";
import { problem, type Problem } from "../../core/problems";
import { pathTo } from "../../core/text";
import { hasUnknown, isUnknown } from "../../core/unknown";
import { withoutBinding } from "../pod/binding";
import type { AppObject } from "../shared/app";
import type { Kind } from "../shared/kind";
import type { Origins } from "../shared/origins";
import type { LiveApp } from "../shared/readiness";
import { isStoredIn, isZero, withNamespaces } from "../shared/stored";
import { controllersOf, editorsOf, type LastWrite, withoutToolKeys } from "./last-write";

export interface HandEdit {
  /** The arg that sets the field, such as `env.DEBUG`. For a companion, the field's path in the object. */
  name: string;
  /** The field manager that owns the field. Undefined where `managedFields` no longer tells who made the edit. */
  editor?: Pick<ManagedFields, "manager" | "time">;
  isRemoved: boolean;
  /** The user who last changed the spec, as Knative has noted. Undefined for a field outside the spec. */
  user?: string;
  /** Whether the planned object has a value in its place. A step overwrites only such an edit, as it moves no field. */
  isInWrite: boolean;
  /** Whether only a list around the field is known to be edited, so that the difference may be the program's own edit. */
  isInDoubt: boolean;
}

/** The words by which `summary` knows the warning of an update that overwrites the edit. */
export const OVERWRITTEN = "this update overwrites it";

/** A companion has none of this. */
interface Context {
  kind?: Kind;
  origins?: Origins;
  lastWrite?: LastWrite;
  /** Whether the object is deleted and made again, which no edit survives. */
  isReplaced?: boolean;
}

export function findHandEdits(object: AppObject, { kind, origins, lastWrite, isReplaced }: Context): HandEdit[] {
  const { live } = object;
  // What an object has before its adoption is not an edit of ours.
  if (!live?.metadata.annotations?.[ANNOTATIONS.owner] || isUnknown(object.spec)) return [];
  const editors = editorsOf(live);
  if (editors.length === 0 && !lastWrite) return [];

  const whole = { metadata: object.metadata, ...(object.body ?? { spec: object.spec }) };
  const now = comparable(live, object, kind);
  const planned = comparable(whole, object, kind);
  const written = lastWrite && comparable(lastWrite.content, object, kind);
  const isKnown = (field: Field): boolean =>
    lastWrite !== undefined && !ownerOf(lastWrite.editors, lastWrite.content, field);
  // Where it is not known what we last wrote, the plan stands in for that.
  const fields = [
    ...(written ? differingFields(written, now) : []).filter(isKnown),
    ...(editors.length > 0 ? differingFields(planned, now) : []).filter(
      (field) => !isKnown(field) && !hasUnknown(valueAt(whole, field)),
    ),
  ];

  const edits = fields.flatMap((field): HandEdit[] => {
    const value = valueAt(now, field);
    const wanted = valueAt(planned, field);
    if (isSame(wanted, value, field) || (isKnown(field) && isSame(valueAt(written, field), value, field))) return [];
    const writer = writerOf(field, live, editors, isKnown(field));
    if (!writer || kind?.handEdits?.ignores(field, live, isKnown(field) ? written : planned)) return [];
    const { editor, place } = writer;
    const isInWrite = valueAt(whole, place) !== undefined;
    if (!isInWrite && !(editor && (isReplaced || isTakenOver(live.metadata, editor)))) return [];
    return [
      {
        name: kind && origins ? argOf(field, kind, origins) : pathOf("", field),
        editor: editor && { manager: editor.manager, time: editor.time },
        user: field[0] === "spec" ? lastModifierOf(live) : undefined,
        isRemoved: valueAt(live, field) === undefined,
        isInWrite,
        isInDoubt: !isKnown(field) && place.length < field.length,
      },
    ];
  });
  return [...new Map(edits.map((edit) => [edit.name, edit])).values()];
}

/** The fields of a container that Serving's webhook fills in from its config, in any write of a Service. */
const FROM_CONFIG: Field = ["resources", "securityContext"];

/**
 * Who has edited a field, and the place that a write must have in order to overwrite the edit. Undefined where the field
 * differs for another reason. `hasChanged` says that the field is known to have had another value after our last write.
 */
function writerOf(
  field: Field,
  live: LiveApp,
  editors: ManagedFields[],
  hasChanged: boolean,
): { editor?: ManagedFields; place: Field } | undefined {
  const controllers = controllersOf(live);
  // Two managers share a field only if both have written the same value, so ours come first.
  const owner = ownerOf([...ourEntries(live.metadata), ...editors, ...controllers], live, field);
  if (owner && editors.includes(owner.entry)) return { editor: owner.entry, place: owner.place };
  if (!hasChanged) return undefined;
  // A SinkBinding that binds a workload comes to own its `containers`, with every edit that is in that list.
  const isInBoundList = owner && controllers.includes(owner.entry) && owner.place.at(-1) === "containers";
  if (isInBoundList) return field.some((step) => FROM_CONFIG.includes(step)) ? undefined : { place: owner.place };
  // Nobody owns a field that has been removed.
  return valueAt(live, field) === undefined ? { place: field } : undefined;
}

/** The labels, the annotations and the content of an object, without Knative's defaults and without what a SinkBinding adds. */
function comparable(object: object, { metadata: { name, namespace }, body }: AppObject, kind?: Kind): Data {
  const { metadata, spec = {} } = object as Partial<LiveApp>;
  const labels = withoutToolKeys(metadata?.labels);
  const annotations = withoutToolKeys(metadata?.annotations);
  const content = body
    ? Object.fromEntries(Object.keys(body).map((key) => [key, at(object, key)]))
    : { spec: withoutAdditions(spec) };
  return { metadata: { labels, annotations }, ...(withNamespaces(content, String(namespace)) as Data) };

  function withoutAdditions(given: Data): Data {
    const keys = kind?.podAt && [...kind.podAt, "template"];
    const unbound = keys ? (replacedAt(given, keys, withoutBinding(at(given, ...keys))) as Data) : given;
    const stored = { name, namespace, labels, annotations, spec: unbound };
    return kind?.withoutDefaults?.(stored, () => true).spec ?? unbound;
  }
}

/** Knative drops a value that is empty, and respells a quantity. */
function isSame(given: unknown, stored: unknown, field: Field): boolean {
  if (isZero(given) || isZero(stored)) return isZero(given) && isZero(stored);
  return isStoredIn(given, stored, field.join(".")) === true;
}

function lastModifierOf({ metadata: { annotations = {} } }: LiveApp): string | undefined {
  return Object.entries(annotations).find(([key]) => key.endsWith(".knative.dev/lastModifier"))?.[1];
}

/** A variable or a volume is named as a whole: `env.DEBUG`, and not `env.DEBUG.value`. */
function pathOf(base: string, field: Field): string {
  const entry = field.findIndex((step, index) => typeof step === "object" && !/ontainers$/.test(`${field[index - 1]}`));
  const steps = entry === -1 ? field : field.slice(0, entry + 1);
  return pathTo(base, ...steps.map((step) => (typeof step === "object" ? step.name : step)));
}

/** The args of every kind that runs a pod, each with the start of the fields that it sets in the pod's template. */
const POD_ARGS: [inTemplate: RegExp, arg: string][] = [
  [/^metadata\.labels/, "podLabels"],
  [/^metadata\.annotations/, "podAnnotations"],
  [/^spec\.securityContext/, "podSecurityContext"],
  [/^spec\.(volumes|containers\[0\]\.volumeMounts).*/, "mounts"],
  [/^spec\.containers\[0\]\.ports.*/, "port"],
  [/^spec\.containers\[0\]\.name/, "containerName"],
  [/^spec\.containers\[0\]\./, ""],
  [/^spec\.containers/, "sidecars"],
  [/^spec\./, ""],
];

/** `origins` knows only the args that the program has, and an edit often sets one that the program lacks. */
function argOf(field: Field, kind: Kind, origins: Origins): string {
  const path = pathOf("", field);
  const ofKind = kind.handEdits?.argOf(field);
  if (ofKind) return ofKind;
  const template = kind.podAt && `${pathTo("spec", ...kind.podAt, "template")}.`;
  if (!template || !path.startsWith(template))
    return origins.argAt(path).replace(/^metadata\.(?=labels|annotations)/, "");

  const inTemplate = path.slice(template.length);
  const [start, arg = ""] = POD_ARGS.find(([each]) => each.test(inTemplate)) ?? [];
  const name = start ? inTemplate.replace(start, arg) : "";
  const isArg = kind.shape instanceof z.ZodObject && String(/^\w*/.exec(name)) in kind.shape.shape;
  return isArg ? name : path;
}

/** No value is shown, as any may be a secret. */
export function describeHandEdit(object: AppObject, edit: HandEdit, isOverwritten: boolean): Problem {
  const { name, editor, user, isRemoved, isInDoubt } = edit;
  const described = describeObject(refOf(object));
  const isMain = object.child.role === "object";
  const what = isMain ? "this" : name;
  const when = editor?.time ? ` at ${editor.time}` : "";
  const who = editor?.manager ?? "someone";
  const edited = isInDoubt
    ? `${what} differs from the program, in a list of ${described} that ${who} changed${when}`
    : `${who} ${isRemoved ? `removed ${what} from` : `changed ${what} on`} ${described}${when}`;
  const cause = `${edited}, and ${isOverwritten ? OVERWRITTEN : "this update leaves it so"}`;
  const fix = [
    user && `Knative names ${user} as the last user who changed the spec.`,
    isInDoubt && "If the difference is your own edit of the program, nothing is lost.",
    !isOverwritten && `The next update that writes the ${object.kind} overwrites it. After a refresh, any update may.`,
    "To keep the edit, put it into the program.",
  ];
  return problem("hand-edit", { path: isMain ? name : object.path, cause, fix: fix.filter(Boolean).join("\n") });
}
