// Step 1: from the args to settings. It is pure, and takes the stand-in for each value that is not known yet.
import { readWaivers } from "../../core/judge";
import type { Problem } from "../../core/problems";
import { readArgs } from "../../core/read-args";
import type { ParsedApp } from "../shared/app";
import type { Kind } from "../shared/kind";

export function parse(kind: Kind, args: unknown, environmentWaivers: string[] = []): ParsedApp {
  const problems: Problem[] = [];
  const settings = readArgs(kind.shape, args, problems);
  const waivers = readWaivers(settings.skipChecks, environmentWaivers, problems);
  return { settings, problems, waivers };
}
