// Package appdash leads the language host from a retired import path to Pulumi's own fork of that package.
package appdash

import fork "github.com/pulumi/appdash"

type (
	Collector   = fork.Collector
	MemoryStore = fork.MemoryStore
)

var (
	NewLocalCollector  = fork.NewLocalCollector
	NewMemoryStore     = fork.NewMemoryStore
	NewRemoteCollector = fork.NewRemoteCollector
	NewServer          = fork.NewServer
)
