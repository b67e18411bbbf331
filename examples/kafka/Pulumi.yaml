name: knative-kafka
description: Eventing whose Brokers, Channels and sinks keep their events in Kafka
runtime: nodejs
