// `knative-stack images --mirror <mirror>` lists the images and the release files to copy first.
import * as pulumi from "@pulumi/pulumi";
import { KnativeStack } from "knative-stack";

const config = new pulumi.Config();

new KnativeStack("knative", {
  version: "1.23",
  operator: { release: { baseUrl: config.require("releaseUrl") } },
  registry: {
    mirror: "registry.corp.example/knative",
    dockerConfigJson: config.requireSecret("dockerConfigJson"),
  },
  eventing: { sources: { kafka: true } },
});
