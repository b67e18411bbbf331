// Step 1: from the args to settings. It is pure, and takes the stand-in for each value that is not known yet.
import type { CheckId } from "../../core/checks";
import { at } from "../../core/data";
import { isWaived, readWaivers } from "../../core/judge";
import type { Problem } from "../../core/problems";
import { readArgs } from "../../core/read-args";
import type { ParsedApp } from "../shared/app";
import type { Kind } from "../shared/kind";

/** The args that reach Knative as they are: any field of a `delivery`, and the args whose choices are Knative's. */
const NEW_FIELD = /(^|\.)delivery\.\w+$/;
const NEW_CHOICE = /(^|\.)delivery\.\w+$|^(mode|contentMode|initialOffset|ordering|scale\.(metric|algorithm))$/;

export function parse(kind: Kind, args: unknown, environmentWaivers: string[] = []): ParsedApp {
  const problems: Problem[] = [];
  const given = [at(args, "skipChecks"), environmentWaivers].flat().map(String);
  // A waiver of `unknown-arg` has the arg ignored.
  const passesOn = (id: CheckId, path: string): boolean =>
    (id === "unknown-arg" ? NEW_FIELD : NEW_CHOICE).test(path) && !isWaived(given, id, path, path.split(".").at(-1));
  const settings = readArgs(kind.shape, args, problems, { passesOn });
  const waivers = readWaivers(settings.skipChecks, environmentWaivers, problems);
  return { settings, problems, waivers };
}
