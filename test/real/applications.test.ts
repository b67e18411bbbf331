// The suites of applications/, on one install. They wait half of the time, so two run at once, each in its own namespaces.
import { describe } from "vitest";
import "./applications/knative";

const LANES = [
  ["moves", "walk", "releases", "settings", "programs", "every-edit", "status", "send", "deletions", "held", "teams"],
  [
    "events",
    "verdicts",
    "services",
    "first-edits",
    "sinks",
    "lossless",
    "hand-edits",
    "verified",
    "broken-flows",
    "mistakes",
    "kafka",
  ],
];

describe.concurrent.each(LANES)("lane %#", (...suites) => {
  for (const name of suites) describe.sequential(name, async () => void (await import(`./applications/${name}.ts`)));
});
