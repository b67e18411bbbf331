// @vitest-environment jsdom
// Mermaid's own parser reads our diagrams, and must find in them only what we drew.
import fc from "fast-check";
import mermaid from "mermaid";
import { expect, it } from "vitest";
import { diagramOf } from "../../../src/cli/flow/diagram";

const HOSTILE = [
  ...[
    '"]',
    '"|',
    "`",
    "```",
    "\n",
    "\r",
    "%%{init: {}}%%",
    "%%",
    "<img src=x>",
    "#35;",
    "&amp;",
    ";",
    "-->",
    "\\",
    "$$a$$",
    "fa:fa-ban",
  ],
  ...[
    "end",
    "click n0 call a()",
    " direction TB",
    "style n0 fill:#f00;",
    "classDef",
    "@{ shape: a }",
    "**a**",
    "_a_",
    "1. ",
    "- ",
    "\u202e",
    "é",
    "😀",
    "a",
    " ",
  ],
];
const text = fc.array(fc.constantFrom(...HOSTILE), { maxLength: 4 }).map((parts) => parts.join(""));

it("has two nodes and one link for a route, whatever its names", async () => {
  const mark = fc.constantFrom(undefined, "added", "removed", "changed");
  const property = fc.asyncProperty(text, text, text, text, mark, async (kind, name, namespace, filter, mark: any) => {
    const route = {
      from: { kind, name, namespace },
      to: { kind: "Sink", name },
      via: { kind, name: filter },
      role: "reply",
      filter,
      mark,
    };
    const diagram = diagramOf([route]);

    await mermaid.parse(diagram);
    const { db }: any = await mermaid.mermaidAPI.getDiagramFromText(diagram);
    expect([[...db.getVertices().keys()], db.getEdges().length, db.getDirection()]).toEqual([["n0", "n1"], 1, "LR"]);
    expect(diagram).not.toMatch(/[`<$@*\\]|%%/);
  });
  await fc.assert(property, { seed: 26, numRuns: 150 });
});

it("is accepted without any route", async () => {
  expect(await mermaid.parse(diagramOf([]))).toMatchObject({ diagramType: "flowchart-v2" });
});
