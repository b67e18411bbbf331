name: knative-multi-cluster
description: The same Knative on several clusters
runtime: nodejs
