// Puts a running install's config through the checks of the preview.
import { shippedFor } from "../../catalog/bundles";
import { CATALOG_MINORS, minorOf } from "../../catalog/releases";
import { mapValues } from "../../core/data";
import { isError, judge, type JudgedProblem } from "../../core/judge";
import { pathTo } from "../../core/text";
import { UNKNOWN } from "../../core/unknown";
import { enabledAddons } from "../../stack/addons";
import type { LiveResource } from "../../stack/model/facts";
import type { Spec } from "../../stack/model/spec";
import { checkValues } from "../../stack/plan/check/config-values";

/**
 * A value that Knative refuses is a problem even while every pod runs, because the next pod may fail to start with it.
 */
export function judgeConfig(
  { part, version: running }: LiveResource,
  spec: Spec,
  isSecret: (path: string) => boolean,
): { problems: string[]; warnings: string[] } {
  const version = spec.version ?? running;
  if (version === undefined || !CATALOG_MINORS.includes(minorOf(version))) return { problems: [], warnings: [] };
  // A message quotes values, so a secret value is checked as if it were unknown.
  const config = mapValues(spec.config, (keys, section) =>
    mapValues(keys, (value, key) => (isSecret(pathTo("spec.config", section, key)) ? UNKNOWN : value)),
  );
  const reader = { part, version, shipped: shippedFor(undefined, part, version), addons: enabledAddons(part, spec) };
  const found = checkValues(reader, { config }, (section, key) => pathTo("config", section, key));
  const judged = judge(found, { waivers: [], circumstances: [] });
  const line = ({ path, cause, fix }: JudgedProblem): string => `${path}: ${cause}. ${fix}`;
  return {
    problems: judged.filter(isError).map(line),
    warnings: judged.filter((each) => !isError(each)).map(line),
  };
}
