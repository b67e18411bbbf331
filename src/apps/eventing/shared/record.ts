// Makes the record of one of Eventing's kinds from a table of its fields. Most args of these kinds are fields of the spec, so
// rendering, validation and `import` can all be derived from the table. For example, a KafkaSink's table says:
//
//   fields: FIELDS.KafkaSinkSpec.fields            the arg `topic` is rendered to `spec.topic`, which has the same name
//   places: { partitions: ["numPartitions"] }      the arg `partitions` is rendered to `spec.numPartitions`
//   required: { topic: "Name the topic…" }         a spec without `topic` is refused, with this advice
//   defaults: { contentMode: "binary" }            `import` writes no `contentMode` where it has this value
import type { z } from "zod";
import { conformer, fieldAt, type ObjectFields } from "../../../core/conform";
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
import { checkDeadEnds } from "./dead-ends";
import { checkLoops } from "./loops";
import { checkDerivedNames } from "./names";
import { checkNoEffect } from "./no-effect";
import { EVENTING_READINESS } from "./readiness";
import { withArgNames, withFieldNames } from "./renamed-fields";
import { validateFields } from "./validation";

/** What a record of Eventing's has in place of `Kind.render` and `Kind.validate`. The members follow the order of the pipeline. */
interface FieldTable<Settings, Spec> {
  /** Every field that the spec can have. An arg with the name of a field is rendered to that field. */
  fields: Fields;
  /** For each arg that is rendered to a field of another name, the keys that lead from the spec to that field. */
  places?: Record<string, string[]>;
  /**
   * Renders the args that are not simply copied to a field. The user's raw `spec` is merged over the `spec` that this returns.
   * A kind that has merged something into the raw `spec` itself returns the result as `raw`, which is then used in its place.
   */
  renderMore?(settings: Settings, facts: AppFacts, origins: Origins): Partial<Draft> & { raw?: Data };
  /** The fields that the spec must have, each with the advice for a user who has left it out. */
  required?: Record<string, string>;
  /** What else the webhook refuses. Destinations, deliveries and filters are validated for every kind, wherever they stand. */
  validate?(spec: Spec, config: KnativeConfig, main: AppObject<Spec>): Problems;
  /** For `import`: the values that Eventing gives to fields that are left out. */
  defaults?: Partial<Spec>;
  /**
   * For `import`: the shipped values of the defaults that Eventing takes from its config. Another cluster may have other
   * defaults, so such a value is kept where the object's author gave it.
   */
  configDefaults?: Partial<Spec>;
}

/** Its `check`, `moves` and `withoutDefaults` add to those that are derived from the table. */
type EventingRecord<Settings extends AppSettings, Outputs, Spec, Seen> = FieldTable<Settings, Spec> &
  Omit<Kind<Settings, Outputs, Spec, Seen>, "render" | "validate">;

/** An arg that is copied to a field, with the keys that lead from the spec to that field. */
interface CopiedArg {
  arg: string;
  keys: string[];
}

export function eventingKind<Settings extends AppSettings, Outputs, Spec extends Data = Data, Seen = undefined>(
  record: EventingRecord<Settings, Outputs, Spec, Seen>,
): Kind<Settings, Outputs, Spec, Seen> {
  const { fields, places, renderMore, required = {}, validate, defaults, configDefaults, ...kind } = record;
  const specType = object(fields);
  const argNames = Object.keys((kind.shape as unknown as z.ZodObject).shape);
  const copiedArgs = argNames.flatMap((arg): CopiedArg[] => {
    const keys = places?.[arg] ?? (arg in fields ? [arg] : undefined);
    return keys ? [{ arg, keys }] : [];
  });
  const conform = conformer({ ifUnknown: () => ({ cause: `a ${kind.kind} has no such field` }) });

  return {
    readiness: EVENTING_READINESS,
    ...kind,
    render(settings, facts, origins) {
      const copied = copiedArgs.map((each) => renderArg(settings, each, specType, origins));
      const { raw = settings.spec, ...more } = renderMore?.(settings, facts, origins) ?? {};
      origins.copied("spec", "spec", settings.spec);
      const fromTypedArgs = tidy([...copied, more.spec].reduce<Data>((spec, layer) => overlay(spec, layer), {}));
      const problems: Problem[] = [];
      const spec = conform(overlay<Data>(fromTypedArgs, raw), specType, "spec", problems);
      return { ...more, spec, problems: [...(more.problems ?? []), ...origins.inArgs(problems)] };
    },
    validate: (main, config) => [
      ...checkRequiredFields(main.spec, required),
      ...validateFields(main.spec, specType, "spec", config, kind.kind),
      ...(validate?.(main.spec, config, main) ?? []),
    ],
    checkUnderConfig: checkNoEffect,
    *check(settings, main, facts, found) {
      yield* kind.check?.(settings, main, facts, found) ?? [];
      yield* checkDerivedNames(main, facts);
      yield* checkLoops(main);
      yield* checkDeadEnds(main);
    },
    moves: (stored) => [
      ...copiedArgs.flatMap(({ arg, keys }) => {
        const value = withArgNames(at(stored.spec, ...keys), fieldAt(specType, ...keys));
        const always = arg in required || arg === kind.belongsTo?.arg;
        return value === undefined ? [] : { from: [["spec", ...keys]], args: { [arg]: value }, always };
      }),
      ...(kind.moves?.(stored) ?? []),
    ],
    withoutDefaults(stored, wasGiven) {
      const hasValueOf = (table: Data | undefined, field: string): boolean =>
        table !== undefined && field in table && sameData(stored.spec[field], table[field]);
      const isDefault = (field: string): boolean =>
        hasValueOf(defaults, field) || (hasValueOf(configDefaults, field) && !wasGiven("spec", field));
      const spec = Object.fromEntries(Object.entries(stored.spec).filter(([field]) => !isDefault(field))) as Spec;
      return kind.withoutDefaults?.({ ...stored, spec }, wasGiven) ?? { ...stored, spec };
    },
  };
}

/** A spec that has only the field of this arg. A Trigger's `filter` gives `{ filter: { attributes: … } }`. */
function renderArg(settings: AppSettings, { arg, keys }: CopiedArg, specType: ObjectFields, origins: Origins): Data {
  const place = pathTo("spec", ...keys);
  const { value, renamed } = withFieldNames(at(settings, arg), fieldAt(specType, ...keys));
  // Where the raw spec lacks the field too, a problem with the missing field tells the user to add the arg.
  if (at(settings.spec, ...keys) === undefined) origins.derived(place, arg);
  origins.copied(place, arg, value);
  for (const field of renamed) origins.copied(pathTo(place, ...field.to), pathTo(arg, ...field.from), field.value);
  return nested(keys, value);
}

function* checkRequiredFields(spec: Data, required: Record<string, string>): Problems {
  for (const [field, fix] of Object.entries(required)) {
    const value = spec[field];
    const isAbsent = value === undefined || value === "" || (Array.isArray(value) && value.length === 0);
    if (isAbsent) yield invalid(pathTo("spec", field), "this is required", fix);
  }
}

/** The outputs of a kind that takes events. */
export type AddressOutputs = { url: string };

/** `mockAddress` gives the host and the path that Eventing would give the object, for unit tests under Pulumi's mocks. */
export function addressOutput(mockAddress: (name: string, namespace: string) => string): { url: StatusOutput<string> } {
  return {
    url: {
      read: ({ address }) => address?.url,
      mock: ({ metadata }) => `http://${mockAddress(metadata.name, String(metadata.namespace))}`,
    },
  };
}

export const SINK_REQUIRED = { sink: "Give a KnativeBroker, a KnativeService, another resource or a URL." };
export const SUBSCRIBER_REQUIRED = { subscriber: "Give a KnativeService, another resource or a URL." };
