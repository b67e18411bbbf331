import fc from "fast-check";
import { load } from "js-yaml";
import { format } from "prettier";
import { transpileModule } from "typescript";
import { expect, it } from "vitest";
import { asProgram } from "../../../src/cli/import/print";
import { importText, kourier, resource, yaml } from "./command";

/** The args that a program passes. */
function argsOf(program: string): unknown {
  const { outputText } = transpileModule(program, {
    compilerOptions: { module: "commonjs", target: "es2020" },
  } as never);
  let passed: unknown;
  class KnativeStack {
    constructor(_name: string, args: unknown) {
      passed = args;
    }
  }
  class Config {
    requireSecret = (key: string) => `<${key}>`;
  }
  new Function("require", "exports", outputText)(() => ({ KnativeStack, Config }), {});
  return passed;
}

const HOSTILE = "`${process.exit(1)}` */ \"double\" 'single' \\ \u2028 \u001b[0m";

const INSTALL = yaml(
  resource(
    "serving",
    kourier({
      version: "1.20",
      config: {
        logging: { "zap-logger-config": `{\n  "level": "info"\n}\n${HOSTILE}` },
        "leader-election": { "map-lease-prefix.a": "on" },
      },
      workloads: [
        {
          name: "controller",
          tolerations: [{ key: "a", operator: "Exists" }],
          env: [
            {
              container: "controller",
              envVars: [
                { name: "K_A", value: "long ".repeat(20) },
                { name: "K_B", value: HOSTILE },
              ],
            },
          ],
        },
      ],
    }),
  ),
);

it("prints a program that passes the args, formatted as Prettier would", async () => {
  const { stdout } = await importText(INSTALL, "typescript");

  expect(argsOf(stdout)).toEqual((await importText(INSTALL)).args);
  expect(JSON.stringify(argsOf(stdout))).toContain(JSON.stringify(HOSTILE));
  expect(stdout).toBe(await format(stdout, { parser: "typescript" }));
});

it("prints no credential in any form, and says how to set each", async () => {
  const envVars = [
    { name: "API_TOKEN", value: "hunter1" },
    { name: "LICENCE", value: "hunter2-unnamed" },
    { name: "HTTPS_PROXY", value: "http://bot:hunter3@proxy:3128" },
    { name: "NO_PROXY", value: "cluster.local,.svc" },
  ];
  const spec = kourier({
    config: {
      observability: { "tracing-protocol": "http/protobuf", "tracing-endpoint": "https://otel/v1?token=hunter4" },
      kourier: { "cluster-cert-secret": "internal-certificate" },
      defaults: { "container-name-template": "hunter5" },
      domain: { "hunter6.example.com": "" },
    },
    workloads: [{ name: "controller", env: [{ container: "controller", envVars }] }],
    additionalManifests: [{ URL: "https://bot:hunter7@example.com/extra.yaml" }],
  });
  const stamp = JSON.stringify(["spec.config.defaults.container-name-template", "spec.config.domain"]);
  const install = yaml(resource("serving", spec, { annotations: { "knative-stack/secret": stamp } }));

  const program = await importText(install, "typescript");
  const data = [await importText(install, "yaml"), await importText(install, "json")];

  expect(JSON.stringify([program, data])).not.toContain("hunter");
  expect(program.stdout).toBe(await format(program.stdout, { parser: "typescript" }));
  expect(program.stdout.match(/config\.requireSecret\(/g)).toHaveLength(7);
  expect(program.stdout).toMatch(/internal-certificate[^]*cluster.local,.svc/);
  expect(JSON.stringify(argsOf(program.stdout))).toContain(
    '{"name":"API_TOKEN","value":"<servingControllerApiToken>"}',
  );
  expect(program.stderr).toContain("Set it with: pulumi config set --secret servingControllerApiToken\n");
  expect(data[0].stderr).toContain(
    "pulumi config set --secret --path 'knative-stack:serving.workloads.controller.env[0].value'",
  );
});

it("keeps any key and any text as text", () => {
  const piece = fc.constantFrom(
    "`",
    "${",
    "}",
    "*/",
    '"',
    "'",
    "\\",
    "\n",
    "\r",
    "__proto__",
    "\u2028",
    "\0",
    "é",
    "a",
  );
  const text = fc.string({ unit: piece, maxLength: 30 });
  const property = fc.property(fc.array(fc.tuple(text, text)), (entries) => {
    const args = { serving: { annotations: Object.fromEntries([...entries, ["__proto__", "x"]]) } };
    expect(JSON.stringify(argsOf(asProgram(args, [], false)))).toBe(JSON.stringify(args));
  });
  fc.assert(property, { seed: 7, numRuns: 40 });
});

it("prints stack config for the root project", async () => {
  const { serving, eventing } = (await importText(INSTALL)).args;
  const { stdout } = await importText(INSTALL, "yaml");

  expect(load(stdout)).toEqual({ config: { "knative-stack:serving": serving, "knative-stack:eventing": eventing } });
  expect(stdout).toContain('map-lease-prefix.a: "on"');
});

it("refuses stack config that Pulumi would take for a secret", async () => {
  const { stderr } = await importText(yaml(resource("eventing", {}, { labels: { secure: "yes" } })), "yaml");

  expect(stderr).toContain('eventing.labels: stack config takes a lone key "secure" for a secret');
});

it.each(["1_000", "0X1F", "0B1", "0O7", "-0x_f", "1_0.5", "1_e3", "+.5", "089", "2024-1-2"])(
  "quotes %s in stack config, as a key and as a value, as Pulumi would not read it as text",
  async (text) => {
    const { stdout } = await importText(
      yaml(resource("eventing", { config: { logging: { KEY: "VALUE" } } })).replace(/KEY|VALUE/g, `"${text}"`),
      "yaml",
    );

    expect(stdout).toContain(`"${text}": "${text}"\n`);
  },
);
