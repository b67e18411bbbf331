import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { plan } from "../../../src/stack/plan";
import { releaseYaml, scratch, serve, sha256 } from "../support";
import { command, deployment, folderOf, yaml } from "./command";

const json = async (...args: string[]) => JSON.parse((await command(...args, "-o", "json")).stdout);

beforeEach(async () => {
  const { url } = await serve(({ url = "" }, response) => {
    const release = releaseYaml(/knative-v([\d.]+)/.exec(url)?.[1]);
    response.end(url.endsWith("checksums.txt") ? `${sha256(release)}  operator.yaml\n` : release);
  });
  vi.stubEnv("KNATIVE_STACK_RELEASE_URL", url).stubEnv("KNATIVE_STACK_CACHE_DIR", scratch()).stubEnv("no_proxy", "*");
});
afterEach(() => void vi.unstubAllEnvs());

describe("versions", () => {
  it("lists the newest Operator of each minor, or all", async () => {
    expect((await command("versions")).stdout).toMatch(
      /^1\.22\.3 +1\.34 +1\.19\.0 to 1\.22\.1 +1\.19\.0 to 1\.22\.2$/m,
    );
    expect((await command("versions")).stdout).not.toMatch(/^1\.22\.2 /m);
    expect((await command("versions", "--all")).stdout).toMatch(/^1\.22\.2 /m);
  });

  it("shows one Operator in full", async () => {
    expect(await json("versions", "v1.21.0")).toMatchObject({
      minKubernetes: "1.33",
      serving: expect.arrayContaining(["1.20.2"]),
    });
  });

  it("gives the updates and steps between two versions, up or down", async () => {
    expect(await json("versions", "1.18.1", "1.23")).toMatchObject([
      { version: "1.21", operator: "1.21.4", serving: ["1.19.9", "1.20.3", "1.21.3"] },
      { version: "1.23", operator: "1.23.0", serving: ["1.22.1", "1.23.0"] },
    ]);
    expect(await json("versions", "1.15", "1.13")).toMatchObject([{ version: "1.13", operator: "1.16.6" }]);
  });
});

describe("images", () => {
  const usersOf = async (...args: string[]) => [
    ...new Set((await json("images", ...args)).images.flatMap(({ usedBy }) => usedBy)),
  ];

  it("pairs the Operator's images, and all that an install pulls, with their place on the mirror", async () => {
    const registry = { mirror: "corp.test/k", rewrites: { "docker.io": "corp.test/hub" } };
    const { parts } = plan({ version: "1.22", registry, eventing: { sources: { kafka: true } } });
    const pulled = JSON.stringify(parts.map(({ spec }) => spec)).match(/corp\.test[^"]+/g) ?? [];
    const options = ["--source", "kafka", "--mirror", "corp.test/k", "--rewrite", "docker.io=corp.test/hub"];

    const { images, files } = await json("images", "1.22", ...options);
    const pairs = (await command("images", "1.22", ...options, "-o", "pairs")).stdout.trim().split("\n");

    const operator = ["operator-webhook", "knative-operator"].map(
      (name) => `corp.test/k/test/${name}@sha256:${sha256(name)}`,
    );
    expect(new Set(images.map(({ target }) => target))).toEqual(new Set([...operator, ...pulled]));
    expect(pairs.filter((line) => /^\S+ corp\.test\/\S+$/.test(line))).toHaveLength(images.length);
    expect(files.map(({ path }) => path)).toEqual(["knative-v1.22.3/operator.yaml", "knative-v1.22.3/checksums.txt"]);
  });

  it("adds each step of an upgrade, and each Operator on the way", async () => {
    expect(await usersOf("1.23", "--from", "1.21.1", "--no-eventing")).toEqual([
      "Operator 1.23.0",
      "Serving 1.21.1",
      "Serving 1.22.1",
      "Serving 1.23.0",
    ]);
    expect(await usersOf("1.23", "--from", "1.19", "--no-serving")).toEqual(
      expect.arrayContaining(["Operator 1.22.3", "Operator 1.23.0", "Eventing 1.20.3", "Eventing 1.22.2"]),
    );
  });

  it("adds the images of a local manifest", async () => {
    const folder = folderOf({ "extra.yaml": yaml(deployment("any/extra")) });

    const { stdout } = await command("images", "--eventing-manifest", join(folder, "extra.yaml"));

    expect(stdout).toMatch(/^Eventing \S+ +gcr\.io\/knative-releases\/extra$/m);
  });
});

it.each([
  ["versions 1.2", 'error: the catalog has no Operator "1.2"'],
  ["versions 1.9 1.23", 'error: the catalog has no Knative "1.9"'],
  ["images --ingress kourrier", 'error: --ingress: "kourrier" is not one of the choices.\n  Did you mean "kourier"?'],
  ["images --rewrite docker.io", 'error: --rewrite: "docker.io" is not a pair'],
  ["images 1.40", "newer than this package's catalog"],
  ["images --release-file absent.yaml", "error: --release-file: absent.yaml does not exist"],
  ["import absent.yaml", "error: absent.yaml: cannot be read"],
  ["import absent.yaml --context prod", "error: both files and a cluster are named"],
  ["import --kubeconfig absent", "error: the cluster cannot be read: the kubeconfig absent does not exist"],
  ["status --timeout soon", "Write it like 90s or 5m"],
  ["summary absent.json", "error: absent.json: cannot be read"],
  ["imprt", "Did you mean import?"],
])("%s exits with 1 and no stack trace", async (line, message) => {
  const { code, stdout, stderr } = await command(...line.split(" "));

  expect(stderr).toContain(message);
  expect([code, stdout, /^\s+at /m.test(stderr)]).toEqual([1, "", false]);
});

it.each(["images", "versions"])("the examples in the help of %s run", async (name) => {
  const examples = [...(await command(name, "--help")).stdout.matchAll(/^ {2}knative-stack ([^|\n]+)/gm)];

  expect(examples.length).toBeGreaterThan(1);
  for (const [, line] of examples) expect((await command(...line.trim().split(" "))).code, line).toBe(0);
});
