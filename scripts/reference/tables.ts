// The pages of the reference that come from tables in the source.
import type { Command } from "commander";
import { EXIT_CODES } from "../../src/cli/exit-codes";
import { declareCommands } from "../../src/cli/main";
import { APP_CHECKS, type Check, type CheckId, CLUSTER_CHECKS, PLAN_CHECKS } from "../../src/core/checks";
import { ENVIRONMENT } from "../../src/core/environment";
import { LIMITS } from "../../src/core/limits";
import { listed } from "../../src/core/text";
import { ANY_KEY } from "../../src/stack/model/start-settings";
import { START_SETTINGS } from "../../src/stack/plan/render/start-settings";
import { ADVICE } from "./check-advice";

const code = (text: string): string => `\`${text}\``;

function table(header: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [header, header.map(() => "-"), ...rows].map(line).join("\n");
}

export function checks(): string[] {
  const groups: Record<string, Record<string, Check>> = {
    "Checks that need no cluster": PLAN_CHECKS,
    "Checks against the cluster and Pulumi's state": CLUSTER_CHECKS,
    "Checks that only applications have": APP_CHECKS,
  };
  return Object.entries(groups).flatMap(([title, all]) => [
    `## ${title}`,
    table(
      ["Id", "Level", "What it finds", "What would happen", "What to do"],
      Object.entries(all).map(([id, { level, about, under }]) => [
        code(id),
        `${level}${under?.["foreign-operator"] ? " ‡" : ""}`,
        about,
        ...ADVICE[id as CheckId],
      ]),
    ),
  ]);
}

export function commands(): string[] {
  const program = declareCommands(() => undefined);
  const codes = Object.values(EXIT_CODES).map((each) => [String(each.code), each.meaning]);
  return [
    table(["Exit code", "Meaning"], codes),
    ...program.commands.flatMap((each) => [`## ${each.name()}`, helpOf(each)]),
  ];
}

function helpOf(command: Command): string {
  let text = "";
  command
    .configureHelp({ helpWidth: 120 })
    .configureOutput({ writeOut: (part) => (text += part) })
    .outputHelp();
  return `\`\`\`text\n${text.trim()}\n\`\`\``;
}

export function limits(): string[] {
  const size = (bytes: number): string =>
    bytes % 2 ** 20 === 0 ? `${bytes / 2 ** 20} MiB` : bytes % 1024 === 0 ? `${bytes / 1024} KiB` : `${bytes / 1e6} MB`;
  return [
    table(
      ["What", "Limit", "Why"],
      Object.values(LIMITS).map(({ what, bytes, why }) => [what, size(bytes), why]),
    ),
  ];
}

export function environment(): string[] {
  return [
    table(
      ["Variable", "Meaning"],
      Object.entries(ENVIRONMENT).map(([name, meaning]) => [code(name), meaning]),
    ),
  ];
}

export function startSettings(): string[] {
  const rows = START_SETTINGS.map(({ section, keys, readers, except = [], from }) => [
    `${code(section)}${from ? `, from 1.${from}` : ""}`,
    keys === ANY_KEY ? "All" : code(keys.source.replace(/^\^|\$$/g, "")),
    readers
      ? listed(readers.map(code))
      : `All of Knative's Go programs${except.length > 0 ? ` but ${listed(except.map(code))}` : ""}`,
  ]);
  return [table(["Section", "Keys, as a regular expression", "Workloads that restart"], rows)];
}
