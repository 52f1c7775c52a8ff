import type { JsonObject } from "../../core/json.ts"
import type { Call, Dialect, Problem } from "../call.ts"
import { isList, isSet, list, object, objects, string } from "../json.ts"
import { geminiVersion } from "../wire/gemini.ts"
import { badThoughtSignature } from "./gemini.ts"
import {
  badEffort,
  badFormat,
  badFunction,
  badName,
  badSampling,
  gptVersion,
  missing,
  reasons,
  tooLong,
  unknownParameter,
  unsupported
} from "./openai.ts"
import { all, first, type Rule, unknownField, type Verdict, words } from "./rule.ts"

const eachMessage =
  (judge: (message: JsonObject, at: string, call: Call) => Verdict): Rule =>
  (call) =>
    first(objects(call.body.messages), (message, index) => judge(message, `messages[${index}]`, call))

const eachToolCall = (judge: (toolCall: JsonObject, at: string) => Verdict): Rule =>
  eachMessage(({ tool_calls }, at) =>
    first(objects(tool_calls), (toolCall, index) => judge(toolCall, `${at}.tool_calls[${index}]`))
  )

const emptyArray = (param: string): Problem => ({
  code: "empty_array",
  param,
  message: `Invalid '${param}': empty array. Expected an array with minimum length 1, but got an empty array instead.`
})

const requiredFields: Rule = ({ model, body }) =>
  (model === "" && missing("model")) || (list(body.messages).length === 0 && missing("messages"))

const callsAnswered: Rule = ({ body }) => {
  let open = new Set<string>()
  const unanswered = (): Verdict =>
    open.size > 0 &&
    `An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'. The following tool_call_ids did not have response messages: ${[...open].join(", ")}`
  const verdict = first(objects(body.messages), ({ role, tool_call_id, tool_calls }) => {
    if (role === "tool") {
      return (
        !open.delete(string(tool_call_id)) &&
        "Invalid parameter: messages with role 'tool' must be a response to a preceding message with 'tool_calls'."
      )
    }
    const left = unanswered()
    open = new Set(objects(tool_calls).map(({ id }) => string(id)))
    return left
  })
  return verdict || unanswered()
}

const assistantSaysSomething = eachMessage(({ role, content, tool_calls, refusal }, at) => {
  if (isList(tool_calls) && tool_calls.length === 0) return emptyArray(`${at}.tool_calls`)
  return (
    role === "assistant" &&
    ![content, tool_calls, refusal].some(isSet) &&
    `Invalid value for '${at}.content': expected a string, got null.`
  )
})

const imagesFromUserOnly = eachMessage(
  ({ role, content }, at) =>
    role !== "user" &&
    objects(content).some(({ type }) => type === "image_url") && {
      code: "invalid_value",
      param: at,
      message: `Invalid '${at}'. Image URLs are only allowed for messages with role 'user', but this message with role '${string(role)}' contains an image URL.`
    }
)

const argumentsAsText = eachToolCall(
  (toolCall, at) =>
    toolCall.type !== "custom" &&
    typeof object(toolCall.function).arguments !== "string" && {
      code: "invalid_type",
      message: `Invalid type for '${at}.function.arguments': expected a string.`
    }
)

const dependentFields: Rule = ({ body, stream }) =>
  (isSet(body.stream_options) &&
    !stream &&
    "The 'stream_options' parameter is only allowed when 'stream' is enabled.") ||
  (isList(body.tools) && body.tools.length === 0 && emptyArray("tools")) ||
  (isSet(body.tool_choice) && !isSet(body.tools) && "'tool_choice' is only allowed when 'tools' are specified.")

const everyHost = all(requiredFields, callsAnswered, assistantSaysSomething, argumentsAsText, dependentFields)

const openAiFields = words(`
  audio frequency_penalty function_call functions logit_bias logprobs max_completion_tokens max_tokens messages metadata
  modalities model moderation n parallel_tool_calls prediction presence_penalty prompt_cache_key prompt_cache_options
  prompt_cache_retention reasoning_effort response_format safety_identifier seed service_tier stop store stream
  stream_options temperature tool_choice tools top_logprobs top_p user verbosity web_search_options`)

const toolsWithoutEffort: Rule = ({ model, body }) => {
  const version = gptVersion(model) ?? 0
  const effort = body.reasoning_effort ?? (version >= 506 ? "medium" : "none")
  return (
    version >= 504 &&
    effort !== "none" &&
    isSet(body.tools) && {
      param: "reasoning_effort",
      message: `Function tools with reasoning_effort are not supported for ${model} in /v1/chat/completions. Please use /v1/responses instead.`
    }
  )
}

const openAi = all(
  ({ body }) => unknownParameter(body, openAiFields),
  imagesFromUserOnly,
  eachToolCall(({ id }, at) => tooLong(`${at}.id`, id, 40)),
  eachToolCall((call, at) => isSet(call.function) && badName(`${at}.function.name`, object(call.function).name)),
  ({ model, body }) =>
    reasons(model) && isSet(body.max_tokens) && unsupported("max_tokens", " Use 'max_completion_tokens' instead."),
  ({ model, body }) => gptVersion(model) !== undefined && reasons(model) && isSet(body.stop) && unsupported("stop"),
  ({ model, body }) => badEffort("reasoning_effort", body.reasoning_effort, model),
  ({ model, body }) => badSampling(body, body.reasoning_effort, model),
  toolsWithoutEffort,
  ({ body }) =>
    first(
      objects(body.tools),
      (tool, index) => tool.type !== "custom" && badFunction(`tools[${index}].function`, object(tool.function))
    ),
  ({ body }) => badFormat(object(object(body.response_format).json_schema))
)

const olderFields = all(
  eachMessage(({ role }, at) => role === "developer" && `${at}.role: unknown variant \`developer\``),
  ({ body }) => first(["store", "max_completion_tokens"], (field) => field in body && unsupported(field))
)

const reasoningPassedBack = eachMessage(
  ({ role, reasoning_content }, at, { body }) =>
    role === "assistant" &&
    object(body.thinking).type !== "disabled" &&
    string(reasoning_content) === "" &&
    `${at}: The \`reasoning_content\` in the thinking mode must be passed back to the API.`
)

const mistralFields = words(`
  frequency_penalty max_tokens messages metadata model n parallel_tool_calls prediction presence_penalty prompt_cache_key
  prompt_mode random_seed reasoning_effort response_format safe_prompt stop stream stream_options temperature tool_choice
  tools top_p`)

const mistralMessageFields = words("content name prefix role tool_call_id tool_calls")

const extraForbidden = (field: string | undefined): Verdict =>
  field && { status: 422, message: `extra_forbidden at ${field}: Extra inputs are not permitted` }

const mistral = all(
  ({ body }) => extraForbidden(unknownField(body, mistralFields)),
  eachMessage((message) => extraForbidden(unknownField(message, mistralMessageFields))),
  olderFields,
  eachToolCall(
    ({ id }) =>
      !/^[A-Za-z0-9]{9}$/.test(string(id)) && {
        type: "invalid_function_call",
        code: "3280",
        message: `Tool call id was ${string(id)} but must be a-z, A-Z, 0-9, with a length of 9.`
      }
  ),
  ({ body }) => {
    const roles = objects(body.messages).map(({ role }) => role)
    return (
      roles.some((role, index) => role === "user" && roles[index - 1] === "tool") && {
        type: "invalid_request_message_order",
        code: "3230",
        message: "Unexpected role 'user' after role 'tool'"
      }
    )
  }
)

const noReasoningContent = eachMessage(
  (message, at) => "reasoning_content" in message && `'${at}': property 'reasoning_content' is unsupported`
)

const geminiCallsSigned: Rule = ({ model, body, signer }) => {
  const messages = objects(body.messages)
  const turnStart = messages.findLastIndex(({ role }) => role === "user")
  const modern = (geminiVersion(model) ?? 0) >= 300
  return first(messages, ({ tool_calls }, index) =>
    first(objects(tool_calls), (toolCall, position) =>
      badThoughtSignature(signer, {
        signature: object(object(toolCall.extra_content).google).thought_signature,
        functionName: string(object(toolCall.function).name),
        required: modern && position === 0 && index > turnStart
      })
    )
  )
}

const openRouter = all(
  eachMessage(({ reasoning_details }, at, { signer }) =>
    first(
      objects(reasoning_details),
      ({ signature }) =>
        isSet(signature) &&
        signer.check(string(signature), "") !== "valid" &&
        `${at}: Invalid \`signature\` in \`thinking\` block`
    )
  ),
  ({ body }) =>
    ["effort", "max_tokens"].every((field) => field in object(body.reasoning)) &&
    'Only one of "reasoning.effort" and "reasoning.max_tokens" can be specified'
)

const alwaysThinking = all(imagesFromUserOnly, olderFields, reasoningPassedBack)

const unforcedWhileThinking: Rule = ({ body }) =>
  object(body.thinking).type !== "disabled" &&
  (body.tool_choice === "required" || isSet(object(body.tool_choice).function)) &&
  "Thinking mode does not support this tool_choice"

const dialects: Readonly<Record<Dialect, Rule>> = {
  codex: openAi,
  deepseek: all(alwaysThinking, unforcedWhileThinking),
  gemini: geminiCallsSigned,
  groq: all(imagesFromUserOnly, noReasoningContent),
  kimi: alwaysThinking,
  mistral,
  openrouter: openRouter
}

export const chatRules: Rule = all(everyHost, (call) => (call.dialect ? dialects[call.dialect] : openAi)(call))
