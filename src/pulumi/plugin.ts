// What the engine does differently as the plugin that serves other languages.
import { join } from "node:path";
import type * as pulumi from "@pulumi/pulumi";
import { divertRejections } from "./run-end";
import { awaitOutput } from "./sdk";

/** Someone else's plugin may have our components inside its own, and need not wait for their outputs. */
function isOwnPlugin(): boolean {
  const isHost = (file = ""): boolean => file.includes(join("cmd", "run-plugin"));
  if (!isHost(process.argv[1])) return false;
  const entry = require.cache[join(__dirname, "../index.js")];
  return Object.values(require.cache).some((each) => entry && isHost(each?.filename) && each?.children.includes(entry));
}

/**
 * The plugin awaits a component's outputs, and gives their error to the engine, which prints it. Each other promise that fails
 * with it would have it logged twice more, and handed to every component that is under way. So those are ignored.
 */
export function reportOnce(outputs: pulumi.Output<unknown>[]): void {
  if (!isOwnPlugin()) return;
  for (const output of outputs) awaitOutput(output).catch((error: unknown) => divertRejections(error, () => undefined));
}
