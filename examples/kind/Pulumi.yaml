name: knative-kind
description: Knative on a kind cluster on your laptop
runtime: nodejs
