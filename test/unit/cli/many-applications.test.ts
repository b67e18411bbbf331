// The commands on a namespace in which many applications look alike. test/bench times them.
import { join } from "node:path";
import { expect, it } from "vitest";
import { manifests, onOneBroker, serveApplications } from "../../bench/applications";
import { command, folderOf, importText, yaml } from "./command";

it("status lists the Triggers and the Deployments once, however many Brokers and sources look through them", async () => {
  const requests: string[] = [];
  const kubeconfig = await serveApplications(manifests(30), (url) => requests.push(url));
  const folder = folderOf({ config: JSON.stringify(kubeconfig) });

  const { code, stdout } = await command("status", "-n", "shop", "--kubeconfig", join(folder, "config"));

  expect([code, stdout]).toEqual([0, expect.stringContaining("Ready: 36 applications in shop.")]);
  expect(requests.filter((url) => url.includes("/shop/triggers"))).toHaveLength(1);
  expect(requests.filter((url) => url.includes("/shop/deployments"))).toHaveLength(1);
  expect(requests.filter((url) => url.includes("/secrets"))).toEqual(["/api/v1/namespaces/shop/secrets?limit=500"]);
  expect(requests.filter((url) => /\/shop\/\w+\//.test(url))).toEqual([]);
});

it("send makes no more requests for 30 Triggers that match than for 3", async () => {
  const requestsFor = async (count: number) => {
    const requests: string[] = [];
    const kubeconfig = await serveApplications(onOneBroker(manifests(count)), (url) => requests.push(url));
    const flags = [
      "--type",
      "order.v1",
      "--dry-run",
      "--kubeconfig",
      join(folderOf({ config: JSON.stringify(kubeconfig) }), "config"),
    ];
    const { code, stdout } = await command("send", "events-0", "-n", "shop", ...flags);

    expect([code, stdout.match(/ matches/g)?.length]).toEqual([0, 0.3 * count]);
    return requests.sort();
  };

  expect(await requestsFor(100)).toEqual(await requestsFor(10));
});

it("import gives each of three namesakes its own domain, variable, resource name and config key", async () => {
  const objects = manifests(10);
  const named = (name: string) => objects.find(({ metadata }) => metadata.name === name);
  const copies = ["a", "b", "c"].flatMap((namespace) => [
    { ...named("api-0"), metadata: { name: "api-0", namespace } },
    { ...named("api-0.example.com"), metadata: { name: `${namespace}.example.com`, namespace } },
    { ...named("to-api-0"), metadata: { name: "orders", namespace } },
  ]);

  const { stdout } = await importText(yaml(...copies), "typescript");

  const services = stdout.split("\n\n").filter((statement) => statement.includes("new KnativeService"));
  expect(services.map((text) => text.match(/(?<=const )\w+|(?<=(Service\(|Secret\(|domains: \[)")[^"]+/g))).toEqual([
    ["api0", "api-0", "api0ApiToken", "a.example.com"],
    ["api0Service", "api-0-b", "api0ApiToken2", "b.example.com"],
    ["api0Service2", "api-0-c", "api0ApiToken3", "c.example.com"],
  ]);
});
