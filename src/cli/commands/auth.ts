import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Manage from "../../credentials/manage.ts"
import type { Credential } from "../../credentials/credential.ts"
import { storeFile } from "../../credentials/paths.ts"
import type { Snapshot } from "../../resolve/Settings.ts"
import { exitWith, UsageError } from "../failure.ts"
import type * as flags from "../flags.ts"
import { decideMethod, readKey, signIn } from "../picker/credential.ts"
import { pickProvider } from "../picker/provider.ts"
import { findProvider } from "../provider-name.ts"
import { credentialJson, expiryLabel, isoTime } from "../routes.ts"
import { currentHome, currentSettings, offline, warningLine } from "../runtime.ts"
import { choose } from "../terminal/prompts.ts"
import { notify, report } from "../terminal/screen.ts"
import { bad, bold, dim, good, table } from "../terminal/text.ts"

const summaryJson = ({ expiresAt, ...summary }: Manage.Summary) => ({ ...summary, expires_at: isoTime(expiresAt) })

const statusLabel = { ready: good("ready"), refreshable: good("will refresh"), signed_out: bad("signed out") }

/** An endpoint that has left the config may still have a key saved. */
const poolOf = Effect.fnUntraced(function* (given: string) {
  const { credentials } = yield* Manage.list(yield* currentHome)
  return yield* Effect.catch(
    Effect.map(findProvider(given), ({ pool }) => pool),
    (error) => {
      const left = credentials.find(({ provider }) => provider === given || provider === `custom:${given}`)
      return left === undefined ? Effect.fail(error) : Effect.succeed(left.provider)
    }
  )
})

export const add = offline(
  Effect.fnUntraced(function* (input: flags.Input<typeof flags.authAdd>) {
    const provider = yield* findProvider(input.provider ?? (yield* pickProvider("PROVIDER")))
    const saved =
      (yield* decideMethod(provider, input)) === "oauth"
        ? yield* signIn(provider, input)
        : yield* Manage.addKey(yield* currentHome, provider.pool, yield* readKey(provider), input.label)
    yield* report(input.json, { added: summaryJson(saved) }, [
      `Saved the ${saved.type === "key" ? "key" : "login"} "${saved.label}" for ${provider.name} in ${storeFile(yield* currentHome)}.`
    ])
  })
)

export const list = offline(
  Effect.fnUntraced(function* ({ json, provider }: flags.Input<typeof flags.someProvider>) {
    const { credentials, warnings } = yield* Manage.list(yield* currentHome, provider && (yield* poolOf(provider)))
    const now = yield* Clock.currentTimeMillis
    const rows = credentials.map((each) => [
      each.provider,
      `${each.index}`,
      each.label,
      each.owner === "hermes" ? "key (Hermes)" : each.type,
      dim(each.id.slice(0, 8)),
      statusLabel[each.status],
      dim(expiryLabel(each.expiresAt, now))
    ])
    yield* report(
      json,
      { credentials: credentials.map(summaryJson), warnings },
      rows.length === 0
        ? ["No credential is saved. `locum auth add` saves one; `locum auth status` shows keys in the environment too."]
        : table([["Provider", "#", "Label", "Type", "Id", "Status"].map(bold), ...rows])
    )
    if (!json) yield* notify(...warnings.map(warningLine))
  })
)

const pickSaved = Effect.fnUntraced(function* (pool: string) {
  const { credentials } = yield* Manage.list(yield* currentHome, pool)
  if (credentials.length === 0) return yield* new UsageError({ message: `No credential is saved for ${pool}.` })
  const choices = credentials.map(({ index, label, type, id }) => ({
    title: `${index}. ${label} (${type})`,
    value: id
  }))
  return yield* choose("Remove", choices, "TARGET: a number, label or id from `locum auth list`")
})

export const remove = offline(
  Effect.fnUntraced(function* ({ json, provider, target }: flags.Input<typeof flags.authRemove>) {
    const pool = yield* poolOf(provider)
    const removed = yield* Manage.remove(yield* currentHome, pool, target ?? (yield* pickSaved(pool)))
    yield* report(json, { removed: summaryJson(removed) }, [`Removed "${removed.label}" of ${pool}.`])
  })
)

export const logout = offline(
  Effect.fnUntraced(function* ({ json, provider }: flags.Input<typeof flags.oneProvider>) {
    const pool = yield* poolOf(provider)
    const removed = yield* Manage.logout(yield* currentHome, pool)
    yield* report(json, { removed: removed.map(summaryJson) }, [
      removed.length === 0
        ? `There was no login for ${pool}. \`locum auth remove\` removes a key.`
        : `Signed out of ${pool}.`
    ])
  })
)

/** What a call to this provider would carry, wherever it comes from. */
const poolFor = (snapshot: Snapshot, provider: string): ReadonlyArray<Credential> =>
  Result.match(snapshot.chain({ role: "main", pin: { provider, model: "any" } }), {
    onSuccess: ({ routes }) => routes[0].credentials,
    onFailure: () => []
  })

export const status = offline(
  Effect.fnUntraced(function* ({ json, provider }: flags.Input<typeof flags.someProvider>) {
    const snapshot = yield* currentSettings
    const { credentials: saved, warnings } = yield* Manage.list(yield* currentHome)
    const names =
      provider === undefined
        ? [...new Set([...snapshot.config.endpoints.values(), ...snapshot.registry.all].map(({ name }) => name))]
        : [(yield* findProvider(provider)).name]
    // Every cloud and local server has a credential of a sort, which is worth a line only when asked about.
    const isOfInterest = ({ type }: Credential) => provider !== undefined || ["key", "login", "command"].includes(type)
    const found = names.flatMap((name) =>
      poolFor(snapshot, name)
        .filter(isOfInterest)
        .map((credential) => ({
          name,
          credential,
          status: saved.find(({ id }) => id === credential.id)?.status ?? "ready"
        }))
    )
    const now = yield* Clock.currentTimeMillis
    if (provider !== undefined && found.every((each) => each.status === "signed_out")) yield* exitWith(1)
    yield* report(
      json,
      {
        credentials: found.map(({ name, credential, status }) => ({
          provider: name,
          ...credentialJson(credential),
          status
        })),
        warnings
      },
      found.length === 0
        ? [`No credential was found. Add one: locum auth add ${provider ?? "PROVIDER"}`]
        : table(
            found.map(({ name, credential, status }) => [
              name,
              credential.source,
              statusLabel[status],
              dim(expiryLabel(credential.type === "login" ? credential.expiresAt : undefined, now))
            ])
          )
    )
    if (!json) yield* notify(...warnings.map(warningLine))
  })
)
