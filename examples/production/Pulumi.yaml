name: knative-production
description: Knative with HTTPS, two replicas and protection from deletion
runtime: nodejs
