// The code blocks of the manual, so that tests run what a reader would paste.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { CHECKOUT } from "./project";

export function blocksOf(page: string): string[] {
  const text = readFileSync(join(CHECKOUT, page), "utf8");
  return [...text.matchAll(/^```(?:sh|ts)\n([^]*?)^```/gm)].map(([, code]) => code);
}

const [, install, program, deploy, remove, mistake, , look] = blocksOf("README.md");
export const README = { install, program, deploy, remove, mistake, look };
