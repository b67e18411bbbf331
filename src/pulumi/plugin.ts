// What a component does differently in the plugin that serves other languages.
import { join } from "node:path";
import type * as pulumi from "@pulumi/pulumi";
import { divertRejections } from "./rejections";
import { awaitOutput } from "./await-output";

/**
 * Whether Pulumi runs this package itself as a plugin. Someone else's plugin may use our components and never await
 * their outputs.
 */
function isOwnPlugin(): boolean {
  const isHost = (file = ""): boolean => file.includes(join("cmd", "run-plugin"));
  if (!isHost(process.argv[1])) return false;
  const ownIndex = require.cache[join(__dirname, "../index.js")];
  return Object.values(require.cache).some(
    (loaded) => ownIndex && isHost(loaded?.filename) && loaded?.children.includes(ownIndex),
  );
}

/**
 * The plugin awaits a component's outputs, and gives their error to the engine, which prints it. Each other promise
 * that rejects with the same error would have it logged twice more, and handed to every component that is under way. So
 * those rejections are ignored.
 */
export function reportOnce(outputs: pulumi.Output<unknown>[]): void {
  if (!isOwnPlugin()) return;
  for (const output of outputs) awaitOutput(output).catch((error: unknown) => divertRejections(error, () => undefined));
}
