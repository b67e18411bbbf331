// Preloaded into the tests' programs, so that the hundreds of them take less CPU.
const { existsSync, readFileSync } = require("node:fs");
const Module = require("node:module");

// Today's CLI does not tell the sandbox's language host of `typescript: false`, so every program would load the compiler.
if (existsSync("Pulumi.yaml") && /typescript"?: ?false/.test(readFileSync("Pulumi.yaml", "utf8")))
  delete process.env.PULUMI_NODEJS_TYPESCRIPT;

// A program ends before optimised code has paid for its compilation.
require("node:v8").setFlagsFromString("--no-turbofan");

// Pulumi's SDK takes a third of a small update to load two packages with which it serializes functions, as no test has
// it do. This loads them when they are first used.
const load = Module._load;
const SLOW = ["@npmcli/arborist", "../../typescript-shim"];

Module._load = function (request, parent, ...rest) {
  const loadNow = () => load.call(this, request, parent, ...rest);
  if (!SLOW.includes(request) || !parent.filename.includes("/runtime/closure/")) return loadNow();
  return new Proxy({}, { get: (_, key) => key === "__esModule" || loadNow()[key] });
};
