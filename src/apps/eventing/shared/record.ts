// Makes the record of one of Eventing's kinds from a table of its fields. Rendering, the verdict and `import` all work from that.
import type { z } from "zod";
import { conformer, fieldAt } from "../../../core/conform";
import { at, type Data, nested, sameData, tidy } from "../../../core/data";
import { overlay } from "../../../core/merge";
import { invalid, type Problem, type Problems } from "../../../core/problems";
import { pathTo } from "../../../core/text";
import type { AppFacts, AppObject } from "../../shared/app";
import type { AppSettings } from "../../shared/args";
import { type Fields, object } from "../../shared/field-types";
import type { Draft, Kind, StatusOutput } from "../../shared/kind";
import type { KnativeConfig } from "../../shared/knative-config";
import type { Origins } from "../../shared/origins";
import { EVENTING_READINESS } from "./readiness";
import { withArgNames, withFieldNames } from "./renamed-fields";
import { validateFields } from "./validation";

type Keys = string[];

interface Table<Settings, Spec> {
  /** All that its spec can have. */
  fields: Fields;
  /** The fields that it must have, each with how to give it. */
  required?: Record<string, string>;
  /** The args that the spec has under other keys. Any other that is among `fields` has its own name there. */
  places?: Record<string, Keys>;
  /** What Knative fills in where it is left out, by the field. */
  defaults?: Data;
  /** The same, where Knative takes it from its config. These are the shipped values. */
  configured?: Data;
  /** What the args that have no place of their own add. `raw` takes the place of the raw spec, where they are merged into that. */
  renderMore?(settings: Settings, context: AppFacts, origins: Origins): Partial<Draft> & { raw?: Data };
  /** What it refuses beyond its destinations, deliveries and filters. */
  validate?(spec: Spec, rules: KnativeConfig, own: AppObject<Spec>): Problems;
}

type Given<Settings extends AppSettings, Outputs, Spec, Seen> = Omit<
  Kind<Settings, Outputs, Spec, Seen>,
  "render" | "validate"
> &
  Table<Settings, Spec>;

export function eventingKind<Settings extends AppSettings, Outputs, Spec = Data, Seen = undefined>(
  given: Given<Settings, Outputs, Spec, Seen>,
): Kind<Settings, Outputs, Spec, Seen> {
  const { fields, required = {}, places, defaults = {}, configured = {}, renderMore, validate, ...kind } = given;
  const type = object(fields);
  const args = Object.keys((kind.shape as unknown as z.ZodObject).shape);
  const placed = args.flatMap((arg): [string, Keys][] => {
    const keys = places?.[arg] ?? (arg in fields ? [arg] : []);
    return keys.length > 0 ? [[arg, keys]] : [];
  });
  const conform = conformer({ ifUnknown: () => ({ cause: `a ${kind.kind} has no such field` }) });

  return {
    readiness: EVENTING_READINESS,
    ...kind,
    render(settings, context, origins) {
      const typed = placed.map(([arg, keys]) => {
        const [given, place] = [at(settings, arg), pathTo("spec", ...keys)];
        const { value, renamed } = withFieldNames(given, fieldAt(type, ...keys));
        // What neither has is to be added as the arg.
        if (at(settings.spec, ...keys) === undefined) origins.derived(place, arg);
        origins.copied(place, arg, value);
        for (const each of renamed) origins.copied(pathTo(place, ...each.to), pathTo(arg, ...each.from), each.value);
        return nested(keys, value);
      });
      const { raw = settings.spec, ...more } = renderMore?.(settings, context, origins) ?? {};
      origins.copied("spec", "spec", settings.spec);
      const merged = overlay(tidy([...typed, more.spec].reduce((all, part) => overlay(all, part), {})), raw) as Data;
      const problems: Problem[] = [];
      return {
        ...more,
        spec: conform(merged, type, "spec", problems),
        problems: [...(more.problems ?? []), ...origins.inArgs(problems)],
      };
    },
    validate: (own, rules) => [
      ...Object.entries(required).flatMap(([field, fix]) => {
        const value = at(own.spec, field);
        const isAbsent = value === undefined || value === "" || (Array.isArray(value) && value.length === 0);
        return isAbsent ? invalid(pathTo("spec", field), "this is required", fix) : [];
      }),
      ...validateFields(own.spec, type, "spec", rules),
      ...(validate?.(own.spec, rules, own) ?? []),
    ],
    moves: (stored) => [
      ...placed.flatMap(([arg, keys]) => {
        const value = withArgNames(at(stored.spec, ...keys), fieldAt(type, ...keys));
        const always = arg in required || arg === kind.belongsTo?.arg;
        return value === undefined ? [] : { from: [["spec", ...keys]], args: { [arg]: value }, always };
      }),
      ...(kind.moves?.(stored) ?? []),
    ],
    withoutDefaults(stored, wasGiven) {
      const isDefault = ([field, value]: [string, unknown]): boolean =>
        (field in defaults && sameData(value, defaults[field])) ||
        (field in configured && sameData(value, configured[field]) && !wasGiven("spec", field));
      const spec = Object.fromEntries(Object.entries(stored.spec).filter((entry) => !isDefault(entry)));
      return kind.withoutDefaults?.({ ...stored, spec }, wasGiven) ?? { ...stored, spec };
    },
  };
}

/** The output of a kind that takes events. `mock` has the host and the path that Eventing gives it. */
export function addressOutput(mock: (name: string, namespace: string) => string): { url: StatusOutput<string> } {
  return {
    url: {
      read: ({ address }) => address?.url,
      mock: ({ metadata }) => `http://${mock(metadata.name, String(metadata.namespace))}`,
    },
  };
}

export const SINK_REQUIRED = { sink: "Give a KnativeBroker, a KnativeService, another resource or a URL." };
export const SUBSCRIBER_REQUIRED = { subscriber: "Give a KnativeService, another resource or a URL." };
