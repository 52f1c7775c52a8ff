import * as Effect from "effect/Effect"
import type * as Redacted from "effect/Redacted"
import { login, loginSupport, type LoginUi, type Summary } from "../../credentials/manage.ts"
import type { Runtime } from "../../runtime/layer.ts"
import { type Expected, UsageError } from "../failure.ts"
import type * as flags from "../flags.ts"
import type { Named } from "../provider-name.ts"
import { currentHome, currentSettings, warningLine } from "../runtime.ts"
import { readInput } from "../terminal/input.ts"
import { askKey, askText, canPrompt, type Choice, choose, confirm } from "../terminal/prompts.ts"
import { holdProgress, notify, withProgress } from "../terminal/screen.ts"
import { accent, bold, dim } from "../terminal/text.ts"

export type CredentialFlags = Partial<flags.Input<typeof flags.credential>>
export type Method = NonNullable<CredentialFlags["type"]>

const supportOf = ({ profile }: Named) => loginSupport.find(({ provider }) => provider === profile?.name)

/** The ways in which a provider can be given a credential, the usual one first. */
export const methodsOf = (provider: Named): ReadonlyArray<Choice<Method>> => {
  const { profile } = provider
  const support = supportOf(provider)
  const takesKey = profile?.auth === undefined || profile.local === true || (profile.env_vars ?? []).length > 0
  const key = { title: "Enter an API key", value: "api-key" } as const
  const signIn = {
    title: `${support?.borrowedFrom ? `Use the login of ${support.borrowedFrom}` : "Sign in"}${support?.notice ? " (restricted by the vendor)" : ""}`,
    value: "oauth"
  } as const
  const methods = [...(takesKey ? [key] : []), ...(support ? [signIn] : [])]
  return profile?.auth === "login" && !support?.notice ? methods.toReversed() : methods
}

/** `--type`, else the only way there is, else the user's choice. A script that does not say gets the usual way. */
export const decideMethod = (provider: Named, { type }: CredentialFlags): Effect.Effect<Method, UsageError> => {
  const methods = methodsOf(provider)
  const [usual] = methods
  if (usual === undefined) {
    return Effect.fail(
      new UsageError({ message: `${provider.name} finds its own credentials, so Locum keeps none for it.` })
    )
  }
  if (type === "api-key" && !methods.some(({ value }) => value === type)) {
    return Effect.fail(new UsageError({ message: `${provider.name} takes no API key. Use --type oauth.` }))
  }
  if (type !== undefined) return Effect.succeed(type)
  return methods.length > 1 && canPrompt() ? choose("Credential", methods, "--type") : Effect.succeed(usual.value)
}

export const readKey = ({ name, profile }: Named): Effect.Effect<Redacted.Redacted<string>, UsageError> =>
  Effect.andThen(
    profile?.key_url && process.stdin.isTTY ? notify(dim(`Get a key at ${profile.key_url}`)) : Effect.void,
    askKey(`API key for ${name}`)
  )

/** Signs in and saves the login. One that its vendor restricts needs `--type oauth`, or a yes to the notice. */
export const signIn: (provider: Named, options: CredentialFlags) => Effect.Effect<Summary, Expected, Runtime> =
  Effect.fnUntraced(function* (provider, { type, label, browser, region }) {
    const notice = supportOf(provider)?.notice
    if (notice !== undefined) {
      yield* notify(warningLine(notice))
      if (type !== "oauth" && !(yield* confirm("Use this login all the same?", "--type oauth")))
        return yield* Effect.interrupt
    }
    const pasted = process.stdin.isTTY
      ? askText({ message: "The code that the page gave you" }, "the code on standard input")
      : readInput
    const ui: LoginUi = {
      notice: (text) => (text === notice ? Effect.void : notify(warningLine(text))),
      show: ({ url, code }) => notify(["Open ", accent(url)], ...(code ? [["and enter the code ", bold(code)]] : [])),
      askCode: holdProgress(Effect.orElseSucceed(pasted, () => ""))
    }
    const options = { home: yield* currentHome, env: (yield* currentSettings).env, label, browser, region }
    return yield* withProgress(login(provider.pool, ui, options), "Waiting for you to sign in")
  })
