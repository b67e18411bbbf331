name: shop-app
description: The Services, events and nightly job of the shop
runtime: nodejs
