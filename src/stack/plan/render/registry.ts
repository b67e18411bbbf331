// Mirrors and pull secrets. The Operator's `registry.default` is not used: it drops digests, and its names collide.
import type { Bundle } from "../../../catalog/types";
import { mapValues } from "../../../core/data";
import { merge } from "../../../core/merge";
import { isUnknown, UNKNOWN } from "../../../core/unknown";
import type { RegistrySettings } from "../../args/shape";
import { canonicalConfig, type Spec } from "../../model/spec";

/** The Secret that `registry.dockerConfigJson` becomes in each namespace. */
export const PULL_SECRET = "knative-stack-registry";

export function mirrors({ mirror, rewrites = {} }: RegistrySettings = {}): boolean {
  return mirror !== undefined || Object.keys(rewrites).length > 0;
}

/** Where an image is pulled from: by the longest rewrite that fits, else by the mirror, else from where it was. */
export function mirrored(image: string, { mirror, rewrites = {} }: RegistrySettings = {}): string {
  if (isUnknown(rewrites)) return UNKNOWN;
  const bare = (prefix: string): string => prefix.replace(/\/$/, "");
  const [rewrite] = Object.entries(rewrites)
    .map(([from, to]) => ({ from: bare(from), to }))
    .filter(({ from }) => image.startsWith(from) && /^[/:@]/.test(image.slice(from.length)))
    .sort((a, b) => b.from.length - a.from.length);
  if (rewrite) return bare(rewrite.to) + image.slice(rewrite.from.length);
  if (mirror === undefined) return image;
  // A first segment is a host only if it looks like one: `library/nginx` has none.
  return `${bare(mirror)}/${image.replace(/^(localhost|[^/]*[.:][^/]*)\//, "")}`;
}

export function pullSecretsOf({ pullSecrets = [], dockerConfigJson }: RegistrySettings = {}): { name: string }[] {
  return [...pullSecrets, ...(dockerConfigJson === undefined ? [] : [PULL_SECRET])].map((name) => ({ name }));
}

export function registrySpec(bundles: Bundle[], registry: RegistrySettings = {}): Spec {
  const moved = (images: Record<string, string>): Record<string, string> =>
    Object.fromEntries(
      Object.entries(images)
        .map(([key, image]) => [key, mirrored(image, registry)] as const)
        .filter(([key, image]) => image !== images[key]),
    );
  return merge<Spec>(
    { registry: { imagePullSecrets: pullSecretsOf(registry) } },
    ...bundles.map(({ images }) => ({
      registry: { override: moved(images.overrides) },
      config: canonicalConfig(mapValues(images.config, moved)),
    })),
  );
}
