// Runs before a suite, so that a first build counts against no test's time limit.
import type { TestProject } from "vitest/node";
import { CORE_TOOLS, PULUMI_TOOLS, type Tool } from "./sandbox/tool-list";
import { tools } from "./sandbox/tools";

const BY_SUITE: Record<string, Tool[]> = {
  package: [...PULUMI_TOOLS, "knative-operator", "actionlint", "gh", "new-node"],
  tools: [...CORE_TOOLS, "knative-programs", "envoy"],
  e2e: [...CORE_TOOLS, "old-pulumi", "new-node", "kubectl", "helm", "bwrap", "gateway-api-crds"],
};

export default async function installTools({ name }: TestProject) {
  await tools(BY_SUITE[name]);
}
