// The sizes past which input is refused. The reference lists them.
const KIB = 1024;
const MIB = 1024 * KIB;

export const LIMITS = {
  configSection: {
    bytes: 256 * KIB,
    what: "One config section",
    why: "The Operator copies a ConfigMap into one of its annotations",
  },
  annotations: { bytes: 256 * KIB, what: "One object's annotations", why: "Kubernetes' limit" },
  spec: {
    bytes: MIB,
    what: "The spec of Serving or of Eventing",
    why: "etcd stores 1.5 MiB, with a record of each field's owner",
  },
  localManifest: { bytes: 1_000_000, what: "One local manifest", why: "It travels in a ConfigMap" },
  download: { bytes: 16 * MIB, what: "A downloaded manifest", why: "Real ones are under 1 MiB" },
  contents: {
    bytes: MIB,
    what: "A revision's `files`, and its secrets",
    why: "Each travel in one ConfigMap or Secret",
  },
  importInput: { bytes: 16 * MIB, what: "The input of `import`", why: "Real ones are under 1 MiB" },
  expandedYaml: {
    bytes: 64 * MIB,
    what: "A YAML document with its aliases expanded",
    why: "A small file could otherwise fill the memory",
  },
  preview: {
    bytes: 200 * MIB,
    what: "The input of `summary`",
    why: "The preview of one KnativeStack is at most about 7 MiB",
  },
};

export function inMiB(limit: keyof typeof LIMITS): number {
  return LIMITS[limit].bytes / MIB;
}
