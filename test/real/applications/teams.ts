// The roles and the team's program of docs/guides/teams.md, as the page has them.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { expect, it } from "vitest";
import { previewRole } from "../../../src/cli/role";
import { CHECKOUT, UP } from "../../sandbox/project";
import { apps, sandbox } from "./knative";

const page = readFileSync(join(CHECKOUT, "docs/guides/teams.md"), "utf8");
const [, teamRoles, teamProgram, onCallRole] = [...page.matchAll(/^```ts\n([^]*?)^```/gm)].map(([, code]) => code);

/** Takes the place of the page's KnativeStack, as Knative is installed already. */
const INSTALLED = `const knative = Object.assign(new pulumi.ComponentResource("test:index:Installed", "knative"), {
  operatorNamespace: "knative-operator", servingNamespace: "knative-serving", eventingNamespace: "knative-eventing" });`;

/** Our warnings end in the id of their check. */
const SKIPPED_OR_WARNED = /Not checked|warning: .*\]$/m;

it("lets a team deploy and edit, and a person on call look, roll back and send, with only the guide's roles", async (test) => {
  const { api } = sandbox;
  const [platform, team] = await Promise.all([apps("teams-platform", test), apps("teams-shop", test)]);
  await api.apply(load(previewRole()));
  await platform.write(`${INSTALLED} { ${teamRoles} } { ${onCallRole} }`.replace(/declare .*/g, "")).up();
  test.onTestFinished(() => api.delete("Namespace", "shop"));

  const { project } = team;
  project.file("deployer", api.kubeconfig({ token: await api.serviceAccountToken("shop", "deployer") }));
  project.file("on-call", api.kubeconfig({ token: api.token, as: "on-call", "as-groups": ["shop-on-call"] }));
  project.env.KUBECONFIG = join(project.folder, "deployer");
  const deploy = async (apiKey: string, type: string) => {
    team.write(`{ ${teamProgram.replace(/image: ".*"/, "...anywhere").replace('"order."', `"${type}"`)} }`);
    return (await project.pulumi(...UP, "--config", `apiKey=${apiKey}`)).output;
  };
  const apiKey = async () => (await team.request("shop.example.com", "/env/API_KEY")).body;
  const onCall = async (...args: string[]) => {
    const { code, output } = await team.command(...args, "-n", "shop", "--kubeconfig", "on-call");
    expect(code, output).toBe(0);
    expect(output).not.toMatch(/may not/);
    return output;
  };

  expect(await deploy("first-key", "order.")).not.toMatch(SKIPPED_OR_WARNED);
  expect(await deploy("second-key", "invoice.")).not.toMatch(SKIPPED_OR_WARNED);
  await expect.poll(apiKey).toBe("second-key");

  expect(await onCall("rollback", "web")).toContain("web now serves 100% web-00001");
  await expect.poll(apiKey).toBe("first-key");
  expect(await onCall("status", "--timeout", "1m")).toContain("Knative is healthy");
  expect(await onCall("send", "broker/events", "--type", "invoice.paid")).toContain("Trigger orders matches");
  await onCall("resume", "web");

  // A team that may read nothing outside its namespace.
  const [binding] = (await api.names("ClusterRoleBinding")).filter((name) => name.startsWith("shop-read"));
  await api.delete("ClusterRoleBinding", binding);
  expect(await deploy("third-key", "order.")).toContain("Not checked");
  await expect.poll(apiKey).toBe("third-key");
});
