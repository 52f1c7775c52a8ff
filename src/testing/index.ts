/**
 * Scripted fake providers on real loopback sockets. Each speaks all five HTTP protocols, chosen by the request's path,
 * streams when asked to, and rejects what the real service rejects unless `{ strict: false }` is passed.
 *
 * ```ts
 * const test = Effect.gen(function* () {
 *   const primary = yield* makeFake([Step.fail("rate_limit", { retryAfter: 30 }), "Back again"])
 *   const backup = yield* makeFake(Step.answer({ reasoning: "Hm", text: ["Hel", "lo"] }))
 *   const config = { model: primary.entry(), fallback_providers: [backup.entry("anthropic_messages")] }
 *
 *   yield* LanguageModel.generateText({ prompt: "Hi" }).pipe(Effect.provide(Locum.layer({ config })))
 *   backup.requests[0] // { path, headers, key, model, stream, body, rejection, closed }
 *
 *   primary.script((request) => (request.key === "spent" ? Step.fail("capacity") : Step.cut({ after: "Hel" })))
 *   yield* primary.stop
 *   yield* primary.restart
 * }).pipe(Effect.scoped)
 *
 * // Without Effect:
 * const fake = await startFake("Hello")
 * await fake.close()
 * ```
 *
 * @module
 */
export { arbitraryAnswer, arbitraryFault, arbitraryProtocol, arbitraryScript, type FaultOptions } from "./arbitrary.ts"
export type { Dialect, FakeRequest, Protocol } from "./call.ts"
export { type Fake, type FakeEntry, type FakeOptions, makeFake, type StartedFake, startFake } from "./fake.ts"
export { protocols } from "./protocols.ts"
export type { Script } from "./script.ts"
export { type Answer, type Output, Step } from "./step.ts"
