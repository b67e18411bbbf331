name: knative-gateway-api
description: Serving behind two Gateways of the Gateway API
runtime: nodejs
