import * as Effect from "effect/Effect"
import type { ApiMode } from "../core/api-mode.ts"
import type { ConfigError } from "../core/errors.ts"
import type { Protocol } from "./protocol.ts"

const importing = <Module>(load: () => Promise<Module>, pick: (module: Module) => Protocol) =>
  Effect.map(Effect.promise(load), pick)

const loaders: Record<ApiMode, Effect.Effect<Protocol, ConfigError>> = {
  chat_completions: importing(
    () => import("./chat-completions/index.ts"),
    (module) => module.chatCompletions
  ),
  anthropic_messages: importing(
    () => import("./anthropic-messages/index.ts"),
    (module) => module.anthropicMessages
  ),
  codex_responses: importing(
    () => import("./codex-responses/index.ts"),
    (module) => module.codexResponses
  ),
  gemini_native: importing(
    () => import("./gemini-native/index.ts"),
    (module) => module.geminiNative
  ),
  bedrock_converse: Effect.flatMap(
    Effect.promise(() => import("./bedrock-converse/index.ts")),
    (module) => module.loadBedrockConverse
  ),
  acp: importing(
    () => import("./acp/index.ts"),
    (module) => module.acp
  )
}

const loaded = new Map<ApiMode, Effect.Effect<Protocol>>()

/** A protocol's code is loaded when a route first needs it. */
export const loadProtocol = (apiMode: ApiMode): Effect.Effect<Protocol, ConfigError> =>
  loaded.get(apiMode) ??
  Effect.tap(loaders[apiMode], (protocol) => Effect.sync(() => loaded.set(apiMode, Effect.succeed(protocol))))
