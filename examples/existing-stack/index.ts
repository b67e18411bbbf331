import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { KnativeService, KnativeStack } from "knative-stack";

// In your stack this is probably an output of the cluster. A preview works while it is still unknown.
const kubeconfig = new pulumi.Config().requireSecret("kubeconfig");
const provider = new k8s.Provider("cluster", { kubeconfig });

const knative = new KnativeStack("knative", { version: "1.23", eventing: { enabled: false } }, { provider });

// Created once every Knative pod runs, and deleted before Knative is.
const hello = new KnativeService(
  "hello",
  { image: "ghcr.io/knative/helloworld-go:latest" },
  { provider, dependsOn: [knative] },
);

export const url = hello.url;
