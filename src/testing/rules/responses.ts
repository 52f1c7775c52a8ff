import { type JsonObject, parseObject } from "../../core/json.ts"
import type { Call } from "../call.ts"
import { isList, isSet, object, objects, string } from "../json.ts"
import { afterReasoning, responseIdPrefix } from "../wire/responses.ts"
import {
  badEffort,
  badFormat,
  badFunction,
  badName,
  badSampling,
  missing,
  tooLong,
  unknownParameter
} from "./openai.ts"
import { all, first, type Rule, type Verdict, words } from "./rule.ts"

const fields = words(`
  access_programs background background_options client_metadata context_management conversation image include input
  instructions max_output_tokens max_tool_calls metadata model moderation parallel_tool_calls previous_response_id prompt
  prompt_cache_key prompt_cache_options prompt_cache_retention reasoning safety_identifier service_tier storage_routing
  store stream stream_options temperature text tool_choice tools top_logprobs top_p truncation user`)

const eachItem =
  (judge: (item: JsonObject, at: string, call: Call) => Verdict): Rule =>
  (call) =>
    first(objects(call.body.input), (item, index) => judge(item, `input[${index}]`, call))

const idPrefixes: Readonly<Record<string, string>> = { function_call: "fc", message: "msg", reasoning: "rs" }

const wellFormedIds = eachItem(({ type, id, call_id }, at) => {
  const prefix = idPrefixes[string(type)]
  return (
    tooLong(`${at}.id`, id, 64) ||
    tooLong(`${at}.call_id`, call_id, 64) ||
    (isSet(id) &&
      prefix !== undefined &&
      !string(id).startsWith(prefix) && {
        code: "invalid_value",
        param: `${at}.id`,
        message: `Invalid '${at}.id': '${string(id)}'. Expected an ID that begins with '${prefix}'.`
      })
  )
})

const callsPaired: Rule = ({ body }) => {
  // An output answers only a call of its own type.
  const open = new Map<string, string>()
  const orphan = first(objects(body.input), ({ type, call_id }) => {
    if (type === "function_call" || type === "custom_tool_call") open.set(string(call_id), `${type}_output`)
    return (
      (type === "function_call_output" || type === "custom_tool_call_output") &&
      !(open.get(string(call_id)) === type && open.delete(string(call_id))) &&
      // The call may be in the stored response.
      !isSet(body.previous_response_id) &&
      `No tool call found for function call output with call_id ${string(call_id)}.`
    )
  })
  return orphan || first([...open.keys()], (id) => `No tool output found for function call ${id}.`)
}

const isModelOutput = ({ type, role }: JsonObject = {}): boolean =>
  role === "assistant" || type === "reasoning" || string(type).endsWith("_call")

const reasoningKeptWithItsItems: Rule = ({ body }) => {
  const items = objects(body.input)
  let reasoned = false
  return first(items, (item, index) => {
    const subject = `Item '${string(item.id)}' of type '${string(item.type)}' was provided without its required`
    reasoned = item.type === "reasoning" || (reasoned && isModelOutput(item))
    if (item.type === "reasoning") return !isModelOutput(items[index + 1]) && `${subject} following item.`
    return !reasoned && afterReasoning.test(string(item.id)) && `${subject} 'reasoning' item.`
  })
}

const ownReasoning = eachItem(({ type, id, summary, encrypted_content }, at, { body, signer }) => {
  if (type !== "reasoning") return undefined
  if (!isList(summary)) return missing(`${at}.summary`)
  if (!isSet(encrypted_content)) {
    return (
      body.store === false && {
        status: 404,
        message: `Item with id '${string(id)}' not found. Items are not persisted when \`store\` is set to false.`
      }
    )
  }
  const found = signer.check(string(encrypted_content), string(id))
  return (
    (found === "foreign" || (found === "edited" && isSet(id))) && {
      code: "invalid_encrypted_content",
      message: `The encrypted content for item ${string(id)} could not be verified.`
    }
  )
})

const ownPreviousResponse: Rule = ({ body: { previous_response_id: id }, signer }) =>
  isSet(id) &&
  !string(id).startsWith(responseIdPrefix(signer)) && {
    code: "previous_response_not_found",
    param: "previous_response_id",
    message: `Previous response with id '${string(id)}' not found.`
  }

const partsSuitTheRole = eachItem(({ role, content }, at) => {
  if (!isSet(role)) return undefined
  const allowed = role === "assistant" ? "output_text refusal" : "input_text input_image input_file input_audio"
  return first(
    objects(content),
    ({ type }, index) =>
      !words(allowed).has(string(type)) && {
        code: "invalid_value",
        param: `${at}.content[${index}]`,
        message: `Invalid value: '${string(type)}'. Supported values are: ${allowed}.`
      }
  )
})

const flatTools: Rule = ({ body }) =>
  first(objects(body.tools), (tool, index) => {
    if (tool.type !== "function") return undefined
    return isSet(tool.name) ? badFunction(`tools[${index}]`, tool) : missing(`tools[${index}].name`)
  })

const roomForOutput: Rule = ({ body: { max_output_tokens: limit } }) =>
  typeof limit === "number" &&
  limit < 16 && {
    code: "integer_below_min_value",
    param: "max_output_tokens",
    message: `Invalid 'max_output_tokens': integer below minimum value. Expected a value >= 16, but got ${limit} instead.`
  }

const codexUnsupported = [
  "temperature",
  "top_p",
  "max_output_tokens",
  "frequency_penalty",
  "presence_penalty",
  "seed",
  "metadata",
  "truncation"
]

/** A login's token names its account. A made-up token that names none needs no account header. */
const codexHeaders: Rule = ({ headers }) => {
  if (!headers.authorization?.startsWith("Bearer ")) return { status: 401, message: "Unauthorized" }
  const claims = parseObject(Buffer.from(headers.authorization.split(".")[1] ?? "", "base64url").toString())
  const account = object(claims?.["https://api.openai.com/auth"]).chatgpt_account_id
  return (
    isSet(account) &&
    (headers["chatgpt-account-id"] !== account || headers.originator === undefined) &&
    "The chatgpt-account-id and originator headers are required"
  )
}

const codex = all(
  codexHeaders,
  ({ body }) => body.store !== false && "Store must be set to false",
  ({ stream }) => !stream && "Stream must be set to true",
  ({ body }) => !isList(body.input) && "Input must be a list",
  eachItem(({ role }) => role === "system" && "System messages are not allowed"),
  ({ body }) => first(codexUnsupported, (field) => field in body && `Unsupported parameter: ${field}`)
)

export const responsesRules: Rule = all(
  (call) => call.dialect === "codex" && codex(call),
  ({ model, body }) => (model === "" && missing("model")) || (!isSet(body.input) && missing("input")),
  ({ body }) => unknownParameter(body, fields),
  wellFormedIds,
  eachItem(({ type, name }, at) => type === "function_call" && badName(`${at}.name`, name)),
  callsPaired,
  ownReasoning,
  reasoningKeptWithItsItems,
  ownPreviousResponse,
  partsSuitTheRole,
  flatTools,
  roomForOutput,
  ({ model, body }) => badEffort("reasoning.effort", object(body.reasoning).effort, model),
  ({ model, body }) => badSampling(body, object(body.reasoning).effort, model),
  ({ body }) => badFormat(object(object(body.text).format))
)
