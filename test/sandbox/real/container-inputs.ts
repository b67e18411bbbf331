// What a container is given: its environment, and the files of its volumes.
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Api } from "../api";
import { DNS_IP, NODE_IP } from "./network";

/** Where an image made by `ko` has its data, such as the Operator's manifests. */
export const KO_DATA_PATH = "/var/run/ko";

export class ContainerInputs {
  private token: Promise<string | undefined> | undefined;

  constructor(
    private readonly api: Api,
    private readonly pod: any,
    private readonly container: any,
    private readonly root: string,
  ) {}

  /** Throws where a ConfigMap or Secret that it needs is absent. */
  async environment(): Promise<Record<string, string>> {
    const env = {
      KUBERNETES_SERVICE_HOST: NODE_IP,
      KUBERNETES_SERVICE_PORT: new URL(this.api.server).port,
      HOSTNAME: this.pod.metadata.name,
      KO_DATA_PATH,
    };
    for (const { prefix = "", configMapRef, secretRef } of this.container.envFrom ?? []) {
      const data = await this.data(secretRef ? "Secret" : "ConfigMap", configMapRef ?? secretRef);
      for (const [key, value] of Object.entries(data)) env[prefix + key] = String(value);
    }
    for (const { name, value = "", valueFrom = {} as any } of this.container.env ?? []) {
      const { fieldRef, configMapKeyRef, secretKeyRef } = valueFrom;
      const ref = configMapKeyRef ?? secretKeyRef;
      if (fieldRef) env[name] = this.field(fieldRef.fieldPath);
      else if (ref) env[name] = String((await this.data(secretKeyRef ? "Secret" : "ConfigMap", ref))[ref.key] ?? "");
      else env[name] = expand(value, env);
    }
    return env;
  }

  /** Throws as `environment` does. Calling it again brings the files up to date. */
  async writeFiles() {
    const { metadata, spec, status } = this.pod;
    const search = `${metadata.namespace}.svc.cluster.local svc.cluster.local cluster.local`;
    this.write("etc/resolv.conf", `nameserver ${DNS_IP}\nsearch ${search}\noptions ndots:5\n`);
    this.write("etc/hosts", `127.0.0.1 localhost\n${status.podIP} ${metadata.name}\n`);
    for (const { name, mountPath, subPath } of this.container.volumeMounts ?? []) {
      const volume = spec.volumes.find((each) => each.name === name);
      if (!subPath) mkdirSync(join(this.root, mountPath), { recursive: true });
      for (const source of volume.projected?.sources ?? [volume]) {
        for (const [path, content] of await this.filesOf(source))
          if (!subPath || path === subPath) this.write(subPath ? mountPath : join(mountPath, path), content);
      }
    }
  }

  private async filesOf({ configMap, secret, serviceAccountToken, downwardAPI }: any): Promise<[string, any][]> {
    const { metadata, spec } = this.pod;
    if (downwardAPI) return downwardAPI.items.map(({ path, fieldRef }) => [path, this.field(fieldRef.fieldPath)]);
    if (serviceAccountToken) {
      const token = await (this.token ??= this.api.serviceAccountToken(metadata.namespace, spec.serviceAccountName));
      return [[serviceAccountToken.path, token ?? ""]];
    }
    const source = configMap ?? secret;
    if (!source) return [];
    const data = await this.data(secret ? "Secret" : "ConfigMap", { name: source.secretName, ...source });
    return source.items?.map(({ key, path }) => [path, data[key] ?? ""]) ?? Object.entries(data);
  }

  private async data(kind: string, { name, optional }: any): Promise<Record<string, Buffer>> {
    const object = await this.api.get(kind, `${this.pod.metadata.namespace}/${name}`);
    if (!object && !optional) throw new Error(`${kind.toLowerCase()} "${name}" not found`);
    const encoding = kind === "Secret" ? "base64" : "utf8";
    const entries = Object.entries<string>(object?.data ?? {});
    return Object.fromEntries(entries.map(([key, value]) => [key, Buffer.from(value, encoding)]));
  }

  /** A field of the pod, as the downward API gives it. */
  private field(path: string): string {
    const [, map, key] = /^metadata\.(labels|annotations)\['(.*)'\]$/.exec(path) ?? [];
    const value = (map ? ["metadata", map, key] : path.split(".")).reduce((inner, name) => inner?.[name], this.pod);
    if (typeof value !== "object") return value ?? "";
    return Object.entries(value)
      .map(([name, text]) => `${name}=${JSON.stringify(text)}`)
      .join("\n");
  }

  /** By a rename, so that a running program never reads half a file. */
  private write(path: string, content: Buffer | string) {
    const file = join(this.root, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(`${file}.new`, content);
    renameSync(`${file}.new`, file);
  }
}

/** Fills in `$(NAME)`, as Kubernetes does in a container's args and env. */
export function expand(text: string, env: Record<string, string>): string {
  return text.replace(/\$\((\w+)\)/g, (whole, name) => env[name] ?? whole);
}
