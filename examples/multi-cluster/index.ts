import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { KnativeStack, type KnativeStackArgs } from "knative-stack";

const shared: KnativeStackArgs = { version: "1.23", replicas: 2 };

// One cluster after the other, so that a change that fails on the first never reaches the rest.
const stacks: KnativeStack[] = [];
for (const context of new pulumi.Config().requireObject<string[]>("contexts")) {
  const provider = new k8s.Provider(context, { context });
  const serving = { domain: `${context}.apps.example.com` };
  stacks.push(new KnativeStack(context, { ...shared, serving }, { provider, dependsOn: stacks.slice(-1) }));
}

export const addresses = stacks.map((stack) => stack.ingressIp);
