name: knative-air-gapped
description: Knative from a private registry and a private file server
runtime: nodejs
