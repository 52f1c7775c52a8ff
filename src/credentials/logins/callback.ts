import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { createServer } from "node:http"
import type { Failure } from "../../core/failure.ts"
import { inTime, refused } from "./flow.ts"

interface Callback {
  readonly port: number
  readonly code: Effect.Effect<string, Failure>
}

/**
 * Listens on loopback for the browser's return. Any page can send a browser here, so a request that `isOurs` does not
 * know is turned away and the wait goes on. Gives `undefined` if the port cannot be had.
 */
export const listenForCode: (
  port: number,
  isOurs: (url: URL) => boolean
) => Effect.Effect<Callback | undefined, never, Scope.Scope> = Effect.fnUntraced(function* (port, isOurs) {
  const result = yield* Deferred.make<string, Failure>()
  const server = createServer((request, response) => {
    const url = URL.parse(request.url ?? "", "http://localhost")
    response.setHeader("content-type", "text/plain; charset=utf-8")
    if (url === null || !isOurs(url)) return void response.writeHead(404).end("Not found.")
    const code = url.searchParams.get("code")
    response.once("close", () =>
      Deferred.doneUnsafe(result, code ? Effect.succeed(code) : refused("It was declined in the browser."))
    )
    response.end(`${code ? "Approved" : "Declined"}. You can close this tab and return to Locum.`)
  })
  const address = yield* Effect.acquireRelease(
    Effect.callback<ReturnType<typeof server.address>>((resume) => {
      server.on("error", () => resume(Effect.succeed(null)))
      server.listen(port, "127.0.0.1", () => resume(Effect.succeed(server.address())))
    }),
    () => Effect.sync(() => server.close().closeAllConnections())
  )
  if (address === null || typeof address === "string") return undefined
  return { port: address.port, code: inTime(Deferred.await(result)) }
})
