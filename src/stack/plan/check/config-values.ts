// Config values that Knative refuses, ignores, or accepts and then fails on. `config/tables` says how it reads each.
import { type Effect, findKey, Flaw, type Key, type Rule, type Section } from "../../../catalog/config/section";
import { minorNumber, NEWEST_OPERATOR } from "../../../catalog/releases";
import type { CheckId } from "../../../core/checks";
import { mayBeCredential } from "../../../core/credentials";
import { knownEntries } from "../../../core/data";
import { type Problem, problem, type Problems } from "../../../core/problems";
import { listed, quote } from "../../../core/text";
import { hasUnknown, isUnknown } from "../../../core/unknown";
import type { Spec } from "../../model/spec";
import { productName } from "../../model/target";
import { type ConfigReader, isRead, type ShippedSection, shippedSection } from "./config-sections";

const CHECK_OF: Record<Effect, CheckId> = { refused: "config-value", ignored: "ignored-value", risky: "risky-value" };

/** A section's made-up keys can be thousands, and each warning is a message of its own. Refusals share one. */
const MOST_WARNINGS = 20;

/** Where the user set a key. `arg` is the typed arg that may have set it. */
export type PathOf = (section: string, key: string, arg?: string) => string;

export function* checkValues(reader: ConfigReader, spec: Spec, pathOf: PathOf): Problems {
  for (const [name, values] of knownEntries(spec.config)) {
    const shipped = shippedSection(reader, name);
    if (!shipped?.table) continue;
    const section = new SectionInUse(reader, shipped, shipped.table, values, (key, arg) => pathOf(name, key, arg));
    // A value that is not known yet may set any key, so no default can be counted on.
    const rules = [spec, spec.config, values].some(isUnknown) ? [] : (shipped.table.rules ?? []);
    const found = [
      ...knownEntries(values).flatMap(([key, text]) => section.checkValue(key, text) ?? []),
      ...rules.flatMap((rule) => section.checkRule(rule) ?? []),
    ];
    yield* found.filter(({ id }) => id === CHECK_OF.refused);
    yield* found.filter(({ id }) => id !== CHECK_OF.refused).slice(0, MOST_WARNINGS);
  }
}

class SectionInUse {
  private readonly minor: number;

  constructor(
    private readonly reader: ConfigReader,
    private readonly shipped: ShippedSection,
    private readonly table: Section,
    private readonly values: Record<string, string>,
    private readonly pathOf: (key: string, arg?: string) => string,
  ) {
    this.minor = minorNumber(reader.version ?? NEWEST_OPERATOR);
  }

  checkValue(written: string, text: string): Problem | undefined {
    const [name, key] = findKey(this.table, written) ?? [];
    if (!name || !key || written === "_example" || typeof text !== "string" || isUnknown(text)) return undefined;
    if (!isRead(this.shipped, written, this.minor) || isUnknown(this.values[key.onlyWith ?? ""])) return undefined;
    const flaw = this.flawOf(written, name, key, text);
    if (!flaw) return undefined;

    const { reason, fix = `Use ${key.kind.takes}.`, partly } = flaw.details;
    const shown = /\n./.test(text) || mayBeCredential("", text) ? "this value" : quote(text);
    const causes = {
      refused: `cannot use ${shown}${reason ? `: ${reason}` : ""}`,
      ignored: `ignores ${partly ? "a part of " : ""}${shown}${reason ? `: ${reason}` : ""}`,
      risky: `accepts ${shown}, but ${reason ?? "fails where it uses it"}`,
    };
    const cause = `${productName(this.reader)} ${causes[flaw.effect]}`;
    const path = this.pathOf(written, key.arg);
    return problem(CHECK_OF[flaw.effect], { path, cause, fix, subject: written, value: text });
  }

  private flawOf(written: string, name: string, key: Key, text: string): Flaw | undefined {
    const ignored = (reason: string, fix: string): Flaw => new Flaw("ignored", { reason, fix });
    const read = key.kind.read(text, { key: written, minor: this.minor });
    const flaw = read instanceof Flaw ? read : undefined;
    if (this.isOff(key)) {
      const isDefault = text === "" || text === key.default || key.default === undefined;
      return isDefault
        ? undefined
        : ignored(`it reads this key only with ${key.onlyWith}`, "Set that too, or remove this.");
    }
    const replaced = written !== name && (key.shipped || Object.hasOwn(this.values, name));
    if (!replaced || (key.kind.parse && key.kind.parse(text) === undefined)) return flaw;
    const same = text === (this.values[name] ?? key.default) || isUnknown(this.values[name]);
    return same ? undefined : ignored(`${name} is set too, and wins`, `Use ${name} alone.`);
  }

  private isOff({ onlyWith }: Key): boolean {
    return onlyWith !== undefined && ["", "disabled"].includes(this.inForce(onlyWith).text ?? "");
  }

  /** A key's text, and the name under which the user set it, if any. An empty text that means "not set" gives way to the default. */
  private inForce(name: string): { name: string; written?: string; text?: string; value: unknown } {
    const key = this.table.keys[name] as Key;
    const read = (text?: string): unknown =>
      text === undefined ? undefined : key.kind.read(text, { key: name, minor: this.minor });
    const written = [name, key.legacy].find((each) => each !== undefined && Object.hasOwn(this.values, each));
    const text = written === undefined || this.isOff(key) ? undefined : this.values[written];
    const value = read(text);
    return value === undefined ? { name, text: key.default, value: read(key.default) } : { name, written, text, value };
  }

  checkRule({ keys, says, holds, effect = "refused" }: Rule): Problem | undefined {
    if (!keys.every((name) => isRead(this.shipped, name, this.minor))) return undefined;
    const settings = keys.map((name) => this.inForce(name));
    const blamed = settings.find(({ written }) => written !== undefined);
    if (!blamed?.written || settings.some(({ text, value }) => hasUnknown(text) || value instanceof Flaw))
      return undefined;
    if (holds(...(settings.map(({ value }) => value) as never[]))) return undefined;

    const states = settings.map(({ name, written, text }) => {
      if (!written) return text ? `${name} is ${text} by default` : `${name} is not set`;
      return `${written} is ${text && mayBeCredential("", text) ? "set" : quote(text)}`;
    });
    return problem(CHECK_OF[effect], {
      path: this.pathOf(blamed.written, this.table.keys[blamed.name]?.arg),
      cause: `${says}, and here ${listed(states)}`,
      fix: `Set ${listed(keys)} so that they fit.`,
      subject: blamed.written,
    });
  }
}
