// What an editor offers, from TypeScript's own language service.
import { join } from "node:path";
import ts from "typescript";
import { expect, it } from "vitest";

const FILE = join(__dirname, "program.ts");
const PROGRAM = `
import type * as pulumi from "@pulumi/pulumi";
import type { KnativeService } from "../../src/apps/components/service";
import type { Step } from "../../src/apps/eventing/sequence";
import type { Destination } from "../../src/apps/shared/destination";
import type { AppArgs } from "../../src/apps/shared/args";
import type { KnativeStack } from "../../src/stack/install/stack";
import type { ComponentArgs } from "../../src/stack/args/part";
import type { KnativeStackArgs } from "../../src/stack/args/stack";
import type { WorkloadArgs } from "../../src/stack/args/workload";

export const args: KnativeStackArgs = {
  operator: { workloads: { /*operator*/ } },
  serving: {
    workloads: { /*workloads*/ mine: { replicas: 2 }, webhook: { /*fields*/ } },
    config: { /*sections*/ mine: { a: 1 }, "config-gc": { /*keys*/ }, autoscaler: { "stable-window": "90s", mine: [] } },
  },
  eventing: { workloads: { /*eventing*/ }, config: { "kafka-broker-config": { /*kafka*/ } } },
};

interface Keys { a: string }
declare const maps: { workloads: Record<string, WorkloadArgs>; config: pulumi.Output<Record<string, Record<string, string>>> };
declare const [shared, keys]: [ComponentArgs, Keys];
export const older: KnativeStackArgs[] = [{ serving: maps, eventing: shared }, { serving: { config: { gc: keys } } }];
export const read: [ComponentArgs | undefined, Record<string, WorkloadArgs> | undefined] = [args.serving, args.serving?.workloads];
export const each: WorkloadArgs[] = Object.values(args.serving?.workloads ?? {});
// @ts-expect-error A workload of any name is still checked.
export const wrong: KnativeStackArgs = { serving: { workloads: { mine: { replica: 2 } } } };

declare const waivers: string[];
export const ofStack: KnativeStackArgs[] = [{ skipChecks: ["/*stack*/", "in-use:shop"] }, { skipChecks: waivers }];
export const ofApp: AppArgs[] = [{ skipChecks: ["/*app*/", "in-use:shop"] }, { skipChecks: [...waivers, "renamed"] }];
export const texts: string[] | undefined = args.skipChecks;
// @ts-expect-error A waiver is a text.
export const notText: AppArgs = { skipChecks: [1] };

declare const web: KnativeService;
export const withPath: Destination = { ref: web, uri: "/orders" };
export const withRetries: Step = { ref: web, delivery: { retry: 3 } };
// @ts-expect-error A stack takes no events.
export const toStack: Destination = { ref: {} as KnativeStack, uri: "/orders" };

declare const stack: KnativeStack;
export const address = stack.ingressIp.apply((ip) => ip ?? stack.ingressHostname);
// @ts-expect-error A load balancer may have no IP address.
export const ip: pulumi.Input<string> = stack.ingressIp;
`;

const service = ts.createLanguageService({
  ...ts.sys,
  useCaseSensitiveFileNames: () => true,
  getScriptFileNames: () => [FILE],
  getScriptVersion: () => "1",
  getScriptSnapshot: (name) => ts.ScriptSnapshot.fromString(name === FILE ? PROGRAM : (ts.sys.readFile(name) ?? "")),
  getCompilationSettings: () => ({
    strict: true,
    module: ts.ModuleKind.Node16,
    target: ts.ScriptTarget.ES2022,
    types: [],
  }),
  getDefaultLibFileName: ts.getDefaultLibFilePath,
});

it.each([
  ["operator", "operator-webhook", "activator"],
  ["workloads", "activator", "imc-dispatcher"],
  ["fields", "replicas", "activator"],
  ["eventing", "imc-dispatcher", "activator"],
  ["sections", "kourier", "br-defaults"],
  ["keys", "min-non-active-revisions", "max-scale"],
  ["kafka", "auth.secret.ref.name", "max-scale"],
  ["stack", "kubernetes-version", "activator"],
  ["app", "feature-flag", "activator"],
])("completes at %s with %s, and not %s", (marker, offered, absent) => {
  const { entries } = service.getCompletionsAtPosition(FILE, PROGRAM.indexOf(`/*${marker}*/`), {})!;

  const names = entries.map(({ name }) => name.replaceAll('"', ""));
  expect(names).toContain(offered);
  expect(names).not.toContain(absent);
});

it("shows a key's meaning, kind and default on hover", () => {
  const { documentation, tags } = service.getQuickInfoAtPosition(FILE, PROGRAM.indexOf("stable-window"))!;

  expect(ts.displayPartsToString(documentation)).toMatch(/load is averaged\.\s+Takes a duration.* at least 6s/);
  expect(tags!.map(({ name, text }) => [name, ts.displayPartsToString(text)])).toEqual([["default", '"60s"']]);
});

it("types each output of the stack as one that can be undefined", () => {
  const program = service.getProgram()!;
  const checker = program.getTypeChecker();
  const stack = checker.resolveName("stack", program.getSourceFile(FILE), ts.SymbolFlags.Variable, false)!;

  const outputs = checker
    .getTypeOfSymbol(stack)
    .getProperties()
    .filter(({ name }) => /Version$|Namespace$|^ingress/.test(name));

  expect(outputs.map((output) => checker.typeToString(checker.getTypeOfSymbol(output)))).toEqual(
    Array(9).fill("Output<string | undefined>"),
  );
});

it("still compiles any other name, maps of any names, and any list of waivers", () => {
  expect(
    service.getSemanticDiagnostics(FILE).map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, "\n")),
  ).toEqual([]);
});
