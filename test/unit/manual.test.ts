import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { blocksOf, GETTING_STARTED } from "../sandbox/manual";
import { CHECKOUT } from "../sandbox/project";

const pages = ["README.md", ...readdirSync(join(CHECKOUT, "docs")).map((name) => `docs/${name}`)];

const anchorsOf = (file) =>
  [...readFileSync(file, "utf8").matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

it("opens the README with the blocks that the tests of Getting started run", () => {
  const { install, program, deploy } = GETTING_STARTED;
  expect(blocksOf("README.md").slice(0, 3)).toEqual([install, program, deploy]);
});

it.each(pages)("has no broken link in %s", (page) => {
  const from = join(CHECKOUT, page);
  const links = [...readFileSync(from, "utf8").matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)];

  const broken = links.filter(([, path, anchor]) => {
    const file = path ? join(dirname(from), path) : from;
    return !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor));
  });

  expect(broken.map(([link]) => link)).toEqual([]);
});
