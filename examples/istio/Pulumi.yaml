name: knative-istio
description: Knative behind an Istio that is already installed
runtime: nodejs
