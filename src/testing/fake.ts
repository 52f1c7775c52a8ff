import { once } from "node:events"
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Call, Dialect, FakeRequest, Protocol } from "./call.ts"
import { modelList } from "./models.ts"
import { play, sendJson, sendProblem } from "./play.ts"
import { codexPath, protocols, services } from "./protocols.ts"
import { pathnameOf, receive } from "./receive.ts"
import { problemOf } from "./rules/rule.ts"
import { cursorOf, type Script } from "./script.ts"
import { makeSigner } from "./signer.ts"

export interface FakeOptions {
  /** Default true: reject what the real service rejects. A rejected request uses no step of the script. */
  readonly strict?: boolean | undefined
  readonly dialect?: Dialect | undefined
  /** Default true. Turn it off under load; `count` still counts. */
  readonly record?: boolean | undefined
  /** What `GET …/models` lists. The first is the model of `entry`. Calls may name any model. */
  readonly models?: ReadonlyArray<string> | undefined
  /** Default: a free one. */
  readonly port?: number | undefined
}

/** A route to a fake, for `model`, `fallback_providers` or anywhere else that a config takes one. */
export type FakeEntry = {
  readonly provider: "custom"
  readonly model: string
  readonly base_url: string
  readonly api_key: string
  readonly api_mode: Protocol
}

interface Controls<Done> {
  /** `http://127.0.0.1:<port>`. */
  readonly url: string
  readonly port: number
  /** The key in `entry`, which differs from fake to fake. Any key is accepted. */
  readonly key: string
  /** Every request so far, in order of arrival. */
  readonly requests: ReadonlyArray<FakeRequest>
  readonly count: number
  /** Default protocol: Chat Completions, or Responses in the `codex` dialect. */
  readonly entry: (protocol?: Protocol, model?: string) => FakeEntry
  /** Replaces the script, which starts from its first step. */
  readonly script: (script: Script) => void
  /** Drops every connection and refuses new ones. */
  readonly stop: Done
  /** Listens again on the same port, with its script, records and signatures as they were. */
  readonly restart: Done
}

export type Fake = Controls<Effect.Effect<void>>

export interface StartedFake extends Controls<() => Promise<void>>, AsyncDisposable {
  readonly close: () => Promise<void>
}

const host = "127.0.0.1"

const listen = async (server: Server, port: number): Promise<number> => {
  await once(server.listen({ host, port, backlog: 4096 }), "listening")
  const address = server.address()
  return typeof address === "object" && address !== null ? address.port : port
}

const shut = async (server: Server): Promise<void> => {
  if (!server.listening) return
  const closed = once(server.close(), "close")
  server.closeAllConnections()
  await closed
}

/** A script that throws is the test's own bug, so it gets a status that nothing retries. */
const reportDefect = (response: ServerResponse, cause: unknown): void => {
  if (response.headersSent) response.destroy()
  else sendJson(response, 400, { error: { message: `The fake provider failed: ${String(cause)}` } })
}

/** Starts a fake provider on a loopback port, for code that does not use Effect. */
export const startFake = async (script: Script = "Hello", options: FakeOptions = {}): Promise<StartedFake> => {
  const { strict = true, record = true, dialect, models } = options
  const signer = makeSigner()
  const requests: Array<FakeRequest> = []
  let next = cursorOf(script)
  let count = 0

  const serve = async (incoming: IncomingMessage, text: string, response: ServerResponse): Promise<void> => {
    const request = receive(incoming, text)
    const { protocol, method, path, headers, model, stream, body, key, rejection } = request
    count++
    if (record) requests.push(request)
    if (protocol === undefined) {
      const listed = models ?? protocols.map((name) => services[name].defaultModel)
      return method === "GET" && pathnameOf(path).endsWith("/models")
        ? sendJson(response, 200, modelList(listed, request))
        : sendJson(response, 404, { error: { message: `Unknown request URL: ${method} ${pathnameOf(path)}` } })
    }
    const { wire, rules } = services[protocol]
    const call: Call = {
      serial: count,
      path,
      headers,
      model,
      stream,
      body,
      dialect: path.startsWith(codexPath) ? "codex" : dialect,
      signer: signer.scoped(protocol)
    }
    const exchange = { response, wire, call, key }
    const problem = problemOf(rejection ?? (strict && rules(call)))
    if (problem === undefined) return play(exchange, await next(request))
    Object.assign(request, { rejection: problem.message })
    sendProblem(exchange, problem)
  }

  // Idle connections are left to the client, so that no test races the server's closing of one.
  const server = createServer({ keepAliveTimeout: 0 }, (incoming, response) => {
    const chunks: Array<Buffer> = []
    incoming.on("data", (chunk: Buffer) => chunks.push(chunk))
    incoming.on("end", () => {
      serve(incoming, Buffer.concat(chunks).toString(), response).catch((cause) => reportDefect(response, cause))
    })
  })
  const port = await listen(server, options.port ?? 0)
  const url = `http://${host}:${port}`
  const key = `fake-key-${port}`
  const stop = (): Promise<void> => shut(server)

  return {
    url,
    port,
    key,
    requests,
    get count() {
      return count
    },
    entry: (protocol = dialect === "codex" ? "codex_responses" : "chat_completions", model = models?.[0]) => ({
      provider: "custom",
      model: model ?? services[protocol].defaultModel,
      base_url: url + (dialect === "codex" && protocol === "codex_responses" ? codexPath : services[protocol].basePath),
      api_key: key,
      api_mode: protocol
    }),
    script: (replacement) => {
      next = cursorOf(replacement)
    },
    stop,
    restart: async () => {
      await stop()
      await listen(server, port)
    },
    close: stop,
    [Symbol.asyncDispose]: stop
  }
}

/** Starts a fake provider on a loopback port, until the scope closes. */
export const makeFake = (script?: Script, options?: FakeOptions): Effect.Effect<Fake, never, Scope.Scope> =>
  Effect.map(
    Effect.acquireRelease(
      Effect.promise(() => startFake(script, options)),
      (started) => Effect.promise(started.close)
    ),
    (started): Fake => ({
      ...started,
      get count() {
        return started.count
      },
      stop: Effect.promise(started.stop),
      restart: Effect.uninterruptible(Effect.promise(started.restart))
    })
  )
