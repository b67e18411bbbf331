// The applications as tables for people.
import { describeObject, idOf } from "../../core/objects";
import { counted } from "../../core/text";
import { describePlace } from "../flow/routes";
import { coloured, harmless, table } from "../output";
import type { ApplicationStatus, Selection } from "./applications";
import type { RevisionStatus } from "./revisions";

const REVISION_COLUMNS = ["TRAFFIC", "TAGS", "IMAGE", "DIGEST", "PODS", "READY", "VERDICT"];

const SECONDS_IN = { d: 86_400, h: 3_600, m: 60 };

/** Where one `namespace` was asked for, the names in the tables leave it out. */
export function applicationBlocks(all: ApplicationStatus[], { namespace, only }: Selection): string[] {
  const nameOf = (each: ApplicationStatus): string => (namespace ? each.name : idOf(each));
  const revisions = all.flatMap((service) =>
    (service.revisions ?? []).map((each) => [nameOf(service), each.name, ...cellsOf(each)]),
  );
  const routes = all
    .flatMap((each) => each.routes)
    .map(({ from, to, via, role, filter }) => [
      describePlace(from, namespace),
      describePlace(to, namespace),
      `${role} of ${describePlace(via, via.namespace)}`,
      filter,
    ]);
  const lines = (field: "warnings" | "problems"): string[][] =>
    all.flatMap((each) => each[field].map((line) => [describePlace(each, namespace), line]));
  return [
    table(
      ["KIND", "NAME", "READY", "URL"],
      all.map((each) => [each.kind, nameOf(each), yesOrNo(each.ready), each.url]),
    ),
    ...(only ? revisionsInFull(all[0]?.revisions) : [table(["SERVICE", "REVISION", ...REVISION_COLUMNS], revisions)]),
    table(["EVENTS FROM", "TO", "AS", "FILTER"], routes),
    table(["APPLICATION", "WARNING"], lines("warnings")),
    table(["APPLICATION", "PROBLEM"], lines("problems")),
  ];
}

function revisionsInFull(revisions: RevisionStatus[] = []): string[] {
  const rows = revisions.map((each) => [each.name, ageOf(each.createdAt), ...cellsOf(each), each.release?.reason]);
  return [
    table(["REVISION", "AGE", ...REVISION_COLUMNS, "REASON"], rows),
    table(
      ["REVISION", "WHY IT CANNOT START"],
      revisions.flatMap(({ name, cannotStart }) => (cannotStart ? [[name, cannotStart]] : [])),
    ),
  ];
}

/** A digest is cut to twelve digits, as Docker does. `-o json` has all of it. */
function cellsOf(revision: RevisionStatus): (string | undefined)[] {
  const { percent, tags, image, imageDigest, pods, ready, cannotStart, release } = revision;
  const digest = /@\w+:(\w{12})/.exec(imageDigest ?? "")?.[1];
  return [
    `${percent}%`,
    Object.keys(tags).join(", "),
    digest ? image?.replace(/@.*/, "") : image,
    digest,
    `${pods.ready}/${pods.wanted}`,
    yesOrNo(ready && !cannotStart),
    release?.verdict,
  ];
}

/** Such as `90s`, `5m` or `12d`. The next unit begins at two of it. */
function ageOf(time: string | undefined): string | undefined {
  if (!time) return undefined;
  const seconds = Math.max(0, (Date.now() - Date.parse(time)) / 1000);
  const [unit, length] = Object.entries(SECONDS_IN).find(([, each]) => seconds >= 2 * each) ?? ["s", 1];
  return `${Math.floor(seconds / length)}${unit}`;
}

export function applicationsConclusion(all: ApplicationStatus[], { namespace, only }: Selection): string {
  const where = namespace ? ` in ${namespace}` : "";
  const [first] = all;
  if (!first) return only ? "" : `There is no application${where}.`;
  const unready = all.filter(({ ready }) => !ready).length;
  const subject = harmless(only ? describeObject(first) : counted(all.length, "application") + where);
  if (unready === 0) return coloured("green", `Ready: ${subject}.`);
  return coloured("red", `Not ready: ${only ? "" : `${unready} of `}${subject}.`);
}

export function yesOrNo(ready: boolean): string {
  return ready ? "yes" : "no";
}
