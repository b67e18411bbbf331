// Which senders of events a change of Eventing's feature flags cuts off.
import { isUnknown } from "../../core/unknown";
import { canonicalConfig, type Spec } from "./spec";

const OIDC = "authentication-oidc";
const MODE = "default-authorization-mode";

/** The most open first. */
const MODES = ["allow-all", "allow-same-namespace", "deny-all"];

/** The flag that does it, and who is refused from then on. Undefined where no one is, or where that is not known yet. */
export function lostSenders(before: Spec, after: Spec): { key: string; cause: string } | undefined {
  const from = flagsOf(before);
  const to = flagsOf(after);
  if (!to.isOn) return undefined;
  if (!from.isOn) return { key: OIDC, cause: "Eventing then answers 401 to every sender that has no OIDC token" };
  if (to.mode <= from.mode || from.mode < 0) return undefined;
  const who = MODES[to.mode] === "deny-all" ? "every sender" : "each sender from another namespace";
  return { key: MODE, cause: `Eventing then answers 403 to ${who} that no EventPolicy admits` };
}

function flagsOf({ config }: Spec): { isOn: boolean; mode: number } {
  const features = (isUnknown(config) ? undefined : canonicalConfig(config).features) ?? {};
  const { [OIDC]: oidc, [MODE]: mode = "allow-same-namespace" } = features;
  return { isOn: String(oidc).toLowerCase() === "enabled", mode: MODES.indexOf(String(mode).toLowerCase()) };
}
