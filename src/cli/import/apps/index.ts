// The applications of an input, as the statements of a program.
import type { Objects } from "../install";
import type { Statement } from "../print";
import { type SecretArgs, withAppSecrets } from "../secrets";
import { type Imported, withDomains } from "./domains";
import { linked } from "./links";
import { takeApps } from "./read";
import { review } from "./review";
import { typedArgsOf } from "./typed";

/**
 * The args that say what an object is are printed first, and its destinations and its raw spec last. The others keep
 * their order.
 */
const FIRST = ["apiVersion", "kind", "name", "namespace", "image", "broker", "channel", "subject", "schedule"];
const LAST = ["subscriber", "sink", "reply", "delivery", "labels", "annotations", "spec", "adopt"];

export function importApps(objects: Objects, notes: string[]): Imported[] {
  const typed = takeApps(objects, notes).map((app) => ({ app, args: typedArgsOf(app) }));
  const all = withDomains(typed, objects);
  for (const each of all) review(each, notes);
  return all;
}

/** The credentials are taken out of the args, and added to `secrets`. `adopt` is for applications that run already. */
export function statementsOf(all: Imported[], adopt: boolean, secrets: SecretArgs, notes: string[]): Statement[] {
  const hidden = all.map(({ app, args }) => ({ app, args: withAppSecrets(app, args, secrets) }));
  return linked(hidden, notes).map(({ app, args, resourceName, variable }) => {
    const rank = (key: string): number =>
      FIRST.includes(key) ? FIRST.indexOf(key) - FIRST.length : LAST.indexOf(key) + 1;
    const entries = Object.entries({ ...args, adopt: adopt || undefined }).sort(([a], [b]) => rank(a) - rank(b));
    return { className: app.kind.className, name: resourceName, variable, args: Object.fromEntries(entries) };
  });
}
