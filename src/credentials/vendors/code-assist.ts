import * as Effect from "effect/Effect"
import type { Failure } from "../../core/failure.ts"
import type { WireRequest } from "../../core/http.ts"
import { parseObject } from "../../core/json.ts"
import { Transport } from "../../transport/Transport.ts"
import type { Env } from "../credential.ts"
import { textAt } from "../fields.ts"
import type { Lease, Source } from "../issuer.ts"
import { isOutage, postJson, send, summary, unusable } from "../logins/http.ts"

const LOOKUP_URL = "https://cloudcode-pa.googleapis.com/v1internal:loadCodeAssist"

const lookUp = Effect.fnUntraced(function* (authorization: string) {
  const reply = yield* send(postJson(LOOKUP_URL, {}, { authorization }))
  const project = textAt(reply.json, "cloudaicompanionProject")
  if (project !== undefined) return project
  if (isOutage(reply)) return yield* Effect.fail(unusable(reply))
  const message = `${summary(reply)} and named no project. Set GOOGLE_CLOUD_PROJECT, or run \`gemini\` once.`
  return yield* Effect.fail<Failure>({ kind: "auth", message })
})

/** Each Code Assist request names a project: the entry's own, else a variable's, else the one that the account has. */
export const withProject = (source: Source, transport: Transport["Service"]): Source => {
  let known: { readonly authorization: string; readonly project: string } | undefined

  const projectOf = Effect.fnUntraced(
    function* (authorization: string) {
      if (known?.authorization !== authorization) known = { authorization, project: yield* lookUp(authorization) }
      return known.project
    },
    Effect.provideService(Transport, transport)
  )

  const nameProject = Effect.fnUntraced(function* (request: WireRequest, env: Env) {
    const body = Buffer.from(request.body ?? "").toString()
    if (parseObject(body)?.project !== undefined) return request
    const project =
      env.GOOGLE_CLOUD_PROJECT || env.GOOGLE_CLOUD_PROJECT_ID || (yield* projectOf(request.headers.authorization ?? ""))
    // Writing the parsed body again would round its long integers.
    const rest = body === "{}" ? "}" : `,${body.slice(1)}`
    return { ...request, body: `{"project":${JSON.stringify(project)}${rest}` }
  })

  const naming = ({ grant, expiresAt }: Lease, env: Env): Lease => ({
    expiresAt,
    grant: { ...grant, sign: (request) => nameProject(request, env) }
  })

  return {
    current: (env) => Effect.map(source.current(env), (lease) => lease && naming(lease, env)),
    refresh: (stale, env) => Effect.map(source.refresh(stale, env), (lease) => naming(lease, env))
  }
}
