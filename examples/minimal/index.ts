import { KnativeStack } from "knative-stack";

// Installs on the cluster of your current kubeconfig context.
const knative = new KnativeStack("knative", { version: "1.23" });

export const servingVersion = knative.servingVersion;
