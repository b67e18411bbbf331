// Vitest fails a run when a worker has not read its reply for a minute. Synchronous tests follow one another without
// a turn of the event loop, so on a busy machine a file of them can take that long although each test is quick.
import { setImmediate } from "node:timers/promises";
import { beforeEach } from "vitest";

beforeEach(() => setImmediate());
