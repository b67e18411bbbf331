// How a check of a new revision ends.
import type { CheckName } from "./record";

/** The revision has failed a check. That is recorded, so the same program does not release it again. */
export class Failed extends Error {
  constructor(
    readonly check: CheckName,
    /** For the record, which anyone who can read the Service sees. */
    readonly reason: string,
    /** For the message of `up` only. */
    readonly details: string[] = [],
  ) {
    super(reason);
  }
}

/** A check could not be made, which is no fault of the revision's. The traffic goes back, and the next `up` tries again. */
export class NotJudged extends Error {}

/** Someone else has changed the Service meanwhile. The release ends, and writes no more. */
export class Overtaken extends Error {}
