// Takes the place of the provider's Go SDK, whose generated types for every Kubernetes kind are the slowest part of the
// build. The provider needs that SDK only in its YAML, Helm and Kustomize components, and KnativeStack uses none of them.
module github.com/pulumi/pulumi-kubernetes/sdk/v4

go 1.25.0
