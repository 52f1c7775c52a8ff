import { createParser, type EventSourceMessage } from "eventsource-parser"
import { isObject, type Json, type JsonObject } from "../../core/json.ts"
import { keepDigits } from "../../core/long-integers.ts"
import { asArray, asObject, isEmpty } from "../json.ts"
import type { ReplySink, StreamReader } from "../protocol.ts"

/** The most that one event may hold, in characters or bytes. A generated image comes as one event. */
export const maxEventSize = 32 * 1024 * 1024

export const eventTooLarge = (): Error => new Error(`A stream event is over the limit of ${maxEventSize / 2 ** 20} MiB`)

/** The parser's own message is left out because it quotes the reply. */
export const parseEvent = (data: string): Json => {
  try {
    return keepDigits(JSON.parse(data), data)
  } catch {
    throw new Error("A stream event is not valid JSON")
  }
}

/** Healthy replies may carry `error: null`, or an empty one. */
export const holdsError = (body: JsonObject): boolean =>
  (isObject(body.error) ? !isEmpty(body.error) : Boolean(body.error)) ||
  body.type === "error" ||
  body.object === "error"

/** For a whole reply that lacks what its protocol demands: an error in some shape of the server's own, or nonsense. */
export const rejectWhole = (body: JsonObject, reply: ReplySink, lacking: string): void => {
  if (holdsError(body) || body.message || body.detail || body.msg || body.base_resp) reply.error(JSON.stringify(body))
  else throw new Error(`The reply has no ${lacking}`)
}

export interface EventHandler {
  /** Returns true once the reply has ended. */
  readonly event: (body: JsonObject, name: string) => boolean
  /** No event follows: `marked` if the server said `[DONE]`, and not if it only closed. */
  readonly end: (marked: boolean) => void
}

/** Reads server-sent events that hold JSON. Errors look alike in every protocol, so they are told here. */
export const readEvents = (reply: ReplySink, handler: EventHandler): StreamReader => {
  const decoder = new TextDecoder()
  let ended = false

  const dispatch = ({ event: name = "message", data }: EventSourceMessage): boolean => {
    if (data.length > maxEventSize) throw eventTooLarge()
    if (name === "error") {
      reply.error(data)
      return true
    }
    if (!data.startsWith("{")) {
      const word = data.trim()
      if (word === "[DONE]") {
        handler.end(true)
        return true
      }
      // A keep-alive may hold any text.
      if (word === "" || (name !== "message" && !word.startsWith("{"))) return false
    }
    const value = parseEvent(data)
    // Google wraps errors in an array.
    const body = asObject(value) ?? asObject(asArray(value)[0])
    if (body === undefined) return false
    if (!holdsError(body)) return handler.event(body, name)
    reply.error(data)
    return true
  }

  const parser = createParser({
    maxBufferSize: maxEventSize,
    onEvent: (event) => void (ended ||= dispatch(event)),
    onError: ({ type }) => {
      if (type === "max-buffer-size-exceeded" && !ended) throw eventTooLarge()
    }
  })
  const feed = (text: string) => {
    if (!ended) parser.feed(text)
  }
  return {
    feed: (bytes) => feed(decoder.decode(bytes, { stream: true })),
    end: () => {
      // Some servers leave out the blank line after their last event.
      feed(`${decoder.decode()}\n\n`)
      if (!ended) handler.end(false)
      ended = true
    }
  }
}
