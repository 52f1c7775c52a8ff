import * as Effect from "effect/Effect"
import type { LocumEvent } from "../../core/events.ts"
import { describeEvent, routeLabel } from "../../core/wording.ts"
import { Health } from "../../health/Health.ts"
import { type Fake, makeFake } from "../../testing/fake.ts"
import type { Script } from "../../testing/script.ts"
import { Step } from "../../testing/step.ts"
import { streamAnswer } from "../chat/answer.ts"
import type { Expected } from "../failure.ts"
import type * as flags from "../flags.ts"
import { withRuntime } from "../runtime.ts"
import { print, printJson, withProgress, write } from "../terminal/screen.ts"
import { accent, bold, dim, good, type Line, table, warn } from "../terminal/text.ts"

const INDENT = "   "
const env = { PRIMARY_KEY: "simulated-key-1", PRIMARY_KEY_2: "simulated-key-2", BACKUP_KEY: "simulated-key-3" }

interface Scene {
  readonly title: string
  readonly question: string
  readonly answer: string
  /** How the primary misbehaves, given what it would say if well. */
  readonly primary?: (answer: Step, resetSeconds: number) => Script
  readonly waitsForReset?: boolean
}

const throttled = (_: Step, retryAfter: number) => Step.fail("rate_limit", { retryAfter, message: "Too many requests" })

const scenes: ReadonlyArray<Scene> = [
  { title: "All is well.", question: "What is a locum?", answer: "Someone who stands in while another is away." },
  {
    title: "The primary's first key runs out of credit.",
    question: "Are you still there?",
    answer: "Yes. The same model, on the next key in the pool.",
    primary: (answer) => (request) => (request.key === env.PRIMARY_KEY ? Step.fail("capacity") : answer)
  },
  {
    title: "The primary is rate limited, and says for how long.",
    question: "And now?",
    answer: "Still here, from another provider on another protocol.",
    primary: throttled
  },
  {
    title: "While it is benched, calls go straight to the backup.",
    question: "Did I have to wait for that?",
    answer: "No. The primary was not even asked.",
    primary: throttled
  },
  {
    title: "The limit lifts, and the primary returns by itself.",
    question: "Did I miss anything?",
    answer: "Not one answer.",
    waitsForReset: true
  }
]

const configOf = (primary: Fake, backup: Fake) => ({
  model: { provider: "primary", default: "big-model" },
  fallback_providers: [{ provider: "backup", model: "spare-model" }],
  providers: {
    primary: { base_url: primary.entry().base_url, key_env: "PRIMARY_KEY" },
    backup: {
      base_url: backup.entry("anthropic_messages").base_url,
      key_env: "BACKUP_KEY",
      api_mode: "anthropic_messages" as const
    }
  }
})

const opening: ReadonlyArray<Line> = [
  [bold("Locum demo"), ": real failover between two simulated providers."],
  dim("They run on this machine, from a script. No key or network is used."),
  "",
  ...table(
    [
      ["primary:big-model", dim("Chat Completions, two keys")],
      ["backup:spare-model", dim("Anthropic Messages")]
    ],
    INDENT
  )
]

const nextSteps = table(
  [
    [accent("locum model"), "choose a real provider and model"],
    [accent("locum fallback add"), "give it a backup"],
    [accent("locum doctor --drill rate_limit"), "rehearse an outage"],
    [accent("locum chat"), "talk to the chain"]
  ],
  INDENT
)

/** Keeps a notice inside the indent on a narrow terminal. */
const wrap = (text: string) =>
  (process.stdout.columns || Infinity) > text.length + INDENT.length ? [text] : text.split(/(?<=\.) /)

const waitForReset = Effect.gen(function* () {
  const throttle = (yield* (yield* Health).active).find(({ kind }) => kind === "rate_limit")
  if (throttle === undefined) return
  const now = yield* Effect.clockWith((clock) => clock.currentTimeMillis)
  yield* withProgress(Effect.sleep(throttle.until - now + 50), "Letting the limit run out")
})

export const demo: (input: flags.Input<typeof flags.demo>) => Effect.Effect<void, Expected> = Effect.fnUntraced(
  function* ({ json, fast }) {
    const isPaced = !fast && !json && process.stdout.isTTY
    const show = (...lines: ReadonlyArray<Line>) => (json ? Effect.void : print(...lines))
    const pause = Effect.sleep(isPaced ? 900 : 0)
    const [primary, backup] = [yield* makeFake(), yield* makeFake()]
    const messages: Array<{ role: "user" | "assistant"; parts: [{ type: "text"; text: string }] }> = []
    let returned: ReadonlyArray<Line> = []

    const onEvent = (event: LocumEvent) => {
      const lines = wrap(describeEvent(event)).map((text) => [INDENT, (event._tag === "Returned" ? good : warn)(text)])
      // It is told once the answer is whole, so it is held until the answer's line has ended.
      return event._tag === "Returned" ? Effect.sync(() => void (returned = lines)) : show(...lines)
    }

    const play = Effect.fnUntraced(function* (scene: Scene, index: number) {
      yield* scene.waitsForReset ? waitForReset : pause
      const step = Step.answer({ text: scene.answer.split(/(?<= )/), paceMs: isPaced ? 45 : 0 })
      primary.script(scene.primary?.(step, isPaced ? 5 : 2) ?? step)
      backup.script(step)
      messages.push({ role: "user", parts: [{ type: "text", text: scene.question }] })
      yield* show("", bold(`${index + 1}. ${scene.title}`), [INDENT, accent("> "), scene.question])

      const before = primary.count
      let lead = INDENT
      const { text, finish } = yield* streamAnswer(
        { selector: { role: "main" }, request: { messages: [...messages] } },
        {
          text: (more) => Effect.map(json ? Effect.void : write([lead, more]), () => void (lead = "")),
          notice: (notice) => show([INDENT, notice])
        }
      )
      messages.push({ role: "assistant", parts: [{ type: "text", text }] })
      const sent = primary.count - before
      yield* show(dim(`${INDENT}— ${routeLabel(finish)} · requests to the primary: ${sent}`), ...returned)
      returned = []
      return { scene: scene.title, text, provider: finish.provider, model: finish.model, attempts: finish.attempts }
    })

    yield* show(...opening)
    const calls = yield* withRuntime(Effect.forEach(scenes, play), { config: configOf(primary, backup), env, onEvent })
    if (json) return yield* printJson({ simulated: true, calls })
    yield* show(
      "",
      [good(`${calls.length} of ${scenes.length} calls were answered.`), " With real providers:"],
      ...nextSteps
    )
  },
  Effect.scoped
)
