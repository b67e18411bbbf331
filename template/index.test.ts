// Runs the program under Pulumi's mocks. That needs no cluster, and a mistake in any component's args fails the test.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as pulumi from "@pulumi/pulumi";

test("deploys a public Service that runs the image", async () => {
  const objects: pulumi.runtime.MockResourceArgs["inputs"][] = [];
  await pulumi.runtime.setMocks({
    newResource: ({ name, inputs }) => {
      objects.push(inputs);
      return { id: name, state: inputs };
    },
    call: () => ({}),
  });

  const program = await import("./index.js");
  // An output resolves once its component has registered its objects.
  await new Promise((resolve) => program.url.apply(resolve));

  const hello = objects.find(({ kind, metadata }) => kind === "Service" && metadata.name === "hello");
  assert.match(hello.spec.template.spec.containers[0].image, /helloworld-go/);
  assert.notEqual(hello.metadata.labels?.["networking.knative.dev/visibility"], "cluster-local");
});
