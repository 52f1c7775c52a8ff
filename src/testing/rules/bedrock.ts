import { isObject, type JsonObject } from "../../core/json.ts"
import { fromConverse } from "../claude.ts"
import { type Field, isSet, list, object, objects, string } from "../json.ts"
import { claudeRules } from "./anthropic.ts"
import { imagesWithin } from "./claude-history.ts"
import { all, first, problemOf, type Rule, type Verdict } from "./rule.ts"

const isClaude = (model: string): boolean => model.includes("claude")

const isClaudeOrNova = (model: string): boolean => isClaude(model) || model.includes("nova")

const eachBlock =
  (judge: (block: JsonObject, at: string, model: string) => Verdict): Rule =>
  ({ body, model }) =>
    first(objects(body.messages), ({ content }, index) =>
      first(objects(content), (block, position) => judge(block, `messages.${index}.content.${position}`, model))
    )

const constraint = (at: string, rule: string): string =>
  `1 validation error detected: Value at '${at}' failed to satisfy constraint: Member must ${rule}`

const badIdentifier = (at: string, value: Field): Verdict =>
  !/^[\w-]{1,64}$/.test(string(value)) && constraint(at, "satisfy regular expression pattern: [a-zA-Z0-9_-]{1,64}")

const alternatingTurns: Rule = ({ body }) => {
  const messages = objects(body.messages)
  if (messages[0]?.role !== "user") return "A conversation must start with a user message."
  return first(messages, ({ role, content }, index) => {
    if (role !== (index % 2 === 0 ? "user" : "assistant")) {
      return "A conversation must alternate between user and assistant roles."
    }
    return list(content).length === 0 && `The content field in the Message object at messages.${index} is blank.`
  })
}

const noBlankText = eachBlock(
  ({ text }, at) =>
    isSet(text) && string(text).trim() === "" && `The text field in the ContentBlock object at ${at} is blank.`
)

const wellFormedCalls = eachBlock(
  ({ toolUse }, at) =>
    isObject(toolUse) &&
    (badIdentifier(`${at}.toolUse.toolUseId`, toolUse.toolUseId) || badIdentifier(`${at}.toolUse.name`, toolUse.name))
)

const toolsDeclared: Rule = (call) => {
  const { toolConfig } = call.body
  if (!isObject(toolConfig)) {
    return eachBlock(
      ({ toolUse, toolResult }) =>
        isSet(toolUse ?? toolResult) &&
        "The toolConfig field must be defined when using toolUse and toolResult content blocks."
    )(call)
  }
  const atLeastOne = "have length greater than or equal to 1"
  if (list(toolConfig.tools).length === 0) return constraint("toolConfig.tools", atLeastOne)
  return first(objects(toolConfig.tools), ({ toolSpec }, index) => {
    if (!isObject(toolSpec)) return undefined
    const at = `toolConfig.tools.${index}.toolSpec`
    return (
      badIdentifier(`${at}.name`, toolSpec.name) ||
      (toolSpec.description === "" && constraint(`${at}.description`, atLeastOne))
    )
  })
}

const resultsTogether: Rule = ({ body }) => {
  const messages = objects(body.messages)
  const ids = (field: string, index: number): string =>
    objects(messages[index]?.content)
      .filter((block) => isSet(block[field]))
      .map((block) => string(object(block[field]).toolUseId))
      .sort()
      .join(", ")
  return first(
    messages,
    (_, index) =>
      ids("toolResult", index) !== ids("toolUse", index - 1) &&
      `Expected toolResult blocks at messages.${index}.content for the following Ids: ${ids("toolUse", index - 1)}`
  )
}

const unsupported = (field: string): string =>
  `This model doesn't support the ${field} field. Remove ${field} and try again.`

const wellFormedResults = eachBlock(({ toolResult }, at, model) => {
  if (!isObject(toolResult)) return undefined
  const content = objects(toolResult.content)
  if (toolResult.status === "error" && content.every(({ text }) => text === "")) {
    return `The content field at ${at}.toolResult cannot be empty when status value is error.`
  }
  if (isClaudeOrNova(model)) return undefined
  return (
    (isSet(toolResult.status) && unsupported("toolResult.status")) ||
    (content.some(({ image }) => isSet(image)) && unsupported("toolResult.content.image"))
  )
})

const blocksSuitTheModel = eachBlock(({ reasoningContent, cachePoint, image }, at, model) => {
  const signed = isSet(object(object(reasoningContent).reasoningText).signature)
  if (signed && !isClaude(model)) return unsupported("reasoningContent.reasoningText.signature")
  if (isSet(cachePoint) && !isClaudeOrNova(model)) return unsupported("cachePoint")
  return isObject(image) && !isSet(object(image.source).bytes) && `The image source at ${at} must be bytes.`
})

const claude = all(claudeRules, imagesWithin(5))

const relayedFromClaude: Rule = (call) => {
  const problem = problemOf(isClaude(call.model) && claude(fromConverse(call)))
  return problem && `The model returned the following errors: ${problem.message}`
}

export const bedrockRules: Rule = all(
  alternatingTurns,
  noBlankText,
  wellFormedCalls,
  toolsDeclared,
  resultsTogether,
  wellFormedResults,
  blocksSuitTheModel,
  relayedFromClaude
)
