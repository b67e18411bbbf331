// Every Markdown page of the project, by its path from the root.
import { readdirSync } from "node:fs";
import { join } from "node:path";

const pagesIn = (folder: string): string[] =>
  readdirSync(join(__dirname, "..", folder), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".md") && !name.includes("node_modules"))
    .map((name) => join(folder, name));

export const PAGES = ["README.md", "CHANGELOG.md", ...["docs", "examples", "template"].flatMap(pagesIn)];
