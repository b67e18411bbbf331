// Package opentracing does the same as its parent, for the tracer.
package opentracing

import fork "github.com/pulumi/appdash/opentracing"

var NewTracer = fork.NewTracer
