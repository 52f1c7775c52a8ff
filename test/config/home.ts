import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import * as Result from "effect/Result"
import { mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { onTestFinished } from "vitest"
import type { Env } from "../../src/config/config.ts"
import type { Chain, Route, Selector } from "../../src/resolve/route.ts"
import { layerSettings, Settings, type SettingsOptions, type Snapshot } from "../../src/resolve/Settings.ts"

export const makeHome = (files: Readonly<Record<string, string | Buffer>> = {}): string => {
  const home = mkdtempSync(join(tmpdir(), "locum-config-"))
  onTestFinished(() => rmSync(home, { recursive: true, force: true }))
  for (const [name, content] of Object.entries(files)) writeFileSync(join(home, name), content)
  return home
}

export const settingsOf = (options: Partial<SettingsOptions>) =>
  Effect.provide(Settings, layerSettings({ env: {}, onProblem: () => Effect.void, ...options }))

export const snapshotOf = (options: Partial<SettingsOptions>): Promise<Snapshot> =>
  Effect.runPromise(Effect.flatMap(settingsOf(options), (settings) => settings.current))

/** The chain that a `config.yaml` gives. An object is written as JSON, which is YAML. */
export const chainOf = async (
  config: string | object,
  env: Env = {},
  selector: Selector = { role: "main" }
): Promise<Chain> => {
  const home = makeHome({ "config.yaml": typeof config === "string" ? config : JSON.stringify(config) })
  return Result.getOrThrow((await snapshotOf({ home, env })).chain(selector))
}

export const keysOf = (route: Route): Array<string> =>
  route.credentials.flatMap((credential) => (credential.type === "key" ? [Redacted.value(credential.secret)] : []))

export const namesOf = (chain: Chain): Array<string> =>
  chain.routes.map(({ provider, model }) => `${provider}:${model}`)

/** `URL protocol keys`: all that decides where a call goes. */
export const wireOf = (route: Route): string => [route.baseUrl, route.apiMode, ...keysOf(route)].join(" ")
