import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { KnativeStack } from "knative-stack";

// In your stack this is probably an output of the cluster. A preview works while it is still unknown.
const kubeconfig = new pulumi.Config().requireSecret("kubeconfig");
const provider = new k8s.Provider("cluster", { kubeconfig });

const knative = new KnativeStack("knative", { version: "1.23", eventing: { enabled: false } }, { provider });

// Created once every Knative pod runs, and deleted before Knative is.
new k8s.apiextensions.CustomResource(
  "hello",
  {
    apiVersion: "serving.knative.dev/v1",
    kind: "Service",
    metadata: { name: "hello", namespace: "default" },
    spec: { template: { spec: { containers: [{ image: "ghcr.io/knative/helloworld-go:latest" }] } } },
  },
  { provider, dependsOn: [knative] },
);
