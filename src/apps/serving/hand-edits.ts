// What is particular to a Service among the edits that people make on the cluster.
import { at } from "../../core/data";
import { type Field, valueAt } from "../../core/fields";
import { keysOf } from "../../core/shapes";
import type { Kind } from "../shared/kind";
import { HTTP_PROTOCOL, PROGRESS_DEADLINE, ROLLOUT_DURATION, VISIBILITY_LABEL } from "./render";
import { AUTOSCALING, SCALE_ANNOTATIONS } from "./scale";
import { spellingsOf } from "./validation/annotations";

/** Where `kn` has replaced an image's tag by its digest, this annotation of the template has the image as it was given. */
const USER_IMAGE = "client.knative.dev/user-image";

/** The labels and annotations that have an arg of their own. */
const ARGS: [key: string, arg: string][] = [
  [VISIBILITY_LABEL, "visibility"],
  [HTTP_PROTOCOL, "redirectHttp"],
  [ROLLOUT_DURATION, "rolloutSeconds"],
  [PROGRESS_DEADLINE, "progressDeadlineSeconds"],
  ...keysOf(SCALE_ANNOTATIONS).map((arg): [string, string] => [
    `${AUTOSCALING}/${SCALE_ANNOTATIONS[arg]}`,
    `scale.${arg}`,
  ]),
];

export const SERVICE_HAND_EDITS: Kind["handEdits"] = {
  // Traffic that a person has set is held, and not overwritten.
  ignores: (field, live, asWritten) => field[1] === "traffic" || isPinnedByKn(field, live, asWritten),
  argOf: (field) => ARGS.find(([key]) => spellingsOf(key).includes(String(field.at(-1))))?.[1],
};

/** `kn service update` pins the image by itself, whatever it is asked to change. */
function isPinnedByKn(field: Field, live: object, asWritten: unknown): boolean {
  const isPinned = field.at(-1) === "image" && String(valueAt(live, field)).includes("@sha256:");
  const given = at(live, "spec", "template", "metadata", "annotations", USER_IMAGE);
  return isPinned && given !== undefined && given === valueAt(asWritten, field);
}
