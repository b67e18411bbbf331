// npm run test:real [-- <part of a file's name>] [<vitest's flags>]: runs the files with real pods, in three lanes.
// Real pods have fixed addresses, so each file has namespaces of its own.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { exitWithError } from "../machine";
import { CHECKOUT } from "../project";
import { installForRealPods, runIsolated } from "./isolation";

/** These start first, so that the lanes end at about the same time. */
const LONGEST = ["applications", "platform", "faults", "getting-started", "apps", "shop", "tls"].map(
  (name) => `${name}.test.ts`,
);

async function main() {
  const flags = process.argv.slice(2);
  const filter = flags[0]?.startsWith("-") ? "" : (flags.shift() ?? "");
  const all = new Set([...LONGEST, ...readdirSync(join(CHECKOUT, "test/real"))]);
  const waiting = [...all]
    .map((name) => `test/real/${name}`)
    .filter((file) => file.endsWith(".test.ts") && file.includes(filter));
  if (waiting.length === 0) throw new Error(`No file of test/real has "${filter}" in its name.`);
  await installForRealPods();

  // A signal ends the files that run, and no further one may start then.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => waiting.splice(0));
  const failed: string[] = [];
  const runNext = async () => {
    const file = waiting.shift();
    if (file && (await runIsolated(["vitest", "run", "--project", "real", file, ...flags])) !== 0) failed.push(file);
  };
  const lane = async () => {
    while (waiting.length > 0) await runNext();
  };
  // The file of the applications runs two tests at a time, so it takes two lanes.
  const first = runNext();
  await Promise.all([first.then(lane), first.then(lane), lane()]);
  if (failed.length > 0) console.error(`Failed: ${failed.join(", ")}`);
  process.exit(failed.length);
}

main().catch(exitWithError);
