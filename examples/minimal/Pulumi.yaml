name: knative-minimal
description: The Operator, Serving with Kourier, and Eventing
runtime: nodejs
