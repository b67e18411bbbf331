name: knative-kafka
description: Eventing whose Brokers, Channels and sinks keep their events in Kafka
runtime: nodejs
config:
  # A new password must edit the Secret in place, as Kafka's controller lets nobody delete a Secret that a Broker uses.
  kubernetes:enableSecretMutable:
    value: true
