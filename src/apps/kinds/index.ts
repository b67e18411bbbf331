// Every kind of application. `summary`, the reference and the preview role learn the kinds from this list.
import type { Kind } from "../kind";
import { BROKER } from "./broker";
import { SERVICE } from "./service";
import { TRIGGER } from "./trigger";

export const APP_KINDS: Kind[] = [SERVICE, BROKER, TRIGGER];
