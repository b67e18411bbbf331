// The part of @pulumi/docker-build 0.0.22 that docs/guides/build-an-image.md uses, so that its snippet is type-checked.
declare module "@pulumi/docker-build" {
  import * as pulumi from "@pulumi/pulumi";

  export class Image extends pulumi.CustomResource {
    readonly ref: pulumi.Output<string>;
    constructor(
      name: string,
      args: { context?: { location: string }; tags?: string[]; platforms?: "linux/amd64"[]; push: boolean },
      opts?: pulumi.CustomResourceOptions,
    );
  }
}
