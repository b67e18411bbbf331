// How long planning takes, and how it grows with the number of config keys.
import { plan } from "../../src/stack/plan";
import { median } from "./measure";

const USUAL = {
  version: "1.23",
  replicas: 2,
  scheduling: { nodeSelector: { pool: "system" } },
  registry: { mirror: "registry.test/knative" },
  serving: {
    domain: "apps.example.com",
    tls: { external: { issuer: "acme" } },
    config: { autoscaler: { "max-scale": 20 }, features: { "kubernetes.podspec-affinity": true } },
    workloads: { activator: { resources: { limits: { memory: "1Gi" } } } },
  },
  eventing: { sources: { kafka: true } },
};

function milliseconds(args: object): number {
  const start = performance.now();
  plan(args);
  return performance.now() - start;
}

export function planningTable(): string[] {
  const row = (name: string, time: number) => `| ${name} | ${time.toFixed(1)} ms |`;
  const repeated = (args: object) => median(Array.from({ length: 9 }, () => milliseconds(args)));
  const withKeys = (count: number) => ({
    serving: {
      config: { gc: Object.fromEntries(Array.from({ length: count }, (_, index) => [`key-${index}`, index])) },
    },
  });
  const withValues = (count: number) => {
    const domains = Array.from({ length: count }, (_, index) => [`d${index}.io`, "selector: {}"]);
    return { serving: { config: { domain: Object.fromEntries(domains) } } };
  };
  return [
    "| Planning | Time |",
    "|-|-|",
    row("A usual stack, first in its process", milliseconds(USUAL)),
    row("A usual stack, median of nine more", repeated(USUAL)),
    ...[100, 1000, 10_000].map((count) =>
      row(`${count.toLocaleString("en")} undocumented config keys`, repeated(withKeys(count))),
    ),
    row("10,000 config values in YAML", repeated(withValues(10_000))),
  ];
}
