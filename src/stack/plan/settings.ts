// Reads a KnativeStack's args.
import { findKey } from "../../catalog/config/section";
import type { Part } from "../../catalog/types";
import type { Problem } from "../../core/problems";
import { readArgs } from "../../core/read-args";
import { CONFIG_SECTIONS, SWITCHED } from "../addons";
import { type Settings, stackShape } from "../args/shape";
import { sectionName } from "../model/spec";

/** Fields of the upstream custom resources, and the args that stand for them. */
const UPSTREAM_NAMES: Record<string, string> = {
  deployments: "workloads",
  "high-availability": "replicas",
  highAvailability: "replicas",
  podDisruptionBudgets: "disruptionBudgets",
  source: "sources",
};

const SHAPE = stackShape(SWITCHED.serving, SWITCHED.eventing);

export function readSettings(args: unknown, problems: Problem[]): Settings {
  return readArgs(SHAPE, args, problems, { otherNames: UPSTREAM_NAMES, spellerAt });
}

/** A config value stands two levels below `config`: under its section, and under its key. */
function spellerAt(path: string[]): ((value: unknown) => unknown) | undefined {
  const configAt = path.indexOf("config");
  if (configAt <= 0 || path.length !== configAt + 3) return undefined;
  return (value) => configValue(value, String(path[0]), path.slice(-2));
}

/** Writes what was plainly meant, such as `enabled` for a flag that is `true`. The shape turns the rest into text. */
function configValue(value: unknown, part: string, [section = "", name = ""]: string[]): unknown {
  if (value === null) return "";
  if (typeof value === "string" || !Object.hasOwn(CONFIG_SECTIONS, part)) return value;
  const [, key] = findKey(CONFIG_SECTIONS[part as Part].get(sectionName(section)), name) ?? [];
  return key?.kind.spell?.(value) ?? value;
}
