// What Serving's webhook refuses in a Service's `traffic`.
import { labelsFlaw } from "../../../catalog/config/kubernetes";
import { type Problem, problem, type Problems } from "../../../core/problems";
import { pathTo, quote } from "../../../core/text";
import { isUnknown } from "../../../core/unknown";
import { checkRange, isSet, known } from "../../shared/field-checks";
import type { TrafficTarget } from "../../shared/specs";
import type { ServiceSettings } from "../args";
import { hostLabel } from "../release/args";

const PATH = "spec.traffic";

function refuse(path: string, cause: string, fix: string): Problem {
  return problem("traffic-split", { path, cause, fix });
}

function namesNoRevision(path: string): Problem {
  return refuse(path, "this names no revision", "Set either latest: true, or the name of a revision.");
}

/**
 * Refuses a target in the arg `traffic` that has neither `latest` nor `revision`. Serving would send its share to the latest
 * revision, but in a program it is more likely that the name of a revision turned out undefined.
 */
export function checkTargetsNamed({ traffic }: ServiceSettings): Problem[] {
  return known(traffic, "traffic").flatMap(([{ latest, revision }, path]) =>
    latest === undefined && !revision ? namesNoRevision(path) : [],
  );
}

export function* checkTraffic(traffic: TrafficTarget[] = []): Problems {
  const targets = known(traffic, PATH);
  for (const [index, [{ latestRevision, revisionName, percent, tag }, path]] of targets.entries()) {
    if (latestRevision === false && !revisionName) yield namesNoRevision(path);
    if (latestRevision === true && isSet(revisionName))
      yield refuse(
        path,
        "this names both the latest revision and another",
        "Set either latest: true, or the name of a revision.",
      );
    if (isSet(revisionName) && labelsFlaw({ [revisionName]: "" }))
      yield refuse(
        pathTo(path, "revisionName"),
        `no revision can be called ${quote(revisionName)}`,
        "Use a name such as hello-00001.",
      );
    yield* checkRange(percent, pathTo(path, "percent"), 0, 100, refuse);
    if (!isSet(tag)) continue;
    const [issue] = hostLabel.safeParse(tag).error?.issues ?? [];
    if (issue) yield refuse(pathTo(path, "tag"), `${quote(tag)} cannot be a tag`, `Use ${issue.message}.`);
    if (targets.slice(0, index).some(([other]) => other.tag === tag))
      yield refuse(pathTo(path, "tag"), `an earlier target has the tag ${quote(tag)} too`, "Use each tag once.");
  }
  if (traffic.length === 0 || traffic.some((target) => isUnknown(target) || isUnknown(target.percent))) return;
  const total = traffic.reduce((sum, { percent = 0 }) => sum + Number(percent), 0);
  if (total !== 100) yield refuse(PATH, `the shares add up to ${total} percent`, "Make them add up to 100.");
}
