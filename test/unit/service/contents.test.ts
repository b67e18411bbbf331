// A revision's files and secret variables, as they are planned. What becomes of them on a cluster is in test/real.
import fc from "fast-check";
import { expect, it } from "vitest";
import { UNKNOWN } from "../../../src/core/unknown";
import { lines } from "../support";
import { service, withPod } from "./support";

const contentNames = { ConfigMap: "plain", Secret: "hidden" };

/** `argsWith` gets a function that marks a value as a secret. */
function planned(argsWith: (secret: (value) => any) => object, given = {}) {
  const masked = { image: "app:1", ...argsWith(() => UNKNOWN) };
  const { objects, contents, problems } = service(
    argsWith((value) => value),
    { masked, contentNames, ...given },
  );
  return { pod: objects[0].spec.template.spec, contents, problems };
}

const fromSecret = (name: string, key = name) => ({ name, valueFrom: { secretKeyRef: { name: "hidden", key } } });

it("moves each secret value of env into the Secret, in every container and from the raw spec too", () => {
  const { pod, contents } = planned((secret) => ({
    env: [
      { name: "LEVEL", value: "info" },
      { name: "TOKEN", value: secret("one") },
    ],
    sidecars: { proxy: { image: "proxy:1", env: secret([{ name: "TOKEN", value: "two" }]) } },
    ...withPod({ initContainers: [{ image: "setup:1", env: [{ name: "TOKEN", value: secret("three") }] }] }),
  }));

  expect(contents).toEqual({ Secret: { TOKEN: "one", "proxy.TOKEN": "two", "TOKEN-2": "three" } });
  expect([...pod.containers, ...pod.initContainers].map(({ env }) => env)).toEqual([
    [{ name: "LEVEL", value: "info" }, fromSecret("TOKEN")],
    [fromSecret("TOKEN", "proxy.TOKEN")],
    [fromSecret("TOKEN", "TOKEN-2")],
  ]);
});

it("mounts each file by itself, from the ConfigMap or the Secret", () => {
  const { pod, contents } = planned((secret) => ({
    files: { "/etc/a b": "", "/etc/a_b": "plain", "/.netrc": secret("hidden") },
  }));

  expect(contents).toEqual({ ConfigMap: { "etc.a_b": "", "etc.a_b-2": "plain" }, Secret: { _netrc: "hidden" } });
  expect(pod.volumes).toEqual([
    { name: "secret-files", secret: { secretName: "hidden" } },
    { name: "files", configMap: { name: "plain" } },
  ]);
  expect(pod.containers[0].volumeMounts[2]).toEqual({
    name: "files",
    mountPath: "/etc/a_b",
    subPath: "etc.a_b-2",
    readOnly: true,
  });
});

it("gives the container the value that it had as plain text, references included", () => {
  const expand = (text: string, env) =>
    text.replace(/\$\$|\$\(([^)]*)\)/g, (whole, name) => (whole === "$$" ? "$" : (env[name] ?? whole)));
  const pieces = fc.constantFrom("hunter2", "$", "$$", "$(HOST)", "$(LATER)", "$(x", ")", "\n", ":");
  fc.assert(
    fc.property(fc.array(pieces, { minLength: 1, maxLength: 6 }), (parts) => {
      const value = parts.join("");
      const { pod, contents } = planned((secret) => ({
        env: [
          { name: "HOST", value: "db" },
          { name: "URL", value: secret(value) },
          { name: "LATER", value: "x" },
        ],
      }));

      const env: any = {};
      for (const each of pod.containers[0].env)
        env[each.name] = each.valueFrom ? contents.Secret[each.valueFrom.secretKeyRef.key] : expand(each.value, env);
      expect(env.URL).toBe(expand(value, { HOST: "db" }));
      expect(JSON.stringify(pod)).not.toContain("hunter2");
    }),
    { seed: 24, numRuns: 200 },
  );
});

it("leaves the secret of a revision that was named by hand as it is, until the revision has a new name", () => {
  const argsFor = (revisionName) => (secret) => ({ revisionName, env: [{ name: "TOKEN", value: secret("one") }] });
  const live = { metadata: {}, spec: service(argsFor("hello-a")((value) => value)).objects[0].spec };

  const [same, renamed] = ["hello-a", "hello-b"].map((name) => planned(argsFor(name), { live }));

  expect(same.pod).toEqual(live.spec.template.spec);
  expect(lines(same.problems)).toEqual([expect.stringMatching(/^warning revisionName: .*\[plain-secret\]/)]);
  expect([renamed.contents, renamed.problems]).toEqual([{ Secret: { TOKEN: "one" } }, []]);
});

it("moves the secret of the right sidecar where the running sidecars are in another order than the args", () => {
  const sidecar = (name, value) => ({ name, image: "side:1", env: [{ name: "TOKEN", value }] });
  const containers = [{ image: "app:1", ports: [{ containerPort: 8080 }] }, sidecar("z", "open"), sidecar("a", "old")];
  const live = { metadata: {}, spec: { template: { spec: { containers } } } };
  const argsWith = (secret) => ({
    sidecars: {
      a: { image: "side:1", env: [{ name: "TOKEN", value: secret("hunter2") }] },
      z: { image: "side:1", env: [{ name: "TOKEN", value: "open" }] },
    },
  });

  const { pod, contents } = planned(argsWith, { live });

  expect(contents).toEqual({ Secret: { "a.TOKEN": "hunter2" } });
  expect(pod.containers.slice(1).map(({ name, env }) => [name, env])).toEqual([
    ["z", [{ name: "TOKEN", value: "open" }]],
    ["a", [fromSecret("TOKEN", "a.TOKEN")]],
  ]);
});
