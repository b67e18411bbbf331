// `npm run new`: packs the package into template/vendor, and has `pulumi new` make a project from that template.
// It runs in a fresh clone, so it uses nothing but Node.
const { spawnSync } = require("node:child_process");
const { existsSync, mkdirSync, readdirSync, rmSync, statSync } = require("node:fs");
const { basename, join, resolve } = require("node:path");

const USAGE = `Usage:
  npm run new -- <folder> [flags of pulumi new]   Makes a project in a new folder, such as ../hello.
  npm run new -- --pack-only                      Only prepares template/ for your own \`pulumi new\`.`;

const checkout = join(__dirname, "..");
const template = join(checkout, "template");

function fail(message) {
  process.stderr.write(`${message}\n`);
  process.exit(1);
}

function run(program, ...args) {
  const { status, error } = spawnSync(program, args, { cwd: checkout, stdio: "inherit" });
  if (error) fail(`${program} could not be started: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}

/** The template depends on this file, so that no project asks a registry for a package of our name. */
function pack() {
  const vendor = join(template, "vendor");
  process.stdout.write("Building and packing knative-stack.\n");
  run("npm", "run", "--silent", "set-up");
  rmSync(vendor, { recursive: true, force: true });
  mkdirSync(vendor);
  run("npm", "pack", "--silent", "--ignore-scripts", "--pack-destination", vendor);
}

function isEmpty(folder) {
  if (!existsSync(folder)) return true;
  return statSync(folder).isDirectory() && readdirSync(folder).every((name) => name === ".git");
}

function create(path, flags) {
  // npm runs a script in the checkout's root, and INIT_CWD is where the user typed the command.
  const folder = resolve(process.env.INIT_CWD ?? ".", path);
  // Packing takes a while, so what would stop `pulumi new` at once is checked first.
  if (!isEmpty(folder) && !flags.includes("--force")) fail(`${folder} is not an empty folder. Name a new one.`);
  if (spawnSync("pulumi", ["version"]).error)
    fail("The Pulumi CLI is not on your PATH. Install it: https://www.pulumi.com/docs/install/");
  pack();
  // A later flag wins, so the user's come last. With no terminal to ask on, the defaults are taken.
  const answers = ["--name", basename(folder), "--description", "Applications on Knative", "--stack", "dev"];
  const unattended = process.stdin.isTTY && process.stdout.isTTY && !process.env.CI ? [] : ["--yes"];
  run("pulumi", "new", template, "--offline", "--dir", folder, ...answers, ...unattended, ...flags);
}

const [first, ...flags] = process.argv.slice(2);
if (first === "--pack-only") pack();
else if (first && !first.startsWith("-")) create(first, flags);
else fail(USAGE);
