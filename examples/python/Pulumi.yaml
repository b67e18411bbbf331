name: knative-python
runtime: python
description: Knative and an event flow, from Python. Run `pulumi package add <the folder of knative-stack>` first.
