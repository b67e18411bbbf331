// @vitest-environment jsdom
import { readFileSync } from "node:fs";
import { join } from "node:path";
import mermaid from "mermaid";
import { expect, it } from "vitest";
import { PAGES } from "../pages";

const pictures = PAGES.flatMap((page) =>
  [...readFileSync(join(__dirname, "../..", page), "utf8").matchAll(/^```mermaid\n([^]*?)^```/gm)].map(([, code]) => [
    page,
    code,
  ]),
);

it.each(pictures)("has a picture in %s that Mermaid can read", async (_, code) => {
  expect(await mermaid.parse(code)).toHaveProperty("diagramType");
});
