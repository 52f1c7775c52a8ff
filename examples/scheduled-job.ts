// A job that runs every weekday morning on the cron chain: `cron.model` first, then the main chain's fallbacks.
import { Cron, Effect, Schedule } from "effect"
import { LanguageModel } from "effect/ai"
import { Locum } from "locum"

const weekdayMornings = Schedule.cron(Cron.parseUnsafe("0 7 * * 1-5", "UTC"))

/** Run it with `Effect.provide(Locum.layer())`. A morning with every route down does not end the schedule. */
export const briefing = (publish: (text: string) => Effect.Effect<void>) =>
  LanguageModel.generateText({ prompt: "Write this morning's briefing." }).pipe(
    Effect.flatMap(({ text }) => publish(text)),
    Effect.catch((error) => Effect.logError(error.message)),
    Effect.schedule(weekdayMornings),
    Effect.provide(Locum.cron())
  )
