// Which program runs for an image.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";

export const TRAEFIK_IMAGE = "dev.local/traefik";

/** The app that the manual deploys. The sandbox's `greeter` runs in its place. */
const SAMPLE_APP = "ghcr.io/knative/helloworld-go";

export class Images {
  /** The Operator's bundled manifests. */
  readonly koData: string;

  constructor(private readonly paths: Record<"knative-programs" | "knative-operator" | "traefik", string>) {
    this.koData = join(dirname(paths["knative-operator"]), "kodata");
  }

  /**
   * An image's name ends in the import path of its program, whatever the registry and the version. Undefined
   * where the sandbox has no such program: that container only reports ready.
   */
  programOf(image: string): string | undefined {
    if (image === TRAEFIK_IMAGE) return this.paths.traefik;
    const [path] = /(knative\.dev|dev\.local)\/[^:@]+/.exec(image.replace(SAMPLE_APP, "dev.local/greeter")) ?? [];
    const file = path && join(this.paths["knative-programs"], path);
    return file && existsSync(file) ? file : undefined;
  }
}
