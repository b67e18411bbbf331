import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { PAGES } from "../pages";
import { blocksOf } from "../sandbox/manual";
import { CHECKOUT } from "../sandbox/project";

const anchorsOf = (file) =>
  [...readFileSync(file, "utf8").matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

it("has CI run the README's demo and each of its test commands", () => {
  const commands = blocksOf("README.md")
    .map(({ code }) => code)
    .join("")
    .match(/^npm (run )?(test|demo)\S*/gm)!;
  const script = readFileSync(join(CHECKOUT, ".ci/run"), "utf8");

  expect(commands).toHaveLength(6);
  for (const command of commands) expect(script).toContain(`${command}\n`);
});

it.each(PAGES)("has no broken link in %s", (page) => {
  const from = join(CHECKOUT, page);
  const links = [...readFileSync(from, "utf8").matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)];

  const broken = links.filter(([, path, anchor]) => {
    const file = path ? join(dirname(from), path) : from;
    return !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor));
  });

  expect(broken.map(([link]) => link)).toEqual([]);
});
