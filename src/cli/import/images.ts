// Images whose tags name another Knative than the one whose manifests they would run under.
import { minorOf } from "../../catalog/releases";
import type { Bundle } from "../../catalog/types";
import { listed } from "../../core/text";
import type { Spec } from "../../stack/model/spec";

const VERSION_TAG = /:v?([01]\.\d+)(?:[.-][\w.-]*)?(?:@sha256:\w+)?$/;

/**
 * The minors other than that of `version` which the spec's tags name, as a sentence. Undefined where there are none.
 */
export function otherImageVersions({ registry }: Spec, bundles: Bundle[], version: string): string | undefined {
  // The images of other projects, such as Envoy, have versions of their own.
  const knativeKeys = bundles
    .flatMap(({ images }) => Object.entries(images.overrides))
    .flatMap(([key, image]) => (image.includes("/knative.dev/") ? [key, key.replace(/.*\//, "")] : []));
  const overrides = Object.entries(registry?.override ?? {}).filter(([key]) => knativeKeys.includes(key));
  const minors = [registry?.default, ...overrides.map(([, image]) => image)].flatMap(
    (image) => VERSION_TAG.exec(String(image))?.[1] ?? [],
  );
  const others = [...new Set(minors)].filter((minor) => minor !== minorOf(version));
  if (others.length === 0) return undefined;
  return `by their tags, images of ${listed(others)} would run under the manifests of ${minorOf(version)}`;
}
