import * as Argument from "effect/cli/Argument"
import type * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as GlobalFlag from "effect/cli/GlobalFlag"
import { apiModes } from "../core/api-mode.ts"
import { efforts } from "../core/effort.ts"
import { kinds } from "../core/failure.ts"

const optional = <A>(flag: Flag.Flag<A>, metavar: string, description: string) =>
  flag.pipe(Flag.withMetavar(metavar), Flag.withDescription(description), Flag.withDefault(undefined))

const text = (name: string, metavar: string, description: string) => optional(Flag.String(name), metavar, description)

const oneOf = <const Choices extends ReadonlyArray<string>>(name: string, choices: Choices, description: string) =>
  optional(Flag.Literals(name, choices), name.toUpperCase().replace(/.*-/, ""), description)

const toggle = (name: string, description: string) =>
  Flag.Boolean(name).pipe(Flag.withDescription(description), Flag.withDefault(false))

const word = (name: string, description: string) => Argument.String(name).pipe(Argument.withDescription(description))

const optionalWord = (name: string, description: string) => Argument.withDefault(word(name, description), undefined)

export const Home = GlobalFlag.Setting("home")({
  flag: text("home", "DIR", "The folder with config.yaml and .env (default: LOCUM_HOME, else ~/.locum)")
})

export const Json = GlobalFlag.Setting("json")({ flag: toggle("json", "Print the result, or the failure, as JSON") })

/** What a command is given: its own flags, and those that every command takes. */
export type Input<Flags extends Command.Command.Config = {}> = Command.Command.Config.Infer<Flags> & {
  readonly home: string | undefined
  readonly json: boolean
}

export const pin = {
  provider: text("provider", "NAME", "A provider, or an endpoint that the config names"),
  model: optional(Flag.withAlias(Flag.String("model"), "m"), "ID", "The model's id"),
  baseUrl: text("base-url", "URL", "The endpoint, for a custom or local server"),
  apiMode: oneOf("api-mode", apiModes, "The endpoint's wire protocol")
}

const role = {
  delegation: toggle("delegation", "Use the chain of a sub-agent"),
  cron: toggle("cron", "Use the chain of a scheduled job")
}

export const question = {
  prompt: Argument.variadic(word("prompt", "What to ask (default: standard input, if it is piped)")),
  reasoning: oneOf("reasoning", efforts, "How hard the model should think"),
  images: Flag.String("image").pipe(
    Flag.withMetavar("FILE"),
    Flag.withDescription("An image file or URL to send; may be repeated"),
    Flag.atLeast(0)
  )
}

export const chat = { ...question, ...pin, ...role }

export const aux = { task: word("task", "A name under `auxiliary`, such as title_generation"), ...question, ...pin }

export const resolve = {
  ...pin,
  ...role,
  task: text("task", "NAME", "Use the chain of an auxiliary task"),
  reasoning: question.reasoning
}

export const someProvider = { provider: optionalWord("provider", "Only this provider") }

export const oneProvider = { provider: word("provider", "A provider, or an endpoint that the config names") }

export const credential = {
  type: oneOf("type", ["api-key", "oauth"], "An API key, read from a hidden prompt or standard input, or a login"),
  label: text("label", "TEXT", "A name for the credential"),
  browser: optional(Flag.Boolean("browser"), "", "Finish the login in a browser on this machine (or --no-browser)"),
  region: oneOf("region", ["cn"], "Sign in to MiniMax's service in China")
}

export const picker = {
  ...pin,
  ...credential,
  name: text("name", "NAME", "Declare a custom endpoint under this name"),
  check: optional(
    Flag.Boolean("check"),
    "",
    "Call the route before saving it (or --no-check). By default it is called only after prompts"
  )
}

export const fallbackRemove = {
  position: Argument.Int("n").pipe(
    Argument.withDescription("Its number in `fallback list`, from 1"),
    Argument.withDefault(undefined)
  )
}

export const fallbackClear = { yes: Flag.withAlias(toggle("yes", "Do not ask first"), "y") }

export const authAdd = {
  provider: optionalWord("provider", "A provider, or an endpoint that the config names"),
  ...credential
}

export const authRemove = { ...oneProvider, target: optionalWord("target", "Its number, label or id in `auth list`") }

export const doctor = {
  live: toggle("live", "Send each route a short request, with failover off"),
  drill: oneOf("drill", [...kinds, "timeout", "connection"], "Fake this failure on the primary, and show who answers"),
  timeout: Flag.Finite("timeout").pipe(
    Flag.withMetavar("SECONDS"),
    Flag.withDescription("How long a route has to answer (default: 60)"),
    Flag.filter(
      (seconds) => seconds > 0,
      () => "a number of seconds above 0"
    ),
    Flag.withDefault(undefined)
  )
}

export const serve = {
  port: optional(
    Flag.filter(
      Flag.Int("port"),
      (port) => port >= 0 && port <= 65_535,
      () => "a port from 0 to 65535"
    ),
    "N",
    "The port (default: 4141); 0 picks a free one"
  ),
  host: text("host", "HOST", "The address to listen on (default: 127.0.0.1)")
}

export const acp = { ...pin, reasoning: question.reasoning }

export const demo = { fast: toggle("fast", "Leave out the pauses that are there for reading") }
