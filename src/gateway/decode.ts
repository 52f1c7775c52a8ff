import * as Result from "effect/Result"
import type { Json } from "../core/json.ts"
import { keepDigits } from "../core/long-integers.ts"
import type { ClientHeaders, Dialect, Exchange } from "./dialects/dialect.ts"
import { InvalidRequest, object, optional, string } from "./dialects/fields.ts"
import { MAX_NESTING, nestsTooDeep } from "./dialects/nesting.ts"
import type { Problem } from "./problem.ts"

const BODY = "The body"

const parse = (text: string): Json => {
  if (nestsTooDeep(text)) throw new InvalidRequest(BODY, `nests deeper than ${MAX_NESTING} levels.`)
  try {
    return keepDigits(JSON.parse(text), text)
  } catch {
    // The parser's own message would quote the prompt.
    throw new InvalidRequest(BODY, "is not valid JSON.")
  }
}

export interface Decoded {
  /** The name that the client asked for. */
  readonly model: string
  readonly exchange: Exchange
}

export const decode = (dialect: Dialect, text: string, headers: ClientHeaders): Result.Result<Decoded, Problem> => {
  try {
    const body = object(parse(text), BODY)
    return Result.succeed({
      model: optional(string, body.model, "model") ?? "",
      exchange: dialect.decode(body, headers)
    })
  } catch (error) {
    if (!(error instanceof InvalidRequest)) throw error
    const param = error.field === BODY ? undefined : error.field
    return Result.fail({ ...error.answer, message: error.message, param })
  }
}
