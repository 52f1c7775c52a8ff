import { mkdtempSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { installPeers } from "./harness/install.mjs"
import { readOptions, usage } from "./harness/options.mjs"
import { runRounds } from "./harness/rounds.mjs"
import { startUpstream } from "./harness/stage.mjs"
import { runFaults } from "./measures/faults.mjs"
import { save } from "./report/save.mjs"
import { describeSetting, settingOf } from "./report/setting.mjs"
import { tablesOf } from "./report/tables.mjs"

const exit = (code, message) => {
  console.error(message)
  process.exit(code)
}

let options
try {
  options = readOptions()
} catch (error) {
  exit(2, `${error.message}\n\n${usage}`)
}
if (options.help) exit(0, usage)
installPeers()

const began = performance.now()
const elapsed = () => `${Math.round((performance.now() - began) / 1_000)} s`
const clearLine = process.stderr.isTTY ? "\r\x1b[K" : ""
const onProgress = (step) => process.stderr.write(`${clearLine}${elapsed()}, ${step}${clearLine ? "" : "\n"}`)

const failures = new Set()
const onFailure = (step, error) => {
  failures.add(step)
  console.error(`${clearLine}Failed: ${step}\n${error.message}\n`)
}

const profiles = options.profile ? mkdtempSync(join(tmpdir(), "locum-profiles-")) : undefined
const run = { ...options, upstream: await startUpstream(), profiles, onProgress, onFailure }
const results = { setting: settingOf(options), measures: await runRounds(run), faults: await runFaults(run) }

process.stderr.write(clearLine)
console.log(describeSetting(results.setting))
for (const [name, table] of Object.entries(tablesOf(results))) console.log(`\n${name}\n\n${table}`)
if (profiles) console.log(`\nProfiles are in ${profiles}`)

if (failures.size > 0) exit(1, `\nFailed${options.save ? ", so nothing was saved" : ""}: ${[...failures].join("; ")}`)
if (options.save) save(results)
exit(0, `\n${options.save ? "Saved" : "Done"} in ${elapsed()}.`)
