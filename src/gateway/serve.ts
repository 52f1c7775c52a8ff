import * as NodeHttpServer from "@effect/platform-node/NodeHttpServer"
import * as NodeHttpServerRequest from "@effect/platform-node/NodeHttpServerRequest"
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { HttpServerRequest } from "effect/http/HttpServerRequest"
import * as HttpServerResponse from "effect/http/HttpServerResponse"
import * as PrometheusMetrics from "effect/observability/PrometheusMetrics"
import * as Predicate from "effect/Predicate"
import * as References from "effect/References"
import type * as Scope from "effect/Scope"
import { createServer, type IncomingMessage, type ServerResponse } from "node:http"
import type { AddressInfo } from "node:net"
import type { Env } from "../config/config.ts"
import { ConfigError } from "../core/errors.ts"
import type { Failover } from "../failover/Failover.ts"
import { Settings } from "../resolve/Settings.ts"
import { browserGuard, selfExclusion, tokenGuard, urlOf } from "./access.ts"
import { sendJson, sendProblem } from "./answers.ts"
import { makeDrain } from "./drain.ts"
import { dialectOf, type Handler, makeHandler } from "./handler.ts"
import { makeLog } from "./log.ts"
import { incomingOf, outgoingOf } from "./node-port.ts"
import { gatewayOptions } from "./options.ts"
import type { Problem } from "./problem.ts"
import { gatewayToken, type TokenSource } from "./token.ts"

const DEFAULT_PORT = 4141

export interface ServeOptions {
  /** 0 picks a free one. */
  readonly port?: number | undefined
  /** Loopback by default. */
  readonly host?: string | undefined
  /** Takes whole log lines, a few at a time. Standard error by default. */
  readonly log?: ((lines: string) => void) | undefined
}

export interface Gateway {
  /** With no path and no closing slash. */
  readonly url: string
  readonly token: TokenSource
}

/** Longer than load balancers keep a connection, so that they never reuse one that is closing. */
const IDLE_CONNECTION_MILLIS = 75_000

/** Codex falls back to HTTP at once on this status, and on no other. */
const NO_UPGRADES: Problem = {
  status: 426,
  code: "upgrade_refused",
  message: "The gateway has no WebSocket API. Use HTTP."
}

const isWebSocket = (upgrade: unknown) => typeof upgrade === "string" && upgrade.toLowerCase() === "websocket"

/** The server sees that the response has ended, and writes nothing more. This one is for its span. */
const answered = (response: ServerResponse) => HttpServerResponse.empty({ status: response.statusCode })

const cannotListen = (host: string, port: number, cause: unknown) => {
  const busy = Predicate.hasProperty(cause, "code") && cause.code === "EADDRINUSE"
  const reason = busy ? "the port is in use. Choose another with --port." : String(cause)
  return new ConfigError({ message: `Cannot listen on ${host}, port ${port}: ${reason}` })
}

/** With nowhere to export spans to, none are made. */
const telemetry = (env: Env) =>
  Object.keys(env).some((name) => /^OTEL_EXPORTER_OTLP_(\w+_)?ENDPOINT$/.test(name) && env[name])
    ? Effect.flatMap(
        Effect.promise(() => import("./otlp.ts")),
        ({ startExporters }) => startExporters(env)
      )
    : Effect.succeed(Context.make(References.TracerEnabled, false))

/** Runs the gateway until the scope closes. Closing stops new calls and gives those in flight a bounded time to end. */
export const serve: (options?: ServeOptions) => Effect.Effect<Gateway, ConfigError, Failover | Settings | Scope.Scope> =
  Effect.fnUntraced(function* ({ port = DEFAULT_PORT, host = "127.0.0.1", log }: ServeOptions = {}) {
    const settings = yield* Settings
    const clock = yield* Clock.Clock
    const { env } = yield* settings.current
    const { maxBodyBytes, drainSeconds, hosts } = yield* gatewayOptions(env)
    const token = yield* gatewayToken(settings.home, env)
    const exporters = yield* telemetry(env)
    const onOutcome = yield* makeLog(log ?? ((lines) => process.stderr.write(lines)))

    const node = createServer({ keepAliveTimeout: IDLE_CONNECTION_MILLIS })
    const server = yield* Effect.mapError(
      // Node would take a blank host to mean every interface.
      NodeHttpServer.make(() => node, {
        port,
        host: host || "127.0.0.1",
        gracefulShutdownTimeout: drainSeconds * 1000
      }),
      ({ cause }) => cannotListen(host, port, cause)
    )
    const bound = node.address() as AddressInfo
    const keepPagesOut = browserGuard(bound, hosts)
    const requireToken = tokenGuard(token.secret)
    const handle = yield* makeHandler({ exclude: selfExclusion(bound, hosts), onOutcome })

    const admit: Handler = (incoming, outgoing) => {
      const { method, path, headers } = incoming
      const problem =
        keepPagesOut(headers) ?? requireToken(headers) ?? (isWebSocket(headers.upgrade) ? NO_UPGRADES : undefined)
      if (problem) {
        return Effect.sync(() => {
          const now = clock.currentTimeMillisUnsafe()
          sendProblem(outgoing, dialectOf(incoming), problem, now)
          onOutcome(incoming, problem, now, now)
        })
      }
      if (path === "/health") return Effect.sync(() => sendJson(outgoing, 200, { status: "ok" }))
      if (path !== "/metrics" || method !== "GET") return handle(incoming, outgoing)
      return Effect.map(PrometheusMetrics.format(), (text) =>
        outgoing.send(200, { "content-type": "text/plain; version=0.0.4; charset=utf-8" }, text)
      )
    }

    const drain = makeDrain(node)
    const app = HttpServerRequest.use((request) => {
      // The server speaks HTTP/1.1 only.
      const message = NodeHttpServerRequest.toIncomingMessage(request) as IncomingMessage
      const response = NodeHttpServerRequest.toServerResponse(request) as ServerResponse
      drain.track(response)
      return Effect.map(admit(incomingOf(request, message, response, maxBodyBytes), outgoingOf(response)), () =>
        answered(response)
      )
    })

    // Finalizers run last to first: wait for calls, interrupt what outlasts the bound, then cut.
    yield* Effect.addFinalizer(() => Effect.sync(() => node.closeAllConnections()))
    yield* Effect.provideContext(server.serve(app), exporters)
    // Java's client offers an upgrade to HTTP/2 with every request. With a listener for that, Node would let go of the
    // socket, and report neither a reader catching up nor a client leaving.
    node.removeAllListeners("upgrade")
    yield* Effect.addFinalizer(() => Effect.sync(drain.begin))
    return { url: urlOf(bound).origin, token: token.source }
  })
