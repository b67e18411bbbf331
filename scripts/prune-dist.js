// Deletes what an earlier build wrote for a source file that is gone, which the compiler never does. Node would load a stale
// `pod.js` in place of a new folder `pod`, and npm would pack it.
const { existsSync, readdirSync, rmSync } = require("node:fs");
const { join } = require("node:path");

const [source, built] = ["src", "dist"].map((folder) => join(__dirname, "..", folder));

for (const file of readdirSync(built, { recursive: true })) {
  const from = file.replace(/\.(js|d\.ts)$/, ".ts");
  if (from !== file && !existsSync(join(source, from))) rmSync(join(built, file));
}
