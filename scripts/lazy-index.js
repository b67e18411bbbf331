// After tsc: makes each export of dist/index.js load its module on first use, so that a program of applications does not load
// the stack, nor the other way round. The source cannot say so, as Pulumi reads the schema from its plain exports.
const { readFileSync, writeFileSync } = require("node:fs");
const { join } = require("node:path");

const folder = join(__dirname, "../dist");
const exported = [
  ...readFileSync(join(folder, "index.d.ts"), "utf8").matchAll(/^export \{(.*)\} from (".*");$/gm),
].flatMap(([, names, path]) =>
  names.split(",").flatMap((name) => (/^\s*\w+\s*$/.test(name) ? [[name.trim(), path]] : [])),
);

const lines = [
  '"use strict";',
  'Object.defineProperty(exports, "__esModule", { value: true });',
  "// It takes notes of each resource and each `apply` from here on.",
  'require("./pulumi/program-notes");',
  "// It guards what the update deletes, even if the program has no component left.",
  'require("./apps/deletions");',
  "const lazily = (name, get) => Object.defineProperty(exports, name, { enumerable: true, get });",
  ...exported.map(([name, path]) => `lazily("${name}", () => require(${path}).${name});`),
  "// Node finds the names for an ES module's import here.",
  `0 && (module.exports = { ${exported.map(([name]) => name).join(", ")} });`,
];
const [file, text] = [join(folder, "index.js"), `${lines.join("\n")}\n`];
// In CI one suite builds while another's programs read the file.
if (readFileSync(file, "utf8") !== text) writeFileSync(file, text);
