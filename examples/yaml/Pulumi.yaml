name: knative-yaml
runtime: yaml
description: Knative and an event flow, from YAML. Run `pulumi package add <the folder of knative-stack>` first.

resources:
  knative:
    type: knative-stack:index:KnativeStack
    properties:
      version: "1.23"

  hello:
    type: knative-stack:index:KnativeService
    properties:
      image: ghcr.io/knative/helloworld-go:latest
      canary: { percent: 10 }
    options: { dependsOn: ["${knative}"] }

  events:
    type: knative-stack:index:KnativeBroker
    options: { dependsOn: ["${knative}"] }

  # Outside TypeScript, a component is named through its outputs.
  orders:
    type: knative-stack:index:KnativeTrigger
    properties:
      broker: ${events.name}
      namespace: ${events.namespace}
      filters: [{ prefix: { type: order. } }]
      subscriber: { ref: "${hello.ref}" }
    options: { dependsOn: ["${knative}"] }

outputs:
  url: ${hello.url}
