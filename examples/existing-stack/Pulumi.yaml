name: knative-existing-stack
description: Knative added to a stack that has its own provider
runtime: nodejs
