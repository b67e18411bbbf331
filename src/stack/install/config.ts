import * as pulumi from "@pulumi/pulumi";
import { isSecretConfig } from "../../pulumi/run";
import { mapInputs } from "../args/shape";
import type { KnativeStackArgs } from "../args/stack";

/** The project's stack config as args: each key of the config is the arg of that name. */
export function argsFromConfig(): KnativeStackArgs {
  const prefix = `${pulumi.getProject()}:`;
  const entries = Object.entries(pulumi.runtime.allConfig())
    .filter(([key]) => key.startsWith(prefix))
    .map(([key, text]) => {
      const arg = { [key.slice(prefix.length)]: fromText(text) };
      // Pulumi tells a program only that a key holds a secret somewhere, so every Input under that key becomes a
      // secret.
      return isSecretConfig(key) ? mapInputs(arg, pulumi.secret) : arg;
    });
  return Object.assign({}, ...entries) as KnativeStackArgs;
}

/** Objects, lists, booleans and whole numbers arrive as JSON. Anything else, such as `1.20`, is text. */
function fromText(text: string): unknown {
  return /^([[{]|(true|false|\d+)$)/.test(text) ? JSON.parse(text) : text;
}
