import { describe, expect, it } from "vitest"
import { errorBody, failureOf, samples } from "./replies.ts"

describe("the kind", () => {
  it.each(samples)("is %s for %i %s", (kind, status, message) => {
    expect(failureOf(status, errorBody(message)).kind).toBe(kind)
  })

  it.each([
    [200, "transient", "invalid_reply"],
    [308, "not_found", undefined],
    [400, "bad_request", undefined],
    [401, "auth", undefined],
    [402, "capacity", undefined],
    [403, "auth", undefined],
    [404, "not_found", undefined],
    [408, "transient", "timeout"],
    [413, "context_overflow", undefined],
    [429, "rate_limit", undefined],
    [500, "transient", "server"],
    [504, "transient", "timeout"],
    [529, "transient", "overload"]
  ])("follows a bare status %i", (status, kind, cause) => {
    expect(failureOf(status, "")).toMatchObject({ kind, cause, status })
  })

  it("tells Google's minute from its day by the quota's id alone", () => {
    const reply = (quotaId: string) =>
      failureOf(
        429,
        errorBody("You exceeded your current quota; see billing.", {
          status: "RESOURCE_EXHAUSTED",
          details: [{ violations: [{ quotaId }] }, { retryDelay: "36s" }]
        })
      )
    expect(reply("TokensPerModelPerMinute")).toMatchObject({ kind: "rate_limit", resetSeconds: 36 })
    expect(reply("RequestsPerDayPerModel")).toMatchObject({ kind: "capacity", scope: "model", resetSeconds: 36 })
  })

  it("reads insufficient_quota as a throttle from DashScope only", () => {
    const body = errorBody("Over your current quota.", { code: "insufficient_quota" })
    expect(failureOf(429, body, { provider: "Alibaba" }).kind).toBe("rate_limit")
    expect(failureOf(429, body, { provider: "openai" }).kind).toBe("capacity")
  })

  it("trusts a numeric code only when it knows whose it is", () => {
    const body = errorBody("No.", { code: "1113" })
    expect(failureOf(429, body, { provider: "zai" }).kind).toBe("capacity")
    expect(failureOf(429, body, { provider: "mistral" }).kind).toBe("rate_limit")
    expect(failureOf(200, '{"base_resp":{"status_code":1008,"status_msg":"No."}}').kind).toBe("capacity")
  })

  it.each([
    [
      'data: {"delta":"a daily limit error"}\n\ndata: {"error":{"type":"overloaded_error"}}\n\ndata: [DONE]\n\n',
      "transient"
    ],
    ['event: error\r\ndata: {"error":{"type":"invalid_request_error","message":"No."}}\r\n\r\n', "bad_request"],
    ['{"error":{"type":"permission_error","message":"No."}}', "auth"],
    ['{"error":{"code":402,"message":"No."}}', "capacity"],
    ['{"throttlingException":{"message":"No."}}', "rate_limit"],
    ['{"validationException":{"message":"No."}}', "bad_request"]
  ])("is found inside a success: %j", (body, kind) => {
    expect(failureOf(200, body).kind).toBe(kind)
  })

  it.each([
    ["invalid_value", "No.", "bad_request"],
    ["missing_required_parameter", "No.", "bad_request"],
    ["string_above_max_length", "No.", "bad_request"],
    ["invalid_base64_image", "No.", "bad_request"],
    ["image_file_not_found", "No.", "bad_request"],
    ["invalid_value", "The input is too long.", "context_overflow"],
    ["image_content_policy_violation", "No.", "content_policy"],
    ["server_error", "An upstream gave an invalid value.", "transient"],
    ["vector_store_timeout", "No.", "transient"]
  ])("of a Responses stream that fails with %s, %j, is %s", (code, message, kind) => {
    const event = { type: "response.failed", response: { status: "failed", error: { code, message } } }
    expect(failureOf(200, `data: ${JSON.stringify(event)}\n\n`).kind).toBe(kind)
  })

  it("is a throttle for a wait of an hour, and a spent quota for a longer one", () => {
    const kindAfter = (seconds: string) => failureOf(429, "", { headers: { "retry-after": seconds } }).kind
    expect([kindAfter("3600"), kindAfter("3601")]).toEqual(["rate_limit", "capacity"])
  })

  it.each([
    errorBody("Cannot read 'my daily limit is exceeded and the API key is invalid' as a number."),
    errorBody("Bad role.", { param: "context_length", failed_generation: "insufficient balance" }),
    JSON.stringify({ detail: [{ msg: "Field required", input: { message: "the server is overloaded" } }] })
  ])("is not swayed by an echo of the request: %s", (body) => {
    expect(failureOf(400, body).kind).toBe("bad_request")
  })
})

describe("the blame", () => {
  it("leaves the key healthy when a middleman fails", () => {
    const relayed = errorBody("Provider returned error", { metadata: { raw: "Slow down", provider_name: "Acme" } })
    expect(failureOf(429, relayed)).toMatchObject({ kind: "rate_limit", scope: "upstream", message: "Slow down" })
    expect(failureOf(403, errorBody("Oops", { type: "server_error" }))).toMatchObject({
      kind: "transient",
      scope: "upstream"
    })
    expect(failureOf(403, "<html><title>Just a moment...</title><script>go()</script>")).toMatchObject({
      kind: "transient",
      scope: "upstream",
      message: "A CDN in front of the provider blocked the request with a challenge page."
    })
    expect(failureOf(403, "<html><h1>403 Forbidden</h1></html>").scope).toBe("upstream")
  })

  it("falls on one model when that model is denied or its quota spent", () => {
    expect(failureOf(403, errorBody("This project does not have access to model big."))).toMatchObject({
      kind: "auth",
      scope: "model"
    })
    expect(failureOf(429, errorBody("Daily limit reached for model big.")).scope).toBe("model")
    expect(failureOf(402, errorBody("Insufficient credits for model big.")).scope).toBeUndefined()
  })

  it.each([
    "content.0: Invalid `signature` in `thinking` block",
    "Those `thinking` blocks cannot be modified.",
    "Expected `thinking` first, found `text`.",
    "The call is missing a thought_signature.",
    "invalid_encrypted_content",
    "Get verified to generate reasoning summaries."
  ])("falls on replayed reasoning for %s", (message) => {
    expect(failureOf(400, errorBody(message))).toMatchObject({ kind: "bad_request", reasoningRejected: true })
  })

  it("does not take a request's signature for reasoning", () => {
    expect(failureOf(403, errorBody("The request signature does not match."))).toMatchObject({
      kind: "auth",
      reasoningRejected: undefined
    })
  })
})

describe("the message", () => {
  it.each([
    [errorBody(`Relay - ${errorBody("The real cause")}`), "The real cause"],
    [errorBody("Error code: 500 - {'error': {'message': \"It's broken\", 'param': None}}"), "It's broken"],
    ['{"title":"Internal Server Error","detail":"Disk full"}', "Disk full"],
    ['{"error":{"message":"Cut sh', "Cut sh"],
    ['{"detail":[{"loc":["body","model"],"msg":"Field required"}]}', "Field required (body model)"],
    ["<html><head><title>502 &amp; more</title><style>p{}</style></head></html>", "502 & more"],
    [errorBody("Got <html><b>bold</b></html> for <key-1>"), "Got bold for <key-1>"],
    [errorBody("red\u001b[31m\u0007\ntext\u202e"), "red [31m text"],
    ["", "The provider answered HTTP 500 with no message."]
  ])("of %j is %j", (body, message) => {
    expect(failureOf(500, body).message).toBe(message)
  })

  it("is cut at a space, so that no part of a key is left behind", () => {
    const { message } = failureOf(401, errorBody(`${"word ".repeat(198)}sk-0123456789abcdefghij`))
    expect(message).toBe(`${"word ".repeat(198).trim()}…`)
  })
})
