// tsx isolated.ts <command>: runs the command where real pods can run.
import { exitWithError } from "../tools";
import { runIsolated } from "./isolation";

runIsolated(process.argv.slice(2)).then(process.exit, exitWithError);
