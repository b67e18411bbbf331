// The child resources that Serving, Eventing or the Operator may have beside their main objects, such as a pull Secret.
import { counted } from "../../core/text";
import type { Child } from "./children";
import { code, type Entry, item } from "./markdown";
import { type Action, at } from "./preview";

const PULL_SECRET: Partial<Record<Action, string>> = {
  create: "Adds the pull Secret",
  update: "Updates the pull Secret",
  replace: "New credentials in the pull Secret",
  delete: "Deletes the pull Secret",
};

const ISSUER: Partial<Record<Action, string>> = {
  create: "Adds a CA of its own, as the default ClusterIssuer",
  delete: "Deletes its own CA's ClusterIssuer",
};

const TRUST: Partial<Record<Action, string>> = {
  create: "Makes Eventing trust the CA of cluster-local TLS",
  replace: "May change the CA that Eventing trusts for cluster-local TLS",
  delete: "Ends Eventing's trust in the CA of cluster-local TLS",
};

export function supportLines(children: Child[]): string[] {
  return children.flatMap(({ role, kind, action, before }) => {
    // Our CA is two issuers and a Certificate. Only the Certificate gets a line, so that the CA is named once.
    if (role === "issuer" && kind === "Certificate") return ISSUER[action] ?? [];
    if (role === "trust" && kind === "ConfigMap") return TRUST[action] ?? [];
    if (role === "pullSecret") return PULL_SECRET[action] ?? [];
    if (role !== "namespace" || action !== "forget") return [];
    return `Leaves the namespace ${code(String(at(before, "metadata", "name")))} in place, no longer managed by Pulumi`;
  });
}

/** The line for a section that would otherwise be empty, so that a change is never passed off as no change. */
export function unexplained(children: Child[]): Entry[] {
  const isHousekeeping = ({ role, action }: Child): boolean =>
    ["drain", "drainOwner"].includes(role) ||
    action === "forget" ||
    (action === "delete" && ["aggregatedRole", "restoredRole", "manifest", "step"].includes(role));
  const { length } = children.filter((child) => !isHousekeeping(child));
  const line = `Changes ${counted(length, "object")} in a way that this summary cannot name. See the full preview.`;
  return length > 0 ? [item("change", line)] : [];
}
