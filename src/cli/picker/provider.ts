import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { endpointsWithUrl } from "../../config/config.ts"
import type { Profile } from "../../providers/profile.ts"
import type { Settings, Snapshot } from "../../resolve/Settings.ts"
import type { UsageError } from "../failure.ts"
import { currentSettings } from "../runtime.ts"
import { choose } from "../terminal/prompts.ts"

/** Those that most people come for, so that they are on the first page. */
const FIRST_PAGE = ["openrouter", "anthropic", "openai", "gemini", "ollama", "custom"]

/** Where a key or a login for it was found. */
const credentialOf = (snapshot: Snapshot, { name }: Profile) => {
  const chain = Result.getOrUndefined(snapshot.chain({ role: "main", pin: { provider: name, model: "any" } }))
  return chain?.routes[0].credentials.find(({ type }) => type === "key" || type === "login")?.source
}

const describe = (snapshot: Snapshot, profile: Profile) => {
  const { name, display_name: title = name, local } = profile
  const source = name === "custom" ? undefined : credentialOf(snapshot, profile)
  const note = source ? `has ${source}` : local ? "local" : name === "custom" ? "any compatible URL" : undefined
  const place = FIRST_PAGE.indexOf(name)
  return {
    // The filter searches the title, so it holds the name too.
    title: `${title}${title.toLowerCase().includes(name) ? "" : ` [${name}]`}${note ? ` - ${note}` : ""}`,
    value: name,
    rank: source ? -1 : place < 0 ? FIRST_PAGE.length : place
  }
}

/** The config's own endpoints come first, then the providers that already have a credential. */
export const pickProvider: (instead: string) => Effect.Effect<string, UsageError, Settings> = Effect.fnUntraced(
  function* (instead) {
    const snapshot = yield* currentSettings
    const endpoints = endpointsWithUrl(snapshot.config)
      .filter(({ name }) => snapshot.registry.find(name)?.name !== name)
      .map(({ name }) => ({ title: `${name} - in config.yaml`, value: name }))
    const profiles = snapshot.registry.all.map((profile) => describe(snapshot, profile)).sort((a, b) => a.rank - b.rank)
    return yield* choose("Provider", [...endpoints, ...profiles], instead)
  }
)
