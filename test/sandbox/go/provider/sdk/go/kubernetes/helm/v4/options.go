// Package v4 has only the names that the provider needs in order to compile. Nothing in the sandbox uses helm.v4.Chart.
package v4

import "github.com/pulumi/pulumi/sdk/v3/go/pulumi"

type RepositoryOptsInput interface{ pulumi.Input }

type PostRendererInput interface{ pulumi.Input }

type RepositoryOpts struct {
	Repo, Username, Password  *string
	CaFile, CertFile, KeyFile pulumi.AssetOrArchive
}

type PostRenderer struct {
	Command string
	Args    []string
}
