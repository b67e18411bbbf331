// Imports point one way. `npm run lint` holds the layers that docs/architecture.md describes, and forbids circles.

const STACK_BASE = ["core", "catalog", "kube", "stack/args", "stack/model"];
const STACK_PURE = [...STACK_BASE, "stack/addons", "stack/plan"];
const STACK_WITHOUT_PULUMI = [...STACK_PURE, "stack/release", "stack/cluster"];
const APPS_BASE = ["core", "catalog", "kube", "apps/shared"];
const APPS_KINDS = [...APPS_BASE, "apps/pod", "apps/serving", "apps/eventing", "apps"];
const APPS_PURE = [...APPS_KINDS, "apps/pipeline"];

/** Each folder of src/, with the others that it may import. `apps` and `apps/pipeline` stand for the files of their roots. */
const LAYERS = {
  core: [],
  catalog: ["core"],
  kube: ["core"],
  pulumi: ["core"],
  engine: ["core", "kube", "pulumi"],
  "stack/args": ["core", "catalog"],
  "stack/model": STACK_BASE,
  "stack/addons": STACK_BASE,
  "stack/plan": STACK_PURE,
  "stack/release": STACK_BASE,
  "stack/cluster": STACK_PURE,
  "stack/install": [...STACK_WITHOUT_PULUMI, "pulumi", "engine"],
  "apps/shared": APPS_BASE,
  "apps/pod": APPS_BASE,
  "apps/serving": [...APPS_BASE, "apps/pod"],
  "apps/eventing": [...APPS_BASE, "apps/pod", "apps/serving"],
  apps: APPS_KINDS,
  "apps/pipeline": APPS_KINDS,
  "apps/pipeline/observe": [...APPS_PURE, "pulumi", "engine"],
  "apps/pipeline/apply": [...APPS_PURE, "pulumi", "engine"],
  "apps/deletions": [...APPS_PURE, "pulumi", "engine"],
  "apps/components": [
    ...APPS_PURE,
    "apps/pipeline/observe",
    "apps/pipeline/apply",
    "apps/deletions",
    "pulumi",
    "engine",
  ],
  cli: [...STACK_WITHOUT_PULUMI, ...APPS_PURE],
};

const LOAD_PULUMI = [
  "pulumi",
  "engine",
  "stack/install",
  "apps/pipeline/observe",
  "apps/pipeline/apply",
  "apps/deletions",
  "apps/components",
];
const WITHOUT_IO = [...STACK_PURE, ...APPS_PURE].filter((layer) => layer !== "kube");

const filesOf = (layer) => (["apps", "apps/pipeline"].includes(layer) ? `^src/${layer}/[^/]+$` : `^src/${layer}/`);
const AT_RUN_TIME = { dependencyTypesNot: ["type-only"] };

const forbid = (name, comment, from, to) => ({ name, comment, severity: "error", from, to });

/** Where only types may be imported. A Trigger's args name the class KnativeBroker, and a plan has the engine's dependencies. */
const typesOf = { "apps/eventing": ["apps/components"], "apps/pipeline": ["engine"] };

const layerRules = Object.entries(LAYERS).flatMap(([layer, allowed]) => {
  const rule = (layers, more) =>
    forbid(
      "layers",
      `${layer} may import only: ${allowed.join(", ")}.`,
      { path: filesOf(layer) },
      { path: "^src/", pathNot: layers.map(filesOf), ...more },
    );
  const types = typesOf[layer];
  return [rule([layer, ...allowed, ...(types ?? [])]), ...(types ? [rule([layer, ...allowed], AT_RUN_TIME)] : [])];
});

const PLAN = "^src/stack/plan/";

module.exports = {
  forbidden: [
    forbid("no-circles", "Two files that need each other want a third.", {}, { circular: true }),
    forbid(
      "known-layer",
      "Give a new folder its layer.",
      { path: "^src/.+/", pathNot: Object.keys(LAYERS).map(filesOf) },
      {},
    ),
    ...layerRules,
    // Inside the stack's plan, each of these may import only those before it: render, check, the root's files, live.
    forbid("plan-layers", "", { path: `${PLAN}render/` }, { path: PLAN, pathNot: `${PLAN}render/` }),
    forbid("plan-layers", "", { path: `${PLAN}check/` }, { path: PLAN, pathNot: `${PLAN}(render|check)/` }),
    forbid("plan-layers", "", { path: `${PLAN}[^/]+$` }, { path: `${PLAN}live/` }),
    forbid(
      "add-ons",
      "Reach an add-on through the registry.",
      { pathNot: filesOf("stack/addons") },
      { path: "^src/stack/addons/(?!(addon|registry|index)\\.ts)" },
    ),
    forbid(
      "pulumi",
      "The command and the pure halves must not load Pulumi.",
      { path: "^src/.+/", pathNot: LOAD_PULUMI.map(filesOf) },
      { path: "node_modules/@pulumi/", ...AT_RUN_TIME },
    ),
    forbid(
      "sdk-internals",
      "Only the adapter in src/pulumi reaches into the SDK.",
      { pathNot: filesOf("pulumi") },
      { path: "node_modules/@pulumi/[^/]+/(?!index\\.|package\\.json)" },
    ),
    forbid(
      "sdk-internals",
      "Only the adapter in src/pulumi uses the SDK's hidden members.",
      { pathNot: filesOf("pulumi") },
      { path: "^src/pulumi/hidden\\.ts" },
    ),
    forbid(
      "no-io",
      "This layer does no I/O of its own.",
      { path: WITHOUT_IO.map(filesOf) },
      { dependencyTypes: ["core"], pathNot: "^(crypto|path|util|timers/promises)$" },
    ),
    forbid(
      "pure-plan",
      "The stack's plan is given its facts.",
      { path: STACK_PURE.slice(3).map(filesOf) },
      { path: "^src/kube/(?!health\\.ts)" },
    ),
  ],
  // Imports of types count too.
  options: { tsPreCompilationDeps: true, doNotFollow: { path: "node_modules" } },
};
