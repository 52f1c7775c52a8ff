// Makes a checkout ready to run: installs if the lock file is newer than what is installed, and builds.
import { execSync } from "node:child_process"
import { statSync } from "node:fs"

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0
const run = (command) => execSync(command, { stdio: ["ignore", "ignore", "inherit"] })

if (changedAt("node_modules/.package-lock.json") < changedAt("package-lock.json")) {
  console.error("Installing dependencies…")
  run("npm ci --ignore-scripts --include=dev --loglevel=error")
}
run("npm run --silent build")
