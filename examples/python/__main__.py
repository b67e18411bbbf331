import pulumi
import pulumi_knative_stack as kn

knative = kn.KnativeStack("knative", version="1.23")
on_knative = pulumi.ResourceOptions(depends_on=[knative])

hello = kn.KnativeService(
    "hello",
    image="ghcr.io/knative/helloworld-go:latest",
    canary={"percent": 10},
    opts=on_knative,
)
broker = kn.KnativeBroker("events", opts=on_knative)

# Outside TypeScript, a component is named through its outputs.
kn.KnativeTrigger(
    "orders",
    broker=broker.name,
    namespace=broker.namespace,
    filters=[{"prefix": {"type": "order."}}],
    subscriber={"ref": hello.ref},
    opts=on_knative,
)

pulumi.export("url", hello.url)
