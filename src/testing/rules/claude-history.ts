import { isObject, type JsonObject } from "../../core/json.ts"
import type { Call } from "../call.ts"
import { bindingOf, blocksOf, claudeOf, isThinking, signedText } from "../claude.ts"
import { isSet, object, objects, string } from "../json.ts"
import { badImage } from "./image.ts"
import { all, first, type Rule, type Verdict } from "./rule.ts"

interface Message {
  readonly role: string
  readonly blocks: Array<JsonObject>
  readonly index: number
}

/** Neighbours of one role count as one message. */
const merged = ({ body }: Call): ReadonlyArray<Message> => {
  const messages: Array<Message> = []
  for (const [index, { role, content }] of objects(body.messages).entries()) {
    const last = messages.at(-1)
    if (last && last.role === role) last.blocks.push(...blocksOf(content))
    else messages.push({ role: string(role), blocks: [...blocksOf(content)], index })
  }
  return messages
}

export const eachBlock =
  (judge: (block: JsonObject, at: string, role: string) => Verdict): Rule =>
  ({ body }) =>
    first(objects(body.messages), ({ role, content }, index) =>
      first(blocksOf(content), (block, position) => judge(block, `messages.${index}.content.${position}`, string(role)))
    )

/** Every block of every message, with those inside tool results ahead of their result. */
export const allBlocks = ({ body }: Call): ReadonlyArray<JsonObject> =>
  objects(body.messages)
    .flatMap(({ content }) => blocksOf(content))
    .flatMap((block) => [...objects(block.content), block])

const ofType = (wanted: string, blocks: ReadonlyArray<JsonObject> = []): ReadonlyArray<JsonObject> =>
  blocks.filter(({ type }) => type === wanted)

const hasContent: Rule = ({ body }) => {
  const messages = objects(body.messages)
  if (messages.length === 0) return "messages: at least one message is required"
  return first(
    messages,
    ({ role, content }, index) =>
      role !== "system" &&
      blocksOf(content).length === 0 &&
      `messages.${index}: all messages must have non-empty content`
  )
}

const noBlankText: Rule = (call) =>
  first(ofType("text", [...objects(call.body.system), ...allBlocks(call)]), ({ text }) => {
    if (string(text) === "") return "messages: text content blocks must be non-empty"
    return string(text).trim() === "" && "messages: text content blocks must contain non-whitespace text"
  })

const wellFormedCalls: Rule = (call) => {
  const seen = new Set<string>()
  return eachBlock(({ type, id, input }, at) => {
    if (type !== "tool_use") return undefined
    if (!/^[\w-]{1,64}$/.test(string(id))) return `${at}.tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'`
    if (seen.has(string(id))) return `${at}: \`tool_use\` ids must be unique`
    seen.add(string(id))
    return !isObject(input) && `${at}.tool_use.input: Input should be a valid dictionary`
  })(call)
}

const resultsFollowCalls: Rule = (call) => {
  const messages = merged(call)
  const resultIds = (blocks: ReadonlyArray<JsonObject>) =>
    ofType("tool_result", blocks).map((result) => result.tool_use_id)
  const callIds = (message: Message | undefined) => ofType("tool_use", message?.blocks).map(({ id }) => id)
  return first(messages, (message, position) => {
    const asked = new Set(callIds(messages[position - 1]))
    const orphan = resultIds(message.blocks).find((id) => !asked.delete(id))
    if (orphan !== undefined) {
      return `messages.${message.index}: unexpected \`tool_use_id\` found in \`tool_result\` blocks: ${string(orphan)}. Each \`tool_result\` block must have a corresponding \`tool_use\` block in the previous message.`
    }
    const calls = callIds(message)
    const answered = new Set(resultIds(messages[position + 1]?.blocks.slice(0, calls.length) ?? []))
    const open = calls.filter((id) => !answered.has(id))
    return (
      open.length > 0 &&
      `messages.${message.index}: \`tool_use\` ids were found without \`tool_result\` blocks immediately after: ${open.join(", ")}.`
    )
  })
}

const ownThinking: Rule = (call) => {
  const messages = objects(call.body.messages)
  const latest = messages.findLastIndex(({ role }) => role === "assistant")
  const dropsMoved = object(object(call.body.thinking).block_binding).prefix_mismatch_behavior === "drop_block"
  return first(messages, ({ content }, index) => {
    const blocks = blocksOf(content)
    return first(blocks, (block, position) => {
      if (!isThinking(block)) return undefined
      const at = `messages.${index}.content.${position}`
      const [seal, signed] =
        block.type === "thinking"
          ? [block.signature, signedText(string(block.thinking), blocks[position + 1]?.type === "redacted_thinking")]
          : [block.data, signedText(undefined, blocks[position - 1]?.type === "thinking")]
      if (!isSet(seal)) return `${at}.thinking.signature: Field required`
      const found = call.signer.check(string(seal), signed, bindingOf(call, index))
      const invalid = `${at}: Invalid \`signature\` in \`thinking\` block`
      if (index === latest && found !== "foreign" && (found === "edited" || !isThinking(blocks[0]))) {
        return `${at}: \`thinking\` or \`redacted_thinking\` blocks in the latest assistant message cannot be modified. These blocks must remain as they were in the original response.`
      }
      if (found !== "moved") return found !== "valid" && invalid
      // Only the models that bind thinking to its conversation look at where it came from.
      return (
        !dropsMoved && bindingOf(call, index) !== "" && `${invalid}. The block is bound to a different conversation.`
      )
    })
  })
}

const toolLoopOpensWithThinking: Rule = (call) => {
  if (object(call.body.thinking).type !== "enabled") return undefined
  const messages = merged(call)
  const turnStart = messages.findLastIndex(
    ({ role, blocks }) => role === "user" && ofType("tool_result", blocks).length === 0
  )
  const opener = messages.slice(turnStart + 1).find(({ role }) => role === "assistant")
  return (
    opener !== undefined &&
    !isThinking(opener.blocks[0]) &&
    `messages.${opener.index}.content.0.type: Expected \`thinking\` or \`redacted_thinking\`, but found \`${string(opener.blocks[0]?.type)}\`. When \`thinking\` is enabled, a final \`assistant\` message must start with a thinking block.`
  )
}

const noPrefill: Rule = ({ model, body }) =>
  objects(body.messages).at(-1)?.role === "assistant" &&
  ((claudeOf(model)?.version ?? 0) >= 406 || (object(body.thinking).type ?? "disabled") !== "disabled") &&
  "This model does not support assistant message prefill. The conversation must end with a user message."

const rolesInPlace: Rule = (call) => {
  const { family, version = 0 } = claudeOf(call.model) ?? {}
  const takesSystem = (family === "opus" && version >= 408) || version >= 500
  const messages = merged(call)
  return first(messages, ({ role, index }, position) => {
    if (role === "user" || role === "assistant") return undefined
    return (
      !(role === "system" && takesSystem && messages[position - 1]?.role === "user") &&
      `messages.${index}: Unexpected role "${role}". The Messages API accepts a top-level \`system\` parameter.`
    )
  })
}

const errorResultsAreText = eachBlock(
  ({ is_error, content }, at) =>
    is_error === true &&
    ofType("image", objects(content)).length > 0 &&
    `${at}.tool_result: all content must be type \`text\` if \`is_error\` is true`
)

export const imagesWithin =
  (megabytes: number): Rule =>
  (call) => {
    const images = ofType("image", allBlocks(call))
    return first(images, ({ source }) =>
      badImage(object(source), { megabytes, pixels: images.length > 20 ? 2000 : 8000 })
    )
  }

export const historyRules: Rule = all(
  hasContent,
  rolesInPlace,
  noBlankText,
  wellFormedCalls,
  resultsFollowCalls,
  ownThinking,
  noPrefill,
  toolLoopOpensWithThinking,
  errorResultsAreText
)
