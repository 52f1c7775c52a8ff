// Each behaviour prepares its bytes once, and gives the function that writes them to a response.
import { setTimeout as sleep } from "node:timers/promises"
import { answerOf, fileToWrite, longAnswer, ticket, tokensOf } from "../inputs.mjs"
import { chat, data } from "./wires.mjs"

const json = (body, status = 200, more = {}) => {
  const bytes = Buffer.from(JSON.stringify(body))
  const headers = { "content-type": "application/json", "content-length": bytes.length, ...more }
  return (response) => response.writeHead(status, headers).end(bytes)
}

const end = (response) => response.end()
const holdOpen = () => {}
const after = (millis, write) => (response) => setTimeout(write, millis, response)

/** Each event is an HTTP chunk of its own, as a provider's are. */
const events = (wire, list, then = end, gapMillis = 0) => {
  const chunks = list.map((event) => Buffer.from(event))
  return async (response) => {
    response.writeHead(200, { "content-type": wire.streamType })
    for (const chunk of chunks) {
      response.write(chunk)
      if (gapMillis > 0) await sleep(gapMillis)
    }
    then(response)
  }
}

const error = (status, type, code, message, headers) =>
  json({ error: { message, type, param: null, code } }, status, headers)

const throttle = (headers) => error(429, "requests", "rate_limit_exceeded", "Rate limit reached for requests", headers)
const overloaded = data({ error: { message: "The server is overloaded", type: "server_error", code: 503 } })
const someText = [chat.opening, chat.text("Half an ans")]

const answer = ({ wire, role, stream }) =>
  stream ? events(wire, wire.stream(tokensOf(answerOf(role)))) : json(wire.whole(answerOf(role)))

const longStream = (gapMillis) => (asked) =>
  asked.stream ? events(asked.wire, asked.wire.stream(longAnswer(asked.size)), end, gapMillis) : answer(asked)

export const behaviours = {
  answer,
  burst: longStream(0),
  paced: longStream(1),
  object: () => json(chat.whole(JSON.stringify(ticket))),
  tool: () => json(chat.wholeCall("file_ticket", JSON.stringify(ticket))),
  file: ({ size }) =>
    events(chat, chat.streamCall("write_file", JSON.stringify(fileToWrite(size)).match(/[^]{1,40}/gu))),

  throttled: () => throttle({ "retry-after": "3600" }),
  crowded: () => after(50, throttle()),
  spent: () =>
    error(
      429,
      "insufficient_quota",
      "insufficient_quota",
      "You exceeded your current quota, please check your plan and billing details."
    ),
  unpaid: () => error(402, "payment_required", "insufficient_credits", "Insufficient credits"),
  unauthorised: () => error(401, "invalid_request_error", "invalid_api_key", "Incorrect API key provided"),
  unavailable: () => error(503, "server_error", null, "The engine is currently overloaded, please try again later"),
  invalid: () => error(400, "invalid_request_error", "invalid_value", "Invalid value for 'temperature'"),
  empty: () => json(chat.empty),
  errorFirst: () => events(chat, [overloaded]),
  errorSecond: () =>
    events(
      chat,
      [chat.opening],
      after(20, (response) => response.end(overloaded))
    ),
  cut: () =>
    events(
      chat,
      someText,
      after(50, (response) => response.destroy())
    ),
  unfinished: () => events(chat, someText, after(50, end)),
  stalled: () => events(chat, [chat.opening], holdOpen),
  mute: () => holdOpen,
  held: () => events(chat, someText, holdOpen)
}
