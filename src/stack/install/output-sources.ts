// What each of the stack's outputs waits for, and where its value comes from. An output of a part that is off has no
// source.
import * as pulumi from "@pulumi/pulumi";
import { isExact } from "../../catalog/releases";
import type { Part } from "../../catalog/types";
import { UNKNOWN } from "../../core/unknown";
import type { OutputSource } from "../../pulumi/outputs";
import { underMocks } from "../../pulumi/run";
import { effectiveIngressClass } from "../addons";
import type { Address } from "../cluster/address";
import { hasUnknownNetwork } from "../model/spec";
import { partOf } from "../plan";
import type { PartPlan } from "../plan/part";
import type { InstalledPart } from "./install-part";
import { mockVersion } from "./mocks";
import type { Namespaces } from "./namespaces";
import type { StartedStack } from "./update";

interface Stages extends Record<Part, InstalledPart | undefined> {
  namespaces: Promise<Namespaces>;
  operator: Promise<pulumi.Resource[]>;
  /** It resolves to undefined in a preview that cannot tell what the address will be. */
  address: Promise<Partial<Address> | undefined> | undefined;
}

type Source = Promise<OutputSource> | undefined;

export class OutputSources {
  constructor(
    private readonly started: StartedStack,
    private readonly stages: Stages,
  ) {}

  /** It resolves as soon as the namespace exists, long before Knative is ready. */
  namespace(part: keyof Namespaces): Source {
    if (!this.started.renderedPlain.namespaces.some((planned) => planned.part === part)) return undefined;
    return this.stages.namespaces.then(({ [part]: { resources, name } }) => ({ resources, value: name }));
  }

  operatorVersion(): Source {
    const { operator } = this.started.renderedPlain;
    return operator && this.stages.operator.then((resources) => ({ resources, value: operator.version }));
  }

  version(part: Part): Source {
    return this.onceRunning(part, (running) =>
      runningVersion(part, partOf(this.started.renderedPlain, part).version, running),
    );
  }

  ingressClass(): Source {
    const classOf = ({ spec }: PartPlan): string => (hasUnknownNetwork(spec) ? UNKNOWN : effectiveIngressClass(spec));
    return this.onceRunning("serving", async () =>
      (await this.started.update).input((plan) => classOf(partOf(plan, "serving"))),
    );
  }

  address(field: "ip" | "hostname"): Source {
    return this.onceRunning("serving", () =>
      this.stages.address?.then((address) => (address ? address[field] : UNKNOWN)),
    );
  }

  private onceRunning(part: Part, valueOf: (running: Running) => unknown): Source {
    const installed = this.stages[part];
    return installed?.running.then(async (running) => ({
      resources: [installed.resource],
      value: await valueOf(running),
    }));
  }
}

type Running = Awaited<InstalledPart["running"]>;

/** The exact version that runs. Someone else's Operator chooses it, and the custom resource's status then tells it. */
function runningVersion(part: Part, asked: string | undefined, { before, after }: Running): string | undefined {
  if (asked && isExact(asked)) return asked;
  const unchanged = before && before.spec.version === asked ? before : undefined;
  const withoutCluster = underMocks() ? mockVersion(part, asked) : asked;
  return (after ?? unchanged)?.version ?? (pulumi.runtime.isDryRun() ? UNKNOWN : withoutCluster);
}
