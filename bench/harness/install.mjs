import { execSync } from "node:child_process"
import { statSync } from "node:fs"
import { pathTo } from "./processes.mjs"

const changedAt = (file) => statSync(pathTo(file), { throwIfNoEntry: false })?.mtimeMs ?? 0

export const installPeers = () => {
  if (changedAt("node_modules/.package-lock.json") >= changedAt("package-lock.json")) return
  console.error("Installing the peers…")
  execSync("npm ci --ignore-scripts --loglevel=error", { cwd: pathTo("."), stdio: ["ignore", "ignore", "inherit"] })
}
