import { readFileSync } from "node:fs"
import { arch, availableParallelism, cpus, totalmem, type } from "node:os"
import { pathTo } from "../harness/processes.mjs"

const peers = ["ai", "ai-fallback", "ai-retry", "@langchain/openai", "@portkey-ai/gateway", "openai"]

const versionIn = (folder) => JSON.parse(readFileSync(pathTo(`${folder}/package.json`), "utf8")).version

/** What a run's figures depend on. */
export const settingOf = ({ quick }) => ({
  node: process.versions.node,
  system: `${type()} ${arch()}`,
  processor: cpus()[0].model.trim(),
  cores: availableParallelism(),
  memoryGiB: Math.round(totalmem() / 2 ** 30),
  quick,
  versions: {
    locum: versionIn(".."),
    effect: versionIn("../node_modules/effect"),
    ...Object.fromEntries(peers.map((name) => [name, versionIn(`node_modules/${name}`)]))
  }
})

export const describeSetting = ({ node, system, processor, cores, memoryGiB, quick, versions }) => {
  const packages = Object.entries(versions).map(([name, version]) => `\`${name}\` ${version}`)
  const caveat = quick ? " This is a `--quick` run, so the figures are rough." : ""
  return `Node ${node} on ${system}, ${cores} cores of ${processor}, ${memoryGiB} GiB.${caveat}\n${packages.join(", ")}.`
}
