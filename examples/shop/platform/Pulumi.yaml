name: shop-platform
description: Knative and a namespace for the shop
runtime: nodejs
