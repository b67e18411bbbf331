package v2

import (
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

// RegisterResource registers one object of a manifest under its usual type token, without typed outputs.
// The benchmark's hand-written program gets here through yaml.v2.ConfigFile.
func RegisterResource(
	ctx *pulumi.Context, apiVersion, kind, name string, inputs pulumi.Input, options ...pulumi.ResourceOption,
) (pulumi.CustomResource, error) {
	if !strings.Contains(apiVersion, "/") {
		apiVersion = "core/" + apiVersion
	}
	object := &struct{ pulumi.CustomResourceState }{}
	return object, ctx.RegisterResource("kubernetes:"+apiVersion+":"+kind, name, inputs, object, options...)
}
