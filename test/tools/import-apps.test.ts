// What `import` prints for seeded manifests, held against what Knative stores for those manifests themselves.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import ts from "typescript";
import { expect, it } from "vitest";
import { planOf } from "../../src/cli/import/apps/typed";
import { importApps, statementsOf } from "../../src/cli/import/apps";
import { SecretArgs } from "../../src/cli/import/secrets";
import { objectsInText } from "../../src/cli/import/files";
import { Objects } from "../../src/cli/import/install";
import { asProgram } from "../../src/cli/import/print";
import { tidy } from "../../src/core/data";
import { ANNOTATIONS } from "../../src/core/ownership";
import { anyEventingManifest } from "../arbitrary-events";
import { ALL_FLAGS_ON, anyManifest } from "../arbitrary-services";
import { CHECKOUT } from "../sandbox/project";
import { recordOf } from "../unit/events/support";
import { scratch } from "../unit/support";
import { admit, eventingConfigWith } from "./admission";

const COUNT = 600;

const PARTS = [
  ["serving", anyManifest.map((each: any) => ({ ...each, kind: "Service" })), async () => ({ features: ALL_FLAGS_ON })],
  ["eventing", anyEventingManifest, () => eventingConfigWith({})],
] as const;

it.each(PARTS)(
  "prints for what %s admits a program that compiles, and that stores the same",
  async (part, arbitrary, configOf) => {
    const config = await configOf();
    const manifests = fc
      .sample(fc.noBias<any>(arbitrary), { seed: 25, numRuns: COUNT })
      .map(({ kind, annotations, spec }) => ({
        ...{ apiVersion: recordOf(kind).apiVersion, kind, spec },
        metadata: { name: "app", namespace: "shop", annotations },
      }));
    const verdicts = await admit(
      part,
      manifests.map((object) => ({ object, config })),
    );
    const imported = verdicts.flatMap(({ stored }, index) => {
      // Serving admits a reference to no resource, which Kubernetes then refuses.
      if (!stored || JSON.stringify(stored).includes('"resource":""')) return [];
      const notes: string[] = [];
      const [each] = importApps(new Objects(objectsInText(JSON.stringify(manifests[index]), "in", [])), notes);
      return notes.some((note) => /will refuse|gives it another/.test(note))
        ? []
        : { ...each, stored, manifest: manifests[index] };
    });
    const again = await admit(
      part,
      imported
        .map(({ app, args }) => ({ object: planOf(app, args).main, config }))
        .map(({ object: { apiVersion, kind, metadata, spec } }) => ({
          object: { apiVersion, kind, metadata, spec },
          config,
        })),
    );

    expect(imported.length).toBeGreaterThan(COUNT / 5);
    imported.forEach(({ stored, args, manifest }, index) => {
      // Each write of a Service notes its traffic.
      delete again[index].stored?.metadata.annotations?.[ANNOTATIONS.traffic];
      // The API server fills in a port's protocol.
      const content = (object) =>
        tidy(
          JSON.parse(
            JSON.stringify([object?.metadata.annotations ?? {}, object?.spec]).replaceAll(',"protocol":"TCP"', ""),
          ),
        );
      expect.soft(content(again[index].stored), JSON.stringify({ args, manifest })).toEqual(content(stored));
    });

    const file = join(scratch(), "index.ts");
    writeFileSync(
      file,
      asProgram(
        undefined,
        imported.flatMap((each) => statementsOf([each], false, new SecretArgs(), [])),
        true,
      ),
    );
    const paths = {
      "knative-stack": [join(CHECKOUT, "dist")],
      "@pulumi/*": [join(CHECKOUT, "node_modules/@pulumi/*")],
    };
    const program = ts.createProgram([file], {
      strict: true,
      skipLibCheck: true,
      paths,
      types: [],
      target: ts.ScriptTarget.ES2022,
      module: ts.ModuleKind.CommonJS,
    });
    expect(
      ts
        .getPreEmitDiagnostics(program)
        .map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, " "))
        .slice(0, 10),
    ).toEqual([]);
  },
);
