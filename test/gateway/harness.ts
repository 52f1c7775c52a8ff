import Anthropic from "@anthropic-ai/sdk"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Layer from "effect/Layer"
import * as Scope from "effect/Scope"
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import OpenAI from "openai"
import { onTestFinished } from "vitest"
import type { LocumEvent } from "../../src/core/events.ts"
import { serve, type ServeOptions } from "../../src/gateway/serve.ts"
import { layerRuntime, type RuntimeOptions } from "../../src/runtime/layer.ts"
import {
  type FakeEntry,
  type FakeOptions,
  type Script,
  type StartedFake,
  startFake,
  Step
} from "../../src/testing/index.ts"

export const TOKEN = "a-made-up-gateway-token"

export const limited: Step = Step.fail("rate_limit", { retryAfter: 3600 })

export const hello = { model: "any", messages: [{ role: "user" as const, content: "hi" }] }

/** The smallest request of each dialect, by path. */
export const smallest = {
  "chat/completions": hello,
  messages: { ...hello, max_tokens: 100 },
  responses: { model: "any", input: "hi" }
}

export const paths = ["chat/completions", "messages", "responses"] as const

export const fake = async (script?: Script, options?: FakeOptions): Promise<StartedFake> => {
  const started = await startFake(script, options)
  onTestFinished(started.close)
  return started
}

export const scratchFolder = (): string => {
  const folder = mkdtempSync(join(tmpdir(), "locum-gateway-"))
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }))
  return folder
}

export const chainOf = (model: FakeEntry, ...fallback_providers: Array<FakeEntry>) => ({ model, fallback_providers })

export const startGateway = async (runtime: RuntimeOptions, options?: ServeOptions) => {
  const scope = Scope.makeUnsafe()
  const close = () => Effect.runPromise(Scope.close(scope, Exit.void))
  onTestFinished(close)
  const events: Array<LocumEvent> = []
  let log = ""
  const layer = layerRuntime({
    onEvent: (event) => Effect.sync(() => void events.push(event)),
    ...runtime,
    env: { LOCUM_GATEWAY_KEY: TOKEN, ...runtime.env }
  })
  const { url, token } = await Effect.runPromise(
    Effect.flatMap(Layer.build(layer), (services) =>
      Effect.provideContext(serve({ port: 0, log: (lines) => (log += lines), ...options }), services)
    ).pipe(Scope.provide(scope))
  )
  const authorization = `Bearer ${TOKEN}`
  return {
    url,
    token,
    events,
    close,
    log: () => log,
    openai: new OpenAI({ baseURL: `${url}/v1`, apiKey: TOKEN }),
    anthropic: new Anthropic({ baseURL: url, apiKey: TOKEN }),
    get: (path: string, headers?: Record<string, string>) =>
      fetch(url + path, { headers: { authorization, ...headers } }),
    post: (path: string, body: unknown, init?: { headers?: Record<string, string>; signal?: AbortSignal }) =>
      fetch(`${url}/v1/${path}`, {
        method: "POST",
        headers: { authorization, "content-type": "application/json", ...init?.headers },
        body: typeof body === "string" ? body : JSON.stringify(body),
        signal: init?.signal
      })
  }
}

export type Running = Awaited<ReturnType<typeof startGateway>>

/** A gateway in front of one fake. */
export const startWith = async (script?: Script, ...entry: Parameters<StartedFake["entry"]>) => {
  const provider = await fake(script)
  return { provider, ...(await startGateway({ config: chainOf(provider.entry(...entry)) })) }
}

/** The data of each server-sent event. */
export const eventsIn = (text: string): Array<Record<string, unknown>> =>
  Array.from(text.matchAll(/^data: (\{.*)$/gm), ([, data = ""]) => JSON.parse(data))
