import { randomUUID } from "node:crypto"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { stringify } from "yaml"
import { pathTo, scratchFolder, startProbed } from "./processes.mjs"

const TOKEN = "the-gateway-token-of-the-bench"

export const cli = pathTo("../dist/cli/locum.js")

export const startUpstream = async () => {
  const server = await startProbed([pathTo("upstream/server.mjs")])
  return { port: await server.ask("port"), tally: (run) => server.ask("tally", run) }
}

const portkeyHeaders = ({ primary, backup, limitSeconds }) => ({
  "x-portkey-config": JSON.stringify({
    strategy: { mode: "fallback" },
    request_timeout: limitSeconds && limitSeconds * 1_000,
    targets: [primary, backup].map((url) => ({ provider: "openai", api_key: "sk-bench", custom_host: url }))
  })
})

const gateways = {
  locum: { args: ({ home }) => [cli, "serve", "--home", home, "--port", "0"] },
  portkey: {
    args: () => [pathTo("node_modules/@portkey-ai/gateway/build/start-server.js"), "--headless"],
    headers: portkeyHeaders
  },
  floor: { args: ({ primary }) => [pathTo("harness/bare-proxy.mjs"), primary] }
}

/** A home as a user would write it. Nothing is set but the routes and their keys, unless the options ask. */
const writeHome = ({ primary, backup, apiMode, limitSeconds, keys = 1, chain = 2, settings }) => {
  const home = scratchFolder()
  const names = Array.from({ length: keys }, (_, index) => `PRIMARY_KEY_${index}`)
  const config = {
    model: {
      provider: "custom",
      default: "bench-model",
      base_url: primary,
      api_mode: apiMode,
      key_env: names,
      first_output_timeout_seconds: limitSeconds
    },
    fallback_providers: Array.from({ length: chain - 1 }, (_, index) => ({
      provider: "custom",
      model: `backup-model-${index}`,
      base_url: backup,
      key_env: "BACKUP_KEY"
    })),
    ...settings
  }
  const secrets = [...names, "BACKUP_KEY"].map((name) => `${name}=sk-${randomUUID()}\n`)
  writeFileSync(join(home, "config.yaml"), stringify(config))
  writeFileSync(join(home, ".env"), `${secrets.join("")}LOCUM_GATEWAY_KEY=${TOKEN}\n`)
  return home
}

/** Runs `use` with the means to set up one sample, and then stops every process that it started. */
export const onStage = async (upstream, use) => {
  const cleanUps = []
  const probed = async (...args) => {
    const started = await startProbed(...args)
    cleanUps.push(started.stop)
    return started
  }

  const stage = {
    defer: (cleanUp) => cleanUps.push(cleanUp),

    /** A primary and a backup that behave as named, and a home that lists them. */
    routes: ({ primary = "answer", backup = "answer", primaryPort = upstream.port, ...options } = {}) => {
      const run = randomUUID()
      const routes = {
        ...options,
        primary: `http://127.0.0.1:${primaryPort}/${run}/primary/${primary}/v1`,
        backup: `http://127.0.0.1:${upstream.port}/${run}/backup/${backup}/v1`
      }
      return { ...routes, home: writeHome(routes), tally: () => upstream.tally(run) }
    },

    caller: () => probed([pathTo("harness/caller.mjs")]),

    /** `through` gives what a client needs to reach routes by way of this gateway. */
    gateway: async (name, routes) => {
      const { args, headers } = gateways[name]
      const server = await probed(args(routes), "probed")
      const url = `http://127.0.0.1:${await server.ask("port")}/v1`
      return { ...server, through: (wanted) => ({ primary: url, key: TOKEN, headers: headers?.(wanted) }) }
    }
  }

  try {
    return await use(stage)
  } finally {
    for (const cleanUp of cleanUps.toReversed()) await cleanUp()
  }
}
