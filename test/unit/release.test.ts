import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { manifestIdsIn, manifestPath } from "../../src/stack/model/manifests";
import { loadRelease } from "../../src/stack/release";
import { readManifestFile } from "../../src/stack/release/files";
import { relocate } from "../../src/stack/release/relocate";
import { releaseYaml, scratch, serve, sha256 } from "./support";

const YAML = releaseYaml();
const pauses = vi.hoisted((): number[] => []);
vi.mock("node:timers/promises", () => ({ setTimeout: async (ms) => void pauses.push(ms) }));

const QUICK = { silenceMs: 1000, retryAfterMs: [1, 1] };
let cache: string;

beforeEach(() => {
  vi.stubEnv("KNATIVE_STACK_CACHE_DIR", (cache = scratch()));
  for (const name of ["http_proxy", "all_proxy", "no_proxy"])
    [name, name.toUpperCase()].forEach((each) => vi.stubEnv(each, undefined));
});
afterEach(() => void vi.unstubAllEnvs());

/** A mirror of one release. `answer` may take over the request for operator.yaml. */
async function mirror(yaml = YAML, answer = (response, attempt): unknown => attempt && response.end(yaml)) {
  const requests: any[] = [];
  const { url, server } = await serve((request, response) => {
    requests.push(request);
    if (!request.url!.includes("/knative-v1.23.0/")) response.writeHead(404).end();
    else if (request.url!.includes("checksums.txt"))
      response.end(`${sha256("a")}  chart.tgz\r\n${sha256(yaml)} *operator.yaml\r\n`);
    else answer(response, requests.filter(({ url }) => url.includes("operator.yaml")).length);
  });
  return { url, server, requests };
}

const get = (release, version = "1.23.0") => loadRelease(version, release, QUICK);
const cached = () => readdirSync(cache, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());

describe("a download", () => {
  it("is verified and cached, so that a later run is offline", async () => {
    const { url, requests } = await mirror();
    vi.stubEnv("KNATIVE_STACK_RELEASE_URL", `${url}/`);

    const [first, second] = await Promise.all([get({}), get({})]);

    expect([first, second, await get({ baseUrl: url })].map((objects) => objects.length)).toEqual([8, 8, 8]);
    expect(requests.map((request) => request.url).sort()).toEqual([
      "/knative-v1.23.0/checksums.txt",
      "/knative-v1.23.0/operator.yaml",
    ]);
    expect(cached().map(({ name }) => name)).toEqual([`${sha256(YAML)}.yaml`]);
  });

  it("is read from a cache in the released layout", async () => {
    const source = sha256("http://127.0.0.1:1/knative-v1.23.0/operator.yaml").slice(0, 16);
    mkdirSync(join(cache, "releases/1.23.0", source), { recursive: true });
    writeFileSync(join(cache, "releases/1.23.0", source, `${sha256(YAML)}.yaml`), YAML);

    expect(await get({ baseUrl: "http://127.0.0.1:1" })).toHaveLength(8);
  });

  it("is made again when its cache entry is damaged", async () => {
    const { url, requests } = await mirror();
    await get({ baseUrl: url });
    writeFileSync(join(cached()[0].parentPath, cached()[0].name), YAML.slice(0, 100));

    expect([(await get({ baseUrl: url })).length, (await get({ baseUrl: url })).length, requests.length]).toEqual([
      8, 8, 4,
    ]);
  });

  it("works where the cache cannot be written", async () => {
    writeFileSync(join(cache, "releases"), "in the way");
    expect(await get({ baseUrl: (await mirror()).url })).toHaveLength(8);
  });

  it("needs no checksums.txt with a pinned checksum, and trusts no cached file against it", async () => {
    const { url, requests } = await mirror();
    await get({ baseUrl: url, sha256: `sha256:${sha256(YAML).toUpperCase()}` });

    expect(requests).toHaveLength(1);
    await expect(get({ baseUrl: url, sha256: sha256("other") })).rejects.toThrow(
      /^operator.release.sha256: .* has the checksum/,
    );
  });

  it("follows a redirect, and shows the credentials to the first host only", async () => {
    const store = await mirror();
    const front = await mirror(YAML, (response) =>
      response.writeHead(302, { location: `${store.url}/knative-v1.23.0/operator.yaml` }).end(),
    );

    await get({ baseUrl: front.url.replace("//", "//me:p%40ss@") });

    expect([front, store].map(({ requests }) => requests.at(-1).headers.authorization)).toEqual([
      `Basic ${btoa("me:p@ss")}`,
      undefined,
    ]);
  });

  it.each([
    ["", 2],
    ["127.0.0.1", 0],
    ["example.test, 127.0.0.0/8", 0],
  ])("goes through the proxy unless NO_PROXY (%s) says otherwise", async (noProxy, expected) => {
    const [{ url }, proxy] = await Promise.all([mirror(), serve(() => undefined)]);
    let tunnels = 0;
    proxy.server.on("connect", (request, socket) => {
      tunnels++;
      const upstream = connect(Number(request.url!.split(":")[1]), "127.0.0.1", () =>
        socket.write("HTTP/1.1 200 OK\r\n\r\n"),
      );
      upstream.pipe(socket.on("error", () => upstream.destroy())).pipe(upstream);
    });
    vi.stubEnv("HTTP_PROXY", proxy.url);
    vi.stubEnv("NO_PROXY", noProxy);

    await get({ baseUrl: url });

    expect(tunnels).toBe(expected);
  });

  const cutOff = (response) =>
    response.writeHead(200, { "content-length": YAML.length }).write(YAML.slice(0, 99), () => response.destroy());

  it.each([
    ["a 503", (response) => response.writeHead(503).end()],
    ["a cut-off body", cutOff],
    ["silence", () => undefined],
  ])("is tried again after %s", async (_, fault) => {
    const { url } = await mirror(YAML, (response, attempt) => (attempt === 1 ? fault(response) : response.end(YAML)));
    expect(await get({ baseUrl: url })).toHaveLength(8);
  });

  it.each([
    ["1", 1000],
    ["3600", 1000],
    [undefined, 1],
  ])("waits for Retry-After (%s), up to a limit", async (seconds, pause) => {
    const busy = (response) => response.writeHead(429, seconds && { "retry-after": seconds }).end();
    const { url } = await mirror(YAML, (response, attempt) => (attempt === 1 ? busy(response) : response.end(YAML)));
    pauses.length = 0;

    await get({ baseUrl: url });

    expect(pauses).toEqual([pause]);
  });

  it("says where a login goes when a mirror asks for one", async () => {
    const { url } = await mirror(YAML, (response) => response.writeHead(401).end());

    await expect(get({ baseUrl: url })).rejects.toThrow("If it needs a login, put that in the URL");
  });

  // prettier-ignore
  it.each<[string, string, any, RegExp]>([
    ["a 404", YAML, (response) => response.writeHead(404).end(), /operator.yaml: HTTP 404.\n {2}Check that release knative-v1.23.0 exists there/],
    ["a 401", YAML, (response) => response.writeHead(401).end(), /HTTP 401.\n {2}The server refused access. Check that the credentials in the URL are right and have not expired.$/],
    ["a 403", YAML, (response) => response.writeHead(403).end(), /HTTP 403.\n {2}The server refused access. .* release knative-v1.23.0 is there and may be read.$/],
    ["a 503", YAML, (response) => response.writeHead(503).end(), /HTTP 503.\n {2}Try again later/],
    ["a wrong checksum", YAML, (response) => response.end(`${YAML}# altered`), /has the checksum \w+, not \w+/],
    ["an HTML page", YAML, (response) => response.end("\n<!DOCTYPE html><p>Sign in"), /operator.yaml is an HTML page/],
    ["a body that is always cut off", YAML, cutOff, /the body was cut off after \d+ bytes/],
    ["a body over 16 MiB", YAML, (response) => response.write("#".repeat(17 * 2 ** 20)), /it is larger than 16 MiB/],
    ["endless redirects", YAML, (response) => response.writeHead(302, { location: "operator.yaml" }).end(), /more than 10 redirects/],
    ["another version", releaseYaml("1.22.3"), undefined, /is Operator 1.22.3, not 1.23.0.\n {2}Set operator.version to "1.22.3"/],
    ["another file", "kind: Other\n", undefined, /holds no whole Deployment knative-operator/],
  ])("fails clearly on %s, with nothing cached and no credential shown", async (_, yaml, answer, message) => {
    const { url } = await mirror(yaml, answer);

    const error = await get({ baseUrl: `${url.replace("//", "//me:s3cret@")}?token=s3cret` }).catch((thrown) => thrown);

    expect(error.message).toMatch(message);
    expect(error.message).not.toContain("s3cret");
    expect(cached()).toEqual([]);
  });
});

describe("a local file", () => {
  const saved = (text, name = "operator.yaml") => (writeFileSync(join(cache, name), text), join(cache, name));

  it("gives the same objects with a byte order mark, CRLF and empty documents", async () => {
    const messy = `\uFEFF---\n${YAML}---\n# the end\n`.replaceAll("\n", "\r\n");
    expect(await get({ file: saved(messy, "messy.yaml") })).toEqual(await get({ file: saved(YAML) }));
    expect(readManifestFile(saved("\uFEFFa: 1\r\n"))).toEqual({ text: "a: 1\n" });
  });

  it("is refused as a manifest in another encoding, which would reach the cluster altered", () => {
    expect(readManifestFile(saved(Buffer.from("a: José", "latin1")))).toEqual({ error: "is not UTF-8" });
  });

  it("is held to a checksums.txt beside it", async () => {
    saved(`${sha256("other")}  operator.yaml\n`, "checksums.txt");
    await expect(get({ file: saved(YAML) })).rejects.toThrow(/has the checksum/);
  });

  it.each([
    [() => join(cache, "absent.yaml"), /^operator.release.file: .*absent.yaml does not exist/],
    [() => cache, /is not a file/],
    [() => saved("a: b: c"), /is not valid YAML at line 1/],
    [() => saved(YAML.slice(0, YAML.lastIndexOf("spec:"))), /holds no whole Deployment/],
    [() => saved("#".repeat(17 * 2 ** 20)), /is larger than 16 MiB/],
  ])("names the cause when it is no release: %#", async (file, message) => {
    await expect(get({ file: file() })).rejects.toThrow(message);
  });
});

it("relocates by structure, drops what Kubernetes fills in, and leaves the release as it was", async () => {
  const release = await get({ baseUrl: (await mirror()).url });
  const before = structuredClone(release);

  const objects = relocate(release, "default");

  expect(
    JSON.stringify(objects)
      .match(/"namespace":"[\w-]+"/g)!
      .sort(),
  ).toEqual([...Array(6).fill('"namespace":"default"'), '"namespace":"kube-system"']);
  expect(JSON.stringify(objects)).not.toMatch(/"Namespace"|"rules"|_example/);
  expect(release).toEqual(before);
});

it("finds our mounted manifests among the Operator's paths, and nothing that merely looks like one", () => {
  const paths = ["/cache/knative-stack/tools/kodata", `https://example.test/knative-stack/a/b,${manifestPath("abc")}`];
  expect(manifestIdsIn(paths)).toEqual(["abc"]);
});

it("parses a release once, however many components ask for it and whenever they do", async () => {
  const { url } = await mirror();
  expect((await get({ baseUrl: url }))[0]).toBe((await get({ baseUrl: url }))[0]);
});

it("keeps the descriptions of the Operator's own fields, and drops those inside Kubernetes' types", () => {
  const field = (description, properties?) => ({ description, properties });
  const inside = { nodeAffinity: field("deep"), description: { type: "string" } };
  const spec = field("spec", { replicas: field("own"), affinity: field("borrowed", inside) });

  const [crd]: any[] = relocate(
    [{ apiVersion: "v1", kind: "CustomResourceDefinition", metadata: { name: "a" }, spec }],
    "b",
  );

  const kept = { nodeAffinity: {}, description: { type: "string" } };
  expect(crd.spec).toEqual(field("spec", { replicas: field("own"), affinity: field("borrowed", kept) }));
});
