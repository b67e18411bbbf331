// The applications as tables for people.
import { idOf } from "../../core/objects";
import { counted } from "../../core/text";
import { describePlace } from "../flow/routes";
import { coloured, table } from "../output";
import type { ApplicationStatus } from "./applications";

/** Where one `namespace` was asked for, the names in the tables leave it out. */
export function applicationBlocks(all: ApplicationStatus[], namespace: string | undefined): string[] {
  const nameOf = (each: ApplicationStatus): string => (namespace ? each.name : idOf(each));
  const revisions = all.flatMap((service) =>
    (service.revisions ?? []).map(({ name, percent, tags, image, pods, ready }) => [
      nameOf(service),
      name,
      `${percent}%`,
      Object.keys(tags).join(", "),
      image,
      `${pods.ready}/${pods.wanted}`,
      yesOrNo(ready),
    ]),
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
    table(["SERVICE", "REVISION", "TRAFFIC", "TAGS", "IMAGE", "PODS", "READY"], revisions),
    table(["EVENTS FROM", "TO", "AS", "FILTER"], routes),
    table(["APPLICATION", "WARNING"], lines("warnings")),
    table(["APPLICATION", "PROBLEM"], lines("problems")),
  ];
}

export function applicationsConclusion(all: ApplicationStatus[], namespace: string | undefined): string {
  const where = namespace ? ` in ${namespace}` : "";
  const unready = all.filter(({ ready }) => !ready).length;
  if (all.length === 0) return `There is no application${where}.`;
  const count = counted(all.length, "application") + where;
  return unready > 0 ? coloured("red", `Not ready: ${unready} of ${count}.`) : coloured("green", `Ready: ${count}.`);
}

export function yesOrNo(ready: boolean): string {
  return ready ? "yes" : "no";
}
