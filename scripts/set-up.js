// Lets the npm scripts run in a fresh clone: installs the dependencies where they are absent or older than the lock file.
const { execFileSync } = require("node:child_process");
const { statSync } = require("node:fs");
const { join } = require("node:path");

const cwd = join(__dirname, "..");
const changedAt = (file) => statSync(join(cwd, file), { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changedAt("node_modules/.package-lock.json") < changedAt("package-lock.json")) {
  process.stdout.write("Installing the dependencies with `npm ci`.\n");
  execFileSync("npm", ["ci", "--include=dev", "--no-audit", "--no-fund"], { cwd, stdio: "inherit" });
}
